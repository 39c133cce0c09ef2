// Rebuilds the live nodes of a kernel through a pass's rule.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "compiler/vector/ir/lane_analysis.hpp"

namespace kumiko::compiler::vir {

class Rewriter {
 public:
  // Returns a node with the same value as its argument, or nothing to keep that operation and rewrite its operands.
  using Rule = std::function<std::optional<NodeId>(NodeId)>;

  Rewriter(Kernel& kernel, const Target& target) : kernel_(kernel), uses_(analyse_lanes(kernel, target)) {}

  void rewrite_kernel(Rule rule);
  NodeId rewrite_node(NodeId id);
  // `id` must have existed when the rewriter was constructed.
  [[nodiscard]] const NodeUse& get_use(NodeId id) const { return uses_[id]; }
  [[nodiscard]] std::optional<NodeId> find_exclusive(NodeId id, unsigned bytes) const {
    return find_exclusive_node(kernel_, uses_, id, bytes);
  }
  // Returns the replacement for `id`, given a node that equals it only in the demanded bytes.
  NodeId make_congruent(NodeId id, NodeId congruent);

 private:
  Kernel& kernel_;
  NodeUses uses_;
  Rule rule_;
  std::map<NodeId, NodeId> replacements_;
  std::set<NodeId> inexact_;  // The nodes whose replacements equal them only in the demanded bytes.
};

}  // namespace kumiko::compiler::vir
