// Tentatively hoists the loads of invariant addresses that LLVM left in a loop because a store may alias them.
#include "compiler/vector/vectoriser/invariant_loads.hpp"

#include <llvm/Analysis/LoopIterator.h>

namespace kumiko::compiler {

InvariantLoads::InvariantLoads(llvm::Loop& loop, FunctionAnalyses& analyses) : loop_(loop), analyses_(analyses) {
  llvm::SmallVector<llvm::BasicBlock*> exiting_blocks;
  loop.getExitingBlocks(exiting_blocks);
  llvm::LoopBlocksRPO blocks(&loop);
  blocks.perform(&analyses.loops);
  // A phi can pass an address to a load, so the second pass may find more.
  for (unsigned pass_index = 0; pass_index < 2; ++pass_index) {
    for (llvm::BasicBlock* block : blocks) {
      const auto precedes = [&](llvm::BasicBlock* exiting) { return analyses.dominators.dominates(block, exiting); };
      if (!llvm::all_of(exiting_blocks, precedes)) continue;
      for (llvm::Instruction& instruction : *block) {
        auto* const load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
        if (load == nullptr || !load->isSimple() || load->use_empty()) continue;
        llvm::Value* const address = copy_address(load->getPointerOperand());
        if (address == nullptr) continue;
        copies_.push_back(llvm::cast<llvm::LoadInst>(copy_instruction(*load)));
        copies_.back()->setOperand(llvm::LoadInst::getPointerOperandIndex(), address);
        substitute_uses(*load, copies_.back());
      }
    }
    for (llvm::PHINode& phi : loop.getHeader()->phis()) {
      llvm::Value* const next = phi.getIncomingValueForBlock(loop.getLoopLatch());
      if (phi.use_empty() || !phi.getType()->isIntOrPtrTy() || !llvm::is_contained(copies_, next)) continue;
      equalities_.emplace_back(phi.getIncomingValueForBlock(loop.getLoopPreheader()), next);
      substitute_uses(phi, next);
    }
  }
  if (!original_uses_.empty()) analyses.evolution.forgetLoop(&loop);
}

InvariantLoads::~InvariantLoads() {
  restore_loop();
  for (llvm::Instruction* instruction : llvm::reverse(inserted_))
    if (instruction->use_empty()) instruction->eraseFromParent();
}

void InvariantLoads::restore_loop() {
  if (original_uses_.empty()) return;
  analyses_.evolution.forgetLoop(&loop_);
  for (const auto& [use, original] : llvm::reverse(original_uses_)) {
    analyses_.evolution.forgetValue(use->getUser());
    use->set(original);
  }
  original_uses_.clear();
}

// Returns `address` or an equivalent in the preheader, or null if it may vary.
llvm::Value* InvariantLoads::copy_address(llvm::Value* address) {
  if (loop_.isLoopInvariant(address)) return address;
  auto* const offset = llvm::dyn_cast<llvm::GetElementPtrInst>(address);
  return offset != nullptr && loop_.hasLoopInvariantOperands(offset) ? copy_instruction(*offset) : nullptr;
}

llvm::Instruction* InvariantLoads::copy_instruction(const llvm::Instruction& original) {
  inserted_.push_back(original.clone());
  inserted_.back()->insertBefore(loop_.getLoopPreheader()->getTerminator());
  return inserted_.back();
}

void InvariantLoads::substitute_uses(llvm::Instruction& original, llvm::Value* substitute) {
  for (llvm::Use& use : llvm::make_early_inc_range(original.uses())) {
    analyses_.evolution.forgetValue(use.getUser());
    original_uses_.emplace_back(&use, &original);
    use.set(substitute);
  }
}

}  // namespace kumiko::compiler
