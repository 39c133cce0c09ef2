// Compiles one core's process from its lowered module to its firmware.
#pragma once

#include "compiler/basic/compilation_context.hpp"
#include "compiler/codegen/code_generator.hpp"
#include "compiler/codegen/ir.hpp"
#include "compiler/frontend/c/c_module.hpp"
#include "compiler/vector/vectoriser/vectoriser.hpp"

namespace kumiko::compiler {

struct CoreObject {
  ObjectFile file;
  CBindings bindings;
  CUses uses;
  NumberTypes number_types;
  VectoriserResult vectorised;
};

// Throws CompileError for invalid inline assembly. `variable_registers` is Lowerer::count_variable_registers().
CoreObject compile_to_object(const CompilationContext& context, unsigned core_index, Ir& ir, const CProgram& c_program,
                             const Firmware& firmware, std::optional<unsigned> variable_registers);

// Links the firmware of core `core_index` in `program`. lld resets LLVM's options, so all objects must be generated
// first.
void link_core(const CompilationContext& context, unsigned core_index, const CoreObject& object,
               const CProgram& c_program, Program& program);

}  // namespace kumiko::compiler
