// Translates the vector statements of the language to the vector IR, and emits them on the vector unit.
#pragma once

#include <functional>
#include <optional>

#include "compiler/vector/codegen/plan_emitter.hpp"
#include "compiler/vector/vector_expr.hpp"
#include "machine/program.hpp"

namespace kumiko::compiler {

// Expressions must satisfy is_vector_legal(). If the registers do not suffice, an operation fails and emits no side
// effects.
class VectorStatements {
 public:
  // Copies bytes between shared and local memory.
  using Copy = std::function<void(const LValue& to, const LValue& from, std::uint32_t bytes)>;

  VectorStatements(Ir& ir, const CoreTarget& target, VectorFeatures& features, Copy copy)
      : ir_(&ir),
        target_{target.usable_features, target.vector_bytes, true},
        registers_(target.vector_banks),
        assembler_(ir.get_builder(), target_, features),
        copy_(std::move(copy)) {}

  VectorRegisterAllocator& get_registers() { return registers_; }
  // Returns 0 only if the unit is unused.
  [[nodiscard]] unsigned count_required_registers() const {
    return std::max(register_count_, registers_.get_peak_register_count());
  }
  [[nodiscard]] std::uint64_t get_operation_count() const { return assembler_.get_operation_count(); }
  // Waits until every operation has completed.
  void drain_pipeline() { assembler_.read_sum(); }

  // If `needs_single_strip`, also fails unless all operands are read before the target is written.
  bool assign_elements(const LValue& target, const VectorExpr& expr, std::uint32_t count, bool needs_single_strip);
  // `op` is Add, Minimum or Maximum. Returns the result in the type of `elements`, or null.
  Value reduce_elements(Operator op, const VectorExpr& elements, std::uint32_t count);

 private:
  class Translator;

  void forget_state_after_join();
  std::optional<vir::Plan> plan_statement(const Translator& translator);
  std::vector<Value> emit_statement(const Translator& translator, const vir::Plan& plan);

  Ir* ir_;
  vir::Target target_;
  VectorRegisterAllocator registers_;
  VectorAssembler assembler_;
  Copy copy_;
  unsigned register_count_ = 0;
  std::uint64_t control_flow_epoch_ = 0;
};

}  // namespace kumiko::compiler
