// Emits the loops and the vector instructions of a planned kernel as LLVM IR.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "compiler/vector/codegen/vector_assembler.hpp"
#include "compiler/vector/ir/plan.hpp"

namespace kumiko::compiler {

// The vector unit cannot access shared memory. This calls `emit_operation` with the address of a local copy of the
// `bytes` at `address`, which belong to the access of index `access`. For a store, it copies them back afterwards.
using SharedAccessStager = std::function<void(unsigned access, llvm::Value* address, std::uint32_t bytes, bool is_store,
                                              const std::function<void(llvm::Value*)>& emit_operation)>;

// Appends the code at the insertion point of the assembler's builder. Returns the result of each reduction, which is an
// i64 for a sum of 8 bytes and otherwise an i32, followed by the kernel's final values.
std::vector<llvm::Value*> emit_plan(const vir::Plan& plan, std::span<llvm::Value* const> inputs,
                                    VectorAssembler& assembler,
                                    const SharedAccessStager& stage_shared_access = nullptr);

}  // namespace kumiko::compiler
