// One way to vectorise a loop nest: its plan, its cost, and the rewrite of the function.
#pragma once

#include <optional>
#include <string>

#include "compiler/vector/ir/plan.hpp"
#include "compiler/vector/vectoriser/invariant_loads.hpp"
#include "compiler/vector/vectoriser/loop_translation.hpp"

namespace kumiko::compiler {

struct CandidateContext {
  vir::Target target;
  VectorRegisterAllocator registers;
};

// Returns the cycles of one iteration on the scalar core, without those of inner loops.
double estimate_iteration_cycles(const llvm::Loop& loop, const FunctionAnalyses& analyses);

// While it exists, the loop may be in the tentative state of InvariantLoads.
class Candidate {
 public:
  // Throws VectorisationObstacle, also if the scalar loop is faster.
  Candidate(llvm::Loop& root, FunctionAnalyses& analyses, const CandidateContext& context,
            const LoopAssumptions& assumptions);

  // Returns the cycles of the vector code, as a fraction of those of the scalar loop.
  [[nodiscard]] double get_relative_cycles() const {
    return estimate_vector_cycles({}) / estimate_scalar_cycles(vir::kRootLoop, {});
  }
  [[nodiscard]] const vir::Plan& get_plan() const { return plan_; }
  // Completes "vectorised: ...".
  [[nodiscard]] std::string format_summary() const;
  // Emits the vector code, and adds its features to `features`. The scalar loop remains only if a guard can fail. This
  // invalidates the analyses.
  void replace_loop(VectorFeatures& features);

 private:
  [[nodiscard]] double estimate_scalar_cycles(vir::LoopId loop, const vir::AssumedCounts& counts) const;
  [[nodiscard]] double estimate_vector_cycles(const vir::AssumedCounts& counts) const;
  void find_min_trip_counts();

  llvm::Loop& root_;
  FunctionAnalyses& analyses_;
  vir::Target target_;
  InvariantLoads invariant_loads_;
  LoopTranslation translation_;
  vir::Plan plan_;
  Guards trip_count_guards_;
  unsigned min_trip_count_ = 1;
};

}  // namespace kumiko::compiler
