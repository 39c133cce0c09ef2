// The subset of LLVM's IRBuilder that lowering needs, behind a header that includes no LLVM headers.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/basic/options.hpp"
#include "compiler/basic/sources.hpp"
#include "compiler/basic/types.hpp"
#include "compiler/codegen/debug_info.hpp"

namespace llvm {
class BasicBlock;
class Function;
class IRBuilderBase;
class Module;
class Value;
}  // namespace llvm

namespace kumiko::compiler {

using Value = llvm::Value*;
using Block = llvm::BasicBlock*;

struct CustomInstruction {
  std::uint32_t word = 0;
  Value rs1 = nullptr;  // If set, rs1 and rs2 replace those fields of `word`. rs1 may be a pointer.
  Value rs2 = nullptr;
  bool has_result = false;
  bool accesses_memory = false;
};
Value emit_custom_instruction(llvm::IRBuilderBase& builder, const CustomInstruction& instruction);
// Attaches the attributes `names`, from ir_markers.hpp, to the loop whose latch is `latch`.
void mark_loop(Block latch, const std::vector<const char*>& names);

// One core's module. A scalar is an integer of its exact width, and a vector a pointer to its bytes.
class Ir {
 public:
  Ir(const Sources& sources, const Options& options);
  ~Ir();
  Ir(const Ir&) = delete;
  Ir& operator=(const Ir&) = delete;

  // Call this once, after the last function.
  llvm::Module& finish_module();
  DebugInfo& get_debug_info();
  llvm::IRBuilderBase& get_builder();

  // ---------------------------------------------------------------- Functions
  static constexpr unsigned kPointer = ~0U;  // A bit width that denotes a pointer.
  struct Signature {
    std::string name;
    unsigned result_bits = 0;  // 0 for void.
    std::vector<unsigned> parameter_bits;
    std::optional<Location> location;  // Empty for compiler-generated code.
    std::string debug_name;            // debug_name and debug_result are set for the user's functions only.
    Type debug_result = Type::make_void();
    bool is_entry = false;
    bool is_runtime = false;   // Optimised for size, and never inlined.
    bool is_external = false;  // Declared but not defined.
  };
  llvm::Function* declare_function(const Signature& signature);
  void begin_function(llvm::Function* function);
  Value get_function_address(llvm::Function* function);
  Value get_argument(unsigned index);
  Value emit_call(llvm::Function* function, const std::vector<Value>& arguments);
  // `name` is one of the markers in compiler/basic/hls_markers.hpp.
  Value emit_marker_call(const char* name, const std::vector<Value>& arguments = {}, bool has_result = false);
  void emit_return(Value result);
  void set_location(Location location);
  // Calls DebugInfo::add_local at the current insertion point.
  void add_local_debug_info(const std::string& name, const Type& type, Value address, unsigned parameter_position,
                            Location location);

  // ---------------------------------------------------------------- Control
  // Ends the current block with a jump to a new block, and returns the new block.
  Block start_block();
  // finish_module() moves the blocks in [`first`, `end`) into a separate function.
  void outline_blocks(Block first, Block end);
  // Code emitted after a jump goes into an unreachable block, so callers need not check for a terminator.
  Block create_block();
  void enter_block(Block block);
  void emit_jump(Block target, bool is_statement = false);
  // A jump that also records `location` as that of the loop.
  void emit_back_edge(Block header, Location location);
  void emit_branch(Value condition, Block if_true, Block if_false);
  void emit_switch(Value value, const std::vector<std::pair<Constant, Block>>& cases, Block default_block);
  void emit_unreachable();
  // Emits `on_failure`, which must not fall through, for the unlikely case that `condition` is false.
  void emit_guard(Value condition, const std::function<void()>& on_failure);
  // Emits a loop that runs `body` for 0, step, 2 * step and so on. `iteration_count` must be at least 1. Returns its
  // latch.
  Block emit_counted_loop(std::uint32_t iteration_count, std::uint32_t step, const std::function<void(Value)>& body);
  // Returns a counter that changes at each join and after each call, where the last executed instruction may not be the
  // last emitted one.
  [[nodiscard]] std::uint64_t get_control_flow_epoch() const { return control_flow_epoch_; }

  // ---------------------------------------------------------------- Values
  Value get_constant(Constant value, unsigned bits = 32);
  static void set_name(Value value, const std::string& text);
  // Returns kPointer for an address.
  static unsigned get_bit_width(Value value);
  // Returns the zero-extended value, or nothing if `value` is not a constant.
  static std::optional<std::uint64_t> get_constant_value(Value value);
  // `op` must have an LLVM equivalent. The caller must exclude divisions and shifts that LLVM leaves undefined.
  Value emit_operation(Operator op, bool is_signed, Value left, Value right);
  Value emit_cast(Value value, unsigned bits, bool is_signed);
  Value emit_select(Value condition, Value if_true, Value if_false);

  // ---------------------------------------------------------------- Memory
  Value emit_load(const Type& scalar, Value address, bool is_volatile);
  void emit_store(const Type& scalar, Value value, Value address, bool is_volatile);
  Value emit_pointer_add(Value address, Value bytes);
  // Returns `address` + `index` * `stride` bytes.
  Value emit_element_address(Value address, Value index, std::uint32_t stride);
  Value emit_int_to_pointer(Value integer);
  Value emit_pointer_to_int(Value address);
  Value create_global(const std::string& name, std::uint32_t size, const std::string& initial_bytes, bool is_const);
  // Allocates stack space for a scalar that is live for the entire function.
  Value allocate_slot(const Type& scalar);
  // Allocates stack space that is live until release_temporaries() is called with an earlier mark.
  Value allocate_temporary(std::uint32_t bytes);
  [[nodiscard]] std::size_t get_temporary_mark() const { return temporaries_.size(); }
  void release_temporaries(std::size_t mark);

  // ---------------------------------------------------------------- Custom instructions and barriers
  struct AssemblyText {
    std::string text;
    Location location;
  };
  // The assembly may write any memory, and the scalar registers in `clobbered_registers`.
  void emit_inline_assembly(const std::vector<AssemblyText>& lines, const std::set<unsigned>& clobbered_registers);
  // Returns the source location for the `line_number` in an assembler error.
  [[nodiscard]] Location get_assembly_location(std::uint64_t line_number) const {
    return assembly_locations_.at(line_number - 1);
  }

  // Emits `left` - `right` as one `sub`, labelled with a symbol that starts with kRegionEnd.
  Value emit_region_end(Value left, Value right);
  // Returns `value` through a barrier that the optimiser can neither analyse nor move past volatile accesses.
  Value emit_value_barrier(Value value);
  // Makes the optimiser assume that every emit_fence() reads and writes the memory at `address`.
  void mark_escaped(Value address);
  void emit_fence();

 private:
  struct State;
  std::unique_ptr<State> state_;
  std::vector<Value> temporaries_;
  std::vector<Location> assembly_locations_;
  std::uint64_t control_flow_epoch_ = 0;
};

}  // namespace kumiko::compiler
