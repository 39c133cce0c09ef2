// The `kumiko` command: parses the command line, and maps exceptions to exit statuses.
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "boards/board_file.hpp"
#include "cli/commands.hpp"
#include "cli/completion.hpp"
#include "cli/help_text.hpp"
#include "compiler/compiler.hpp"
#include "support/error.hpp"
#include "support/termination.hpp"

namespace {

using kumiko::cli::Settings;

constexpr int kExitFailure = 1;
constexpr int kExitInputError = 2;
constexpr int kExitInterrupted = 130;

void add_list_option(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                     const std::string& value_syntax, const std::string& help) {
  command.add_option(name, values, help)->type_name(value_syntax)->allow_extra_args(false);
}

template <typename Value, typename Bound>
CLI::Option* add_numeric_option(CLI::App& command, const std::string& name, Value& value, Bound min_value,
                                Bound max_value, const std::string& help) {
  return command.add_option(name, value, help)->type_name("N")->check(CLI::Range(min_value, max_value).description(""));
}

void add_board_option(CLI::App& command, Settings& settings) {
  command
      .add_option("--board", settings.build.board,
                  fmt::format("One of {}, or a board file", fmt::join(kumiko::list_board_names(), ", ")))
      ->type_name("NAME|FILE.toml")
      ->capture_default_str();
}

void add_compiler_options(CLI::App& command, Settings& settings) {
  command
      .add_option("sources", settings.build.sources,
                  "The program's .kmk, C, C++, assembly, .o and .a files, or one ELF file")
      ->type_name("FILE")
      ->required();
  command.add_option("--target", settings.build.target, "The compilation target; fpga by default on a real board")
      ->check(CLI::IsMember({"isim", "fpga"}));
  add_list_option(command, "-D", settings.build.defines, "NAME[=VALUE]",
                  "Overrides a parameter, and defines a macro for C; VALUE is 1 by default");
  add_list_option(command, "-I", settings.build.include_directories, "DIR",
                  "Adds a search directory for `include` and `#include`");
  add_list_option(command, "--hardware", settings.build.hardware_functions, "FUNCTION",
                  "Turns a function of a C program, or main, into logic with HLS");
  command.add_flag("--unchecked", settings.build.is_unchecked, "Omits the range checks");
  command.add_flag("--no-vectorization", settings.build.is_unvectorised, "Leaves all scalar loops on the scalar core");
  command.add_flag("--explain-vectorization", settings.build.explains_vectorisation,
                   "Prints how each loop was vectorised, or what prevented it");
}

void add_hardware_options(CLI::App& command, Settings& settings) {
  add_board_option(command, settings);
  command
      .add_option("--clock", settings.build.clock,
                  "The clock, such as 24MHz, or max for synth; the board's oscillator by default")
      ->type_name("FREQUENCY");
  add_list_option(command, "--set", settings.build.overrides, "KEY=VALUE",
                  "Overrides a hardware parameter; the keys are listed below");
  command.add_flag("--counters", settings.build.has_counters, "Builds the performance counters of every core and FIFO");
  command.add_flag("--loader", settings.build.has_loader, "Builds the logic that `kumiko load` needs");
}

void add_port_options(CLI::App& command, Settings& settings) {
  add_list_option(
      command, "--in", settings.ports.inputs, "PORT=FILE",
      "Feeds a host FIFO or hru from a text, .bin, .hex, .mem, .npy, WAV, PNG, JPEG, BMP, PGM or PPM file, from "
      "tcp:PORT or from tcp:HOST:PORT; or switches from `CYCLE VALUE` lines");
  add_list_option(command, "--out", settings.ports.outputs, "PORT=FILE",
                  "Writes a host FIFO or htu to such a file or peer, or the uart's text to a peer");
  command.add_option("--listen", settings.ports.listening_address, "The address on which TCP servers listen")
      ->type_name("ADDRESS")
      ->capture_default_str();
}

void add_simulation_options(CLI::App& command, Settings& settings) {
  const auto validate_waveform_name = [](const std::string& file) {
    return file.ends_with(".fst") || file.ends_with(".vcd") ? "" : "the name must end in .fst or .vcd";
  };
  add_numeric_option(command, "--max-cycles", settings.simulation.max_cycles, std::int64_t{1}, std::int64_t{1} << 62,
                     "The maximum number of cycles to simulate");
  command.add_option("--wave", settings.simulation.waveform_path, "Writes a waveform of the Verilog")
      ->type_name("FILE.fst|FILE.vcd")
      ->check(validate_waveform_name);
}

void add_job_options(CLI::App& command, Settings& settings) {
  add_numeric_option(command, "--seeds", settings.jobs.seed_count, 1, 1000, "The number of placement seeds to try")
      ->capture_default_str();
  add_numeric_option(command, "--jobs", settings.jobs.max_parallel_jobs, 1, 1000,
                     "The number of parallel jobs; one for each host core by default");
  command
      .add_option_function<std::string>(
          "--launcher", [&](const std::string& text) { settings.jobs.launcher = CLI::detail::split_up(text); },
          "A prefix for each job's command, such as `srun -n1`; it is not run by a shell")
      ->type_name("COMMAND");
}

int run_command_line(int argument_count, char** arguments) {
  using namespace kumiko::cli;
  Settings settings{.simulation = {.exits_quickly = true}};
  CLI::App app(
      "Kumiko turns one program into firmware for RISC-V soft cores, and the Verilog of the chip that it needs.",
      "kumiko");
  app.set_version_flag("--version", "kumiko " KUMIKO_VERSION);
  app.require_subcommand(1);

  using Handler = int (*)(const Settings&, Terminal&);
  std::map<const CLI::App*, Handler> handlers;
  const auto add_command = [&](const char* name, Handler handler, const char* help) {
    CLI::App* const command = app.add_subcommand(name, help);
    handlers[command] = handler;
    return command;
  };
  auto* const run = add_command("run", execute_run, "Compile and simulate");
  auto* const build = add_command("build", execute_build, "Write the firmware, the Verilog and hardware.json");
  auto* const synth = add_command("synth", execute_synth, "Co-simulate, and make a bitstream");
  auto* const update = add_command("update", execute_update, "Put new firmware into a bitstream: update SOURCES DIR");
  auto* const flash = add_command("flash", execute_flash, "Program the board");
  auto* const load = add_command("load", execute_load, "Send new firmware over the serial port: load SOURCES DIR");
  auto* const monitor = add_command("monitor", execute_monitor, "Show the board's text, and connect its host FIFOs");
  auto* const serve = add_command("serve", execute_serve, "Simulate a built design as a board, on a pseudo-terminal");
  auto* const measure =
      add_command("measure", execute_measure, "Profile SOURCES in simulation, or the design in DIR on --port");
  auto* const debug = add_command("debug", execute_debug, "Debug the design from a console, a script or GDB");
  add_command("boards", execute_boards, "List the boards, or print the file of one")
      ->add_option("name", settings.name, "The board whose file to print");
  auto* const doctor = add_command("doctor", execute_doctor, "Check the tools and the serial ports");
  auto* const create = add_command("new", execute_new, "Create a project");

  using Commands = std::initializer_list<CLI::App*>;
  for (auto* command : Commands{run, build, synth, update, load, measure, debug})
    add_compiler_options(*command, settings);
  for (auto* command : Commands{run, build, synth, measure, debug}) add_hardware_options(*command, settings);
  for (auto* command : Commands{run, synth, load, monitor, serve, measure, debug}) add_port_options(*command, settings);
  for (auto* command : Commands{run, synth, measure, debug}) add_simulation_options(*command, settings);
  for (auto* command : Commands{synth, measure}) add_job_options(*command, settings);
  for (auto* command : Commands{doctor, create}) add_board_option(*command, settings);
  for (auto* command : Commands{build, synth})
    command->add_option("-o,--output", settings.build.output_directory, "The output directory")
        ->type_name("DIR")
        ->required();
  for (auto* command : Commands{flash, monitor, serve})
    command->add_option("directory", settings.design_directory, "The output directory of `synth` or `build`")
        ->required(command != monitor);
  for (auto* command : Commands{run, measure})
    command
        ->add_option(
            "--engine", settings.simulation.engine,
            "The simulator: ISIM, the RTL or Yosys's netlist checked against ISIM, or ISIM or the RTL in SystemC")
        ->check(CLI::IsMember({"isim", "rtl", "netlist", "systemc", "systemc-rtl"}))
        ->capture_default_str();
  run->add_option("--translate", settings.simulation.translation,
                  "The code that ISIM's JIT compiles; the results are the same")
      ->check(CLI::IsMember({"hot", "all", "none"}))
      ->envname("KUMIKO_TRANSLATE")
      ->capture_default_str();
  for (auto* command : Commands{run, serve})
    command
        ->add_option("--panel", settings.panel_mode,
                     "Draws the LEDs and the display live, and maps keys to the switches")
        ->check(CLI::IsMember({"auto", "on", "off"}))
        ->capture_default_str();
  for (auto* command : Commands{load, monitor, serve, measure}) {
    command
        ->add_option("--port", settings.serial.port,
                     command == serve ? "A symbolic link to create for the pseudo-terminal, or a TCP address"
                                      : "The board's serial port, such as /dev/ttyUSB1")
        ->type_name("PATH|tcp:[HOST:]PORT")
        ->required(command == load || command == monitor);
    add_numeric_option(*command, "--seconds", settings.serial.timeout_seconds, 0.0, 1e9,
                       "Ends the session after this many seconds");
  }

  run->add_option("--report", settings.report_path, "Writes the status, cycles, LEDs and instruction counts")
      ->type_name("FILE.json");
  run->add_option("--trace", settings.trace_path, "Writes every retired instruction as a line of text")
      ->type_name("FILE");
  build->add_flag("--standalone", settings.build.is_standalone,
                  "Builds a submodule with AXI4-Stream ports and no pins");
  flash->add_flag("--permanent", settings.flash.is_permanent, "Writes the board's non-volatile flash memory");
  flash->add_option("--cable", settings.flash.cable, "The programmer, as openFPGALoader names it")->type_name("NAME");
  add_numeric_option(*flash, "--index-chain", settings.flash.chain_index, 0, 255, "The FPGA's index in the JTAG chain");
  for (auto* command : Commands{update, load})
    command->add_flag("--reset-options", settings.build.resets_recorded_options,
                      "Ignores the -D, -I, --hardware, --target and --unchecked of the build");
  load->add_flag("--monitor", settings.monitors_after_load, "Continues as `kumiko monitor`");
  add_numeric_option(*monitor, "--baud", settings.baud, 50, 100'000'000,
                     "The baud rate, if no directory is given; 115200 by default")
      ->excludes("directory");
  measure->add_option("--json,--report", settings.json_path, "Writes the complete measurement as JSON")
      ->type_name("FILE");
  measure->add_option("--csv", settings.csv_path, "Writes the measurement as CSV")->type_name("FILE");
  measure->add_option("--html", settings.html_path, "Writes an HTML page with a timeline")->type_name("FILE");
  measure->add_option("--perfetto", settings.perfetto_path, "Writes a trace for Perfetto")->type_name("FILE");
  add_list_option(*measure, "--sweep", settings.sweep_axes, "NAME=1,2,4", "Varies a parameter, or a key of --set");
  measure->add_option("--sweep-output", settings.sweep_output_paths)->allow_extra_args(false)->group("");
  measure->add_flag("--area", settings.measures_area, "Also synthesises the design, for its area and Fmax");
  debug->add_option("--engine", settings.simulation.engine, "ISIM, or the Verilog checked against ISIM")
      ->check(CLI::IsMember({"isim", "rtl"}))
      ->capture_default_str();
  debug->add_flag("--optimise,--optimize", settings.debugs_optimised_code,
                  "Optimises as `run` does, which may remove variables and lines");
  debug->add_option("--script", settings.script_path, "Reads the commands from a file")->type_name("FILE");
  add_list_option(*debug, "-x", settings.debug_commands, "COMMAND", "Executes this command, after the script");
  add_numeric_option(*debug, "--gdb", settings.gdb_port, 0, 65535,
                     "Serves GDB's remote protocol instead; 0 selects a free port")
      ->type_name("PORT")
      ->excludes("--script")
      ->excludes("-x");
  create->add_option("name", settings.name, "The new directory")->required();

  // Set after add_subcommand(), which copies the footer of the parent.
  app.footer(format_examples(""));
  for (CLI::App* const command : app.get_subcommands({})) {
    const bool has_set_option = command->get_option_no_throw("--set") != nullptr;
    command->footer(format_examples(command->get_name()) + (has_set_option ? "\n\n" + format_setting_keys() : ""));
  }

  std::vector<std::string> typed_words;
  auto* const completion = app.add_subcommand("complete", "Lists completions for a shell")->group("");
  completion->add_option("words", typed_words);

  try {
    app.parse(argument_count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kExitInputError;
  }
  if (completion->parsed()) {
    for (const std::string& candidate : list_completions(app, typed_words)) fmt::print("{}\n", candidate);
    return 0;
  }
  if (update->parsed() || load->parsed()) {
    if (settings.build.sources.size() < 2)
      throw kumiko::InputError("name the sources, and then the design's directory");
    settings.build.output_directory = settings.build.sources.back();
    settings.build.sources.pop_back();
  }
  const bool names_directory =
      !settings.build.output_directory.empty() || !settings.design_directory.empty() || !settings.name.empty();
  for (const auto* command : Commands{build, synth, update, flash, load, serve, create})
    if (command->parsed() && !names_directory) throw kumiko::InputError("the directory's name is empty");
  Terminal terminal;
  return handlers.at(app.get_subcommands().front())(settings, terminal);
}

int report_error(const char* prefix, const std::string& message, int status) noexcept {
  std::fflush(stdout);
  std::fprintf(stderr, "%s%s%s", prefix, message.c_str(), message.ends_with('\n') ? "" : "\n");
  return status;
}

int run_and_report_errors(int argument_count, char** arguments) {
  try {
    const int status = run_command_line(argument_count, arguments);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw kumiko::Failure("cannot write to standard output");
    return status;
  } catch (const kumiko::InterruptedError&) {
    return kExitInterrupted;
  } catch (const kumiko::compiler::CompileError& error) {
    return report_error("", error.what(), kExitInputError);
  } catch (const kumiko::InputError& error) {
    return report_error("kumiko: error: ", error.what(), kExitInputError);
  } catch (const std::exception& error) {
    return report_error("kumiko: error: ", error.what(), kExitFailure);
  }
}

}  // namespace

int main(int argument_count, char** arguments) {
  kumiko::install_signal_handlers();
  kumiko::exit_process(run_and_report_errors(argument_count, arguments));
}
