// Optimises a core's module and generates a RISC-V object file.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "compiler/codegen/stack_bound.hpp"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace kumiko::compiler {

constexpr const char* kTriple = "riscv32-unknown-elf";
// The function that firmware/start.s jumps to.
constexpr const char* kEntry = "kumiko.main";

// Name prefix of the symbols that mark the ends of measured regions.
constexpr std::string_view kRegionEnd = "kumiko.region.";

struct ObjectFile {
  std::string bytes;
  std::optional<StackBound> stack;                       // Empty if the module calls external code.
  std::map<std::uint64_t, std::string> assembly_errors;  // By line number from Ir::emit_inline_assembly; 0 if unknown.
  std::set<std::string> unrolled_functions;              // Those with partially unrolled loops.
};

void run_passes(llvm::Module& module, const char* passes, llvm::TargetMachine* machine = nullptr);
void verify_module(const llvm::Module& module);
void optimise_module(llvm::Module& module);

// `after_optimisation` runs between the optimiser and the unroller, and may change `module`. It returns the names of
// the functions that need optimising again.
ObjectFile generate_code(llvm::Module& module, std::string_view startup_assembly, bool unrolls_loops,
                         const std::function<std::set<std::string>()>& after_optimisation);

// Disassembles an instruction of any standard RISC-V extension. Returns nothing if `bytes` is not one.
std::optional<std::string> disassemble_foreign(std::string_view bytes);

}  // namespace kumiko::compiler
