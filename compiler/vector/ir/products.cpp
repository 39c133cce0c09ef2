// The pass that maps products onto the multipliers of 16-bit factors, or onto shifts.
#include <algorithm>
#include <bit>

#include "compiler/vector/ir/passes.hpp"
#include "compiler/vector/ir/rewriter.hpp"

namespace kumiko::compiler::vir {
namespace {

Constant get_magnitude(Constant value) { return value < 0 ? -value : value; }
bool is_power_of_two(Constant value) { return (value & (value - 1)) == 0; }

class ProductLegaliser {
 public:
  ProductLegaliser(Kernel& kernel, const Target& target) : kernel_(kernel), target_(target), rewriter_(kernel, target) {
    for (NodeId id = 0; id < kernel.get_node_count(); ++id) {
      const Node& node = kernel[id];
      if (rewriter_.get_use(id).user_count == 0) continue;
      if (node.op == Op::RowSum) lane_loops_ |= make_loop_set(node.get_index());
      const bool is_product = node.op >= Op::Multiply && node.op <= Op::Dot;
      needs_multiplier_ =
          needs_multiplier_ ||
          (node.loops != 0 && (is_product || !std::ranges::all_of(node.coefficients, is_power_of_two, get_magnitude)));
    }
  }

  void rewrite_kernel() {
    rewriter_.rewrite_kernel([&](NodeId id) -> std::optional<NodeId> {
      const Node node = kernel_[id];
      const unsigned lanes = rewriter_.get_use(id).lane_bytes;
      if ((node.loops & lane_loops_) == 0 || lanes > 4) return std::nullopt;
      if (node.op == Op::Sum) return legalise_sum(id, lanes);
      if (node.op != Op::Multiply || lanes < 4) return std::nullopt;
      return rewriter_.make_congruent(
          id, make_product(rewriter_.rewrite_node(node.operands[0]), rewriter_.rewrite_node(node.operands[1]), lanes));
    });
  }

 private:
  [[nodiscard]] bool fits_multiplier(NodeId factor) const { return kernel_[factor].range.fits(2, true); }
  NodeId make_binary(Op op, NodeId left, NodeId right) {
    return kernel_.add_node({.op = op, .operands = {left, right}});
  }

  // Returns the product modulo `lanes`.
  NodeId make_product(NodeId left, NodeId right, unsigned lanes) {
    if (lanes < 4 || !target_.has_operation(VectorOperation::MultiplyWide, 4))
      return make_binary(Op::Multiply, left, right);
    const NodeId low = make_binary(Op::MultiplyWide, left, right);
    if (fits_multiplier(left) && fits_multiplier(right)) return low;
    if (target_.is_explicit || target_.has_operation(VectorOperation::Multiply, 4))
      return make_binary(Op::Multiply, left, right);

    // A factor is its signed low half, plus 2^16 times its rounded high half; and 2^16 is -2 times -32768.
    std::vector<std::pair<NodeId, Constant>> cross_terms;
    for (const auto& [wide, other] : {std::pair(left, right), std::pair(right, left)}) {
      if (fits_multiplier(wide)) continue;
      const NodeId high =
          kernel_.make_shift_right(kernel_.make_wrap(kernel_.make_sum({{wide, 1}}, 0x8000), 32, true), 16);
      cross_terms.emplace_back(kernel_.find_constant(high) == 1 ? other : make_binary(Op::MultiplyWide, other, high),
                               1);
    }
    const NodeId cross = make_binary(Op::MultiplyWide, kernel_.make_sum(cross_terms), kernel_.make_constant(-0x8000));
    return kernel_.make_sum({{low, 1}, {cross, -2}});
  }

  // Returns a term and a coefficient of 1, -1, 2 or -2.
  std::pair<NodeId, Constant> legalise_term(NodeId operand, Constant coefficient, unsigned lanes) {
    if ((kernel_[operand].loops & lane_loops_) == 0) return {rewriter_.rewrite_node(operand), coefficient};
    // Only a product in the lanes of the sum, with a coefficient of 1, can accumulate.
    if (const auto product = rewriter_.find_exclusive(operand, lanes);
        product && kernel_[*product].op == Op::Multiply) {
      NodeId left = rewriter_.rewrite_node(kernel_[*product].operands[0]);
      NodeId right = rewriter_.rewrite_node(kernel_[*product].operands[1]);
      if ((kernel_[left].loops & lane_loops_) == 0) std::swap(left, right);
      const NodeId scaled = kernel_.make_sum({{right, coefficient}});
      if ((kernel_[right].loops & lane_loops_) == 0 &&
          (lanes < 4 || fits_multiplier(scaled) || !fits_multiplier(right)))
        return {make_product(left, scaled, lanes), 1};
      if (coefficient == 1) return {make_product(left, right, lanes), 1};
    }
    const NodeId term = rewriter_.rewrite_node(operand);
    const Constant magnitude = get_magnitude(coefficient);
    if (magnitude <= 2) return {term, coefficient};
    const NodeId factor = kernel_.make_constant(coefficient);
    const bool has_cheap_product =
        needs_multiplier_ && (lanes == 2 ? target_.has_operation(VectorOperation::Multiply, 2)
                                         : lanes == 4 && fits_multiplier(term) && fits_multiplier(factor) &&
                                               target_.has_operation(VectorOperation::MultiplyWide, 4));
    if (!is_power_of_two(magnitude) || has_cheap_product || !target_.has_operation(VectorOperation::ShiftLeft, lanes))
      return {make_product(term, factor, lanes), 1};
    if (magnitude >= Constant{1} << (8 * lanes)) return {term, 0};
    const NodeId amount = kernel_.make_constant(std::countr_zero(static_cast<std::uint64_t>(magnitude)));
    return {kernel_.add_node({.op = Op::ShiftLeft, .operands = {term, amount}, .bytes = lanes}),
            coefficient / magnitude};
  }

  NodeId legalise_sum(NodeId id, unsigned lanes) {
    const Node sum = kernel_[id];
    // Built without make_sum(), which would merge equal terms into a larger coefficient.
    Node legal{.op = Op::Sum, .value = sum.value};
    for (std::size_t index = 0; index < sum.operands.size(); ++index) {
      const auto [term, coefficient] = legalise_term(sum.operands[index], sum.coefficients[index], lanes);
      if (coefficient == 0) continue;
      legal.operands.push_back(term);
      legal.coefficients.push_back(coefficient);
    }
    if (legal.operands == sum.operands && legal.coefficients == sum.coefficients) return id;
    return rewriter_.make_congruent(id, kernel_.add_node(legal));
  }

  Kernel& kernel_;
  const Target& target_;
  Rewriter rewriter_;
  LoopSet lane_loops_ = make_loop_set(kRootLoop);
  bool needs_multiplier_ = false;
};

}  // namespace

void legalise_products(Kernel& kernel, const Target& target) { ProductLegaliser(kernel, target).rewrite_kernel(); }

}  // namespace kumiko::compiler::vir
