// Lowers calls of Kumiko functions and C functions, and calls that start a coroutine.
#include <algorithm>
#include <utility>

#include "compiler/frontend/kmk/lower/lowerer.hpp"

namespace kumiko::compiler {
namespace {

// A coroutine descriptor holds a function and its argument, then the call's arguments, each in a slot of this size.
constexpr std::uint32_t kDescriptorSlotBytes = 8;

}  // namespace

Lowerer::Call Lowerer::prepare_call(const Expression& expression) {
  Call call{{expression.function, {}}};
  auto& [instance, arguments, writeback_arguments] = call;
  // The arguments in one alloc_vector share one copy in memory, which is filled after all arguments are evaluated.
  std::vector<LValue> register_copies;
  const auto get_copy = [&](const tree::Variable& vector) {
    const auto found = std::ranges::find(register_copies, &vector, &LValue::root);
    if (found != register_copies.end()) return *found;
    register_copies.emplace_back(create_temporary(vector.type)).root = &vector;
    return register_copies.back();
  };
  for (std::size_t index = 0; index < expression.operands.size(); ++index) {
    const tree::Variable& parameter = *expression.function->parameters[index];
    const Expression& argument = expression.operands[index];
    if (parameter.storage == tree::Variable::Storage::ByName) {
      const auto copy = vector_unit_ && tree::is_in_registers(argument)
                            ? std::optional(get_copy(*tree::get_root_variable(argument)))
                            : std::nullopt;
      const LValue reference = copy ? lower_relative_lvalue(argument, *copy) : lower_lvalue(argument);
      const auto has_same_root = [&](const Destination& other) { return other.lvalue.root == reference.root; };
      if (copy && !parameter.is_const && std::ranges::none_of(writeback_arguments, has_same_root))
        writeback_arguments.push_back({reference, copy});
      if (reference.space == LValue::Space::Shared) {
        instance.second.resize(index + 1);
        instance.second[index] = reference.is_indirect ? AddressSpace::Any : AddressSpace::Shared;
      }
      arguments.push_back(reference.address);
    } else if (parameter.type.is_aggregate()) {
      const LValue copy = create_temporary(parameter.type);
      if (argument.type.size() < parameter.type.size()) clear_vector(copy);
      assign_vector(copy, argument);
      arguments.push_back(copy.address);
    } else {
      arguments.push_back(lower_scalar(argument));
    }
  }
  for (const LValue& copy : register_copies)
    assign_vector(copy, VectorExpr::make_stored(get_variable_lvalue(*copy.root)), copy.type.get_scalar_count());
  return call;
}

// The C ABI passes full registers, sign-extended or zero-extended according to the type.
Value Lowerer::call_instance(const Instance& instance, std::vector<Value> arguments) {
  const tree::Function& function = *instance.first;
  if (core_.is_hardware && &function == core_.runtime_functions.at("divide")) return divide_in_logic(arguments);
  if (!function.is_external) return ir_.emit_call(get_function(instance), arguments);
  const auto get_abi_bits = [](const Type& type) { return type.get_bit_width() > 32 ? 64U : 32U; };
  Ir::Signature signature{.name = function.name, .is_external = true};
  if (function.result.is_scalar()) signature.result_bits = get_abi_bits(function.result);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const tree::Variable& parameter = *function.parameters[index];
    if (!parameter.is_passed_by_address())
      arguments[index] = ir_.emit_cast(arguments[index], get_abi_bits(parameter.type), parameter.type.is_signed());
    signature.parameter_bits.push_back(Ir::get_bit_width(arguments[index]));
  }
  Value result = ir_.emit_call(ir_.declare_function(signature), arguments);
  return function.result.is_scalar() ? ir_.emit_cast(result, function.result.get_bit_width(), false) : result;
}

Value Lowerer::lower_call(const Expression& expression, Value result_address) {
  Call call = prepare_call(expression);
  if (result_address != nullptr) call.arguments.push_back(result_address);
  ir_.set_location(expression.location);
  // Once their addresses escape, the variables are in memory at every call, and hence at any longjmp.
  if (expression.function->is_external && expression.function->name == "setjmp") {
    for (const tree::Variable* variable : in_scope_)
      if (const LValue& local = locals_.at(variable); local.space == LValue::Space::Local)
        ir_.mark_escaped(local.address);
  }
  Value result =
      emit_with_measurement_barriers(expression, [&] { return call_instance(call.instance, call.arguments); });
  // The checker has ruled out any other access to these vectors during the call.
  for (const Destination& argument : call.writeback_arguments) commit_destination(argument, false);
  return result;
}

Value Lowerer::lower_coroutine_descriptor(const Expression& call) {
  const Call prepared = prepare_call(call);
  llvm::Function* const coroutine =
      ir_.declare_function({.name = "kumiko.coroutine", .parameter_bits = {Ir::kPointer}, .location = call.location});
  pending_coroutines_.emplace_back(coroutine, prepared.instance);

  Value descriptor =
      ir_.allocate_temporary(kDescriptorSlotBytes * static_cast<std::uint32_t>(1 + prepared.arguments.size()));
  const auto store_field = [&](std::size_t offset, const Type& type, Value value) {
    ir_.emit_store(type, value, ir_.emit_pointer_add(descriptor, ir_.get_constant(offset)), false);
  };
  store_field(0, Type::make_u32(), ir_.get_function_address(coroutine));
  store_field(4, Type::make_u32(), ir_.emit_pointer_to_int(descriptor));
  for (std::size_t index = 0; index < prepared.arguments.size(); ++index) {
    const tree::Variable& parameter = *call.function->parameters[index];
    Value argument = prepared.arguments[index];
    if (parameter.is_passed_by_address())
      store_field(kDescriptorSlotBytes * (1 + index), Type::make_u32(), ir_.emit_pointer_to_int(argument));
    if (!parameter.is_passed_by_address()) store_field(kDescriptorSlotBytes * (1 + index), parameter.type, argument);
  }
  return ir_.emit_pointer_to_int(descriptor);
}

// The descriptor is live only until the first switch back, so the coroutine copies its arguments to its stack.
void Lowerer::lower_coroutine(llvm::Function* coroutine, const Instance& instance) {
  const tree::Function& function = *instance.first;
  ir_.begin_function(coroutine);
  ir_.set_location(function.location);
  const std::size_t mark = ir_.get_temporary_mark();
  std::vector<Value> arguments;
  for (const tree::Variable* parameter : function.parameters) {
    Value slot = ir_.emit_pointer_add(ir_.get_argument(0),
                                      ir_.get_constant(Constant{kDescriptorSlotBytes} * (1 + arguments.size())));
    Value& argument = arguments.emplace_back(parameter->is_passed_by_address()
                                                 ? ir_.emit_int_to_pointer(ir_.emit_load(Type::make_u32(), slot, false))
                                                 : ir_.emit_load(parameter->type, slot, false));
    if (parameter->storage == tree::Variable::Storage::ByName || !parameter->type.is_aggregate()) continue;
    Value source_address = std::exchange(argument, create_temporary(parameter->type).address);
    copy_bytes({.address = argument}, {.address = source_address}, parameter->type.size());
  }
  if (function.result.is_aggregate()) arguments.push_back(create_temporary(function.result).address);
  call_instance(instance, arguments);
  ir_.release_temporaries(mark);
  ir_.emit_return(nullptr);
}

}  // namespace kumiko::compiler
