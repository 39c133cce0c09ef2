// The options that several of the driver's operations share. Each corresponds to an option of the command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/parallel.hpp"

namespace kumiko::driver {

// What to compile, and for which hardware.
struct BuildOptions {
  std::vector<std::string> sources;
  std::string board = "virtual";     // The name of a built-in board, or the path of a board file.
  std::string target;                // "isim" or "fpga". If empty, it follows from `board`.
  std::string clock;                 // A frequency or "max". If empty, the board's oscillator.
  std::vector<std::string> defines;  // NAME or NAME=VALUE.
  std::vector<std::string> include_directories;
  std::vector<std::string> overrides;           // KEY=VALUE, as for --set.
  std::vector<std::string> hardware_functions;  // The C functions that HLS turns into logic.
  std::string output_directory;                 // If set, the firmware has debug information for variables.
  bool is_unchecked = false;
  bool is_unvectorised = false;  // Loops are neither vectorised nor unrolled beyond LLVM's defaults.
  bool explains_vectorisation = false;
  bool has_counters = false;
  bool has_loader = false;
  bool is_standalone = false;
  bool is_optimised = true;
  bool is_debuggable = false;            // Emits debug information for variables, with absolute source paths.
  bool resets_recorded_options = false;  // New firmware ignores the options that `output_directory` has recorded.
};

struct SimulationOptions {
  std::string engine = "isim";      // "isim", "rtl", "netlist", "systemc" or "systemc-rtl".
  std::string translation = "hot";  // The code that ISIM's JIT compiles: "hot", "all" or "none".
  std::optional<std::uint64_t> max_cycles;
  std::string waveform_path;
  bool exits_quickly = false;         // As in RunOptions.
  bool debug_access_enabled = false;  // A debugger or a test bench reads and writes the design during the run.
};

// The files and TCP peers of the host ports.
struct PortOptions {
  std::vector<std::string> inputs;   // PORT=FILE, as for --in.
  std::vector<std::string> outputs;  // PORT=FILE, as for --out.
  std::string listening_address = "127.0.0.1";
};

// The connection to a board, real or simulated.
struct SerialOptions {
  std::string port;  // A device path, or tcp:[HOST:]PORT.
  std::optional<double> timeout_seconds;
};

struct FlashOptions {
  bool is_permanent = false;  // Writes the flash memory, even if the board's SRAM can be programmed.
  std::string cable;          // If empty, that of the board file.
  std::optional<unsigned> chain_index;
};

// How place and route, and the points of a sweep, are run.
struct JobOptions {
  unsigned seed_count = 4;
  std::size_t max_parallel_jobs = get_host_core_count();
  std::vector<std::string> launcher;  // A prefix for each job's command, such as {"srun", "-n1"}.
};

// Splits NAME=VALUE, or throws an InputError that starts with `option`.
std::pair<std::string, std::string> split_assignment(const std::string& option, const std::string& text);

// Splits the argument of -D. NAME alone has the value 1, as for a C compiler.
std::pair<std::string, std::string> split_define(const std::string& text);

}  // namespace kumiko::driver
