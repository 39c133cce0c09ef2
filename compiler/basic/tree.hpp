// The checked tree: names are resolved, conversions are explicit, constants are folded, and dead branches are removed.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/basic/sources.hpp"
#include "compiler/basic/types.hpp"
#include "machine/program.hpp"

namespace kumiko::compiler::tree {

struct Variable {
  enum class Storage : std::uint8_t {
    Local,
    ByName,   // A parameter that refers to the caller's variable.
    Private,  // Static, with one instance for each core. A constant global is copied to each core that reads it.
    Shared,
    Registers,  // An alloc_vector.
    Scratch,    // A temporary, live from its assignment to the end of the full expression.
  };

  std::string name;
  Type type;
  Storage storage = Storage::Local;
  bool is_const = false;
  bool is_user_declared = false;     // Declared in the program's source.
  std::optional<Constant> constant;  // For a constant scalar.
  std::string initial;       // For Private and Shared: the leading bytes of the initial value; the rest are zero.
  std::uint32_t offset = 0;  // From the start of shared memory, or of the registers.

  // Applies to a parameter.
  [[nodiscard]] bool is_passed_by_address() const { return storage == Storage::ByName || type.is_aggregate(); }
};

// One declaration in a `fifo` section: a single FIFO, or an array.
struct FifoGroup {
  std::string name;
  bool is_array = false;
  Type item;  // Void for tokens.
  bool is_signal = false;
  std::vector<FifoDeclaration> members;
  bool is_used = false;
};

// Returns the format with which a put or get of `type`, an item of `group` or a vector, can be one burst. Plain
// integers are converted on the way. A short burst does not repay the hardware.
inline std::optional<BurstFormat> find_burst_format(const FifoGroup& group, const Type& type, bool sends) {
  constexpr std::uint32_t kMinBurstWords = 8;
  if (group.members.empty() || group.is_signal || group.members.front().has_marks) return std::nullopt;
  const FifoDeclaration& fifo = group.members.front();
  const Type& element = type.is_vector() ? type.get_leaf() : type;
  const auto is_plain = [](const Type& scalar) {
    return scalar.is_scalar() && !scalar.is_bool() && !scalar.has_format() && scalar.size() <= 4;
  };
  const bool is_copy = element == group.item && element.size() == fifo.get_words_per_item() * fifo.get_word_stride();
  const bool is_conversion = is_plain(element) && is_plain(group.item) && element.get_bit_width() == 8 * element.size();
  const unsigned bytes = is_copy ? fifo.get_word_stride() : element.size();
  if ((!is_copy && !is_conversion) || type.size() < kMinBurstWords * bytes) return std::nullopt;
  const unsigned word_bits = std::min(fifo.item_bits, 32U);
  return BurstFormat{bytes,
                     sends ? 8 * bytes < word_bits && element.is_signed() : 8 * bytes > word_bits && fifo.item_signed};
}

enum class FifoAction : std::uint8_t { Put, Get, TryPut, TryGet, Wait, Poll, Watch, Close };

struct Function;

struct Expression {
  enum class Kind : std::uint8_t {
    Constant,
    Text,
    Variable,
    Element,      // vector, index
    Slice,        // vector, start; the type gives the length
    Field,        // struct or vector; value is the offset in bytes
    Window,       // address; `variable` is the pointer's root variable, and value is 1 if that is the pointer itself
    Neighbour,    // The registers of the neighbour on `side`, from byte offset `value`; only the source of a copy.
    Previous,     // The value of the innermost assignment's target before that assignment.
    Operation,    // op on one or two operands of the same type; on vectors, element by element
    Product,      // a, b; vectors of 32-bit integers: the low word of (a * b + bias) >> value, computed exactly
    Convert,      // value; never to bool, which is a comparison with zero
    Saturate,     // value
    Repeat,       // scalar; yields a vector
    Select,       // mask, a, b
    Conditional,  // condition, a, b; only one of the two is evaluated
    Reduce,       // op is Add, Minimum or Maximum of one vector, or Multiply for the dot product of two
    Assign,       // target, value; yields the new value, or the old one if `returns_previous`
    Call,         // arguments...
    CallRecord,   // call; yields the address of the record from which __kumiko_start makes that call
    Address,      // lvalue
    Offset,       // lvalue; its offset in bytes from the start of its variable
    Fifo,         // index, [item or target]; a vector of items is transferred whole
    Read,         // address; exactly one access, in program order
    Write,        // address, value
    Elapsed,      // counter, base: their difference, in an instruction that `kumiko measure` can find
    Sequence,     // steps...; yields the value of the last
    Check,        // condition, faulting value (i32); faults with `text` unless the condition is true
  };

  Kind kind = Kind::Constant;
  Type type;
  Location location;
  std::vector<Expression> operands;
  Operator op = Operator::Add;
  Constant value = 0;
  Constant denominator = 1;  // Of a decimal.
  Constant bias = 0;         // Zero or a power of two.
  Side side = Lower;
  std::string text;
  const Variable* variable = nullptr;
  const Function* function = nullptr;
  const FifoGroup* fifo = nullptr;
  FifoAction action = FifoAction::Put;
  bool sends = false;  // True for the FIFO's sending endpoint, false for its receiving one.
  bool returns_previous = false;
  bool is_complement = false;  // A constant written as `~x`: a bit mask, which fits any type that x fits.
  // Of a mask from a vector and a wider scalar: the vector's element type, which `operands` may not show.
  std::shared_ptr<const Type> compared_type;

  [[nodiscard]] bool is_constant() const { return kind == Kind::Constant && type.is_scalar(); }
};

struct Statement {
  enum class Kind : std::uint8_t {
    Block,     // body
    Evaluate,  // expression
    Declare,   // variable, [value of the same type]; zero without one
    If,        // condition; then, else
    Loop,      // condition; body, step
    DoLoop,    // condition; body, step
    Switch,    // value; Case statements among the others
    Case,      // [constant]; none for default
    Break,
    Continue,
    Return,            // [value]
    Stop,              // The process stops and closes its FIFOs.
    ReturnToWaitLoop,  // The process returns to its wait loop.
    Exit,              // expression, which does not return: a write that halts or restarts the core, or a longjmp
    Assembly,          // a line of text, then its word if it is a vector instruction
    Fault,             // text, [faulting value (u32)]
  };

  Kind kind = Kind::Block;
  Location location;
  std::vector<Expression> expressions;
  std::vector<Statement> body;
  const Variable* variable = nullptr;
  int hint = 0;  // The loop hint, encoded as in compiler/basic/hls_markers.hpp.
};

struct Function {
  std::string name;
  Location location;
  Type result;
  std::vector<const Variable*> parameters;
  Statement body;
  bool is_external = false;  // In C, or in firmware/jumps.s.
};

// A global or a `register`, as a debugger shows it.
struct SharedName {
  std::string name;
  Type type;
  std::uint32_t address = 0;
  std::uint32_t stride =
      0;  // A wide register has a version counter at `address`, then two copies of `stride` bytes each.
};

// A core's private instance of the code that it can reach. Nodes point into the deques, whose elements never move.
struct Core {
  std::string name;
  Location location;
  std::deque<Variable> variables;
  std::deque<Function> functions;
  Events events;
  unsigned allocated_registers = 0;
  bool is_hardware = false;
  std::optional<logic::ExternalModule> external_module;
  bool links_c = false;
  bool links_dsp_library = false;  // Its .kmk code calls firmware/dsp_library.c.
  bool has_jumps = false;          // Uses setjmp, longjmp or coroutines.
  bool has_coroutines = false;
  bool has_dma = false;
  bool has_strided_dma = false;
  std::vector<const Function*> exported;  // Runtime functions that C calls.
  const Function* prepare = nullptr;      // Initialises pointers and alloc_vectors.
  const Function* initialize = nullptr;
  const Function* iteration = nullptr;
  std::map<std::string, const Function*, std::less<>>
      runtime_functions;  // The runtime functions that lowering may call.
};

struct Program {
  std::deque<Variable> globals;
  std::deque<FifoGroup> fifos;
  std::deque<Core> cores;
  Devices devices;
  MemoryImage shared;
  // The variable that a pointer always points into, or null if it can point elsewhere.
  std::map<const Variable*, const Variable*> pointees;
  std::set<std::pair<unsigned, std::uint32_t>> exposed;  // The alloc_vectors that neighbours read, by core and offset.
  std::map<std::string, std::int64_t> parameters;
  std::map<std::string, std::uint32_t> addresses;  // Of the globals, by C symbol name.
  std::vector<SharedName> names;
};

// Calls `visit` on `expression` and on all of its operands, recursively.
void visit_expressions(const Expression& expression, const auto& visit) {
  visit(expression);
  for (const Expression& operand : expression.operands) visit_expressions(operand, visit);
}

void visit_expressions(const Statement& statement, const auto& visit) {
  for (const Expression& expression : statement.expressions) visit_expressions(expression, visit);
  for (const Statement& inner : statement.body) visit_expressions(inner, visit);
}

// Returns true if evaluating `expression` may change a variable, or let another core change one.
inline bool has_side_effects(const Expression& expression) {
  using enum Expression::Kind;
  bool has_effect = false;
  visit_expressions(expression, [&](const Expression& node) {
    const bool is_visible_assignment =
        node.kind == Assign &&
        (node.operands[0].kind != Variable || node.operands[0].variable->storage != tree::Variable::Storage::Scratch);
    has_effect = has_effect || is_visible_assignment || node.kind == Call || node.kind == Fifo;
  });
  return has_effect;
}

// Returns the outermost aggregate that an element, a slice or a field belongs to.
inline const Expression& get_base(const Expression& lvalue) {
  using enum Expression::Kind;
  return lvalue.kind == Element || lvalue.kind == Slice || lvalue.kind == Field ? get_base(lvalue.operands[0]) : lvalue;
}

// Returns the variable that `lvalue` belongs to, the pointer for a window, or null for an rvalue.
inline const Variable* get_root_variable(const Expression& lvalue) { return get_base(lvalue).variable; }

// Returns the offset in bytes of `lvalue` in its variable, unless an index is a run-time value.
inline std::optional<Constant> get_constant_offset(const Expression& lvalue) {
  if (&get_base(lvalue) == &lvalue) return 0;
  const auto outer = get_constant_offset(lvalue.operands[0]);
  if (!outer) return std::nullopt;
  if (lvalue.kind == Expression::Kind::Field) return *outer + lvalue.value;
  const Expression& index = lvalue.operands[1];
  if (!index.is_constant()) return std::nullopt;
  return *outer + (index.value * lvalue.operands[0].type.get_element().size());
}

inline bool is_in_registers(const Expression& lvalue) {
  return get_base(lvalue).kind == Expression::Kind::Variable &&
         get_root_variable(lvalue)->storage == Variable::Storage::Registers;
}

// Returns the functions of `worklist`, which may contain nulls, and all that they can call.
inline std::set<const Function*> find_reachable_functions(std::vector<const Function*> worklist) {
  std::set<const Function*> visited;
  while (!worklist.empty()) {
    const Function* const function = worklist.back();
    worklist.pop_back();
    if (function == nullptr || !visited.insert(function).second) continue;
    visit_expressions(function->body, [&](const Expression& node) {
      if (node.kind == Expression::Kind::Call) worklist.push_back(node.function);
    });
  }
  return visited;
}

}  // namespace kumiko::compiler::tree
