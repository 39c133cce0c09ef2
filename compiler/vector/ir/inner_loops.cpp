// The passes that replace the inner loops of a kernel.
#include <algorithm>

#include "compiler/vector/ir/passes.hpp"
#include "compiler/vector/ir/rewriter.hpp"

namespace kumiko::compiler::vir {
namespace {

bool has_stores(const Kernel& kernel, LoopId loop) {
  return std::ranges::any_of(kernel.loops[loop].body, [&](const Statement& statement) {
    return !statement.loop || has_stores(kernel, *statement.loop);
  });
}

bool is_exit_of(const Node& node, LoopId loop) { return node.op == Op::Exit && node.get_index() == loop; }

// Returns the recurrence whose value `exit_node` takes, and what each iteration adds to it.
std::optional<std::pair<Recurrence, NodeId>> find_accumulation(Kernel& kernel, const Node& exit_node) {
  const LoopId loop = exit_node.get_index();
  const unsigned exact_bytes = exit_node.range.get_exact_bytes();
  const NodeId sum = kernel.skip_wraps(exit_node.operands[0], exact_bytes);
  if (kernel[sum].op != Op::Sum) return std::nullopt;
  for (const NodeId operand : std::vector(kernel[sum].operands)) {
    if (kernel[operand].op != Op::Carried) continue;
    const Recurrence recurrence = kernel.recurrences[kernel[operand].get_index()];
    if (recurrence.loop != loop || recurrence.bytes != exact_bytes ||
        kernel.skip_wraps(recurrence.next, exact_bytes) != sum)
      continue;
    std::vector<std::pair<NodeId, Constant>> terms = {{operand, -1}};
    for (std::size_t index = 0; index < kernel[sum].operands.size(); ++index)
      terms.emplace_back(kernel[sum].operands[index], kernel[sum].coefficients[index]);
    const NodeId term = kernel.make_sum(terms, kernel[sum].value);
    const bool needs_lanes_of_root = kernel.has_node(term, [&](const Node& node) {
      const bool is_load = node.op == Op::Load || node.op == Op::Lookup;
      return node.op == Op::Carried || node.op == Op::Exit || node.op == Op::RowSum ||
             (is_load && kernel.accesses[node.get_index()].pinned_loops != 0);
    });
    if (!needs_lanes_of_root && (kernel[term].loops & make_loop_set(loop)) != 0) return std::pair(recurrence, term);
  }
  return std::nullopt;
}

// The order of a sum is free, so `loop` runs backwards if the loads that cannot be hoisted then ascend.
void orient_loop(Kernel& kernel, LoopId loop, const std::vector<NodeId>& terms) {
  const auto any_node = [&](const auto& predicate) {
    return std::ranges::any_of(terms, [&](NodeId term) { return kernel.has_node(term, predicate); });
  };
  const bool descends = any_node([&](const Node& node) {
    return node.op == Op::Load && (node.loops & make_loop_set(kRootLoop)) != 0 &&
           kernel.find_stride(kernel.accesses[node.get_index()], loop) == -Constant{node.bytes};
  });
  if (!descends || any_node([&](const Node& node) { return node.op == Op::Index && node.get_index() == loop; })) return;
  const NodeId last_index = kernel.make_sum({{kernel.loops[loop].trip_count, 1}}, -1);
  for (Access& access : kernel.accesses) {
    if (!access.strides.contains(loop)) continue;
    NodeId& stride = access.strides.at(loop);
    access.base = kernel.make_sum({{access.base, 1}, {kernel.make_operation(Op::Multiply, last_index, stride), 1}});
    stride = kernel.make_sum({{stride, -1}});
  }
}

// The accumulator has 32 bits, so a wider sum is made of the sums of the low and of the high halves of `term`.
NodeId make_row_sum(Kernel& kernel, LoopId loop, NodeId term, unsigned bytes) {
  const auto add_up = [&](NodeId summand) {
    return kernel.add_node({.op = Op::RowSum, .operands = {summand}, .value = loop});
  };
  if (bytes <= 4 || kernel[add_up(term)].range.get_exact_bytes() <= 4) return add_up(term);
  return kernel.make_sum(
      {{add_up(kernel.make_wrap(term, 16, false)), 1}, {add_up(kernel.make_shift_right(term, 16)), 1 << 16}});
}

// The values of one iteration of an unrolled loop.
class Iteration {
 public:
  Iteration(Kernel& kernel, Rewriter& rewriter, LoopId loop, unsigned index, const Iteration* previous)
      : kernel_(kernel), rewriter_(rewriter), loop_(loop), index_(index), previous_(previous) {}

  NodeId substitute_node(NodeId id) const {
    if ((kernel_[id].loops & make_loop_set(loop_)) == 0) return rewriter_.rewrite_node(id);
    if (!values_.contains(id)) values_[id] = copy_node(id);
    return values_.at(id);
  }

 private:
  NodeId copy_node(NodeId id) const {
    Node node = kernel_[id];
    if (node.op == Op::Index) return kernel_.make_constant(index_);
    if (node.op == Op::Carried) {
      const Recurrence recurrence = kernel_.recurrences[node.get_index()];
      const NodeId value = previous_ == nullptr ? rewriter_.rewrite_node(recurrence.initial)
                                                : previous_->substitute_node(recurrence.next);
      return kernel_.make_wrap(value, 8 * node.bytes, node.range.is_signed());
    }
    for (NodeId& operand : node.operands) operand = substitute_node(operand);
    if (node.op != Op::Load) return kernel_.assume_range(kernel_.replace_operands(id, node.operands), node.range);
    Access access = kernel_.accesses[node.get_index()];
    if (const auto stride = access.strides.extract(loop_))
      access.base = kernel_.make_sum({{access.base, 1}, {stride.mapped(), index_}});
    access.pinned_loops &= ~make_loop_set(loop_);
    return kernel_.make_load(access, node.is_signed);
  }

  Kernel& kernel_;
  Rewriter& rewriter_;
  LoopId loop_;
  unsigned index_;
  const Iteration* previous_;
  mutable std::map<NodeId, NodeId> values_;
};

std::vector<NodeId> list_live_exits(const Kernel& kernel, const Rewriter& rewriter, LoopId loop) {
  std::vector<NodeId> exits;
  for (NodeId id = 0; id < kernel.get_node_count(); ++id)
    if (is_exit_of(kernel[id], loop) && rewriter.get_use(id).user_count > 0) exits.push_back(id);
  return exits;
}

}  // namespace

bool form_row_sums(Kernel& kernel, const Target& target) {
  bool has_changed = false;
  for (LoopId loop = 1; loop < kernel.loops.size(); ++loop) {
    if (!kernel.loops[loop].body.empty()) continue;
    Rewriter rewriter(kernel, target);
    const std::vector<NodeId> exits = list_live_exits(kernel, rewriter, loop);
    std::map<NodeId, std::pair<Recurrence, NodeId>> accumulations;
    std::vector<NodeId> terms;
    for (const NodeId exit_node : exits) {
      if (const auto found = find_accumulation(kernel, Node(kernel[exit_node])))
        terms.push_back((accumulations[exit_node] = *found).second);
    }
    if (exits.empty() || terms.size() < exits.size()) continue;
    has_changed = true;
    orient_loop(kernel, loop, terms);
    rewriter.rewrite_kernel([&](NodeId id) -> std::optional<NodeId> {
      if (!accumulations.contains(id)) return std::nullopt;
      const auto& [recurrence, term] = accumulations.at(id);
      const NodeId total = kernel.make_sum(
          {{rewriter.rewrite_node(recurrence.initial), 1}, {make_row_sum(kernel, loop, term, recurrence.bytes), 1}});
      return kernel.make_wrap(total, 8 * recurrence.bytes, kernel[id].range.is_signed());
    });
  }
  return has_changed;
}

bool unroll_inner_loops(Kernel& kernel, const Target& target) {
  constexpr Constant kMaxTripCount = 32;
  bool has_changed = false;
  for (LoopId loop = 1; loop < kernel.loops.size(); ++loop) {
    Rewriter rewriter(kernel, target);
    const auto has_live_exits = [&](LoopId candidate) { return !list_live_exits(kernel, rewriter, candidate).empty(); };
    const Constant trip_count = kernel.find_constant(kernel.loops[loop].trip_count).value_or(kMaxTripCount + 1);
    if (trip_count > kMaxTripCount || kernel.loops[loop].body.empty() || has_stores(kernel, loop) ||
        !has_live_exits(loop) || std::ranges::any_of(kernel.loops[loop].body, [&](const Statement& inner) {
          return has_live_exits(*inner.loop);
        }))
      continue;
    std::vector<Iteration> iterations;
    iterations.reserve(trip_count);
    for (unsigned index = 0; index < trip_count; ++index)
      iterations.emplace_back(kernel, rewriter, loop, index, index == 0 ? nullptr : &iterations.back());
    rewriter.rewrite_kernel([&](NodeId id) -> std::optional<NodeId> {
      if (!is_exit_of(kernel[id], loop)) return std::nullopt;
      return iterations.back().substitute_node(kernel[id].operands[0]);
    });
    has_changed = true;
  }
  return has_changed;
}

}  // namespace kumiko::compiler::vir
