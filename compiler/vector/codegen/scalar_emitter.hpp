// Computes the scalars of a kernel on the scalar core, each outside the loops in which it does not vary.
#pragma once

#include <map>
#include <span>
#include <vector>

#include <llvm/IR/IRBuilder.h>

#include "compiler/vector/ir/kernel.hpp"

namespace kumiko::compiler {

// Every value is an i32 that equals its node modulo 2^32.
class ScalarEmitter {
 public:
  ScalarEmitter(const vir::Kernel& kernel, std::span<llvm::Value* const> inputs, llvm::IRBuilderBase& builder)
      : kernel_(kernel), inputs_(inputs), builder_(builder) {}

  // `index` is the current iteration of `loop`. `entry` is the branch into the loop, or null for straight-line code.
  void enter_loop(vir::LoopId loop, llvm::Value* index, llvm::Instruction* entry) {
    scopes_.push_back({vir::make_loop_set(loop), index, entry});
  }
  void leave_loop() { scopes_.pop_back(); }
  [[nodiscard]] llvm::Value* get_index(vir::LoopId loop) const;

  llvm::Value* emit_node(vir::NodeId id);
  // Returns the address of the current element, as an integer.
  llvm::Value* emit_address(const vir::Access& access);

 private:
  struct Scope {
    vir::LoopSet loop = 0;
    llvm::Value* index = nullptr;
    llvm::Instruction* entry = nullptr;
    std::map<vir::NodeId, llvm::Value*> values;
  };

  llvm::Value* emit_operation(const vir::Node& node, const std::vector<llvm::Value*>& operands);
  llvm::Value* emit_wrap(llvm::Value* value, unsigned bytes, bool is_signed);

  const vir::Kernel& kernel_;
  std::span<llvm::Value* const> inputs_;
  llvm::IRBuilderBase& builder_;
  std::vector<Scope> scopes_ = {Scope{}};
};

}  // namespace kumiko::compiler
