// The pass that replaces groups of nodes by the single operations that the vector unit has for them.
#include <algorithm>
#include <bit>

#include "compiler/vector/ir/passes.hpp"
#include "compiler/vector/ir/rewriter.hpp"

namespace kumiko::compiler::vir {
namespace {

class IdiomMatcher {
 public:
  IdiomMatcher(Kernel& kernel, const Target& target) : kernel_(kernel), target_(target), rewriter_(kernel, target) {}

  void rewrite_kernel() {
    rewriter_.rewrite_kernel([&](NodeId id) -> std::optional<NodeId> {
      if (kernel_[id].loops == 0) return std::nullopt;
      switch (kernel_[id].op) {
        case Op::Minimum:
        case Op::Maximum: return match_clamp(id);
        case Op::Absolute: return match_absolute_difference(id);
        case Op::ShiftRightBy: return match_high_product(id);
        case Op::Sum: return match_spread(id);
        default: return std::nullopt;
      }
    });
  }

 private:
  struct Pair {
    NodeId left = 0;
    NodeId right = 0;
  };

  // Returns the operands of `id` if it is left + `sign` * right.
  std::optional<Pair> match_binary_sum(NodeId id, Constant sign) {
    const Node sum = kernel_[id];
    if (sum.op != Op::Sum || sum.operands.size() + (sum.value != 0 ? 1 : 0) > 2) return std::nullopt;
    std::vector<std::pair<NodeId, Constant>> terms;
    terms.reserve(sum.operands.size());
    for (std::size_t index = 0; index < sum.operands.size(); ++index)
      terms.emplace_back(rewriter_.rewrite_node(sum.operands[index]), sum.coefficients[index]);
    if (terms.size() == 1 && terms[0].second == 2 && sum.value == 0) terms = {{terms[0].first, 1}, {terms[0].first, 1}};
    const Constant constant_sign = terms[0].second == 1 ? sign : 1;
    if (terms.size() == 1) terms.emplace_back(kernel_.make_constant(constant_sign * sum.value), constant_sign);
    if (terms[0].second != 1) std::swap(terms[0], terms[1]);
    return terms[0].second == 1 && terms[1].second == sign ? std::optional(Pair{terms[0].first, terms[1].first})
                                                           : std::nullopt;
  }

  [[nodiscard]] Range get_range(const Pair& pair) const {
    return kernel_[pair.left].range.unite(kernel_[pair.right].range);
  }

  [[nodiscard]] bool is_usable(VectorOperation operation, unsigned lane_bytes) const {
    return lane_bytes <= 4 && target_.has_operation(operation, lane_bytes);
  }

  std::optional<NodeId> match_clamp(NodeId id) {
    const auto is_limit = [&](NodeId candidate) {
      const Node& node = kernel_[candidate];
      return (node.op == Op::Minimum || node.op == Op::Maximum) && kernel_.find_constant(node.operands[1]);
    };
    if (!is_limit(id)) return std::nullopt;
    NodeId operand = kernel_[id].operands[0];
    if (is_limit(operand) && rewriter_.get_use(operand).user_count == 1) operand = kernel_[operand].operands[0];
    const Range limits = kernel_[id].range;
    const unsigned bytes = limits.get_exact_bytes();
    const unsigned lanes = kernel_[operand].range.get_exact_bytes();
    for (const bool is_signed : {false, true}) {
      if (!limits.fits(bytes, is_signed) || bytes >= lanes) continue;
      for (const auto& [op, operation, sign] :
           {std::tuple(Op::AddSaturating, VectorOperation::AddSaturating, 1),
            std::tuple(Op::SubtractSaturating, VectorOperation::SubtractSaturating, -1)}) {
        const auto pair = match_binary_sum(operand, sign);
        if (!pair || !get_range(*pair).fits(bytes, is_signed) || !is_usable(operation, bytes)) continue;
        return kernel_.make_clamp(
            kernel_.add_node({.op = op, .operands = {pair->left, pair->right}, .bytes = bytes, .is_signed = is_signed}),
            limits);
      }
    }
    const bool is_signed = limits.is_signed() || limits.max == Range::make_for_type(bytes, true).max;
    const Range type = Range::make_for_type(bytes, is_signed && (limits.is_signed() || bytes < lanes));
    const VectorCommand command{.shape = {.size = static_cast<unsigned>(std::countr_zero(lanes)),
                                          .narrow = static_cast<unsigned>(std::countr_zero(lanes / bytes)),
                                          .saturate = true}};
    if (lanes > 4 || (bytes == lanes && (limits.min != 0 || type.is_signed() || !kernel_[operand].range.is_signed())) ||
        (target_.usable.saturates >> ((3 * command.shape.size) + command.shape.narrow) & 1) == 0)
      return std::nullopt;
    return kernel_.make_clamp(kernel_.add_node({.op = Op::Saturate,
                                                .operands = {rewriter_.rewrite_node(operand)},
                                                .bytes = bytes,
                                                .is_signed = type.is_signed()}),
                              limits);
  }

  NodeId make_absolute_difference(const Pair& pair) {
    return kernel_.add_node({.op = Op::AbsoluteDifference, .operands = {pair.left, pair.right}});
  }

  std::optional<NodeId> match_absolute_difference(NodeId id) {
    const NodeId difference = kernel_[id].operands[0];
    const auto pair = match_binary_sum(difference, -1);
    if (!pair || get_range(*pair).get_exact_bytes() >= kernel_[difference].range.get_exact_bytes() ||
        !is_usable(VectorOperation::AbsoluteDifference, get_range(*pair).get_exact_bytes()))
      return std::nullopt;
    return make_absolute_difference(*pair);
  }

  // max(a, b) - min(a, b).
  std::optional<NodeId> match_spread(NodeId id) {
    const auto pair = match_binary_sum(id, -1);
    if (!pair || kernel_[pair->left].op != Op::Maximum || kernel_[pair->right].op != Op::Minimum ||
        kernel_[pair->left].operands != kernel_[pair->right].operands)
      return std::nullopt;
    const Pair operands{kernel_[pair->left].operands[0], kernel_[pair->left].operands[1]};
    if (!is_usable(VectorOperation::AbsoluteDifference, get_range(operands).get_exact_bytes())) return std::nullopt;
    return make_absolute_difference(operands);
  }

  std::optional<NodeId> match_high_product(NodeId id) {
    const NodeUse& use = rewriter_.get_use(id);
    unsigned shift = kernel_[id].get_index();
    if (use.lane_bytes < 4 || std::min(use.demanded_bytes, kernel_[id].range.get_exact_bytes()) > 2)
      return std::nullopt;
    // LLVM shifts without the sign if no user sees the difference.
    NodeId product =
        kernel_.skip_wraps(kernel_[id].operands[0], std::bit_ceil(divide_up(shift, 8) + use.demanded_bytes));
    Constant factor = 1;
    const bool rounds = kernel_[product].op == Op::Sum && kernel_[product].value != 0;
    if (const Node& sum = kernel_[product]; sum.op == Op::Sum) {
      if (sum.operands.size() != 1 || (rounds && sum.value != Constant{1} << (shift - 1))) return std::nullopt;
      factor = sum.coefficients[0];
      product = sum.operands[0];
    }
    for (; factor % 2 == 0 && shift > 1 && !Range{factor, factor}.fits(2, true); --shift) factor /= 2;
    Pair pair{product, kernel_.make_constant(factor)};
    // A product with 1 rounds a 16-bit value without overflow.
    const bool has_two_operands = factor == 1 && kernel_[product].op == Op::Multiply;
    if (factor == 1 && !has_two_operands && (!rounds || target_.is_explicit)) return std::nullopt;
    if (has_two_operands) pair = {kernel_[product].operands[0], kernel_[product].operands[1]};
    const VectorCommand command{
        .operation = VectorOperation::MultiplyHigh, .shape = {.size = 1}, .modifiers = {shift, rounds}};
    if (shift > 31 || !get_range(pair).fits(2, true) || !target_.usable.supports_command(command)) return std::nullopt;
    const NodeId right = has_two_operands ? rewriter_.rewrite_node(pair.right) : pair.right;
    return rewriter_.make_congruent(id, kernel_.add_node({.op = Op::MultiplyHigh,
                                                          .operands = {rewriter_.rewrite_node(pair.left), right},
                                                          .value = shift,
                                                          .rounds = rounds}));
  }

  Kernel& kernel_;
  const Target& target_;
  Rewriter rewriter_;
};

// Appends the terms that the accumulator can add up in place of `id`, modulo 2^32.
void split_summand(Kernel& kernel, const Target& target, NodeId id, std::vector<NodeId>& terms) {
  const auto append_product = [&](NodeId left, NodeId right) {
    const Range factors = kernel[left].range.unite(kernel[right].range);
    const unsigned bytes = factors.fits(1, true) && target.has_operation(VectorOperation::Dot, 1) ? 1 : 2;
    if (!factors.fits(2, true) || (!target.is_explicit && !target.has_operation(VectorOperation::Dot, bytes)))
      return false;
    terms.push_back(kernel.add_node({.op = Op::Dot, .operands = {left, right}, .bytes = bytes}));
    return true;
  };
  const Node node = kernel[kernel.skip_wraps(id, 4)];
  if (node.op == Op::Multiply && append_product(node.operands[0], node.operands[1])) return;
  if (node.op == Op::Sum && node.value == 0 && node.range.get_exact_bytes() > 2) {
    if (node.operands.size() == 1 && append_product(node.operands[0], kernel.make_constant(node.coefficients[0])))
      return;
    if (std::ranges::all_of(node.coefficients, [](Constant coefficient) { return coefficient == 1; })) {
      for (const NodeId operand : node.operands) split_summand(kernel, target, operand, terms);
      return;
    }
  }
  terms.push_back(id);
}

void form_dot_products(Kernel& kernel, const Target& target) {
  const auto split_all = [&](const std::vector<NodeId>& summands) {
    std::vector<NodeId> terms;
    for (const NodeId summand : summands) split_summand(kernel, target, summand, terms);
    return terms;
  };
  Rewriter rewriter(kernel, target);
  rewriter.rewrite_kernel([&](NodeId id) -> std::optional<NodeId> {
    if (kernel[id].op != Op::RowSum) return std::nullopt;
    return rewriter.make_congruent(id, kernel.replace_operands(id, split_all(std::vector(kernel[id].operands))));
  });
  for (Reduction& reduction : kernel.reductions)
    if (reduction.op == Op::Sum) reduction.terms = split_all(reduction.terms);
}

}  // namespace

void fuse_idioms(Kernel& kernel, const Target& target) {
  IdiomMatcher(kernel, target).rewrite_kernel();
  form_dot_products(kernel, target);
}

}  // namespace kumiko::compiler::vir
