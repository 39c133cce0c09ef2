// Builds and simplifies the nodes of the vector IR.
#include "compiler/vector/ir/kernel.hpp"

#include <algorithm>
#include <bit>

namespace kumiko::compiler::vir {

std::optional<Constant> Kernel::find_constant(NodeId id) const {
  return nodes_[id].op == Op::Constant ? std::optional(nodes_[id].value) : std::nullopt;
}

std::optional<Constant> Kernel::find_stride(const Access& access, LoopId loop) const {
  return access.strides.contains(loop) ? find_constant(access.strides.at(loop)) : 0;
}

NodeId Kernel::skip_wraps(NodeId id, unsigned bytes) const {
  while (nodes_[id].op == Op::Wrap && nodes_[id].bytes >= bytes) id = nodes_[id].operands[0];
  return id;
}

LoopSet Kernel::derive_loops(const Node& node) const {
  const auto get_nest = [&](LoopId loop) { return loops[loop].ancestors | make_loop_set(loop); };
  LoopSet varying = 0;
  for (const NodeId operand : node.operands) varying |= nodes_[operand].loops;
  switch (node.op) {
    case Op::Index: return make_loop_set(node.get_index());
    case Op::Carried: return get_nest(recurrences[node.get_index()].loop);
    case Op::Exit: return loops[node.get_index()].ancestors;
    case Op::RowSum: return (varying & ~make_loop_set(node.get_index())) | make_loop_set(kRootLoop);
    case Op::Load:
    case Op::Lookup:
      for (const auto& [loop, stride] : accesses[node.get_index()].strides) varying |= make_loop_set(loop);
      return varying | accesses[node.get_index()].pinned_loops;
    default: return varying;
  }
}

void Kernel::update_loop_sets() {
  for (Node& node : nodes_) node.loops = derive_loops(node);
}

NodeId Kernel::add_node(Node node) {
  node.range = derive_range(node);
  if (node.op != Op::Constant && node.range.min == node.range.max) return make_constant(node.range.min);
  node.loops = derive_loops(node);
  const auto [entry, is_new] = ids_.try_emplace(
      {node.op, node.operands, node.value, node.bytes, node.is_signed, node.rounds, node.coefficients}, nodes_.size());
  if (is_new) nodes_.push_back(std::move(node));
  return entry->second;
}

NodeId Kernel::assume_range(NodeId id, const Range& range) {
  Range& known = nodes_[id].range;
  known = {std::max(known.min, range.min), std::min(known.max, range.max)};
  return id;
}

NodeId Kernel::make_input(unsigned index, const Range& range) {
  return add_node({.op = Op::Input, .value = index, .range = range});
}

NodeId Kernel::make_load(const Access& access, bool is_signed) {
  accesses.push_back(access);
  return add_node({.op = Op::Load, .value = accesses.size() - 1, .bytes = access.bytes, .is_signed = is_signed});
}

NodeId Kernel::make_wrap(NodeId operand, unsigned bits, bool is_signed) {
  const Constant modulus = Constant{1} << bits;
  const Constant bias = is_signed ? modulus / 2 : 0;
  if (Range{-bias, modulus - bias - 1}.contains(nodes_[operand].range)) return operand;
  if (const auto constant = find_constant(operand)) return make_constant(((*constant + bias) & (modulus - 1)) - bias);
  if (bits < 8 || !std::has_single_bit(bits)) {
    const NodeId field = make_operation(Op::And, operand, make_constant(modulus - 1));
    return make_sum({{make_operation(Op::Xor, field, make_constant(bias)), 1}}, -bias);
  }
  const unsigned bytes = bits / 8;
  if (const NodeId inner = skip_wraps(operand, bytes); inner != operand) return make_wrap(inner, bits, is_signed);
  if (Node load = nodes_[operand]; load.op == Op::Load && load.bytes == bytes) {
    load.is_signed = is_signed;
    return add_node(load);
  }
  return add_node({.op = Op::Wrap, .operands = {operand}, .bytes = bytes, .is_signed = is_signed});
}

NodeId Kernel::make_sum(const std::vector<std::pair<NodeId, Constant>>& terms, Constant constant) {
  std::map<NodeId, Constant> merged;
  for (const auto& [term, coefficient] : terms) {
    if (const auto value = find_constant(term)) {
      constant += *value * coefficient;
    } else {
      merged[term] += coefficient;
      if (merged[term] == 0) merged.erase(term);
    }
  }
  if (merged.size() == 1 && merged.begin()->second == 1 && constant == 0) return merged.begin()->first;
  Node sum{.op = Op::Sum, .value = constant};
  for (const auto& [term, coefficient] : merged) {
    sum.operands.push_back(term);
    sum.coefficients.push_back(coefficient);
  }
  return add_node(std::move(sum));
}

// An invariant operand is clamped to just beyond the other one's range, so that it does not widen the lanes.
NodeId Kernel::make_comparison(Op op, NodeId left, NodeId right) {
  for (const auto& [scalar, vector] : {std::pair(&left, &right), std::pair(&right, &left)}) {
    const Range limits{nodes_[*vector].range.min - 1, nodes_[*vector].range.max + 1};
    if (nodes_[*scalar].loops == 0 && nodes_[*vector].loops != 0 &&
        limits.get_exact_bytes() < nodes_[*scalar].range.get_exact_bytes())
      *scalar = make_clamp(*scalar, limits);
  }
  return add_node({.op = op, .operands = {left, right}});
}

NodeId Kernel::make_operation(Op op, NodeId left, NodeId right) {
  if (op >= Op::Equal) return make_comparison(op, left, right);
  if (find_constant(left) || (!find_constant(right) && left > right)) std::swap(left, right);
  const Range a = nodes_[left].range;
  const Range b = nodes_[right].range;
  const std::optional<Constant> constant = find_constant(right);
  if (op == Op::Multiply && constant) return make_sum({{left, *constant}});
  if (op == Op::Minimum && (a.max <= b.min || b.max <= a.min)) return a.max <= b.min ? left : right;
  if (op == Op::Maximum && (a.max <= b.min || b.max <= a.min)) return a.max <= b.min ? right : left;
  if (op >= Op::And && op <= Op::Xor && constant) {
    if (find_constant(left))
      return make_constant(op == Op::And ? a.min & b.min : op == Op::Or ? a.min | b.min : a.min ^ b.min);
    if (*constant == (op == Op::And ? -1 : 0)) return left;
    if (*constant == -1 && op == Op::Or) return right;
    if (*constant == -1 && nodes_[left].is_comparison()) return make_not(left);
    const bool keeps_low_bits = op == Op::And && *constant > 0 && (*constant & (*constant + 1)) == 0;
    if (keeps_low_bits && Range{0, *constant}.contains(a)) return left;
    for (const unsigned bits : {8U, 16U, 32U})
      if (keeps_low_bits && *constant + 1 == Constant{1} << bits) return make_wrap(left, bits, false);
  }
  if (left == right && (op == Op::And || op == Op::Or)) return left;
  return add_node({.op = op, .operands = {left, right}});
}

NodeId Kernel::make_absolute(NodeId operand) {
  return nodes_[operand].range.is_signed() ? add_node({.op = Op::Absolute, .operands = {operand}}) : operand;
}

NodeId Kernel::make_clamp(NodeId operand, const Range& limits) {
  const NodeId raised = make_operation(Op::Maximum, operand, make_constant(limits.min));
  return make_operation(Op::Minimum, raised, make_constant(limits.max));
}

NodeId Kernel::make_shift(Op op, NodeId operand, NodeId amount, unsigned bits) {
  if (const auto constant = find_constant(amount)) {
    const auto count = static_cast<unsigned>(*constant & (bits - 1));
    return op == Op::ShiftLeft ? make_sum({{operand, Constant{1} << count}}) : make_shift_right(operand, count);
  }
  if (op == Op::ShiftRight && bits > 16 && nodes_[amount].loops == 0 && nodes_[operand].range.fits(2, true)) {
    const NodeId count = make_operation(Op::And, amount, make_constant(bits - 1));
    return make_shift(op, operand, make_clamp(count, {0, 15}), 16);
  }
  return add_node({.op = op, .operands = {operand, amount}, .bytes = bits / 8});
}

// Returns `id` / 2^`shift` if its form shows that it is a multiple. LLVM extends a sign by shifting left and then
// right.
std::optional<NodeId> Kernel::divide_exactly(NodeId id, unsigned shift, unsigned depth) {
  constexpr unsigned kMaxDepth = 6;
  const Node node = nodes_[id];
  const Constant divisor = Constant{1} << shift;
  if (node.op == Op::Wrap && 8 * node.bytes > shift && (8 * node.bytes - shift) % 8 == 0 &&
      std::has_single_bit(8 * node.bytes - shift)) {
    const auto quotient = divide_exactly(node.operands[0], shift, depth);
    return quotient ? std::optional(make_wrap(*quotient, (8 * node.bytes) - shift, node.is_signed)) : std::nullopt;
  }
  if (node.op != Op::Sum || node.value % divisor != 0 || depth > kMaxDepth) return std::nullopt;
  std::vector<std::pair<NodeId, Constant>> terms;
  for (std::size_t index = 0; index < node.operands.size(); ++index) {
    const Constant coefficient = node.coefficients[index];
    const auto term =
        coefficient % divisor == 0 ? node.operands[index] : divide_exactly(node.operands[index], shift, depth + 1);
    if (!term) return std::nullopt;
    terms.emplace_back(*term, coefficient % divisor == 0 ? coefficient / divisor : coefficient);
  }
  return make_sum(terms, node.value / divisor);
}

// The terms of `sum` that are multiples of a power of two can be shifted separately, which may avoid a 64-bit value.
std::optional<NodeId> Kernel::shift_wide_sum(NodeId sum, unsigned amount) {
  constexpr std::size_t kMaxTerms = 16;
  const unsigned shift = std::min(amount, 16U);
  std::vector<std::pair<NodeId, Constant>> multiples;
  std::vector<std::pair<NodeId, Constant>> others;
  Constant constant = 0;
  for (std::vector<NodeId> pending = {sum}; !pending.empty() && multiples.size() + others.size() < kMaxTerms;) {
    const Node node = nodes_[pending.back()];
    pending.pop_back();
    constant += node.value;
    for (std::size_t index = 0; index < node.operands.size(); ++index) {
      const NodeId term = node.operands[index];
      const Constant coefficient = node.coefficients[index];
      if (coefficient % (Constant{1} << shift) == 0) {
        multiples.emplace_back(term, coefficient >> shift);
      } else if (coefficient == 1 && nodes_[term].op == Op::Sum) {
        pending.push_back(term);
      } else {
        others.emplace_back(term, coefficient);
      }
    }
    if (!pending.empty() || multiples.empty()) continue;
    multiples.emplace_back(make_shift_right(make_sum(others, constant), shift), 1);
    return make_shift_right(make_sum(multiples), amount - shift);
  }
  return std::nullopt;
}

NodeId Kernel::make_shift_right(NodeId operand, unsigned amount) {
  if (amount == 0) return operand;
  if (const auto quotient = divide_exactly(operand, amount, 0)) return *quotient;
  const Node inner = nodes_[operand];
  if (inner.op == Op::Sum && inner.range.get_exact_bytes() > 4) {
    if (const auto shifted = shift_wide_sum(operand, amount)) return *shifted;
  }
  if (inner.op == Op::ShiftRightBy && inner.value + amount < 64)
    return make_shift_right(inner.operands[0], inner.get_index() + amount);
  if (amount + 1 >= 8 * inner.range.get_exact_bytes() && inner.range.is_signed() && inner.range.fits(4, true))
    return make_operation(Op::Less, operand, make_constant(0));
  return add_node({.op = Op::ShiftRightBy, .operands = {operand}, .value = amount});
}

NodeId Kernel::make_not(NodeId mask) {
  const Node node = nodes_[mask];
  if (!node.is_comparison()) return make_operation(Op::Xor, mask, make_constant(-1));
  if (node.op == Op::Equal || node.op == Op::NotEqual)
    return make_operation(node.op == Op::Equal ? Op::NotEqual : Op::Equal, node.operands[0], node.operands[1]);
  return make_operation(node.op == Op::Less ? Op::LessEqual : Op::Less, node.operands[1], node.operands[0]);
}

NodeId Kernel::make_select(NodeId mask, NodeId if_true, NodeId if_false) {
  if (if_true == if_false || find_constant(mask) == -1) return if_true;
  if (find_constant(mask) == 0) return if_false;
  const Range range = nodes_[if_true].range.unite(nodes_[if_false].range);
  if (find_constant(if_true) == 0) return assume_range(make_operation(Op::And, make_not(mask), if_false), range);
  if (find_constant(if_true) == -1) return assume_range(make_operation(Op::Or, mask, if_false), range);
  const NodeId difference = make_operation(Op::Xor, if_true, if_false);
  return assume_range(make_operation(Op::Xor, make_operation(Op::And, difference, mask), if_false), range);
}

std::optional<NodeId> Kernel::make_quotient(NodeId dividend, Constant divisor) {
  const Range range = nodes_[dividend].range;
  if (divisor <= 0 || divisor >= Constant{1} << 32 || range.get_exact_bytes() > 4) return std::nullopt;
  const auto divisor_bits = static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(divisor)));
  const NodeId is_negative = make_operation(Op::Less, dividend, make_constant(0));
  if ((divisor & (divisor - 1)) == 0) {
    const NodeId bias = make_operation(Op::And, is_negative, make_constant(divisor - 1));
    return make_shift_right(assume_range(make_sum({{dividend, 1}, {bias, 1}}), range.unite({0, divisor})),
                            divisor_bits - 1);
  }
  // The rounded-up reciprocal is exact while its error, times the dividend, stays below one.
  const Constant magnitude = std::max(-range.min, range.max);
  unsigned shift = divisor_bits;
  const auto get_multiplier = [&] { return ((Constant{1} << shift) / divisor) + 1; };
  while (((get_multiplier() * divisor) - (Constant{1} << shift)) * magnitude >= Constant{1} << shift) ++shift;
  const bool is_narrow = range.fits(2, true) && get_multiplier() < 0x8000;
  if (!is_narrow && (divisor & (divisor + 1)) == 0 && range.min >= 0 && range.max < divisor * (divisor + 2))
    return make_shift_right(make_sum({{dividend, 1}, {make_shift_right(dividend, divisor_bits), 1}}, 1), divisor_bits);
  const NodeId product = make_sum({{dividend, get_multiplier()}});
  if (nodes_[product].range.get_exact_bytes() > 4) return std::nullopt;
  return assume_range(make_sum({{make_shift_right(product, shift), 1}, {is_negative, -1}}),
                      {range.min / divisor, range.max / divisor});
}

NodeId Kernel::replace_operands(NodeId id, const std::vector<NodeId>& operands) {
  Node node = nodes_[id];
  if (operands == node.operands) return id;
  if (node.op == Op::Wrap) return make_wrap(operands[0], 8 * node.bytes, node.is_signed);
  if (node.op == Op::ShiftRightBy && nodes_[operands[0]].range.get_exact_bytes() > 4)
    return make_shift_right(operands[0], node.get_index());
  if (node.op == Op::Sum) {
    std::vector<std::pair<NodeId, Constant>> terms;
    terms.reserve(operands.size());
    for (std::size_t index = 0; index < operands.size(); ++index)
      terms.emplace_back(operands[index], node.coefficients[index]);
    return make_sum(terms, node.value);
  }
  node.operands = operands;
  return add_node(std::move(node));
}

}  // namespace kumiko::compiler::vir
