// `kumiko measure`: prints and saves a measurement from a simulator, a sweep, a board or a file.
#include <filesystem>
#include <utility>

#include "cli/commands.hpp"
#include "driver/measurement.hpp"
#include "driver/sweep.hpp"
#include "sim/measure/views.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace kumiko::cli {
namespace fs = std::filesystem;
namespace {

// Returns the `kumiko measure` command for one point of the sweep that `settings` describes.
std::vector<std::string> make_point_command(const Settings& settings, const driver::MeasurementOptions& point,
                                            const fs::path& result_path) {
  std::vector<std::string> command = {fs::canonical("/proc/self/exe"), "measure", "--json", result_path};
  const auto add_option = [&](const char* option, const std::string& value) {
    if (!value.empty()) command.insert(command.end(), {option, value});
  };
  const driver::BuildOptions& build = point.build;
  add_option("--jobs", std::to_string(point.jobs.max_parallel_jobs));
  add_option("--board", build.board);
  add_option("--target", build.target);
  add_option("--clock", build.clock);
  add_option("--engine", point.simulation.engine);
  add_option("--seeds", std::to_string(point.jobs.seed_count));
  add_option("--max-cycles", point.simulation.max_cycles ? std::to_string(*point.simulation.max_cycles) : "");
  for (const auto& [option, values] : {std::pair("-D", &build.defines),
                                       {"-I", &build.include_directories},
                                       {"--hardware", &build.hardware_functions},
                                       {"--set", &build.overrides},
                                       {"--in", &point.ports.inputs}}) {
    for (const std::string& value : *values) add_option(option, value);
  }
  // Only the child's compilation finds the included files, which may depend on the point.
  for (const std::string& path : {settings.json_path, settings.csv_path, settings.html_path})
    if (fs::is_regular_file(path) && !find_descriptor(path)) add_option("--sweep-output", path);
  for (const auto& [flag, is_set] : {std::pair("--unchecked", build.is_unchecked),
                                     std::pair("--no-vectorization", build.is_unvectorised),
                                     {"--loader", build.has_loader},
                                     {"--area", point.measures_area},
                                     {"--counters", build.has_counters}}) {
    if (is_set) command.emplace_back(flag);
  }
  command.emplace_back("--");
  command.insert(command.end(), build.sources.begin(), build.sources.end());
  return command;
}

bool is_saved_measurement(const Settings& settings) { return settings.build.sources.front().ends_with(".json"); }

measure::Json obtain_measurement(const Settings& settings, Terminal& terminal) {
  const driver::CommandFiles command_files = collect_command_files(settings);
  const driver::Reporter reporter = terminal.make_reporter();
  const std::vector<std::string>& sources = settings.build.sources;
  if (is_saved_measurement(settings) || !settings.serial.port.empty()) {
    if (sources.size() > 1 || !settings.perfetto_path.empty() || settings.measures_area || !settings.sweep_axes.empty())
      throw InputError(
          "a board's directory or a saved measurement must be the only file, without --perfetto, --area or --sweep");
    if (is_saved_measurement(settings)) return driver::read_measurement(sources.front());
    return driver::measure_board(sources.front(), settings.serial, settings.ports, command_files, reporter,
                                 terminal.make_run_observer());
  }
  const driver::MeasurementOptions options{settings.build, settings.simulation,    settings.ports,
                                           settings.jobs,  settings.measures_area, settings.perfetto_path};
  if (settings.sweep_axes.empty())
    return driver::measure_simulation(options, command_files, reporter, terminal.make_run_observer());
  const auto make_command = [&](const driver::MeasurementOptions& point, const fs::path& result_path) {
    return make_point_command(settings, point, result_path);
  };
  return driver::Sweep(options, settings.sweep_axes).measure_points(make_command, reporter);
}

}  // namespace

int execute_measure(const Settings& settings, Terminal& terminal) {
  const measure::Json measurement = obtain_measurement(settings, terminal);
  terminal.print_message(measure::format_as_text(measurement));
  if (!settings.json_path.empty()) write_file(settings.json_path, measure::serialize_json(measurement));
  if (!settings.csv_path.empty()) write_file(settings.csv_path, measure::format_as_csv(measurement));
  if (!settings.html_path.empty()) write_file(settings.html_path, measure::format_as_html(measurement));
  return is_saved_measurement(settings) || driver::is_successful(measurement) ? 0 : 1;
}

}  // namespace kumiko::cli
