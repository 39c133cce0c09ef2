// Tentatively hoists the loads of invariant addresses that LLVM left in a loop because a store may alias them.
#pragma once

#include <utility>
#include <vector>

#include <llvm/IR/Instructions.h>

#include "compiler/codegen/function_analyses.hpp"

namespace kumiko::compiler {

// While this exists, the loop uses copies of those loads in its preheader, so that addresses and trip counts that come
// from struct fields or globals are invariant. The copies are valid only if no store of the loop overwrites them.
class InvariantLoads {
 public:
  InvariantLoads(llvm::Loop& loop, FunctionAnalyses& analyses);
  // Restores the loop, and erases the copies that have no other users.
  ~InvariantLoads();
  InvariantLoads(const InvariantLoads&) = delete;
  InvariantLoads& operator=(const InvariantLoads&) = delete;

  [[nodiscard]] const std::vector<llvm::LoadInst*>& get_copies() const { return copies_; }
  // Pairs of values that must be equal: the initial value of a phi, and the copy that the back edge passes to it.
  [[nodiscard]] const std::vector<std::pair<llvm::Value*, llvm::Value*>>& get_equalities() const { return equalities_; }
  void restore_loop();

 private:
  llvm::Value* copy_address(llvm::Value* address);
  llvm::Instruction* copy_instruction(const llvm::Instruction& original);
  void substitute_uses(llvm::Instruction& original, llvm::Value* substitute);

  llvm::Loop& loop_;
  FunctionAnalyses& analyses_;
  std::vector<llvm::Instruction*> inserted_;
  std::vector<llvm::LoadInst*> copies_;
  std::vector<std::pair<llvm::Value*, llvm::Value*>> equalities_;
  std::vector<std::pair<llvm::Use*, llvm::Value*>> original_uses_;
};

}  // namespace kumiko::compiler
