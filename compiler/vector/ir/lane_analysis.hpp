// Finds the live nodes of a kernel, and the narrowest lanes in which each can be computed.
#pragma once

#include <vector>

#include "compiler/vector/ir/kernel.hpp"

namespace kumiko::compiler::vir {

// What the passes may assume about the vector unit.
struct Target {
  VectorFeatures usable = VectorFeatures::make_complete();
  unsigned width = 8;  // Of the datapath, in bytes.
  // The kernel is a vector statement of the source, so it gets the basic operations even if they are not in `usable`.
  bool is_explicit = false;

  [[nodiscard]] bool has_operation(VectorOperation operation, unsigned lane_bytes) const;
};

struct NodeUse {
  unsigned user_count = 0;      // 0 for a dead node.
  unsigned demanded_bytes = 0;  // The low bytes that its users read.
  unsigned lane_bytes = 0;      // The lanes that compute it; more than 4 if none can.
};

// Indexed by NodeId.
using NodeUses = std::vector<NodeUse>;

NodeUses analyse_lanes(const Kernel& kernel, const Target& target);

// Returns `id` without the Wrap nodes that keep its low `bytes`, or nothing if one of those nodes has a second user.
std::optional<NodeId> find_exclusive_node(const Kernel& kernel, const NodeUses& uses, NodeId id, unsigned bytes);

// Returns the lanes that can read `access` in one instruction if it has a small stride in `loop`, and otherwise 0.
unsigned get_strided_lane_bytes(const Kernel& kernel, const Access& access, LoopId loop);

}  // namespace kumiko::compiler::vir
