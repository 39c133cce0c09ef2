// Selects the scalar loops that are worth unrolling on a core with little code memory.
#include "compiler/codegen/unroll_heuristics.hpp"

#include <algorithm>

#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/codegen/function_analyses.hpp"
#include "compiler/codegen/ir_markers.hpp"

namespace kumiko::compiler {
namespace {

constexpr unsigned kMinOuterTripCount = 256;
constexpr unsigned kMinNestedTripCount = 16;
constexpr unsigned kMaxFullTripCount = 64;
constexpr unsigned kMaxInstructions = 16;

// Unrolling does not speed up a loop that is limited by the bus or the vector unit.
bool is_local_memory_loop(const llvm::BasicBlock& block) {
  const auto may_stall = [](const llvm::Instruction& instruction) {
    const auto* const call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return instruction.isVolatile() || (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::not_intrinsic);
  };
  return std::ranges::none_of(block, may_stall) && std::ranges::any_of(block, [](const llvm::Instruction& instruction) {
           return llvm::isa<llvm::LoadInst>(instruction);
         });
}

}  // namespace

UnrollCandidates mark_loops_for_unrolling(llvm::Function& function, bool allows_partial) {
  UnrollCandidates candidates;
  if (function.isDeclaration() || function.hasOptSize() || function.hasOptNone()) return candidates;
  FunctionAnalyses analyses(function);
  for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (llvm::getBooleanLoopAttribute(loop, kVectorisedLoop) || llvm::getBooleanLoopAttribute(loop, kNoUnrolling))
      continue;
    const unsigned trip_count = analyses.evolution.getSmallConstantTripCount(loop);
    candidates.has_full = candidates.has_full || (trip_count > kMaxEarlyUnrollCount && trip_count <= kMaxFullTripCount);
    const llvm::BasicBlock& body = *loop->getHeader();
    if (!allows_partial || loop->getNumBlocks() > 1 || body.sizeWithoutDebug() > kMaxInstructions ||
        !is_local_memory_loop(body) || trip_count < (loop->isOutermost() ? kMinOuterTripCount : kMinNestedTripCount))
      continue;
    const bool is_hot = !loop->isOutermost() && trip_count % 8 == 0;
    llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.count", is_hot ? 8 : 4);
    candidates.has_partial = true;
  }
  return candidates;
}

}  // namespace kumiko::compiler
