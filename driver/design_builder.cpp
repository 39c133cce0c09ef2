// Compiles a program, and sizes the hardware for it.
#include "driver/design_builder.hpp"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>
#include <utility>

#include "boards/board_file.hpp"
#include "boards/clock.hpp"
#include "compiler/compiler.hpp"
#include "hdl/generator/refit.hpp"
#include "hdl/generator/resources.hpp"
#include "hdl/generator/sizing.hpp"
#include "sim/api/run.hpp"
#include "support/error.hpp"
#include "support/read_recorder.hpp"

namespace kumiko::driver {
namespace fs = std::filesystem;
namespace {

// Runs an Impulse C program up to co_execute, and returns what it prints: the description of its processes.
std::string run_elaboration(const Program& program) {
  constexpr std::uint64_t kMaxCycles = 4'000'000'000;
  const Board board = load_board("virtual");
  const RunOptions options{.files = std::make_shared<HostFiles>(true), .max_cycles = kMaxCycles};
  RunResult result = run_isim(size_hardware(program, board, {board.oscillator_hz}, Overrides()), program, options);
  if (result.status == RunStatus::MaxCycles)
    throw InputError(
        "the program has not called co_execute after {} cycles with no input, so its processes are not known",
        kMaxCycles);
  return std::move(result.observed.console);
}

compiler::Options make_compiler_options(const BuildOptions& build, const Board& board, const Clock& clock) {
  const bool targets_fpga = build.target.empty() ? board.chip || build.is_standalone : build.target == "fpga";
  compiler::Options options{.target = targets_fpga ? compiler::Target::Fpga : compiler::Target::Isim,
                            .range_checks = !build.is_unchecked,
                            .clock_hz = clock.hz,
                            .led_count = static_cast<unsigned>(board.leds.size()),
                            .switch_count = static_cast<unsigned>(board.switches.size()),
                            .digit_count = board.display.digits,
                            .emits_variable_info = build.is_debuggable || !build.output_directory.empty(),
                            .optimises = build.is_optimised,
                            .source_directory = build.is_debuggable ? fs::current_path().string() : "",
                            .fabric = board.get_architecture().fabric,
                            .is_standalone = build.is_standalone};
  for (const std::string& function : build.hardware_functions)
    if (std::ranges::count(options.hardware_functions, function) == 0) options.hardware_functions.push_back(function);
  // A chip has far less RAM than the virtual board, so the default buffers, stacks and heap are smaller.
  if (board.chip) {
    options.isim_buffer_bytes = 256;
    options.recursion_stack_bytes = options.c_recursion_stack_bytes = 2048;
    const bool has_little_ram = board.chip->architecture.fabric.ram_is_scarce && board.chip->spram_blocks == 0;
    options.heap_bytes = has_little_ram ? 2 << 10 : 16 << 10;
    options.is_memory_constrained = true;
  }
  return options;
}

Overrides make_overrides(const BuildOptions& options, const Board& board) {
  Overrides overrides(options.overrides);
  if (options.has_loader) overrides.set_default({"loader", "", "present"}, "true");
  for (const char* section : {"cores", "fifos"})
    if (options.has_counters) overrides.set_default({section, "*", "counters"}, "true");
  if (options.is_standalone) overrides.set_default({"standalone", "", "present"}, "true");
  if (options.is_standalone && board.chip)
    overrides.set_default({"cores", "*", "multipliers"}, std::to_string(std::clamp(board.chip->dsp_blocks, 1U, 64U)));
  return overrides;
}

}  // namespace

DesignBuilder::DesignBuilder(BuildOptions options, CommandFiles command_files, Reporter reporter)
    : options_(std::move(options)),
      command_files_(std::move(command_files)),
      reporter_(std::move(reporter)),
      board_(load_board(options_.board)) {}

Clock DesignBuilder::select_clock() const {
  if (options_.clock.empty()) return {board_.oscillator_hz};
  if (options_.clock == "max") throw InputError("--clock max needs place and route, so only `kumiko synth` takes it");
  return choose_clock(options_.is_standalone ? load_board("virtual") : board_, options_.clock);
}

std::function<Program(const Targets&)> DesignBuilder::compile_sources(const Board& board, const Clock& clock) {
  compiler::Defines defines;
  for (const std::string& define : options_.defines) {
    const auto [name, value] = split_define(define);
    defines[name] = value;
  }
  const auto make_paths = [](const std::vector<std::string>& names) {
    return std::vector<fs::path>(names.begin(), names.end());
  };
  const ReadRecorder recorder;
  const auto compilation = std::make_shared<const compiler::Compilation>(
      make_paths(options_.sources), make_paths(options_.include_directories), defines,
      make_compiler_options(options_, board, clock), run_elaboration);
  for (const fs::path& file : recorder.get_paths())
    if (std::error_code ignored; fs::is_regular_file(file, ignored)) command_files_.add_input(file);
  if (!std::exchange(has_compiled_, true) && !compilation->get_warnings().empty())
    reporter_.report_diagnostic(compilation->get_warnings());
  return [compilation](const Targets& targets) { return compilation->generate_program(targets); };
}

Design DesignBuilder::build_design(const Clock& clock) {
  Overrides overrides = make_overrides(options_, board_);
  if (omits_bursts_) overrides.set_default({"cores", "*", "burst_bytes"}, "0");
  const auto compile = compile_sources(board_, clock);
  const bool optimises_loops = !options_.is_unvectorised;
  // For a standalone design, `board_` only selects the chip that the logic is scheduled for.
  return explain_loops(options_.is_standalone
                           ? make_design(compile, load_board("virtual"), {clock.hz}, overrides, optimises_loops)
                           : make_design(compile, board_, clock, overrides, optimises_loops));
}

Design DesignBuilder::explain_loops(Design design) {
  if (!std::exchange(options_.explains_vectorisation, false)) return design;
  std::set<std::string> reported;
  for (const Firmware& core : design.program.cores)
    for (const std::string& remark : core.vectorisation_remarks)
      if (reported.insert(remark).second) reporter_.report_diagnostic(remark + "\n");
  return design;
}

Design DesignBuilder::build_and_check_fit() {
  Design design = build_design(select_clock());
  if (const std::string message = estimate_overutilisation(design.hardware); !message.empty())
    reporter_.report_warning(message);
  return design;
}

Design DesignBuilder::build_firmware(const Hardware& hardware) {
  return explain_loops(refit_program(compile_sources(hardware.board, hardware.clock), hardware));
}

}  // namespace kumiko::driver
