// Compiles one hardware process from its lowered module to its netlist.
#include "compiler/logic_process.hpp"

#include <algorithm>

#include "compiler/basic/compile_error.hpp"
#include "compiler/basic/diagnostics.hpp"
#include "compiler/basic/hls_markers.hpp"
#include "compiler/frontend/c/c_bindings.hpp"
#include "compiler/hls/lowering/logic_graph.hpp"
#include "compiler/hls/scheduling/synthesis.hpp"
#include "machine/memory_map.hpp"

namespace kumiko::compiler {

bool compile_to_logic(const CompilationContext& context, unsigned process_index, llvm::Module& module,
                      const CProgram& c_program, Program& program) {
  const tree::Core& source = context.program.cores[process_index];
  const Options& options = context.options;
  Firmware& process = program.cores[process_index];
  if (source.links_c) {
    CBindings bindings = make_c_bindings(context, process_index, process);
    bindings.is_for_logic = true;
    bindings.checks_accesses = options.range_checks;
    bindings.values[logic::kToCaller] = memory_map::get_fifo_register(0, memory_map::FifoRegister::Item);
    bindings.values[logic::kFromCaller] = memory_map::get_fifo_register(1, memory_map::FifoRegister::Item);
    std::vector<std::string> asm_locations;
    link_c_module(module, c_program.logic_bitcode, bindings, asm_locations);
  }
  LogicRequest request{context.sources,         {}, process.faults, options.fabric.has_dsp, context.starts_once,
                       program.devices.restarts};
  for (const auto& [fifo, sends, bursts] : process.endpoints) {
    const FifoDeclaration& declared = program.fifos[fifo];
    request.endpoints.push_back({fifo, sends, declared.kind == FifoDeclaration::Kind::Signal,
                                 std::clamp(declared.item_bits, 1U, 32U), declared.name});
  }
  if (!options.hardware_functions.empty() && !options.is_main_hardware()) request.rpc_endpoint = 0;
  if (source.links_c) {
    request.first_file_endpoint = static_cast<unsigned>(request.endpoints.size());
    for (const bool sends : {true, false})
      request.endpoints.push_back(
          {static_cast<unsigned>(program.fifos.size() + request.endpoints.size()), sends, false, 32, "stderr"});
  }
  try {
    logic::Graph graph = build_logic_graph(module, request);
    const bool uses_host_files = graph.endpoints.size() > process.endpoints.size();
    logic::synthesise_process(std::move(graph), {options.fabric, 1e9 / options.clock_hz, process.target.multipliers},
                              context.sources, process);
    return uses_host_files;
  } catch (const logic::UnsupportedConstructError& error) {
    using namespace diagnostics;
    const auto [file, line, column] = error.site;
    Diagnostics errors(context.sources);
    errors.report(line == 0 ? source.location : context.sources.get_location(file, line, column),
                  std::array{kNotInLogic, kCannotPipeline, kCannotUnroll}.at(static_cast<std::size_t>(error.kind)),
                  process.name, error.what());
    throw CompileError(errors.format_messages());
  }
}

void add_external_module(const Sources& sources, const tree::Core& source, unsigned process_index, Program& program) {
  Firmware& process = program.cores[process_index];
  for (unsigned fifo = 0; fifo < program.fifos.size(); ++fifo) {
    const FifoDeclaration& declared = program.fifos[fifo];
    if ((declared.sender == process_index || declared.receiver == process_index) &&
        declared.kind != FifoDeclaration::Kind::Video)
      process.endpoints.push_back({fifo, declared.sender == process_index});
  }
  process.logic = std::make_shared<const logic::Logic>(logic::Logic{.external_module = source.external_module});
  process.code = {0};
  process.lines = {{0, source.location.file, sources.get_line(source.location)}};
  process.functions[0] = process.name;
  process.report = fmt::format("{} is the Verilog module {}.\n", process.name, source.external_module->module);
}

}  // namespace kumiko::compiler
