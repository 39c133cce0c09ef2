// Lowers scalar expressions and lvalues. Operands are evaluated from left to right.
#include <algorithm>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "compiler/frontend/kmk/lower/lowerer.hpp"
#include "machine/memory_map.hpp"

namespace kumiko::compiler {

using Kind = tree::Expression::Kind;

// Other cores may modify shared memory at any time, so its accesses are volatile. So are those of a variable that must
// survive a restart, which can also occur at any time.
bool Lowerer::is_volatile(const LValue& lvalue) const {
  using Storage = tree::Variable::Storage;
  const bool is_persistent = lvalue.root != nullptr && !lvalue.root->is_const &&
                             lvalue.root->storage != Storage::Local && lvalue.root->storage != Storage::Scratch;
  return lvalue.space == LValue::Space::Shared || (is_persistent && context_.program.devices.restarts);
}

Value Lowerer::load_scalar(const LValue& lvalue) {
  return ir_.emit_load(lvalue.type, lvalue.address, is_volatile(lvalue));
}

void Lowerer::store_scalar(const LValue& lvalue, Value value) {
  ir_.emit_store(lvalue.type, value, lvalue.address, is_volatile(lvalue));
}

const tree::Expression& Lowerer::lower_sequence_prefix(const Expression& sequence) {
  for (const Expression& step : std::span(sequence.operands).first(sequence.operands.size() - 1)) {
    if (step.type.is_aggregate()) lower_lvalue(step);
    if (!step.type.is_aggregate()) lower_scalar(step);
  }
  return sequence.operands.back();
}

LValue Lowerer::lower_lvalue(const Expression& expression) {
  switch (expression.kind) {
    case Kind::Variable: return get_variable_lvalue(*expression.variable);
    case Kind::Previous: return *assignment_target_;
    case Kind::Element:
    case Kind::Slice:
    case Kind::Field: return lower_relative_lvalue(expression, lower_lvalue(tree::get_base(expression)));
    case Kind::Window: return lower_window(expression);
    case Kind::Sequence: return lower_lvalue(lower_sequence_prefix(expression));
    case Kind::Read: return lower_addressed_lvalue(expression.operands[0], expression.type);
    case Kind::Neighbour: {
      require_vector_unit(expression.location, "reading a neighbour's registers");
      const auto position = static_cast<std::uint32_t>(expression.value);
      std::uint32_t& neighbour_bytes = firmware_.needs.neighbour_bytes.at(expression.side);
      neighbour_bytes = std::max(neighbour_bytes, position + expression.type.size());
      return {.space = LValue::Space::Registers,
              .type = expression.type,
              .position = position,
              .neighbour = expression.side};
    }
    default: return lower_vector_value(expression);
  }
}

// Returns the lvalue of `expression`, whose base expression is stored at `base`. A scalar is never left in vector
// registers.
LValue Lowerer::lower_relative_lvalue(const Expression& expression, const LValue& base) {
  if (&tree::get_base(expression) == &expression) return base;
  const LValue aggregate = lower_relative_lvalue(expression.operands[0], base);
  LValue result =
      expression.kind == Kind::Field ? lower_field(expression, aggregate) : lower_subscript(expression, aggregate);
  if (result.space != LValue::Space::Registers || result.type.is_aggregate()) return result;
  result.type = Type::make_vector(expression.type, 1);
  result = materialise_expr(VectorExpr::make_stored(result), result.type);
  result.type = expression.type;
  return result;
}

LValue Lowerer::lower_field(const Expression& expression, LValue aggregate) {
  const auto offset = static_cast<std::uint32_t>(expression.value);
  aggregate.type = expression.type;
  aggregate.position += offset;
  if (aggregate.space != LValue::Space::Registers)
    aggregate.address = ir_.emit_pointer_add(aggregate.address, ir_.get_constant(offset));
  if (aggregate.offset) *aggregate.offset += offset;
  return aggregate;
}

LValue Lowerer::lower_window(const Expression& expression) {
  const tree::Program& program = context_.program;
  const auto pointee = expression.value == 0 ? program.pointees.end() : program.pointees.find(expression.variable);
  LValue result{.space = LValue::Space::Shared, .is_indirect = true};
  if (pointee != program.pointees.end() && pointee->second != nullptr) {
    result = get_variable_lvalue(*pointee->second);
  } else if (const Expression& address = expression.operands[0]; address.is_constant()) {
    firmware_.needs.add_shared_access(static_cast<std::uint32_t>(address.value));
  } else if (has_shared_memory() || !program.devices.sync_primitives.empty() || !program.devices.pins.empty()) {
    firmware_.needs.add_shared_access(std::nullopt);
  }
  result.type = expression.type;
  result.address = ir_.emit_int_to_pointer(lower_scalar(expression.operands[0]));
  result.offset.reset();
  return result;
}

Lowerer::Destination Lowerer::lower_destination(const Expression& target) {
  if (target.kind == Kind::Variable && target.variable->storage == tree::Variable::Storage::Scratch) {
    LValue& scratch = locals_[target.variable] = create_temporary(target.type);
    scratch.root = target.variable;
  }
  if (!vector_unit_ || !tree::is_in_registers(target) || is_register_aligned(target)) return {lower_lvalue(target)};
  return stage_in_memory(target);
}

Lowerer::Destination Lowerer::stage_in_memory(const Expression& target) {
  const LValue registers = get_variable_lvalue(*tree::get_root_variable(target));
  LValue copy = materialise_expr(VectorExpr::make_stored(registers), registers.type);
  copy.root = registers.root;
  return {lower_relative_lvalue(target, copy), copy};
}

// If `may_be_stale`, other code may have written the registers since the copy was made, so only `written.lvalue` is
// taken from it.
void Lowerer::commit_destination(const Destination& written, bool may_be_stale) {
  const tree::Variable* const root = written.lvalue.root;
  if (!vector_unit_ || root == nullptr || root->storage != tree::Variable::Storage::Registers) return;
  if (written.copy) {
    const LValue registers = get_variable_lvalue(*root);
    const Type& type = written.lvalue.type;
    if (may_be_stale) {
      const LValue saved =
          type.is_aggregate() ? materialise_expr(VectorExpr::make_stored(written.lvalue), type) : LValue{};
      Value scalar = type.is_aggregate() ? nullptr : load_scalar(written.lvalue);
      assign_vector(*written.copy, VectorExpr::make_stored(registers), registers.type.get_scalar_count());
      if (scalar == nullptr) assign_vector(written.lvalue, VectorExpr::make_stored(saved), type.get_scalar_count());
      if (scalar != nullptr) store_scalar(written.lvalue, scalar);
    }
    assign_vector(registers, VectorExpr::make_stored(*written.copy), registers.type.get_scalar_count());
  }
  // The very next instruction may signal the neighbour, so the write must have completed.
  if (context_.program.exposed.contains({core_index_, root->offset})) vector_unit_->drain_pipeline();
}

void Lowerer::lower_check(const Expression& expression) {
  if (!context_.options.range_checks) return;
  ir_.emit_guard(lower_scalar(expression.operands[0]),
                 [&] { emit_fault(expression.location, expression.text, lower_scalar(expression.operands[1]), true); });
}

// The address may be in any memory, so only the scalar core accesses it.
LValue Lowerer::lower_addressed_lvalue(const Expression& address, const Type& type) {
  return {.space = LValue::Space::Shared,
          .type = type,
          .address = ir_.emit_int_to_pointer(lower_scalar(address)),
          .is_anywhere = true};
}

LValue Lowerer::lower_subscript(const Expression& expression, LValue aggregate) {
  const Expression& start = expression.operands[1];
  if (aggregate.space == LValue::Space::Registers && !start.is_constant())
    aggregate = materialise_expr(VectorExpr::make_stored(aggregate), aggregate.type);

  Value index = lower_scalar(start);
  const std::uint32_t length = aggregate.type.get_length();
  const std::uint32_t count = expression.kind == Kind::Slice ? expression.type.get_length() : 1;
  const std::string subject =
      expression.kind == Kind::Slice ? fmt::format("the slice [{{}} : {}]", count) : "the index {}";
  const bool is_named = expression.operands[0].kind == Kind::Variable;
  emit_range_check(
      index, start.type, length - count + 1, start.location,
      fmt::format("{} is out of range for {}{}", subject,
                  is_named ? expression.operands[0].variable->name + ", a " : "a ", aggregate.type.get_name()));

  const std::uint32_t stride = aggregate.type.get_element().size();
  const auto constant_offset = static_cast<std::uint32_t>(start.value) * stride;
  LValue result = aggregate;
  result.type = expression.type;
  result.offset =
      aggregate.offset && start.is_constant() ? std::optional(*aggregate.offset + constant_offset) : std::nullopt;
  if (aggregate.space == LValue::Space::Registers) {
    result.position += constant_offset;
  } else {
    result.address = ir_.emit_element_address(aggregate.address, ir_.emit_cast(index, 32, false), stride);
  }
  return result;
}

Value Lowerer::lower_assignment(const Expression& expression) {
  const Destination target = lower_destination(expression.operands[0]);
  const LValue* const outer = std::exchange(assignment_target_, &target.lvalue);
  Value result = lower_scalar(expression.operands[1]);
  assignment_target_ = outer;
  ir_.set_location(expression.location);
  store_scalar(target.lvalue, result);
  commit_destination(target, target.copy && std::ranges::any_of(expression.operands, tree::has_side_effects));
  return expression.returns_previous ? previous_value_ : result;
}

Value Lowerer::lower_access(const Expression& expression) {
  const Expression& address = expression.operands[0];
  CoreNeeds& needs = firmware_.needs;
  if (address.is_constant()) {
    needs.counter = needs.counter || address.value == memory_map::kCounter;
    needs.console = needs.console || address.value == memory_map::kConsole;
    needs.led = needs.led || address.value == memory_map::kLed;
    needs.add_shared_access(static_cast<std::uint32_t>(address.value));
    needs.events.timeouts = needs.events.timeouts || address.value > memory_map::kInterrupt;
    if (address.value == memory_map::kInterrupt && !needs.events.interrupts) return nullptr;
  }
  const LValue target =
      lower_addressed_lvalue(address, expression.kind == Kind::Read ? expression.type : expression.operands[1].type);
  if (expression.kind == Kind::Read)
    return emit_with_measurement_barriers(expression, [&] { return load_scalar(target); });
  if (target.type.is_aggregate()) assign_vector(target, expression.operands[1]);
  if (target.type.is_scalar()) {
    Value word = lower_scalar(expression.operands[1]);
    ir_.set_location(expression.location);
    store_scalar(target, word);
  }
  return nullptr;
}

Value Lowerer::lower_scalar(const Expression& expression) {
  const Type& type = expression.type;
  const std::vector<Expression>& operands = expression.operands;
  if (expression.kind != Kind::Constant) ir_.set_location(expression.location);
  switch (expression.kind) {
    case Kind::Constant: return ir_.get_constant(expression.value, type.get_bit_width());
    case Kind::Variable:
    case Kind::Field:
    case Kind::Element: return load_scalar(lower_lvalue(expression));
    case Kind::Previous: return previous_value_ = load_scalar(*assignment_target_);
    case Kind::Operation: {
      Value left = lower_scalar(operands[0]);
      Value right = operands.size() > 1 ? lower_scalar(operands[1]) : nullptr;
      ir_.set_location(expression.location);
      return emit_arithmetic(expression.op, operands[0].type, left, right, expression.location);
    }
    case Kind::Convert:
      return ir_.emit_cast(lower_scalar(operands[0]), type.get_bit_width(), operands[0].type.is_signed());
    case Kind::Saturate: return emit_saturation(lower_scalar(operands[0]), operands[0].type, type);
    case Kind::Select: {
      Value mask = lower_scalar(operands[0]);
      Value if_true = lower_scalar(operands[1]);
      return ir_.emit_select(mask, if_true, lower_scalar(operands[2]));
    }
    case Kind::Conditional: {
      const LValue result = create_temporary(type);
      emit_if_else(
          lower_scalar(operands[0]), [&] { store_scalar(result, lower_scalar(operands[1])); },
          [&] { store_scalar(result, lower_scalar(operands[2])); });
      return load_scalar(result);
    }
    case Kind::Reduce: return lower_reduction(expression);
    case Kind::Assign: return lower_assignment(expression);
    case Kind::Call: return lower_call(expression, nullptr);
    case Kind::CallRecord: return lower_coroutine_descriptor(operands[0]);
    case Kind::Address: return ir_.emit_pointer_to_int(lower_lvalue(operands[0]).address);
    case Kind::Offset: {
      const LValue origin{.type = tree::get_root_variable(operands[0])->type,
                          .address = ir_.emit_int_to_pointer(ir_.get_constant(0))};
      return ir_.emit_pointer_to_int(lower_relative_lvalue(operands[0], origin).address);
    }
    case Kind::Fifo: return lower_fifo(expression);
    case Kind::Read:
    case Kind::Write: return lower_access(expression);
    case Kind::Elapsed: {
      Value now = lower_scalar(operands[0]);
      return ir_.emit_region_end(now, lower_scalar(operands[1]));
    }
    case Kind::Sequence: return lower_scalar(lower_sequence_prefix(expression));
    case Kind::Check: lower_check(expression); return nullptr;
    case Kind::Window:
    case Kind::Neighbour:
    case Kind::Product:
    case Kind::Text:
    case Kind::Slice:
    case Kind::Repeat: break;
  }
  throw std::logic_error("lower_scalar: `expression` is not a scalar expression");
}

}  // namespace kumiko::compiler
