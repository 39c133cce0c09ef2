// Translates a loop nest of LLVM IR to a kernel of the vector IR.
#pragma once

#include <map>
#include <set>

#include "compiler/vector/vectoriser/invariant_loads.hpp"
#include "compiler/vector/vectoriser/loop_translation.hpp"

namespace kumiko::compiler {

// Throws VectorisationObstacle unless every loop of the nest is in canonical form, and the nest is free of side effects
// other than plain stores.
void check_loop_form(const llvm::Loop& root);

// The node of an LLVM value equals it modulo 2^bits, and that of an i1 is -1 or 0.
class LoopTranslator {
 public:
  // `root` must have passed check_loop_form().
  LoopTranslator(llvm::Loop& root, FunctionAnalyses& analyses, const InvariantLoads& invariant_loads,
                 const LoopAssumptions& assumptions)
      : root_(root),
        analyses_(analyses),
        evolution_(analyses.evolution),
        invariant_loads_(invariant_loads),
        result_{.guards = Guards(analyses.evolution), .assumptions = assumptions} {}

  // Throws VectorisationObstacle.
  LoopTranslation translate_nest();

 private:
  using NodeId = vir::NodeId;

  // translate_control.cpp
  [[nodiscard]] vir::LoopId get_loop_id(const llvm::Loop* loop) const;
  void add_loop(llvm::Loop& loop, vir::LoopSet ancestors);
  void assume_loop_is_entered(llvm::Loop& loop);
  void assume_condition(llvm::Value* condition, bool is_true, const char* obstacle);
  void exclude_early_exit(llvm::BasicBlock& block);
  bool guard_affine_comparison(llvm::ICmpInst& comparison, bool is_true);
  NodeId get_edge_condition(llvm::BasicBlock* from, llvm::BasicBlock* to, llvm::BasicBlock* base);
  NodeId get_block_condition(llvm::BasicBlock* block, llvm::BasicBlock* base = nullptr);
  void translate_statements();

  // translate_accesses.cpp
  std::optional<AffineValue> find_affine(const llvm::SCEV* value);
  NodeId translate_invariant(const llvm::SCEV* value, llvm::Value* existing = nullptr);
  NodeId translate_affine(const AffineValue& value);
  unsigned add_access(llvm::Instruction& instruction, const llvm::SCEV* pointer, bool is_store);
  NodeId translate_load(llvm::LoadInst& load);
  NodeId translate_lookup(llvm::LoadInst& load);
  void translate_store(llvm::StoreInst& store, NodeId condition);

  // translate_recurrences.cpp
  [[nodiscard]] bool depends_on(llvm::Value* value, const llvm::PHINode& phi) const;
  NodeId translate_phi(llvm::PHINode& phi);
  NodeId translate_merge(llvm::PHINode& phi, const std::function<NodeId(llvm::Value*)>& translate);
  NodeId translate_delay(llvm::PHINode& phi);
  std::optional<NodeId> translate_earlier_load(llvm::Value* initial, llvm::Value* next, unsigned distance);
  NodeId translate_reduction_term(llvm::Value* value, llvm::PHINode& phi,
                                  std::optional<std::pair<vir::Op, bool>>& kind);
  void add_reduction(llvm::PHINode& phi, LiveOut& live_out);
  void translate_live_outs();

  // translate_values.cpp
  NodeId translate_value(llvm::Value* value);
  NodeId translate_exact(llvm::Value* value, bool is_signed);
  NodeId translate_instruction(llvm::Instruction& instruction);
  NodeId translate_cast(const llvm::CastInst& cast, NodeId operand);
  NodeId translate_division(llvm::Instruction& division);
  NodeId translate_comparison(llvm::ICmpInst& comparison);
  NodeId translate_intrinsic(llvm::IntrinsicInst& call);
  NodeId make_exact(NodeId id, unsigned bits, bool is_signed);
  NodeId make_choice(NodeId mask, NodeId if_true, NodeId if_false, unsigned bits);

  llvm::Loop& root_;
  FunctionAnalyses& analyses_;
  llvm::ScalarEvolution& evolution_;
  const InvariantLoads& invariant_loads_;
  LoopTranslation result_;
  vir::Kernel& kernel_ = result_.kernel;
  std::map<llvm::Value*, NodeId> nodes_;
  std::map<const llvm::SCEV*, NodeId> invariants_;
  std::map<std::pair<llvm::BasicBlock*, llvm::BasicBlock*>, NodeId> block_conditions_;
  std::map<const llvm::Instruction*, unsigned> orders_;
  std::vector<llvm::PHINode*> recurrence_phis_;  // Indexed as Kernel::recurrences.
  std::set<const llvm::Value*> reloaded_phis_;   // The root loop's phis that became loads of earlier elements.
};

}  // namespace kumiko::compiler
