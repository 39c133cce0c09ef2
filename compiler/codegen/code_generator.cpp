// Optimises a core's module and generates a RISC-V object file.
#include "compiler/codegen/code_generator.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <stdexcept>

#include <llvm-c/Core.h>
#include <llvm-c/Disassembler.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

#include "compiler/codegen/elf_reader.hpp"
#include "compiler/codegen/hazard_scheduler.hpp"
#include "compiler/codegen/long_blocks.hpp"
#include "compiler/codegen/unroll_heuristics.hpp"

namespace kumiko::compiler {
namespace {

void initialise_target() {
  static std::once_flag initialised;
  std::call_once(initialised, [] {
    LLVMInitializeRISCVTargetInfo();
    LLVMInitializeRISCVTarget();
    LLVMInitializeRISCVTargetMC();
    LLVMInitializeRISCVAsmPrinter();
    LLVMInitializeRISCVAsmParser();
    LLVMInitializeRISCVDisassembler();
    install_scheduler();
  });
}

std::unique_ptr<llvm::TargetMachine> make_target_machine() {
  initialise_target();
  std::string error;
  const llvm::Target* const target = llvm::TargetRegistry::lookupTarget(kTriple, error);
  if (target == nullptr) throw std::runtime_error(error);
  llvm::TargetOptions options;
  options.FunctionSections = true;
  options.DataSections = true;
  options.EmitStackSizeSection = true;
  options.UseInitArray = true;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(kTriple, "generic-rv32", "+m,+relax", options, llvm::Reloc::Static));
}

// LLVM inlines every function that is called once, and several of its passes are quadratic in a function's size.
// In a large program, only the smallest functions may therefore be inlined, up to kMaxInlinedInstructions in total.
void limit_inlining(llvm::Module& module) {
  constexpr unsigned kLargeProgramInstructions = 20'000;
  constexpr unsigned kSmallFunctionInstructions = 100;
  constexpr unsigned kMaxInlinedInstructions = 8000;
  if (module.getInstructionCount() < kLargeProgramInstructions) return;
  std::multimap<unsigned, llvm::Function*> by_size;
  for (llvm::Function& function : module) by_size.emplace(function.getInstructionCount(), &function);
  for (unsigned total = 0; const auto& [size, function] : by_size) {
    total += size;
    if (total > kMaxInlinedInstructions || size > kSmallFunctionInstructions)
      function->addFnAttr(llvm::Attribute::NoInline);
  }
}

// No library provides 64-bit division. Lowering calls the runtime for it, but the optimiser creates more.
void expand_wide_divisions(llvm::Module& module) {
  std::vector<llvm::BinaryOperator*> divisions;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (instruction.isIntDivRem() && instruction.getType()->getIntegerBitWidth() > 32)
        divisions.push_back(llvm::cast<llvm::BinaryOperator>(&instruction));
  }
  for (llvm::BinaryOperator* division : divisions) {
    const bool is_remainder =
        division->getOpcode() == llvm::Instruction::URem || division->getOpcode() == llvm::Instruction::SRem;
    (is_remainder ? llvm::expandRemainder : llvm::expandDivision)(division);
  }
}

void record_assembly_error(const llvm::DiagnosticInfo* diagnostic, void* object) {
  const auto* const assembly_diagnostic = llvm::dyn_cast<llvm::DiagnosticInfoSrcMgr>(diagnostic);
  if (diagnostic->getSeverity() != llvm::DS_Error) return;
  if (assembly_diagnostic == nullptr) throw std::logic_error("LLVM could not generate code");
  const llvm::SMDiagnostic& details = assembly_diagnostic->getSMDiag();
  static_cast<ObjectFile*>(object)->assembly_errors.emplace(
      assembly_diagnostic->getLocCookie(),
      ("in `" + details.getLineContents().trim() + "`, " + details.getMessage()).str());
}

std::optional<StackBound> compute_module_stack_bound(const llvm::Module& module, const std::string& object) {
  const std::map<std::string, std::uint32_t> frames = read_frame_sizes(object);
  CallGraph graph;
  for (const llvm::Function& function : module) {
    const std::string name = function.getName().str();
    if (function.isIntrinsic()) continue;
    if (!frames.contains(name)) return std::nullopt;
    if (function.hasExternalLinkage()) graph.entries.insert(name);
    CallGraph::Function& node = graph.functions[name] = {frames.at(name)};
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* const call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      const llvm::Function* const callee = call == nullptr ? nullptr : call->getCalledFunction();
      if (callee != nullptr && !callee->isIntrinsic()) node.callees.insert(callee->getName().str());
    }
  }
  return compute_stack_bound(graph);
}

void optimise_for_target(llvm::Module& module, llvm::TargetMachine& machine) {
  verify_module(module);
  run_passes(module, "default<O2>", &machine);
}

// LLVM's C interface runs passes on whole modules, but skips the functions that are marked `optnone`.
void optimise_functions_again(llvm::Module& module, const std::set<std::string>& names, llvm::TargetMachine& machine) {
  if (names.empty()) return;
  std::vector<llvm::Function*> skipped;
  for (llvm::Function& function : module)
    if (!function.hasOptNone() && !names.contains(function.getName().str())) skipped.push_back(&function);
  for (llvm::Function* function : skipped) function->addFnAttr(llvm::Attribute::OptimizeNone);
  run_passes(module,
             "function(simplifycfg,loop-unroll<no-peeling>,sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
             "loop-mssa(licm),adce,simplifycfg)",
             &machine);
  for (llvm::Function* function : skipped) function->removeFnAttr(llvm::Attribute::OptimizeNone);
}

}  // namespace

// Uses LLVM's C interface, so that this file need not include the pass manager's headers.
void run_passes(llvm::Module& module, const char* passes, llvm::TargetMachine* machine) {
  const std::unique_ptr<LLVMOpaquePassBuilderOptions, void (*)(LLVMPassBuilderOptionsRef)> options(
      LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  llvm::cantFail(llvm::unwrap(
      LLVMRunPasses(llvm::wrap(&module), passes, reinterpret_cast<LLVMTargetMachineRef>(machine), options.get())));
}

void verify_module(const llvm::Module& module) {
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  if (llvm::verifyModule(module, &stream)) throw std::logic_error("the compiler generated invalid IR:\n" + messages);
}

void optimise_module(llvm::Module& module) { optimise_for_target(module, *make_target_machine()); }

ObjectFile generate_code(llvm::Module& module, std::string_view startup_assembly, bool unrolls_loops,
                         const std::function<std::set<std::string>()>& after_optimisation) {
  const auto machine = make_target_machine();
  module.setTargetTriple(kTriple);
  module.setDataLayout(machine->createDataLayout());
  module.setModuleInlineAsm(startup_assembly);
  limit_inlining(module);
  optimise_for_target(module, *machine);
  expand_wide_divisions(module);
  std::set<std::string> changed_functions = after_optimisation();
  ObjectFile object;
  for (llvm::Function& function : module) {
    const UnrollCandidates candidates = mark_loops_for_unrolling(function, unrolls_loops);
    if (candidates.has_partial) object.unrolled_functions.insert(function.getName().str());
    if (candidates.has_partial || candidates.has_full) changed_functions.insert(function.getName().str());
  }
  optimise_functions_again(module, changed_functions, *machine);
  split_long_blocks(module);

  llvm::SmallVector<char, 0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile);
  module.getContext().setDiagnosticHandlerCallBack(record_assembly_error, &object);
  passes.run(module);
  if (!object.assembly_errors.empty()) return object;

  object.bytes.assign(bytes.begin(), bytes.end());
  object.stack = compute_module_stack_bound(module, object.bytes);
  return object;
}

std::optional<std::string> disassemble_foreign(std::string_view bytes) {
  initialise_target();
  thread_local const std::unique_ptr<void, void (*)(LLVMDisasmContextRef)> disassembler(
      LLVMCreateDisasmCPUFeatures(kTriple, "generic-rv32", "+m,+a,+f,+d,+c,+v,+zfh,+zba,+zbb,+zbc,+zbs,+zicond",
                                  nullptr, 0, nullptr, nullptr),
      LLVMDisasmDispose);
  std::vector<std::uint8_t> code(bytes.begin(), bytes.end());
  std::array<char, 128> text{};
  if (LLVMDisasmInstruction(disassembler.get(), code.data(), code.size(), 0, text.data(), text.size()) == 0)
    return std::nullopt;
  std::ranges::replace(text, '\t', ' ');
  return &text[1];
}

}  // namespace kumiko::compiler
