// Instruction selection: brings values into the forms that operands A and B need, and appends operations.
#include <algorithm>
#include <bit>

#include "compiler/vector/ir/selection.hpp"

namespace kumiko::compiler::vir {
namespace {

unsigned get_size_exponent(unsigned bytes) { return static_cast<unsigned>(std::countr_zero(bytes)); }

}  // namespace

bool Selector::is_in_memory(const Source& source) const {
  return source.operand.kind == Operand::Kind::LaneIndices ||
         (source.operand.kind == Operand::Kind::Access &&
          kernel_.accesses[source.operand.index].space != Access::Space::Registers);
}

bool Selector::is_aligned(const Source& source) const {
  if (source.operand.is_temporary()) return source.operand.offset == 0;
  if (source.operand.kind != Operand::Kind::Access || is_in_memory(source)) return false;
  const Access& access = kernel_.accesses[source.operand.index];
  return !access.neighbour && kernel_[access.base].value % kVectorRegisterBytes == 0;
}

// Returns true if `id` needs no more instructions as operand B than as operand A.
bool Selector::is_free_as_b(NodeId id, unsigned lanes) const {
  if (is_scalar(id)) return true;
  while (!evaluated_.contains(id) && kernel_[id].op == Op::Wrap && kernel_[id].bytes >= lanes)
    id = kernel_[id].operands[0];
  const Node& node = kernel_[id];
  if (converted_.contains({id, lanes})) return true;
  if (const auto found = evaluated_.find(id); found != evaluated_.end())
    return found->second.bytes >= lanes && is_aligned(found->second);
  if (node.op == Op::Load)
    return node.bytes > lanes ||
           (node.bytes == lanes && (is_aligned({{Operand::Kind::Access, node.get_index()}}) ||
                                    kernel_.find_stride(kernel_.accesses[node.get_index()], dimension_) != node.bytes));
  if (node.op == Op::Carried) return false;
  return (node.op == Op::Saturate || node.op == Op::Lookup ? node.bytes : uses_[id].lane_bytes) >= lanes;
}

// Returns the Sethi-Ullman number: roughly the temporaries that evaluation needs.
unsigned Selector::get_register_need(NodeId id) {
  if (evaluated_.contains(id) || is_scalar(id) || kernel_[id].operands.empty()) return 0;
  if (const auto found = register_needs_.find(id); found != register_needs_.end()) return found->second;
  unsigned max_need = 0;
  for (const NodeId operand : kernel_[id].operands) {
    const unsigned need = get_register_need(operand);
    max_need = need == max_need ? max_need + 1 : std::max(max_need, need);
  }
  return register_needs_[id] = max_need;
}

Operand Selector::create_temporary(unsigned element_bytes) {
  schedule_.temporaries.push_back({dimension_, element_bytes});
  return {Operand::Kind::Temporary, static_cast<unsigned>(schedule_.temporaries.size() - 1)};
}

Selector::Source Selector::read_as_a(NodeId id, unsigned lanes) {
  if (is_scalar(id)) return emit_operation(VectorOperation::Splat, lanes, {}, read_as_b(id, lanes), {});
  const Node node = kernel_[id];
  Source source;
  if (node.op == Op::Wrap && !evaluated_.contains(id)) {
    source = read_as_a(node.operands[0], std::min(lanes, node.bytes));
    const bool loses_sign = source.bytes < node.bytes && source.is_signed && !node.is_signed;
    if (lanes > node.bytes && (source.stride > 1 || loses_sign)) source = emit_move(source, node.bytes, {});
    if (source.bytes == node.bytes) source.is_signed = node.is_signed;
  } else if (const auto converted = converted_.find({id, lanes}); converted != converted_.end()) {
    source = converted->second;
  } else {
    source = evaluate_node(id);
    const unsigned source_lanes = std::bit_ceil(source.bytes * source.stride);
    if (source_lanes > lanes || (source.stride > 1 && source_lanes < lanes)) {
      source = emit_move(source, source_lanes, {.result_bytes = std::min(lanes, source_lanes)});
      source.is_signed = node.range.is_signed();
      converted_[{id, lanes}] = source;
    }
  }
  source.is_owned = source.is_owned && uses_[id].user_count == 1;
  return source;
}

// The result has elements of exactly `lanes`, but may be unaligned.
Selector::Source Selector::read_into_registers(NodeId id, unsigned lanes) {
  const Source source = read_as_a(id, lanes);
  const bool is_neighbour =
      source.operand.kind == Operand::Kind::Access && kernel_.accesses[source.operand.index].neighbour;
  return source.bytes == lanes && !is_in_memory(source) && !is_neighbour ? source : read_as_b(id, lanes);
}

Selector::Source Selector::read_as_b(NodeId id, unsigned lanes) {
  if (is_scalar(id)) return {{Operand::Kind::Scalar, id}, lanes};
  if (kernel_[id].op == Op::Wrap && kernel_[id].bytes >= lanes && !evaluated_.contains(id)) {
    Source source = read_as_b(kernel_[id].operands[0], lanes);
    source.is_owned = source.is_owned && uses_[id].user_count == 1;
    return source;
  }
  if (!converted_.contains({id, lanes})) {
    const Source source = read_as_a(id, lanes);
    if (source.bytes == lanes && is_aligned(source)) return source;
    converted_[{id, lanes}] = emit_move(source, lanes, {});
  }
  Source source = converted_.at({id, lanes});
  if (source.bytes < lanes) source = converted_[{id, lanes}] = emit_move(source, lanes, {});
  source.is_signed = kernel_[id].range.is_signed();
  source.is_owned = uses_[id].user_count == 1;
  return source;
}

Selector::Source Selector::locate_load(const Node& load) {
  const Access& access = kernel_.accesses[load.get_index()];
  Source source{{Operand::Kind::Access, load.get_index()}, load.bytes, load.is_signed};
  const std::optional<Constant> stride = kernel_.find_stride(access, dimension_);
  if (stride == load.bytes) return source;
  if (const unsigned lanes = get_strided_lane_bytes(kernel_, access, dimension_); lanes > 0) {
    const VectorShape shape{.size = get_size_exponent(lanes), .widen = get_size_exponent(lanes / load.bytes)};
    const VectorModifiers modifiers{.stride = static_cast<unsigned>(*stride / load.bytes)};
    source.stride = modifiers.stride;
    if (target_.usable.supports_command({.operation = VectorOperation::Load, .shape = shape, .modifiers = modifiers}))
      return source;
    source.stride = 1;
  }
  return emit_operation(VectorOperation::Gather, load.bytes, source,
                        {{Operand::Kind::Scalar, access.strides.at(dimension_)}}, {});
}

// A load stays in memory if operand A can read it there. Any other node is computed into a temporary, once.
Selector::Source Selector::evaluate_node(NodeId id) {
  if (const auto found = evaluated_.find(id); found != evaluated_.end()) return found->second;
  const Node node = kernel_[id];
  const unsigned lanes = uses_[id].lane_bytes;
  Source source;
  if (node.op == Op::Load) {
    source = locate_load(node);
    if (!source.operand.is_temporary()) return source;
  } else if (node.op == Op::Lookup) {
    source = emit_operation(VectorOperation::Lookup, lanes, {{Operand::Kind::Access, node.get_index()}, lanes},
                            read_as_b(node.operands[0], lanes), {.result_bytes = node.bytes});
  } else if (node.op == Op::Carried) {
    source = select_delay(node);
  } else if (node.op == Op::RowSum) {
    source = select_row_sum(node);
  } else {
    source = select_node(id, lanes, {.result_bytes = std::min(lanes, uses_[id].demanded_bytes)});
  }
  source.is_signed = node.range.is_signed();
  return evaluated_[id] = source;
}

Selector::Source Selector::emit_operation(VectorOperation operation, unsigned lanes, const Source& a, const Source& b,
                                          Tail tail, const Source* addend) {
  const unsigned result_bytes = tail.result_bytes == 0 || tail.reduce ? lanes : tail.result_bytes;
  const unsigned widen = operation == VectorOperation::Splat ? 0 : get_size_exponent(lanes / a.bytes);
  Step step{.loop = dimension_, .a = a.operand, .b = b.operand};
  VectorCommand& command = step.command;
  command = {.operation = operation,
             .shape = {.size = get_size_exponent(lanes),
                       .is_signed = tail.is_signed.value_or(false),
                       .widen = widen,
                       .source_signed = widen > 0 && a.is_signed,
                       .narrow = get_size_exponent(lanes / result_bytes),
                       .saturate = tail.saturate,
                       .result_signed = tail.result_signed,
                       .double_a = a.is_doubled,
                       .absolute = tail.absolute,
                       .negate = tail.negate,
                       .reduce = tail.reduce},
             .a_in_memory = is_in_memory(a),
             .b = b.operand.kind == Operand::Kind::Scalar || !reads_b(operation) ? std::nullopt : std::optional(0),
             .modifiers = {tail.shift, tail.round, a.stride, addend != nullptr}};
  const VectorShape copy_shape{.size = command.shape.size, .is_signed = command.shape.is_signed};
  if (operation == VectorOperation::Move && command.shape == copy_shape && tail.shift == 0) {
    const auto side =
        a.operand.kind == Operand::Kind::Access ? kernel_.accesses[a.operand.index].neighbour : std::nullopt;
    command.operation = !side           ? VectorOperation::Load
                        : side == Lower ? VectorOperation::LoadLower
                                        : VectorOperation::LoadUpper;
  }
  if (addend != nullptr || !tail.reduce) step.d = addend != nullptr ? addend->operand : create_temporary(result_bytes);
  schedule_.steps.push_back(step);
  return {step.d, result_bytes, false, true};
}

Selector::Source Selector::emit_move(const Source& source, unsigned lanes, const Tail& tail) {
  Source result = emit_operation(VectorOperation::Move, lanes, source, {}, tail);
  result.is_signed = source.is_signed;
  return result;
}

void Selector::emit_copy(const Operand& destination, const Source& source, unsigned lanes) {
  if (source.operand.kind == Operand::Kind::Scalar) {
    emit_operation(VectorOperation::Splat, lanes, {}, source, {});
  } else {
    emit_move(source, lanes, {});
  }
  schedule_.steps.back().d = destination;
}

}  // namespace kumiko::compiler::vir
