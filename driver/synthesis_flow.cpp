// Takes a program through co-simulation, synthesis and place and route to a bitstream.
#include "driver/synthesis_flow.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "boards/clock.hpp"
#include "boards/families/registry.hpp"
#include "boards/tool_files.hpp"
#include "driver/clock_search.hpp"
#include "driver/output/design_files.hpp"
#include "driver/output/recorded_options.hpp"
#include "driver/simulation/simulation_run.hpp"
#include "hdl/generator/resources.hpp"
#include "support/error.hpp"

namespace kumiko::driver {
namespace {

using Outcome = Implementation::Outcome;

constexpr std::uint64_t kDefaultCosimulationCycles = 10'000'000;

// The design for one clock, and its results.
struct Attempt {
  Design design;
  RunResult cosimulation;
  Implementation implementation;
};

// The design does not fit the chip, or misses timing.
class ImplementationFailure : public Failure {
 public:
  using Failure::Failure;
};

// Returns advice for each overutilised resource. If none is, placement failed, so the design has too much logic.
std::string format_fit_advice(const Hardware& hardware, const Implementation& result) {
  std::vector<std::string> advice;
  if (result.ram.is_overused()) advice.emplace_back(kRamAdvice);
  if (result.dsp.is_overused()) advice.emplace_back(kDspAdvice);
  if (result.logic.is_overused() || advice.empty())
    advice.push_back("To make it smaller:\n" + format_logic_advice(hardware));
  return fmt::format("{}", fmt::join(advice, "\n"));
}

std::string format_synthesis_report(const Attempt& attempt) {
  using OrderedJson = nlohmann::ordered_json;
  const Implementation& result = attempt.implementation;
  const bool is_routed = result.outcome == Outcome::Closed;
  const auto serialize_usage = [](const Resource& resource) {
    return OrderedJson{{"used", resource.used}, {"available", resource.available}};
  };
  const OrderedJson report = {
      {"format_version", kReportFormatVersion},
      {"board", attempt.design.hardware.board.name},
      {"clock_mhz", attempt.design.hardware.clock.get_mhz()},
      {"bitstream", is_routed},
      {"fmax_mhz", is_routed ? OrderedJson(result.fmax_mhz) : OrderedJson()},
      {"seed", is_routed ? OrderedJson(result.seed) : OrderedJson()},
      {"critical_path", result.critical_path},
      {"resources",
       {{"logic", serialize_usage(result.logic)},
        {"ram", serialize_usage(result.ram)},
        {"spram", serialize_usage(result.spram)},
        {"dsp", serialize_usage(result.dsp)}}},
      {"cosimulation",
       {{"cycles", attempt.cosimulation.cycles}, {"ended", attempt.cosimulation.status == RunStatus::Success}}},
  };
  return report.dump(2) + "\n";
}

class SynthesisFlow {
 public:
  SynthesisFlow(DesignBuilder& builder, SynthesisFlowOptions options, Reporter reporter, RunObserver observer)
      : builder_(&builder),
        options_(std::move(options)),
        reporter_(std::move(reporter)),
        observer_(std::move(observer)),
        output_directory_(builder.get_options().output_directory) {
    options_.simulation.engine = "rtl";
    options_.simulation.max_cycles = options_.simulation.max_cycles.value_or(kDefaultCosimulationCycles);
  }

  void run() {
    for (;;) {
      try {
        return implement_and_write();
      } catch (const ImplementationFailure&) {
        if (!omit_vectorisation() && !omit_bursts()) throw;
      }
    }
  }

 private:
  void implement_and_write() {
    const Attempt attempt = builder_->get_options().clock == "max" ? implement_at_fastest_clock()
                                                                   : implement_at_clock(builder_->select_clock());
    if (attempt.implementation.outcome == Outcome::TimingMissed) throw_timing_failure(attempt);
    write_results(attempt);
    report_results(attempt);
  }

  // Sizing only estimates the cost of vectorised loops. Returns false if the latest design has none.
  bool omit_vectorisation() {
    if (!has_vectorised_loops_ || builder_->get_options().is_unvectorised) return false;
    builder_->omit_vectorisation();
    reporter_.report_warning(
        "the design with vectorised loops does not fit or misses timing, so it is built without them; to simulate that "
        "design, add --no-vectorization");
    return true;
  }

  // Sizing only estimates the cost of bursts. Returns false if omitting them leaves the latest design unchanged.
  bool omit_bursts() {
    if (std::ranges::none_of(latest_hardware_.cores, &CoreHardware::has_bursts)) return false;
    builder_->omit_bursts();
    if (builder_->build_design(latest_hardware_.clock).hardware.id == latest_hardware_.id) return false;
    reporter_.report_warning(
        "the design with bursts does not fit or misses timing, so it is built without them; to simulate that design, "
        "add --set 'cores.*.burst_bytes=0'");
    return true;
  }

  Attempt implement_at_clock(const Clock& clock) {
    Attempt attempt{build_checked_design(clock)};
    attempt.cosimulation = run_cosimulation(attempt.design);
    attempt.implementation = place_and_route(attempt.design, false);
    return attempt;
  }

  // Only the final design is co-simulated.
  Attempt implement_at_fastest_clock() {
    Attempt attempt;
    const auto route_design = [&](const Clock& clock, bool tries_every_seed) {
      attempt.design = build_checked_design(clock);
      const Implementation& result = attempt.implementation = place_and_route(attempt.design, tries_every_seed);
      if (result.outcome == Outcome::ToolsMissing)
        throw Failure("--clock max needs place and route; install {}", get_required_tools());
      return TimingResult{result.outcome == Outcome::Closed, result.fmax_mhz, attempt.design.hardware.uart_baud};
    };
    if (!ClockSearch(builder_->get_board(), route_design, reporter_.report_progress).find_fastest_clock())
      throw_timing_failure(attempt);
    attempt.cosimulation = run_cosimulation(attempt.design);
    return attempt;
  }

  [[nodiscard]] std::string_view get_required_tools() const {
    return get_fpga_family(builder_->get_board().chip.value_or(Chip{})).get_spec().toolchain;
  }

  // Detects a lack of RAM or DSP blocks, and conflicts in the output directory, before the slow steps run.
  Design build_checked_design(const Clock& clock) {
    Design design = builder_->build_design(clock);
    latest_hardware_ = design.hardware;
    has_vectorised_loops_ = std::ranges::any_of(
        design.program.cores, [](const Firmware& core) { return core.needs.vectorised_loop_count > 0; });
    if (const std::string message = format_block_overutilisation(design.hardware); !message.empty())
      throw Failure("{}", message);
    FileSet files = make_design_files(design);
    // The contents of the results are not known yet, so they are placeholders.
    for (const char* name :
         {"report.json", kBitstreamStamp, "synthesis/yosys.log", "synthesis/nextpnr.log", "synthesis/cells.txt",
          "synthesis/cells.json", "synthesis/netlist.json", "synthesis/routed.asc"})
      files[name] = name;
    files[get_bitstream_name(design.hardware)] = "bitstream";
    OutputDirectory(output_directory_, OutputDirectory::Access::Read, reporter_)
        .check_files(files, builder_->get_command_files());
    return design;
  }

  [[nodiscard]] RunResult run_cosimulation(const Design& design) const {
    const SimulationFactory factory(design, options_.simulation, reporter_.report_progress);
    RunOptions run_options = factory.make_run_options();
    HostPorts ports(design, options_.ports, run_options, reporter_);
    reporter_.report_progress(fmt::format("co-simulating at {:g} MHz, for at most {} cycles",
                                          design.hardware.clock.get_mhz(), run_options.max_cycles));
    RunResult result = run_simulation(factory, std::move(run_options), ports, reporter_, observer_);
    if (result.status == RunStatus::Success) {
      reporter_.report_progress("co-simulation: success after " +
                                format_duration(result.cycles, design.hardware.clock));
      ports.write_output_files(std::move(result.observed.outputs));
    } else if (result.status == RunStatus::MaxCycles || result.status == RunStatus::AwaitingHost) {
      reporter_.report_progress(
          fmt::format("co-simulation: the engines agree for {} cycles, after which the program {}{}", result.cycles,
                      result.status == RunStatus::MaxCycles ? "is still running" : "waits for the host",
                      options_.ports.outputs.empty() ? "" : "; no --out file is written"));
    } else {
      reporter_.report_diagnostic(result.message);
      throw Failure("the co-simulation failed, so nothing was synthesised");
    }
    return result;
  }

  [[nodiscard]] Implementation place_and_route(const Design& design, bool tries_every_seed) const {
    Implementation result = implement_design(design, options_.jobs, tries_every_seed, reporter_);
    if (result.outcome == Outcome::DoesNotFit)
      throw ImplementationFailure("the design does not fit {}: {}. {}", design.hardware.board.name,
                                  result.overutilisation, format_fit_advice(design.hardware, result));
    return result;
  }

  [[noreturn]] void throw_timing_failure(const Attempt& attempt) const {
    const Hardware& hardware = attempt.design.hardware;
    const Implementation& result = attempt.implementation;
    const std::optional<Clock> slower_clock = find_fastest_clock(hardware.board, result.fmax_mhz, hardware.uart_baud);
    throw ImplementationFailure(
        "timing missed: the clock is {:g} MHz, but the best of {} seeds reaches {:.1f} MHz\n"
        "  the slowest path runs {}\n"
        "  {}try more --seeds, or make the design smaller",
        hardware.clock.get_mhz(), options_.jobs.seed_count, result.fmax_mhz, result.critical_path,
        slower_clock ? fmt::format("use --clock {:g}MHz or --clock max, ", slower_clock->get_mhz()) : "");
  }

  void write_results(const Attempt& attempt) const {
    const Hardware& hardware = attempt.design.hardware;
    const Implementation& result = attempt.implementation;
    FileSet files = make_design_files(attempt.design);
    files["report.json"] = format_synthesis_report(attempt);
    for (const auto& [name, contents] : result.artifacts) files["synthesis/" + name] = contents;
    if (result.outcome == Outcome::Closed)
      files.insert({{get_bitstream_name(hardware), result.bitstream}, {kBitstreamStamp, format_stamp(hardware)}});
    OutputDirectory(output_directory_, OutputDirectory::Access::Create, reporter_)
        .write_files({std::move(files), record_build_options(builder_->get_options())}, builder_->get_command_files());
  }

  void report_results(const Attempt& attempt) const {
    const Hardware& hardware = attempt.design.hardware;
    const Implementation& result = attempt.implementation;
    const std::string utilisation = fmt::format("{} of {} logic cells, {} of {} RAM blocks", result.logic.used,
                                                result.logic.available, result.ram.used, result.ram.available);
    if (result.outcome == Outcome::ToolsMissing) {
      reporter_.report_progress(fmt::format(
          "wrote {}: {}.\nThere is NO BITSTREAM and no timing check, because the tools for this chip are not "
          "installed. Install {}, and run this command again or {}",
          (output_directory_ / "report.json").string(), utilisation, get_required_tools(),
          (output_directory_ / "build.sh").string()));
      return;
    }
    reporter_.report_progress(fmt::format("wrote {}: {:g} MHz (Fmax {:.1f}); {}",
                                          (output_directory_ / get_bitstream_name(hardware)).string(),
                                          hardware.clock.get_mhz(), result.fmax_mhz, utilisation));
    if (hardware.waits_for_loader())
      reporter_.report_progress(
          "a bitstream cannot fill SPRAM, so the design waits until `kumiko load` has sent its initial values");
  }

  DesignBuilder* builder_;
  SynthesisFlowOptions options_;
  Reporter reporter_;
  RunObserver observer_;
  std::filesystem::path output_directory_;
  Hardware latest_hardware_;
  bool has_vectorised_loops_ = false;  // In the latest design.
};

}  // namespace

Implementation implement_design(const Design& design, const JobOptions& options, bool tries_every_seed,
                                const Reporter& reporter) {
  return synthesise_design(
      design.hardware, make_hdl_files(design),
      {options.seed_count, tries_every_seed, options.max_parallel_jobs, options.launcher, reporter.report_progress});
}

void run_synthesis_flow(DesignBuilder& builder, const SynthesisFlowOptions& options, const Reporter& reporter,
                        const RunObserver& observer) {
  const Board& board = builder.get_board();
  if (!board.chip) throw InputError("the board `{}` has no chip to synthesise for; name one with --board", board.name);
  SynthesisFlow(builder, options, reporter, observer).run();
}

}  // namespace kumiko::driver
