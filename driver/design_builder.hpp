// Compiles a program, and sizes the hardware for it.
#pragma once

#include <functional>

#include "driver/basic/command_files.hpp"
#include "driver/basic/options.hpp"
#include "driver/basic/reporter.hpp"
#include "hdl/generator/design.hpp"

namespace kumiko::driver {

// Only the first compilation reports the compiler's warnings. Each compilation adds the files that it reads to the
// command's files, and throws InputError if one of them is also an output.
class DesignBuilder {
 public:
  // Loads the board of `options`.
  explicit DesignBuilder(BuildOptions options, CommandFiles command_files = {}, Reporter reporter = {});

  [[nodiscard]] const BuildOptions& get_options() const { return options_; }
  [[nodiscard]] const Board& get_board() const { return board_; }
  [[nodiscard]] const CommandFiles& get_command_files() const { return command_files_; }
  // Returns the clock that the options request. Throws InputError for "max", which needs a ClockSearch.
  [[nodiscard]] Clock select_clock() const;

  // Later designs have no bursts, except where the options set their width.
  void omit_bursts() { omits_bursts_ = true; }
  // Later designs are built as with --no-vectorization.
  void omit_vectorisation() { options_.is_unvectorised = true; }
  Design build_design(const Clock& clock);
  // Builds for select_clock(), and reports a warning if the design needs more resources than the board's chip has.
  Design build_and_check_fit();
  // Compiles firmware for `hardware`, which has already been built.
  Design build_firmware(const Hardware& hardware);

 private:
  std::function<Program(const Targets&)> compile_sources(const Board& board, const Clock& clock);
  // Reports the vectoriser's remarks on the first design, if the options request them. Returns `design`.
  Design explain_loops(Design design);

  BuildOptions options_;
  CommandFiles command_files_;
  Reporter reporter_;
  Board board_;
  bool has_compiled_ = false;
  bool omits_bursts_ = false;
};

}  // namespace kumiko::driver
