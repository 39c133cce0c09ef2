// The vector IR: a nest of counted loops over a graph of integer values, whose outermost loop runs in the vector lanes.
//
// A node's value is a mathematical integer with a known range. Only Wrap nodes wrap, so the passes are free to choose
// the narrowest lanes that keep every observed bit.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "compiler/basic/fraction.hpp"
#include "machine/isa/vector_isa.hpp"

namespace kumiko::compiler::vir {

using NodeId = unsigned;
using LoopId = unsigned;
using LoopSet = std::uint32_t;

constexpr LoopId kRootLoop = 0;
constexpr unsigned kMaxLoops = 16;
constexpr LoopSet make_loop_set(LoopId loop) { return LoopSet{1} << loop; }

struct Range {
  Constant min = 0;
  Constant max = 0;

  static Range make_for_type(unsigned bytes, bool is_signed);
  static Range make_unbounded();
  [[nodiscard]] bool contains(const Range& other) const { return min <= other.min && other.max <= max; }
  [[nodiscard]] bool fits(unsigned bytes, bool is_signed) const {
    return make_for_type(bytes, is_signed).contains(*this);
  }
  [[nodiscard]] bool is_signed() const { return min < 0; }
  [[nodiscard]] Range unite(const Range& other) const;
  // Returns the size of the smallest lane that holds every value, or 8 if there is none.
  [[nodiscard]] unsigned get_exact_bytes() const;
};

enum class Op : std::uint8_t {
  Constant,
  Input,     // The loop-invariant scalar of index `value`.
  Index,     // The iteration of loop `value`, from 0.
  Load,      // Of access `value`.
  Lookup,    // The element of access `value` whose index is the operand.
  Carried,   // The current value of recurrence `value`.
  Exit,      // The operand's value in the last iteration of loop `value`.
  RowSum,    // The sum of the operands over all iterations of loop `value`, which runs in the lanes for it.
  Wrap,      // The operand, wrapped to `bytes` and `is_signed`.
  Saturate,  // The operand, clamped to `bytes` and `is_signed`.
  Sum,       // `value` plus each operand times its coefficient.
  Multiply,
  MultiplyWide,  // The product of the operands, each wrapped to i16.
  MultiplyHigh,  // The product of two i16, shifted right by `value` and rounded if `rounds`.
  Dot,           // A product that is only added up, in lanes of `bytes`.
  And,
  Or,
  Xor,
  ShiftRightBy,  // By the constant `value`.
  ShiftLeft,     // ShiftLeft and ShiftRight take their amount modulo the bits of a lane of `bytes`.
  ShiftRight,
  Minimum,
  Maximum,
  Absolute,
  AbsoluteDifference,
  AddSaturating,  // The operands and the result of AddSaturating and SubtractSaturating have `bytes` and `is_signed`.
  SubtractSaturating,
  Equal,  // A comparison is -1 if it holds, and otherwise 0.
  NotEqual,
  Less,
  LessEqual,
};

struct Node {
  Op op = Op::Constant;
  std::vector<NodeId> operands;
  Constant value = 0;
  unsigned bytes = 0;
  bool is_signed = false;
  bool rounds = false;
  std::vector<Constant> coefficients;

  // Kernel::add_node() derives `range` and `loops`.
  Range range;
  LoopSet loops = 0;  // The loops in which the value varies.

  [[nodiscard]] unsigned get_index() const { return static_cast<unsigned>(value); }
  [[nodiscard]] bool is_comparison() const { return op >= Op::Equal; }
};

// The address of an element is `base`, plus each loop's index times its stride.
struct Access {
  enum class Space : std::uint8_t { Local, Shared, Registers };

  Space space = Space::Local;
  NodeId base = 0;  // For Registers, a constant offset in the register file.
  std::map<LoopId, NodeId> strides;
  unsigned bytes = 1;
  std::optional<Side> neighbour;
  unsigned order = 0;        // Its position in the program.
  LoopSet pinned_loops = 0;  // If a store may write what it loads, the loops that contain it.
};

struct Statement {
  std::optional<LoopId> loop;  // An inner loop; otherwise the statement stores `value` to `access`.
  unsigned access = 0;
  NodeId value = 0;
};

struct Loop {
  NodeId trip_count = 0;  // At least 1.
  LoopSet ancestors = 0;
  std::vector<Statement> body;
};

// A value that one iteration passes to the next. In the root loop, `next` must not depend on the recurrence itself, and
// `initial` is a scalar.
struct Recurrence {
  LoopId loop = 0;
  unsigned bytes = 0;
  NodeId initial = 0;
  NodeId next = 0;
};

// Combines `terms` over all iterations of the root loop. `op` is Sum, Minimum, Maximum, And, Or or Xor.
struct Reduction {
  Op op = Op::Sum;
  std::vector<NodeId> terms;  // Only a sum has several.
  // The low bytes of the result that are used. With 8, the sum of each strip must fit in i32.
  unsigned bytes = 4;
};

// Each make_ function folds constants and simplifies. Equal nodes are shared, and operands precede their users.
class Kernel {
 public:
  std::vector<Access> accesses;
  std::vector<Loop> loops;
  std::vector<Recurrence> recurrences;
  std::vector<Reduction> reductions;
  std::vector<NodeId> final_values;  // The scalar core computes these for the last iteration, before any store.
  unsigned max_strip_length = kBankBytes;

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] NodeId get_node_count() const { return static_cast<NodeId>(nodes_.size()); }
  [[nodiscard]] std::optional<Constant> find_constant(NodeId id) const;
  // Returns nothing if the stride is known only at run time.
  [[nodiscard]] std::optional<Constant> find_stride(const Access& access, LoopId loop) const;
  // Returns `id` without the Wrap nodes that keep its low `bytes`.
  [[nodiscard]] NodeId skip_wraps(NodeId id, unsigned bytes) const;
  // Returns true if `id` or any of its transitive operands satisfies `predicate`.
  [[nodiscard]] bool has_node(NodeId id, const auto& predicate) const {
    std::vector<bool> is_reached(id + 1);
    is_reached[id] = true;
    for (NodeId current = id + 1; current-- > 0;) {
      if (!is_reached[current]) continue;
      if (predicate(nodes_[current])) return true;
      for (const NodeId operand : nodes_[current].operands) is_reached[operand] = true;
    }
    return false;
  }

  // The range of an Input or Carried node must be set in `node`.
  NodeId add_node(Node node);
  // Derives Node::loops again, after accesses have been pinned.
  void update_loop_sets();
  // Records a range that the operation's own rule cannot derive. Returns `id`.
  NodeId assume_range(NodeId id, const Range& range);
  NodeId make_constant(Constant value) { return add_node({.value = value}); }
  NodeId make_input(unsigned index, const Range& range);
  NodeId make_load(const Access& access, bool is_signed);
  NodeId make_wrap(NodeId operand, unsigned bits, bool is_signed);
  NodeId make_sum(const std::vector<std::pair<NodeId, Constant>>& terms, Constant constant = 0);
  NodeId make_operation(Op op, NodeId left, NodeId right);
  NodeId make_absolute(NodeId operand);
  NodeId make_clamp(NodeId operand, const Range& limits);
  // `op` is ShiftLeft or ShiftRight, and `amount` is taken modulo `bits`.
  NodeId make_shift(Op op, NodeId operand, NodeId amount, unsigned bits);
  NodeId make_shift_right(NodeId operand, unsigned amount);
  NodeId make_not(NodeId mask);
  NodeId make_select(NodeId mask, NodeId if_true, NodeId if_false);
  // Returns the quotient, truncated towards zero, or nothing if no product of 32 bits yields it.
  std::optional<NodeId> make_quotient(NodeId dividend, Constant divisor);
  // Returns a node like `id` with other operands.
  NodeId replace_operands(NodeId id, const std::vector<NodeId>& operands);

 private:
  using Key = std::tuple<Op, std::vector<NodeId>, Constant, unsigned, bool, bool, std::vector<Constant>>;

  [[nodiscard]] Range derive_range(const Node& node) const;
  [[nodiscard]] LoopSet derive_loops(const Node& node) const;
  NodeId make_comparison(Op op, NodeId left, NodeId right);
  std::optional<NodeId> shift_wide_sum(NodeId sum, unsigned amount);
  std::optional<NodeId> divide_exactly(NodeId id, unsigned shift, unsigned depth);

  std::vector<Node> nodes_;
  std::map<Key, NodeId> ids_;
};

// Calls visit(node, bytes) for each node that a statement or a reduction uses, with the low bytes that it uses.
// The visitor may replace the node if `kernel` is not const.
void visit_roots(auto& kernel, const auto& visit) {
  for (auto& loop : kernel.loops)
    for (auto& statement : loop.body)
      if (!statement.loop) visit(statement.value, kernel.accesses[statement.access].bytes);
  for (auto& reduction : kernel.reductions)
    for (auto& term : reduction.terms) visit(term, std::min(4U, reduction.bytes));
}

// The printable form: the statements and reductions, after the nodes that they use.
std::string format_kernel(const Kernel& kernel);

}  // namespace kumiko::compiler::vir
