// Lowers the operations that differ between a hardware process and a core.
#include "compiler/basic/hls_markers.hpp"
#include "compiler/frontend/kmk/lower/lowerer.hpp"
#include "machine/memory_map.hpp"

namespace kumiko::compiler {

// Only the sender can end a stream, so its wait for a free slot always succeeds unless it calls close().
Value Lowerer::access_endpoint(const Expression& expression, Value index, memory_map::FifoRegister register_id,
                               Value word) {
  using enum memory_map::FifoRegister;
  using logic::EndpointAction;
  const bool sends = expression.sends;
  const EndpointAction action = register_id == Item    ? (sends ? EndpointAction::Put : EndpointAction::Get)
                                : register_id == Close ? EndpointAction::Close
                                : word != nullptr      ? EndpointAction::Watch
                                : register_id == Wait  ? (sends ? EndpointAction::WaitToSend : EndpointAction::Wait)
                                                       : (sends ? EndpointAction::PollToSend : EndpointAction::Poll);
  const std::size_t count = expression.operands[0].is_constant() ? 1 : expression.fifo->members.size();
  Value result = ir_.emit_marker_call(
      logic::kEndpointCall,
      {ir_.get_constant(static_cast<int>(action)), ir_.get_constant(get_first_endpoint(expression)),
       ir_.get_constant(count), index, word == nullptr ? ir_.get_constant(0) : word},
      true);
  if (action != EndpointAction::WaitToSend) return result;
  bool closes = core_.links_c;
  for (const tree::Function& function : core_.functions)
    visit_expressions(function.body, [&](const Expression& node) {
      closes = closes || (node.fifo == expression.fifo && node.action == tree::FifoAction::Close);
    });
  return closes ? result : ir_.get_constant(1);
}

// Replaces the runtime's `divide`, which a core needs for 64 bits.
Value Lowerer::divide_in_logic(const std::vector<Value>& arguments) {
  const Operator op = Ir::get_constant_value(arguments[3]) == 1U ? Operator::Remainder : Operator::Divide;
  return ir_.emit_operation(op, Ir::get_constant_value(arguments[2]) == 1U, arguments[0], arguments[1]);
}

// A design without a core has no boot ROM, so a hardware process initialises shared memory.
void Lowerer::fill_shared_memory() {
  const MemoryImage& image = context_.program.shared;
  const auto initialised_bytes = static_cast<std::uint32_t>(image.bytes.size());
  if (initialised_bytes > 0)
    copy_bytes({.space = LValue::Space::Shared, .address = get_pointer(memory_map::kShared)},
               {.address = ir_.create_global("globals", initialised_bytes, image.bytes, true)}, initialised_bytes);
  call_runtime("clear", {ir_.get_constant(memory_map::kShared + initialised_bytes),
                         ir_.get_constant(image.size - initialised_bytes)});
}

}  // namespace kumiko::compiler
