// The passes that regroup the terms of sums.
#include <algorithm>
#include <bit>

#include "compiler/vector/ir/passes.hpp"
#include "compiler/vector/ir/rewriter.hpp"

namespace kumiko::compiler::vir {
namespace {

using Terms = std::vector<std::pair<NodeId, Constant>>;

class SumFlattener {
 public:
  SumFlattener(Kernel& kernel, Rewriter& rewriter, NodeId sum) : kernel_(kernel), rewriter_(rewriter), sum_(sum) {}

  NodeId flatten_sum() {
    add_operands(sum_, 1);
    merge_row_sums();
    if (rewriter_.get_use(sum_).lane_bytes == 4) group_narrow_terms();
    const NodeId flat = kernel_.make_sum(terms_, constant_);
    return is_exact_ ? flat : rewriter_.make_congruent(sum_, flat);
  }

 private:
  void add_operands(NodeId id, Constant factor) {
    const Node node = kernel_[id];
    constant_ += factor * node.value;
    for (std::size_t index = 0; index < node.operands.size(); ++index) {
      const NodeId operand = node.operands[index];
      const Constant coefficient = factor * node.coefficients[index];
      const auto inner = rewriter_.find_exclusive(operand, rewriter_.get_use(sum_).lane_bytes);
      if (inner && should_flatten(kernel_[*inner], coefficient)) {
        is_exact_ = false;
        add_operands(*inner, coefficient);
      } else {
        terms_.emplace_back(rewriter_.rewrite_node(operand), coefficient);
      }
    }
  }

  // A sum that is invariant in the innermost loop stays whole, so that it can be hoisted.
  [[nodiscard]] bool should_flatten(const Node& inner, Constant coefficient) const {
    constexpr Constant kMaxCoefficient = Constant{1} << 32;
    const auto is_free = [&](Constant factor) {
      return Range{-2, 2}.contains({factor * coefficient, factor * coefficient});
    };
    if (inner.op != Op::Sum || std::bit_width(inner.loops) != std::bit_width(kernel_[sum_].loops)) return false;
    if (inner.operands.size() == 1)
      return Range{-kMaxCoefficient, kMaxCoefficient}.contains(
                 {coefficient * inner.coefficients[0], coefficient * inner.coefficients[0]}) &&
             Range{-kMaxCoefficient, kMaxCoefficient}.contains({coefficient * inner.value, coefficient * inner.value});
    return coefficient == 1 || coefficient == -1 || std::ranges::all_of(inner.coefficients, is_free);
  }

  void merge_row_sums() {
    std::map<LoopId, std::vector<NodeId>> by_loop;
    std::erase_if(terms_, [&](const auto& term) {
      const Node& node = kernel_[term.first];
      if (node.op != Op::RowSum || term.second != 1) return false;
      std::ranges::copy(node.operands, std::back_inserter(by_loop[node.get_index()]));
      return true;
    });
    for (const auto& [loop, operands] : by_loop)
      terms_.emplace_back(kernel_.add_node({.op = Op::RowSum, .operands = operands, .value = loop}), 1);
  }

  // Three terms in 16-bit lanes and one widening addition take less time than three 32-bit additions.
  void group_narrow_terms() {
    constexpr std::size_t kMinGroupSize = 3;
    Terms group;
    Terms others;
    for (const auto& term : terms_) {
      const Node node = kernel_[term.first];
      const bool is_strided =
          node.op == Op::Load && get_strided_lane_bytes(kernel_, kernel_.accesses[node.get_index()], kRootLoop) == 4;
      group.push_back(term);
      if ((node.loops & make_loop_set(kRootLoop)) != 0 && !is_strided &&
          kernel_[kernel_.make_sum(group)].range.get_exact_bytes() <= 2)
        continue;
      group.pop_back();
      others.push_back(term);
    }
    if (group.size() < kMinGroupSize) return;
    others.emplace_back(kernel_.make_sum(group), 1);
    terms_ = others;
  }

  Kernel& kernel_;
  Rewriter& rewriter_;
  NodeId sum_;
  Terms terms_;
  Constant constant_ = 0;
  bool is_exact_ = true;
};

// Two nodes whose coefficients are equal, or opposite.
using TermPair = std::tuple<NodeId, NodeId, bool>;

std::vector<TermPair> list_term_pairs(const Kernel& kernel, const Node& sum) {
  constexpr std::size_t kMaxTerms = 32;
  std::vector<TermPair> pairs;
  for (std::size_t second = 1; sum.op == Op::Sum && second < std::min(sum.operands.size(), kMaxTerms); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const bool are_opposite = sum.coefficients[first] == -sum.coefficients[second];
      if ((are_opposite || sum.coefficients[first] == sum.coefficients[second]) &&
          kernel[sum.operands[first]].loops != 0 &&
          kernel[sum.operands[first]].loops == kernel[sum.operands[second]].loops)
        pairs.emplace_back(sum.operands[first], sum.operands[second], are_opposite);
    }
  }
  return pairs;
}

}  // namespace

void reassociate_sums(Kernel& kernel, const Target& target) {
  Rewriter rewriter(kernel, target);
  rewriter.rewrite_kernel([&](NodeId id) -> std::optional<NodeId> {
    if (kernel[id].op != Op::Sum || kernel[id].loops == 0 || rewriter.get_use(id).lane_bytes > 4) return std::nullopt;
    return SumFlattener(kernel, rewriter, id).flatten_sum();
  });
}

void share_common_terms(Kernel& kernel, const Target& target) {
  constexpr unsigned kMaxSharedPairs = 16;
  for (unsigned shared_count = 0; shared_count < kMaxSharedPairs; ++shared_count) {
    Rewriter rewriter(kernel, target);
    std::map<TermPair, std::vector<NodeId>> sums_by_pair;
    for (NodeId id = 0; id < kernel.get_node_count(); ++id)
      if (rewriter.get_use(id).user_count > 0 && kernel[id].operands.size() > 2)
        for (const TermPair& pair : list_term_pairs(kernel, kernel[id])) sums_by_pair[pair].push_back(id);
    const auto best = std::ranges::max_element(sums_by_pair, {}, [](const auto& entry) { return entry.second.size(); });
    if (best == sums_by_pair.end() || best->second.size() < 2) return;

    rewriter.rewrite_kernel([&](NodeId id) -> std::optional<NodeId> {
      if (std::ranges::count(best->second, id) == 0) return std::nullopt;
      const auto [first, second, are_opposite] = best->first;
      const NodeId pair =
          kernel.make_sum({{rewriter.rewrite_node(first), 1}, {rewriter.rewrite_node(second), are_opposite ? -1 : 1}});
      const Node sum = kernel[id];
      Terms terms;
      for (std::size_t index = 0; index < sum.operands.size(); ++index)
        if (const NodeId term = sum.operands[index]; term != second)
          terms.emplace_back(term == first ? pair : rewriter.rewrite_node(term), sum.coefficients[index]);
      return kernel.make_sum(terms, sum.value);
    });
  }
}

}  // namespace kumiko::compiler::vir
