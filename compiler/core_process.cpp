// Compiles one core's process from its lowered module to its firmware.
#include "compiler/core_process.hpp"

#include <algorithm>
#include <iterator>

#include "compiler/basic/compile_error.hpp"
#include "compiler/basic/diagnostics.hpp"
#include "compiler/codegen/boot_rom.hpp"
#include "compiler/codegen/dwarf_symbols.hpp"
#include "compiler/codegen/elf_reader.hpp"
#include "compiler/codegen/linker.hpp"
#include "compiler/frontend/c/c_bindings.hpp"
#include "machine/isa/scalar_isa.hpp"
#include "machine/memory_map.hpp"
#include "support/error.hpp"

namespace kumiko::compiler {
namespace {

constexpr std::uint32_t kUnimplemented = 0xC000'1073;

// Scans the final code, since only LLVM knows which multiplications and divisions remain.
void record_scalar_units(Firmware& firmware) {
  CoreNeeds& needs = firmware.needs;
  for (const std::uint32_t word : firmware.code) {
    const Unit unit = get_instruction_row(decode_instruction(word).opcode).unit;
    needs.multiplier_high = needs.multiplier_high || unit == Unit::MultiplierHigh;
    needs.multiplier = needs.multiplier || needs.multiplier_high || unit == Unit::Multiplier;
    needs.divider = needs.divider || unit == Unit::Divider;
    // `unimp` is encoded as a CSR write, but is intended to be illegal.
    needs.machine_mode = needs.machine_mode || (unit == Unit::MachineMode && word != kUnimplemented &&
                                                decode_instruction(word).opcode != Opcode::Ebreak);
  }
}

// Only the functions that the linker has kept count.
void record_loop_optimisations(const CoreObject& object, Firmware& firmware) {
  CoreNeeds& needs = firmware.needs;
  firmware.vectorisation_remarks = object.vectorised.remarks;
  for (const auto& [address, name] : firmware.functions) {
    needs.has_unrolled_loops = needs.has_unrolled_loops || object.file.unrolled_functions.contains(name);
    const auto vectorised = object.vectorised.functions.find(name);
    if (vectorised == object.vectorised.functions.end()) continue;
    needs.vectorised_loop_count += vectorised->second.loop_count;
    needs.saved_cycles += vectorised->second.saved_cycles;
    needs.vector.add_features(vectorised->second.features);
    needs.vector_registers = std::max(needs.vector_registers, vectorised->second.register_count);
  }
}

std::string make_startup_assembly(const tree::Program& program, const tree::Core& core,
                                  const FileSet& firmware_sources) {
  std::string text = fmt::format(".set RESTARTS, {:d}\n.set LINKS_C, {:d}\n{}", program.devices.restarts, core.links_c,
                                 firmware_sources.at("start.s"));
  if (!core.has_jumps) return text;
  text += fmt::format(".set COROUTINES, {:d}\n.set STACK_LIMIT, {:#x}\n", core.has_coroutines, memory_map::kStackLimit);
  for (std::uint32_t fault_index = 0; fault_index < kJumpFaults.size(); ++fault_index)
    text += fmt::format(".set FAULT_{}, {:#x}\n", fault_index, encode_fault(kMaxFaultSites + fault_index));
  return text + firmware_sources.at("jumps.s");
}

LinkOptions make_link_options(const tree::Core& core, const CoreObject& object, const CProgram& c_program,
                              const Options& options, const FileSet& firmware_sources) {
  LinkOptions link_options{.objects = {object.file.bytes},
                           .script = firmware_sources.at(core.links_c ? "link_with_c.ld" : "link.ld")};
  if (core.links_c || core.has_jumps)
    link_options.arguments = {"--gc-sections", "-z", "dead-reloc-in-nonalloc=.debug_line=0x80000000"};
  if (!core.links_c) return link_options;
  link_options.arguments.insert(link_options.arguments.end(), {"--wrap=fdopen", "--wrap=fclose", "--wrap=fflush"});
  if (c_program.has_long_double) link_options.arguments.emplace_back("--wrap=vfscanf");
  if (c_program.has_long_double || (options.is_memory_constrained && !c_program.passes_wide_values))
    link_options.arguments.emplace_back("--wrap=vfprintf");
  std::ranges::copy(c_program.native.assembled_objects, std::back_inserter(link_options.objects));
  for (const std::filesystem::path& file : c_program.native.object_files) link_options.arguments.push_back("." / file);
  for (const std::string& symbol : c_program.native.undefined_symbols)
    if (const auto binding = object.bindings.values.find(symbol); binding != object.bindings.values.end())
      link_options.arguments.push_back(fmt::format("--defsym={}={:#x}", symbol, binding->second));
  std::ranges::copy(get_c_tools().libraries, std::back_inserter(link_options.arguments));
  return link_options;
}

void link_with_stack_and_heap(const CompilationContext& context, const tree::Core& core, const CoreObject& object,
                              const CProgram& c_program, Firmware& firmware) {
  const Options& options = context.options;
  LinkOptions link_options = make_link_options(core, object, c_program, options, context.firmware_sources);
  const auto check_size = [&](std::uint64_t bytes) {
    if (bytes > kMaxMemoryBytes)
      throw InputError(
          "{}{} needs {} bytes for its variables{} and stack, and the limit is {} MiB",
          core.location.file == Sources::kRuntimeFile ? "" : context.sources.format_location(core.location) + ": ",
          firmware.name, bytes, firmware.heap_bytes > 0 ? ", heap" : "", kMaxMemoryBytes >> 20);
  };
  const auto link_and_read = [&] {
    check_size(firmware.stack_bytes);
    link_options.stack_bytes = firmware.stack_bytes;
    link_options.heap_bytes = firmware.heap_bytes;
    firmware.elf = link_executable(link_options);
    read_executable(firmware, context.sources);
  };

  // The libraries' stack usage is known only after linking.
  if (!object.file.stack) link_and_read();
  const StackBound stack = object.file.stack ? *object.file.stack : compute_stack_bound(build_call_graph(firmware));
  const std::uint32_t recursion_bytes = core.links_c ? options.c_recursion_stack_bytes : options.recursion_stack_bytes;
  firmware.stack_bytes = firmware.target.stack_bytes;
  if (firmware.stack_bytes == 0)
    firmware.stack_bytes = round_up(stack.bytes + (stack.is_exact ? 0 : recursion_bytes), 16);
  const bool has_heap =
      std::ranges::any_of(firmware.functions, [](const auto& function) { return function.second == "sbrk"; });
  firmware.heap_bytes = firmware.target.heap_bytes.value_or(has_heap ? options.heap_bytes : 0);
  link_and_read();
  check_size(firmware.get_memory_bytes());
}

}  // namespace

CoreObject compile_to_object(const CompilationContext& context, unsigned core_index, Ir& ir, const CProgram& c_program,
                             const Firmware& firmware, std::optional<unsigned> variable_registers) {
  const tree::Core& core = context.program.cores[core_index];
  llvm::Module& module = ir.finish_module();
  CoreObject object{.number_types = ir.get_debug_info().get_number_types()};
  if (core.links_c) object.bindings = make_c_bindings(context, core_index, firmware);
  std::vector<std::string> c_asm_locations;
  VectoriserOptions options{firmware.target, variable_registers.value_or(0), variable_registers.has_value(),
                            core.has_dma, std::string(kFirmwareHeaderDirectory)};
  options.target.vector_banks = std::max(options.target.vector_banks, firmware.needs.min_banks);
  const std::string startup_assembly = make_startup_assembly(context.program, core, context.firmware_sources);
  object.file = generate_code(module, startup_assembly, firmware.target.unrolls_nested_loops, [&] {
    if (core.links_c) object.uses = link_c_module(module, c_program.bitcode, object.bindings, c_asm_locations);
    object.vectorised = vectorise_loops(module, options);
    if (core.has_jumps) preserve_state_across_switches(module, core.allocated_registers);
    std::set<std::string> changed_functions;
    for (const auto& [name, use] : object.vectorised.functions) changed_functions.insert(name);
    return changed_functions;
  });
  for (const std::string& symbol : c_program.native.undefined_symbols)
    if (object.bindings.values.contains(symbol)) object.uses[""].names.insert(symbol);
  Diagnostics errors(context.sources);
  for (const auto& [line, message] : object.file.assembly_errors) {
    if (line >= kFirstCAssembly) throw_assembly_error(c_asm_locations.at(line - kFirstCAssembly), message);
    errors.report(line == 0 ? core.location : ir.get_assembly_location(line), diagnostics::kBadAssembly, message);
  }
  if (errors.has_errors()) throw CompileError(errors.format_messages());
  return object;
}

void link_core(const CompilationContext& context, unsigned core_index, const CoreObject& object,
               const CProgram& c_program, Program& program) {
  Firmware& firmware = program.cores[core_index];
  link_with_stack_and_heap(context, context.program.cores[core_index], object, c_program, firmware);
  record_scalar_units(firmware);
  record_loop_optimisations(object, firmware);

  std::map<std::uint32_t, MemoryImage> images;
  if (!firmware.target.data_preloaded) images[memory_map::kData + firmware.stack_bytes] = firmware.data;
  if (core_index == 0 && !context.shared_preloaded) images[memory_map::kShared] = context.program.shared;
  firmware.boot = make_boot_rom(images);

  record_c_needs(object.uses, object.bindings, core_index, program);
  if (context.options.emits_variable_info) firmware.symbols = read_symbols(firmware.elf, object.number_types);
}

}  // namespace kumiko::compiler
