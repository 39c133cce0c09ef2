// The result of translating a loop nest of LLVM IR to the vector IR.
#pragma once

#include <map>
#include <stdexcept>
#include <vector>

#include <llvm/IR/Instructions.h>

#include "compiler/codegen/function_analyses.hpp"
#include "compiler/vector/ir/kernel.hpp"

namespace kumiko::compiler {

// Its message completes "not vectorised: ...".
class VectorisationObstacle : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct GuardComparison {
  llvm::CmpInst::Predicate predicate;
  const llvm::SCEV* left;
  const llvm::SCEV* right;

  bool operator==(const GuardComparison&) const = default;
};

// The conditions under which the kernel is equivalent to the loop. Each needs any one of its comparisons to hold.
class Guards {
 public:
  explicit Guards(llvm::ScalarEvolution& evolution) : evolution_(&evolution) {}

  // Throws a VectorisationObstacle with `obstacle` if none of `alternatives` can hold.
  void require_any(std::vector<GuardComparison> alternatives, const char* obstacle);
  [[nodiscard]] const std::vector<std::vector<GuardComparison>>& get_conditions() const { return conditions_; }

 private:
  llvm::ScalarEvolution* evolution_;
  std::vector<std::vector<GuardComparison>> conditions_;
};

// `base`, plus each loop's index times its stride. All are integers that are invariant in the nest.
struct AffineValue {
  const llvm::SCEV* base = nullptr;
  std::map<vir::LoopId, const llvm::SCEV*> strides;
};

struct LoopAccess {
  llvm::Instruction* instruction = nullptr;
  llvm::Value* object = nullptr;  // The pointer from which the address is derived.
  AffineValue address;
  unsigned bytes = 0;  // Of an element, or of a whole table.
  vir::LoopId loop = vir::kRootLoop;
  std::optional<unsigned> kernel_index;  // In Kernel::accesses; empty for a load in the preheader.
  bool is_store = false;
  bool is_speculative = false;  // The kernel also accesses the elements that the loop skips.
};

// How a phi of the exit block gets its value.
struct LiveOut {
  enum class Kind : std::uint8_t { Invariant, Reduction, FinalValue };

  llvm::PHINode* phi = nullptr;
  Kind kind = Kind::Invariant;
  const llvm::SCEV* value = nullptr;  // The invariant, or the initial value of a reduction.
  unsigned index = 0;                 // In Kernel::reductions or Kernel::final_values.
  bool is_signed = false;
  bool has_high_half = false;       // The next reduction is the sum of the terms' bits from bit 16 on.
  llvm::Value* existing = nullptr;  // Replaces `value` if that is null.
};

struct LoopAssumptions {
  bool may_rewrite_memory = true;  // A conditional store may write back the elements that it skips.
  // The loop's contract is that its operands are local and worth vectorising, so it needs no scalar form for those.
  bool has_vector_operands = false;
};

struct LoopTranslation {
  vir::Kernel kernel;
  std::vector<const llvm::SCEV*> inputs;
  std::vector<llvm::Loop*> loops;               // Indexed by LoopId.
  std::vector<const llvm::SCEV*> last_indices;  // Indexed by LoopId: the trip count minus one, as an i32.
  std::vector<LoopAccess> accesses;
  std::vector<LiveOut> live_outs;
  Guards guards;
  LoopAssumptions assumptions;
};

// Adds the guards, and pins the loads, that keep the order of dependent accesses and keep all of them in local memory.
void check_dependences(LoopTranslation& translation, FunctionAnalyses& analyses);

}  // namespace kumiko::compiler
