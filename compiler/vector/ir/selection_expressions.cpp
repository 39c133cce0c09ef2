// Instruction selection: folds the outer operations of an expression into the later stages of its last instruction.
#include <algorithm>
#include <array>
#include <bit>

#include "compiler/vector/ir/selection.hpp"

namespace kumiko::compiler::vir {
namespace {

struct Binary {
  Op op;
  VectorOperation operation;
  std::optional<VectorOperation> swapped;  // The equivalent operation with A and B exchanged.
};

const Binary& find_binary(Op op) {
  using V = VectorOperation;
  static constexpr auto kBinaries = std::to_array<Binary>({
      {Op::Multiply, V::Multiply, V::Multiply},
      {Op::MultiplyWide, V::MultiplyWide, V::MultiplyWide},
      {Op::MultiplyHigh, V::MultiplyHigh, V::MultiplyHigh},
      {Op::Dot, V::Dot, V::Dot},
      {Op::And, V::And, V::And},
      {Op::Or, V::Or, V::Or},
      {Op::Xor, V::Xor, V::Xor},
      {Op::ShiftLeft, V::ShiftLeft, {}},
      {Op::ShiftRight, V::ShiftRight, {}},
      {Op::Minimum, V::Minimum, V::Minimum},
      {Op::Maximum, V::Maximum, V::Maximum},
      {Op::AbsoluteDifference, V::AbsoluteDifference, V::AbsoluteDifference},
      {Op::AddSaturating, V::AddSaturating, V::AddSaturating},
      {Op::SubtractSaturating, V::SubtractSaturating, {}},
      {Op::Equal, V::Equal, V::Equal},
      {Op::NotEqual, V::NotEqual, V::NotEqual},
      {Op::Less, V::Less, V::Greater},
      {Op::LessEqual, V::LessEqual, V::GreaterEqual},
  });
  return *std::ranges::find(kBinaries, op, &Binary::op);
}

// Returns the signedness that `lanes` need for `range`, or nothing if either will do or neither is exact.
std::optional<bool> find_required_sign(const Range& range, unsigned lanes) {
  return range.fits(lanes, true) == range.fits(lanes, false) ? std::nullopt : std::optional(range.is_signed());
}

// Returns false if `sign` and `required` conflict.
bool merge_sign(std::optional<bool>& sign, std::optional<bool> required) {
  if (!sign) sign = required;
  return !required || sign == required;
}

}  // namespace

// Returns the node that computes `id` in `lanes`, if its only user may emit it.
std::optional<NodeId> Selector::find_fusible(NodeId id, unsigned lanes) const {
  const auto inner = find_exclusive_node(kernel_, uses_, id, lanes);
  if (!inner || is_scalar(id) || evaluated_.contains(id) || evaluated_.contains(*inner)) return std::nullopt;
  return kernel_[*inner].op >= Op::Sum && uses_[*inner].lane_bytes == lanes ? inner : std::nullopt;
}

Selector::Source Selector::fuse_node(NodeId id, unsigned lanes, const Tail& tail) {
  const auto inner = find_fusible(id, lanes);
  return inner ? select_node(*inner, lanes, tail) : emit_move(read_as_a(id, lanes), lanes, tail);
}

Selector::Source Selector::select_node(NodeId id, unsigned lanes, Tail tail) {
  const Node node = kernel_[id];
  switch (node.op) {
    case Op::Index:
      return emit_operation(VectorOperation::Add, lanes, {{Operand::Kind::LaneIndices}, 1},
                            {{Operand::Kind::Scalar, id}}, tail);
    case Op::Saturate:
      return fuse_node(node.operands[0], lanes,
                       {.saturate = true,
                        .result_bytes = node.bytes,
                        .result_signed = node.is_signed,
                        .is_signed = find_required_sign(kernel_[node.operands[0]].range, lanes)});
    case Op::Absolute:
      if (tail.absolute) return emit_move(select_node(id, lanes, {}), lanes, tail);
      tail.absolute = true;
      return fuse_node(node.operands[0], lanes, tail);
    case Op::ShiftRightBy: return select_shift(id, lanes, tail);
    case Op::Sum: return select_sum(id, lanes, tail);
    default: return select_binary(id, lanes, tail);
  }
}

Selector::Source Selector::select_shift(NodeId id, unsigned lanes, Tail tail) {
  const NodeId operand = kernel_[id].operands[0];
  const unsigned amount = std::min(kernel_[id].get_index(), (8 * lanes) - 1);
  const Tail outer = tail;
  if (!merge_sign(tail.is_signed, find_required_sign(kernel_[operand].range, lanes)))
    return emit_move(select_shift(id, lanes, {}), lanes, outer);
  const unsigned usable_amounts = target_.usable.shifts.at(std::countr_zero(lanes));
  if (tail.shift > 0 || tail.absolute || (usable_amounts >> amount & 1) == 0) {
    if (usable_amounts >> amount & 1) return emit_move(select_shift(id, lanes, {}), lanes, outer);
    return emit_operation(VectorOperation::ShiftRight, lanes, read_as_a(operand, lanes),
                          {{Operand::Kind::Scalar, kernel_.make_constant(amount)}}, tail);
  }
  tail.shift = amount;
  return fuse_node(operand, lanes, tail);
}

Selector::Source Selector::select_binary(NodeId id, unsigned lanes, Tail tail, const Source* addend) {
  const Node node = kernel_[id];
  const Binary& binary = find_binary(node.op);
  NodeId left = node.operands[0];
  NodeId right = node.operands[1];
  std::optional<bool> sign;
  if (node.op == Op::ShiftRight) sign = find_required_sign(kernel_[left].range, lanes);
  if (node.op >= Op::Minimum && node.op != Op::Equal && node.op != Op::NotEqual)
    sign = find_required_sign(kernel_[left].range.unite(kernel_[right].range), lanes);
  if (node.op == Op::AddSaturating || node.op == Op::SubtractSaturating) sign = node.is_signed;
  if (node.op == Op::Dot) sign = true;

  const Tail outer = tail;
  const bool ignores_absolute = is_product(binary.operation) || node.op == Op::AbsoluteDifference;
  if (!merge_sign(tail.is_signed, sign) || (tail.absolute && ignores_absolute) ||
      (tail.shift > 0 && node.op == Op::MultiplyHigh) || (tail.round && node.op == Op::Multiply && lanes != 2))
    return emit_move(select_binary(id, lanes, {}, addend), lanes, outer);
  if (node.op == Op::MultiplyHigh) std::tie(tail.shift, tail.round) = std::pair(node.get_index(), node.rounds);

  VectorOperation operation = binary.operation;
  if (binary.swapped && !is_scalar(right) &&
      (is_scalar(left) || (!is_free_as_b(right, lanes) && is_free_as_b(left, lanes)))) {
    std::swap(left, right);
    operation = *binary.swapped;
  }
  const bool is_a_first = get_register_need(left) > get_register_need(right);
  Source a = is_a_first ? read_as_a(left, lanes) : Source{};
  const Source b = read_as_b(right, lanes);
  if (!is_a_first) a = read_as_a(left, lanes);
  // The addend needs one of the two read ports of the registers.
  const VectorExtension extension =
      is_scalar(right) ? VectorExtension::AccumulateScalar : VectorExtension::AccumulateVector;
  if (addend == nullptr || ((is_scalar(right) || is_in_memory(a)) && target_.usable.has_extension(extension)))
    return emit_operation(operation, lanes, a, b, tail, addend);
  const Tail product_tail = node.op == Op::MultiplyHigh ? Tail{.round = tail.round, .shift = tail.shift} : Tail{};
  return emit_operation(VectorOperation::Add, lanes, emit_operation(operation, lanes, a, b, product_tail), *addend,
                        outer);
}

bool Selector::can_accumulate(NodeId product, unsigned lanes) const {
  const auto inner = find_fusible(product, lanes);
  return inner && kernel_[*inner].op >= Op::Multiply && kernel_[*inner].op <= Op::MultiplyHigh &&
         (kernel_[*inner].op != Op::Multiply || lanes == 2);
}

Selector::Source Selector::add_sources(const Source& a, Constant a_coefficient, const Source& b, Constant b_sign,
                                       unsigned lanes, Tail tail) {
  Source scaled = a;
  scaled.is_doubled = a_coefficient % 2 == 0;
  tail.negate = a_coefficient < 0 && !tail.absolute;
  return emit_operation((a_coefficient < 0) == (b_sign < 0) ? VectorOperation::Add : VectorOperation::Subtract, lanes,
                        scaled, b, tail);
}

// The running total is operand B, so that each further term can be read from memory, widened and doubled as operand A.
Selector::Source Selector::select_sum(NodeId id, unsigned lanes, Tail tail) {
  const Node sum = kernel_[id];
  std::vector<Term> terms;
  std::vector<NodeId> products;
  std::vector<std::pair<NodeId, Constant>> scalar_terms;
  for (std::size_t index = 0; index < sum.operands.size(); ++index) {
    const Term term{sum.operands[index], sum.coefficients[index]};
    if (is_scalar(term.id)) {
      scalar_terms.emplace_back(term.id, term.coefficient);
    } else if (term.coefficient == 1 && can_accumulate(term.id, lanes)) {
      products.push_back(term.id);
    } else {
      terms.push_back(term);
    }
  }
  const bool rounds = tail.shift > 0 && !tail.round && !tail.absolute && sum.value == Constant{1} << (tail.shift - 1) &&
                      target_.usable.has_extension(VectorExtension::Round);
  tail.round = tail.round || rounds;
  const NodeId scalar = kernel_.make_sum(scalar_terms, rounds ? 0 : sum.value);
  bool has_scalar = kernel_.find_constant(scalar) != 0;
  std::size_t remaining_count = terms.size() + products.size() + (has_scalar ? 1 : 0);
  if (remaining_count == 1 && (terms.empty() || terms[0].coefficient == 1))
    return fuse_node(terms.empty() ? products[0] : terms[0].id, lanes, tail);
  const auto take_tail = [&] { return --remaining_count == 0 ? tail : Tail{}; };

  std::ranges::stable_sort(terms, std::greater(), [&](const Term& term) { return get_register_need(term.id); });
  Source total;
  Constant total_sign = 1;
  const auto free_term = std::ranges::find_if(
      terms, [&](const Term& term) { return term.coefficient % 2 != 0 && is_free_as_b(term.id, lanes); });
  if (has_scalar && !terms.empty() && (free_term == terms.end() || terms.size() == 1)) {
    total = read_as_b(scalar, lanes);
    has_scalar = false;
    --remaining_count;
  } else if (free_term != terms.end() && remaining_count > 1) {
    total = read_as_b(free_term->id, lanes);
    total_sign = free_term->coefficient;
    terms.erase(free_term);
    --remaining_count;
  } else if (!products.empty()) {
    total = fuse_node(products.back(), lanes, take_tail());
    products.pop_back();
  } else {
    Source first = read_as_a(terms.front().id, lanes);
    first.is_doubled = terms.front().coefficient % 2 == 0;
    total_sign = terms.front().coefficient < 0 ? -1 : 1;
    Tail first_tail = take_tail();
    first_tail.negate = remaining_count == 0 && total_sign < 0 && !first_tail.absolute;
    total = emit_move(first, lanes, first_tail);
    terms.erase(terms.begin());
  }

  for (const Term& term : terms)
    total = add_sources(read_as_a(term.id, lanes), term.coefficient, total, std::exchange(total_sign, 1), lanes,
                        take_tail());
  if (has_scalar)
    total = add_sources(total, std::exchange(total_sign, 1), read_as_b(scalar, lanes), 1, lanes, take_tail());
  for (const NodeId product : products) {
    total = total.is_owned && total_sign == 1
                ? select_binary(*find_fusible(product, lanes), lanes, take_tail(), &total)
                : add_sources(read_as_a(product, lanes), 1, total, std::exchange(total_sign, 1), lanes, take_tail());
  }
  return total;
}

// Adds all lanes of `id` to the accumulator.
void Selector::select_summand(NodeId id) {
  const NodeId summand = kernel_.skip_wraps(id, 4);
  const unsigned lanes = std::min(4U, uses_[summand].lane_bytes);
  const Tail tail{.reduce = true, .is_signed = find_required_sign(kernel_[summand].range, lanes)};
  if (kernel_[id].op == Op::Dot) {
    select_binary(id, lanes, {.reduce = true});
  } else {
    fuse_node(id, lanes, tail);
  }
}

}  // namespace kumiko::compiler::vir
