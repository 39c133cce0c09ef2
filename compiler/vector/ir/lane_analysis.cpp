// Finds the live nodes of a kernel, and the narrowest lanes in which each can be computed.
#include "compiler/vector/ir/lane_analysis.hpp"

#include <algorithm>
#include <bit>

namespace kumiko::compiler::vir {
namespace {

// Returns the lanes in which all terms of `sum` are read with a stride at no extra cost, or 0.
unsigned get_common_strided_lanes(const Kernel& kernel, const Node& sum) {
  if (sum.op != Op::Sum) return 0;
  unsigned common = 0;
  for (NodeId term : sum.operands) {
    if (kernel[term].op == Op::MultiplyWide) return 4;
    if (kernel[term].loops == 0) continue;
    if (kernel[term].op != Op::Load) return 0;
    const unsigned lanes = get_strided_lane_bytes(kernel, kernel.accesses[kernel[term].get_index()], kRootLoop);
    if (lanes == 0) return 0;
    common = std::max(common, lanes);
  }
  return common;
}

unsigned choose_lane_bytes(const Kernel& kernel, const Node& node, unsigned demanded_bytes, const Target& target) {
  // Sums, products and bitwise operations commute with wrapping, so only their demanded bytes matter.
  const unsigned modular_bytes = std::min(demanded_bytes, node.range.get_exact_bytes());
  Range operands = node.operands.empty() ? Range{} : kernel[node.operands[0]].range;
  for (const NodeId operand : node.operands) operands = operands.unite(kernel[operand].range);
  switch (node.op) {
    case Op::Wrap: return std::min(demanded_bytes, node.bytes);
    case Op::Sum: return std::max(modular_bytes, get_common_strided_lanes(kernel, node));
    case Op::Multiply: return std::max(modular_bytes, target.is_explicit ? 1U : 2U);
    case Op::MultiplyHigh: return 2;
    case Op::MultiplyWide: return 4;
    case Op::RowSum: return std::max(4U, modular_bytes);
    case Op::Lookup: return std::max(node.bytes, operands.get_exact_bytes());
    case Op::ShiftRightBy:
      return std::max(
          std::min(operands.get_exact_bytes(), std::bit_ceil(divide_up(node.get_index(), 8) + demanded_bytes)),
          get_common_strided_lanes(kernel, kernel[node.operands[0]]));
    case Op::Saturate: return std::max(node.bytes, operands.get_exact_bytes());
    case Op::Load:
    case Op::Carried:
    case Op::Dot:
    case Op::ShiftLeft:
    case Op::ShiftRight:
    case Op::AddSaturating:
    case Op::SubtractSaturating: return node.bytes;
    default: return node.op >= Op::Minimum ? operands.get_exact_bytes() : modular_bytes;
  }
}

}  // namespace

bool Target::has_operation(VectorOperation operation, unsigned lane_bytes) const {
  return usable.has_operation(operation, std::countr_zero(lane_bytes));
}

std::optional<NodeId> find_exclusive_node(const Kernel& kernel, const NodeUses& uses, NodeId id, unsigned bytes) {
  for (; uses[id].user_count == 1; id = kernel[id].operands[0])
    if (kernel[id].op != Op::Wrap || kernel[id].bytes < bytes) return id;
  return std::nullopt;
}

unsigned get_strided_lane_bytes(const Kernel& kernel, const Access& access, LoopId loop) {
  const Constant stride = kernel.find_stride(access, loop).value_or(0);
  const bool is_packed = stride > access.bytes && stride <= kMaxPackedStride && stride % access.bytes == 0;
  return is_packed ? std::bit_ceil(static_cast<unsigned>(stride)) : 0;
}

NodeUses analyse_lanes(const Kernel& kernel, const Target& target) {
  NodeUses uses(kernel.get_node_count());
  std::vector<bool> is_recurrence_live(kernel.recurrences.size());
  std::vector<NodeId> pending;
  const auto add_use = [&](NodeId id, unsigned bytes) {
    uses[id].demanded_bytes = std::max(uses[id].demanded_bytes, bytes);
    if (uses[id].user_count++ == 0) pending.push_back(id);
  };
  visit_roots(kernel, add_use);
  while (!pending.empty()) {
    const Node& node = kernel[pending.back()];
    pending.pop_back();
    for (const NodeId operand : node.operands) add_use(operand, 0);
    if (node.op != Op::Carried || is_recurrence_live[node.get_index()]) continue;
    is_recurrence_live[node.get_index()] = true;
    const Recurrence& recurrence = kernel.recurrences[node.get_index()];
    for (const NodeId source : {recurrence.initial, recurrence.next}) add_use(source, std::min(4U, recurrence.bytes));
  }

  for (NodeId id = kernel.get_node_count(); id-- > 0;) {
    if (uses[id].user_count == 0) continue;
    const Node& node = kernel[id];
    unsigned lanes = choose_lane_bytes(kernel, node, uses[id].demanded_bytes, target);
    // Existing hardware may lack the lanes of some sizes.
    const bool may_widen = node.op == Op::Sum || (node.op >= Op::And && node.op <= Op::ShiftRightBy) ||
                           (node.op >= Op::Minimum && node.op <= Op::AbsoluteDifference) || node.is_comparison();
    for (unsigned wider = lanes; may_widen && wider <= 4; wider *= 2) {
      if (target.usable.operations.at(std::countr_zero(wider)) == 0) continue;
      lanes = wider;
      break;
    }
    uses[id].lane_bytes = lanes;
    for (const NodeId operand : node.operands)
      uses[operand].demanded_bytes = std::max(uses[operand].demanded_bytes, lanes);
  }
  return uses;
}

}  // namespace kumiko::compiler::vir
