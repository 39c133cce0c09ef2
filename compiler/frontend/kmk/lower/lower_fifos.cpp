// Lowers FIFO operations to accesses of the endpoints' registers.
#include <fmt/core.h>

#include "compiler/frontend/kmk/lower/lowerer.hpp"
#include "machine/memory_map.hpp"
#include "support/error.hpp"

namespace kumiko::compiler {

using memory_map::FifoRegister;
using tree::FifoAction;

// The endpoints of a FIFO array are consecutive, so a run-time index costs only a multiplication.
void Lowerer::assign_fifo_endpoints() {
  for (const tree::FifoGroup& group : context_.program.fifos) {
    if (!group.is_used) continue;
    for (const bool sends : {true, false}) {
      unsigned fifo = context_.first_fifo_index.at(&group);
      for (const FifoDeclaration& member : group.members) {
        if ((sends ? member.sender : member.receiver) == core_index_ && member.kind != FifoDeclaration::Kind::Video) {
          endpoint_indices_[{fifo, sends}] = static_cast<unsigned>(firmware_.endpoints.size());
          if (member.has_marks) marked_endpoints_.insert(endpoint_indices_[{fifo, sends}]);
          firmware_.endpoints.push_back({fifo, sends});
        }
        ++fifo;
      }
    }
  }
  if (firmware_.endpoints.size() > memory_map::kMaxFifoEndpoints)
    throw InputError("{} has {} FIFO endpoints, and the limit is {}", core_.name, firmware_.endpoints.size(),
                     memory_map::kMaxFifoEndpoints);
}

unsigned Lowerer::get_first_endpoint(const Expression& expression) {
  const Expression& member = expression.operands[0];
  const unsigned first = context_.first_fifo_index.at(expression.fifo);
  return endpoint_indices_[{first + (member.is_constant() ? static_cast<unsigned>(member.value) : 0),
                            expression.sends}];
}

// Returns the index relative to get_first_endpoint().
Value Lowerer::lower_endpoint_index(const Expression& expression) {
  const tree::FifoGroup& group = *expression.fifo;
  const Expression& member = expression.operands[0];
  if (member.is_constant()) return ir_.get_constant(0);
  Value index = lower_scalar(member);
  const auto count = static_cast<std::uint32_t>(group.members.size());
  emit_range_check(index, member.type, count, member.location,
                   fmt::format("the index {{}} is out of range for the FIFOs {}[{}]", group.name, count));
  return ir_.emit_cast(index, 32, false);
}

Value Lowerer::emit_endpoint_address(const Expression& expression, Value index, FifoRegister register_id) {
  Value first = get_pointer(memory_map::get_fifo_register(get_first_endpoint(expression), register_id));
  return ir_.emit_element_address(first, index, memory_map::kFifoEndpointBytes);
}

// Transfers `item` through a word-aligned copy that is padded to a multiple of 4 bytes.
void Lowerer::transfer_struct(const std::function<Value(Value)>& transfer_word, const LValue& item, bool sends) {
  const std::uint32_t words = divide_up(item.type.size(), 4);
  const LValue copy{.type = item.type, .address = ir_.allocate_temporary(4 * words)};
  const std::uint32_t count = item.type.get_scalar_count();
  if (sends) assign_vector(copy, VectorExpr::make_stored(item), count);
  ir_.emit_counted_loop(words, 4, [&](Value offset) {
    Value word = ir_.emit_pointer_add(copy.address, offset);
    Value transferred = transfer_word(sends ? ir_.emit_load(Type::make_u32(), word, false) : nullptr);
    if (!sends) ir_.emit_store(Type::make_u32(), transferred, word, false);
  });
  if (!sends) assign_vector(item, VectorExpr::make_stored(copy), count);
}

Value Lowerer::lower_fifo(const Expression& expression, const LValue* result) {
  Value index = lower_endpoint_index(expression);
  const Type& type = expression.fifo->item;
  const Expression* const operand = expression.operands.size() > 1 ? &expression.operands[1] : nullptr;
  const bool has_value = operand != nullptr && expression.sends && operand->type.is_scalar();
  Value item = has_value ? lower_scalar(*operand) : ir_.get_constant(0);
  Destination transferred;
  if (operand != nullptr && !has_value)
    transferred = expression.sends ? Destination{lower_lvalue(*operand)} : lower_destination(*operand);
  LValue target = result == nullptr ? transferred.lvalue : *result;
  ir_.set_location(expression.location);

  const auto access = [&](FifoRegister register_id, Value word) -> Value {
    if (core_.is_hardware) return access_endpoint(expression, index, register_id, word);
    Value address = emit_endpoint_address(expression, index, register_id);
    if (word == nullptr) return ir_.emit_load(Type::make_u32(), address, true);
    ir_.emit_store(Type::make_u32(), word, address, true);
    return nullptr;
  };
  const auto transfer_word = [&](Value word) { return access(FifoRegister::Item, word); };
  const auto write = [&](FifoRegister register_id, Value word) { access(register_id, ir_.emit_cast(word, 32, false)); };
  const auto read = [&](FifoRegister register_id) { return access(register_id, nullptr); };
  const auto read_flag = [&](FifoRegister register_id) {
    return ir_.emit_operation(Operator::NotEqual, false, read(register_id), ir_.get_constant(0));
  };
  const auto transfer_target = [&] {
    if (target.space == LValue::Space::Registers || !try_fifo_burst(expression, index, target))
      transfer_struct(transfer_word, target, expression.sends);
  };
  const auto put = [&] {
    if (type.is_struct()) return transfer_target();
    write(FifoRegister::Item, item);
    if (type.get_bit_width() > 32)
      write(FifoRegister::Item,
            ir_.emit_operation(Operator::ShiftRight, false, item, ir_.get_constant(32, type.get_bit_width())));
  };
  const auto get = [&]() -> Value {
    if (type.is_struct()) {
      transfer_target();
      return nullptr;
    }
    Value low = read(FifoRegister::Item);
    if (type.is_void()) return nullptr;
    low = ir_.emit_cast(low, type.get_bit_width(), false);
    if (type.get_bit_width() <= 32) return low;
    Value high = ir_.emit_cast(read(FifoRegister::Item), type.get_bit_width(), false);
    return ir_.emit_operation(
        Operator::Or, false, low,
        ir_.emit_operation(Operator::ShiftLeft, false, high, ir_.get_constant(32, type.get_bit_width())));
  };
  const auto get_into_target = [&] {
    Value received = get();
    if (received == nullptr) return;
    store_scalar(
        target, target.type.is_bool()
                    ? ir_.emit_operation(Operator::NotEqual, false, received, ir_.get_constant(0, type.get_bit_width()))
                    : ir_.emit_cast(received, target.type.get_bit_width(), type.is_signed()));
  };

  if (target.type.is_vector()) {
    if (try_fifo_burst(expression, index, target)) return nullptr;
    const LValue vector = target;
    const Type& element = vector.type.get_leaf();
    ir_.emit_counted_loop(vector.type.size() / element.size(), element.size(), [&](Value offset) {
      target.type = element;
      target.address = ir_.emit_pointer_add(vector.address, offset);
      target.offset.reset();
      if (expression.sends && type.is_scalar())
        item = ir_.emit_cast(load_scalar(target), type.get_bit_width(), element.is_signed());
      expression.sends ? put() : get_into_target();
    });
    return nullptr;
  }
  switch (expression.action) {
    case FifoAction::Put: put(); break;
    case FifoAction::Get: return get();
    case FifoAction::Wait: return read_flag(FifoRegister::Wait);
    case FifoAction::Poll: return read_flag(FifoRegister::Poll);
    case FifoAction::Close: write(FifoRegister::Close, item); break;
    case FifoAction::Watch:
      firmware_.needs.watches = true;
      write(FifoRegister::Poll, item);
      break;
    case FifoAction::TryPut:
    case FifoAction::TryGet: {
      Value ready = read_flag(FifoRegister::Poll);
      emit_if_else(ready, expression.sends ? std::function<void()>(put) : get_into_target, [] {});
      if (!expression.sends) commit_destination(transferred, operand != nullptr && tree::has_side_effects(*operand));
      return ready;
    }
  }
  return nullptr;
}

}  // namespace kumiko::compiler
