// Interval arithmetic for the nodes of the vector IR.
#include <algorithm>

#include "compiler/vector/ir/kernel.hpp"

namespace kumiko::compiler::vir {
namespace {

// Factors up to this magnitude cannot overflow a Constant, even in a long sum of products.
constexpr Constant kMaxFactor = Constant{1} << 56;

Range limit_range(const Range& range) {
  return Range::make_unbounded().contains(range) ? range : Range::make_unbounded();
}

Range multiply_ranges(const Range& a, const Range& b) {
  const Range factors{-kMaxFactor, kMaxFactor};
  if (!factors.contains(a) || !factors.contains(b)) return Range::make_unbounded();
  const auto [min, max] = std::minmax({a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max});
  return limit_range({min, max});
}

Range wrap_range(const Range& range, unsigned bytes, bool is_signed) {
  return range.fits(bytes, is_signed) ? range : Range::make_for_type(bytes, is_signed);
}

Range clamp_range(const Range& range, const Node& node) {
  const Range limits = Range::make_for_type(node.bytes, node.is_signed);
  return {std::clamp(range.min, limits.min, limits.max), std::clamp(range.max, limits.min, limits.max)};
}

Range get_magnitudes(const Range& range) {
  return {std::max({Constant{0}, range.min, -range.max}), std::max(-range.min, range.max)};
}

Range combine_bits(Op op, const Range& a, const Range& b) {
  if (op == Op::And && (!a.is_signed() || !b.is_signed()))
    return {0, a.is_signed() ? b.max : b.is_signed() ? a.max : std::min(a.max, b.max)};
  const Range both = a.unite(b);
  Constant limit = 1;
  while (limit <= both.max || -limit > both.min) limit *= 2;
  return limit_range({both.is_signed() ? -limit : 0, limit - 1});
}

Range compare_ranges(bool always_holds, bool never_holds) { return {never_holds ? 0 : -1, always_holds ? -1 : 0}; }

}  // namespace

Range Range::make_for_type(unsigned bytes, bool is_signed) {
  const Constant count = Constant{1} << (8 * bytes);
  return is_signed ? Range{-count / 2, (count / 2) - 1} : Range{0, count - 1};
}

Range Range::make_unbounded() { return {-(Constant{1} << 66), Constant{1} << 66}; }

Range Range::unite(const Range& other) const { return {std::min(min, other.min), std::max(max, other.max)}; }

unsigned Range::get_exact_bytes() const {
  unsigned bytes = 1;
  while (bytes < 8 && !fits(bytes, is_signed())) bytes *= 2;
  return bytes;
}

Range Kernel::derive_range(const Node& node) const {
  const Range a = node.operands.empty() ? Range{} : nodes_[node.operands.front()].range;
  const Range b = node.operands.empty() ? Range{} : nodes_[node.operands.back()].range;
  const Range difference{a.min - b.max, a.max - b.min};
  const bool are_disjoint = difference.min > 0 || difference.max < 0;
  const bool are_equal = difference.min == 0 && difference.max == 0;
  const auto get_trip_counts = [&] { return nodes_[loops[node.get_index()].trip_count].range; };
  switch (node.op) {
    case Op::Constant: return {node.value, node.value};
    case Op::Input:
    case Op::Carried: return node.range;
    case Op::Index: return {0, std::max(Constant{1}, get_trip_counts().max - 1)};
    case Op::Load:
    case Op::Lookup: return Range::make_for_type(node.bytes, node.is_signed);
    case Op::Exit: return a;
    case Op::Wrap: return wrap_range(a, node.bytes, node.is_signed);
    case Op::Saturate: return clamp_range(a, node);
    case Op::Sum:
    case Op::RowSum: {
      Range total = node.op == Op::Sum ? Range{node.value, node.value} : Range{};
      for (std::size_t index = 0; index < node.operands.size(); ++index) {
        const Range factor =
            node.op == Op::Sum ? Range{node.coefficients[index], node.coefficients[index]} : get_trip_counts();
        const Range term = multiply_ranges(nodes_[node.operands[index]].range, factor);
        total = {total.min + term.min, total.max + term.max};
      }
      return limit_range(total);
    }
    case Op::Multiply:
    case Op::Dot: {
      const Range product = multiply_ranges(a, b);
      const bool is_square = node.operands[0] == node.operands[1] && product.max < Range::make_unbounded().max;
      return {is_square ? 0 : product.min, product.max};
    }
    case Op::MultiplyWide: return multiply_ranges(wrap_range(a, 2, true), wrap_range(b, 2, true));
    case Op::MultiplyHigh: {
      const Range product = multiply_ranges(a, b);
      const Constant bias = node.rounds ? Constant{1} << (node.value - 1) : 0;
      return {(product.min + bias) >> node.value, (product.max + bias) >> node.value};
    }
    case Op::And:
    case Op::Or:
    case Op::Xor: return combine_bits(node.op, a, b);
    case Op::ShiftRightBy: return {a.min >> node.value, a.max >> node.value};
    case Op::ShiftLeft: return Range::make_unbounded();
    case Op::ShiftRight: return a.unite({});
    case Op::Minimum: return {std::min(a.min, b.min), std::min(a.max, b.max)};
    case Op::Maximum: return {std::max(a.min, b.min), std::max(a.max, b.max)};
    case Op::Absolute: return get_magnitudes(a);
    case Op::AbsoluteDifference: return get_magnitudes(difference);
    case Op::AddSaturating: return clamp_range({a.min + b.min, a.max + b.max}, node);
    case Op::SubtractSaturating: return clamp_range(difference, node);
    case Op::Equal: return compare_ranges(are_equal, are_disjoint);
    case Op::NotEqual: return compare_ranges(are_disjoint, are_equal);
    case Op::Less: return compare_ranges(difference.max < 0, difference.min >= 0);
    case Op::LessEqual: break;
  }
  return compare_ranges(difference.max <= 0, difference.min > 0);
}

}  // namespace kumiko::compiler::vir
