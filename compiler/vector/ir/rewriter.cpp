// Rebuilds the live nodes of a kernel through a pass's rule.
#include "compiler/vector/ir/rewriter.hpp"

#include <algorithm>
#include <utility>

namespace kumiko::compiler::vir {

void Rewriter::rewrite_kernel(Rule rule) {
  rule_ = std::move(rule);
  visit_roots(kernel_, [&](NodeId& id, unsigned) { id = rewrite_node(id); });
  std::map<unsigned, Recurrence> rewritten;
  for (NodeId id = 0; id < uses_.size(); ++id) {
    if (uses_[id].user_count == 0 || kernel_[id].op != Op::Carried) continue;
    Recurrence& recurrence = rewritten[kernel_[id].get_index()] = kernel_.recurrences[kernel_[id].get_index()];
    recurrence.initial = rewrite_node(recurrence.initial);
    recurrence.next = rewrite_node(recurrence.next);
  }
  for (const auto& [index, recurrence] : rewritten) kernel_.recurrences[index] = recurrence;
}

NodeId Rewriter::rewrite_node(NodeId id) {
  if (const auto found = replacements_.find(id); found != replacements_.end()) return found->second;
  std::optional<NodeId> replacement = rule_(id);
  const std::vector<NodeId> operands = kernel_[id].operands;
  if (!replacement) {
    std::vector<NodeId> rewritten = operands;
    for (NodeId& operand : rewritten) operand = rewrite_node(operand);
    replacement = kernel_.replace_operands(id, rewritten);
  }
  if (std::ranges::any_of(operands, [&](NodeId operand) { return inexact_.contains(operand); }))
    replacement = make_congruent(id, *replacement);
  if (!inexact_.contains(id)) kernel_.assume_range(*replacement, Range(kernel_[id].range));
  return replacements_[id] = *replacement;
}

NodeId Rewriter::make_congruent(NodeId id, NodeId congruent) {
  const Range range = kernel_[id].range;
  const unsigned exact_bytes = range.get_exact_bytes();
  if (exact_bytes <= std::min(4U, uses_[id].demanded_bytes))
    return kernel_.make_wrap(congruent, 8 * exact_bytes, range.is_signed());
  inexact_.insert(id);
  return congruent;
}

}  // namespace kumiko::compiler::vir
