// Lowers one core's checked tree to LLVM IR, and records the hardware that it needs.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "compiler/basic/compilation_context.hpp"
#include "compiler/basic/tree.hpp"
#include "compiler/codegen/ir.hpp"
#include "compiler/vector/inline_vector_asm.hpp"
#include "compiler/vector/register_promotion.hpp"
#include "compiler/vector/vector_expr.hpp"
#include "compiler/vector/vector_statements.hpp"
#include "machine/memory_map.hpp"

namespace kumiko::compiler {

class Lowerer {
 public:
  // Reads the target from `firmware`, and fills in its needs, FIFO endpoints and fault sites.
  Lowerer(const CompilationContext& context, unsigned core_index, Firmware& firmware, Ir& ir);

  void lower_core();
  // Returns the vector registers that may hold variables, or nothing if no statement needs a vector unit.
  [[nodiscard]] std::optional<unsigned> count_variable_registers();

 private:
  using Expression = tree::Expression;
  using Statement = tree::Statement;

  // A function is instantiated once for each combination of address spaces of its byName arguments.
  enum class AddressSpace : std::uint8_t { Local, Shared, Any };
  using Instance = std::pair<const tree::Function*, std::vector<AddressSpace>>;
  // The target of a write. If no instruction can write those registers, `lvalue` lies within `copy`, a copy in memory.
  struct Destination {
    LValue lvalue;
    std::optional<LValue> copy;
  };

  // lower_core.cpp
  llvm::Function* get_function(const Instance& instance);
  void lower_function(const Instance& instance);
  Value call_runtime(std::string_view name, const std::vector<Value>& arguments = {});
  LValue get_variable_lvalue(const tree::Variable& variable);
  LValue create_temporary(const Type& type);
  [[nodiscard]] bool has_debug_info(const tree::Variable& variable) const {
    return emits_debug_info_ && variable.is_user_declared;
  }
  void emit_static_debug_info();
  Value read_register(std::uint32_t address);
  void write_register(std::uint32_t address, std::uint32_t value);
  Value get_pointer(std::uint32_t address) { return ir_.emit_int_to_pointer(ir_.get_constant(address)); }
  void emit_fault(Location location, std::string message, Value faulting_value = nullptr, bool is_signed = false);
  void emit_range_check(Value index, const Type& type, std::uint32_t limit, Location location,
                        const std::string& message);

  // lower_lifecycle.cpp
  void lower_lifecycle();
  void lower_start();
  void clear_stale_state();
  void lower_wait_loop();
  void lower_stop();
  void return_to_wait_loop();

  // lower_assembly.cpp
  void lower_assembly(const std::vector<const Statement*>& lines);
  void record_assembly_features();
  VectorStatements& require_vector_unit(Location location, std::string_view feature);

  // lower_statements.cpp
  void lower_statement(const Statement& statement);
  void lower_block(const std::vector<Statement>& statements);
  void lower_declaration(const Statement& statement, bool may_use_registers);
  void lower_loop(const Statement& statement);
  void lower_switch(const Statement& statement);
  void lower_return(const Statement& statement);
  void emit_if_else(Value condition, const std::function<void()>& emit_then, const std::function<void()>& emit_else);
  Value lower_full_expression(const Expression& expression);

  // lower_expressions.cpp
  Value lower_scalar(const Expression& expression);
  LValue lower_lvalue(const Expression& expression);
  LValue lower_subscript(const Expression& expression, LValue aggregate);
  LValue lower_field(const Expression& expression, LValue aggregate);
  LValue lower_relative_lvalue(const Expression& expression, const LValue& base);
  LValue lower_window(const Expression& expression);
  const Expression& lower_sequence_prefix(const Expression& sequence);
  Destination lower_destination(const Expression& target);
  Destination stage_in_memory(const Expression& target);
  void commit_destination(const Destination& written, bool may_be_stale);
  [[nodiscard]] bool is_volatile(const LValue& lvalue) const;
  void lower_check(const Expression& expression);
  LValue lower_addressed_lvalue(const Expression& address, const Type& type);
  Value load_scalar(const LValue& lvalue);
  void store_scalar(const LValue& lvalue, Value value);
  Value lower_assignment(const Expression& expression);
  Value lower_access(const Expression& expression);

  // lower_calls.cpp
  struct Call {
    Instance instance;
    std::vector<Value> arguments;
    std::vector<Destination> writeback_arguments;
  };
  Call prepare_call(const Expression& expression);
  Value lower_call(const Expression& expression, Value result_address);
  Value call_instance(const Instance& instance, std::vector<Value> arguments);
  Value lower_coroutine_descriptor(const Expression& call);
  void lower_coroutine(llvm::Function* coroutine, const Instance& instance);

  // lower_arithmetic.cpp
  Value emit_arithmetic(Operator op, const Type& type, Value left, Value right, Location location);
  Value emit_division(Operator op, const Type& type, Value left, Value right, Location location);
  Value emit_saturation(Value value, const Type& from, const Type& to);

  // lower_measurement.cpp
  bool reads_counter(const Expression& expression);
  Value emit_with_measurement_barriers(const Expression& expression, const std::function<Value()>& action);

  // lower_fifos.cpp
  void assign_fifo_endpoints();
  // A received struct is stored in `result`.
  Value lower_fifo(const Expression& expression, const LValue* result = nullptr);
  void transfer_struct(const std::function<Value(Value)>& transfer_word, const LValue& item, bool sends);
  unsigned get_first_endpoint(const Expression& expression);
  Value lower_endpoint_index(const Expression& expression);
  Value emit_endpoint_address(const Expression& expression, Value index, memory_map::FifoRegister register_id);

  // lower_bursts.cpp
  [[nodiscard]] bool has_shared_memory() const;
  [[nodiscard]] bool uses_memory_bursts(std::uint32_t bytes) const;
  // Writes `local` to kBurstLocal, and then starts the burst with a write to `start_register`.
  void emit_burst(Value local, Value start_register, std::uint32_t bytes);
  // Calls action(offset, chunk_bytes, staging) for each chunk of `bytes`. `staging` is a local buffer for one chunk.
  void emit_staged_chunks(std::uint32_t bytes, const std::function<void(Value, std::uint32_t, const LValue&)>& action);
  // Only the address and the space of `to` and `from` matter. With `has_hazard`, `to` may start within `from`.
  void copy_bytes(const LValue& to, const LValue& from, std::uint32_t bytes, bool has_hazard = false);
  // Returns false, and emits nothing, if the endpoints of `transfer` have no bursts.
  bool try_fifo_burst(const Expression& transfer, Value endpoint_index, const LValue& data);

  // lower_logic.cpp
  // Writes `word` to the endpoint's register `register_id`, or reads that register if `word` is null.
  Value access_endpoint(const Expression& expression, Value index, memory_map::FifoRegister register_id, Value word);
  Value divide_in_logic(const std::vector<Value>& arguments);
  void fill_shared_memory();

  // lower_vectors.cpp
  bool is_core_local(const Expression& expression);
  VectorExpr build_vector_expr(const Expression& expression);
  std::vector<VectorExpr> build_operand_exprs(const Expression& expression);
  VectorExpr build_product_expr(const Expression& expression);
  LValue lower_vector_value(const Expression& expression);
  LValue materialise_expr(const VectorExpr& expr, const Type& type);
  void assign_vector(const LValue& target, const Expression& source);
  void assign_vector(const LValue& target, const VectorExpr& expr, std::uint32_t count);
  void clear_vector(const LValue& target);
  [[nodiscard]] bool is_left_to_vectoriser(const VectorExpr& term) const;
  Value lower_reduction(const Expression& expression);
  VectorExpr spill_register_operands(VectorExpr expr, std::uint32_t count);
  Value lower_element(const VectorExpr& expr, Value index);

  const CompilationContext& context_;
  const tree::Core& core_;
  unsigned core_index_;
  Firmware& firmware_;
  Ir& ir_;
  bool emits_debug_info_;  // For variables; line tables are always emitted.
  bool has_vector_assembly_ = has_vector_assembly(core_);
  std::optional<VectorStatements> vector_unit_;
  RegisterPromotionAnalysis promotion_;

  std::map<Instance, llvm::Function*> functions_;
  std::deque<Instance> pending_functions_;
  std::deque<std::pair<llvm::Function*, Instance>> pending_coroutines_;
  llvm::Function* stop_function_ = nullptr;
  std::map<const tree::Variable*, LValue> statics_;
  std::map<std::pair<unsigned, bool>, unsigned> endpoint_indices_;  // By FIFO index and direction (true to send).

  std::set<unsigned> marked_endpoints_;
  std::map<const tree::Function*, bool> reads_counter_;
  std::deque<InlineAsmBlock> vector_asm_blocks_;

  // The state of the function being lowered.
  const tree::Function* function_ = nullptr;
  Value result_address_ = nullptr;
  std::map<const tree::Variable*, LValue> locals_;
  std::vector<const tree::Variable*> in_scope_;
  Block break_target_ = nullptr;
  Block continue_target_ = nullptr;
  const LValue* assignment_target_ = nullptr;                  // The lvalue that a Previous node reads.
  Value previous_value_ = nullptr;                             // The value that the last Previous node read.
  std::map<const tree::Variable*, VectorExpr> fused_vectors_;  // The vectors that are fused into their users.
  unsigned loop_depth_ = 0;
};

}  // namespace kumiko::compiler
