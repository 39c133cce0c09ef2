// Analyses hand-written vector instructions, and preserves their state across longjmp and coroutine switches.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "compiler/codegen/ir_markers.hpp"
#include "machine/isa/vector_isa.hpp"
#include "machine/program.hpp"

namespace llvm {
class Module;
}  // namespace llvm

namespace kumiko::compiler {

// The vector instruction words of one inline assembly block.
using InlineAsmBlock = std::vector<std::uint32_t>;

// Visits each operation with every shape and bank selection that may be active when it runs.
void for_each_command(const std::vector<const InlineAsmBlock*>& asm_blocks,
                      const std::function<void(const VectorCommand&)>& visit);

// Returns the bytes from operand D on that `command` may write.
unsigned get_max_written_bytes(const VectorCommand& command);

// Hand-written code names its registers, so the unit must have at least `count` registers, and enough banks.
void require_vector_registers(CoreNeeds& needs, unsigned count);

// Makes each coroutine switch save the live scalar registers. Around switches and setjmp, also saves the shape, the
// banks, and the registers from `first_register` on that hand-written code writes.
void preserve_state_across_switches(llvm::Module& module, unsigned first_register);

}  // namespace kumiko::compiler
