// Identifies the bottleneck of a run.
#include <algorithm>

#include <fmt/format.h>

#include "sim/measure/measurement.hpp"

namespace kumiko::measure {
namespace {

using fmt::format;

double get_process_count(const Json& process, Count count) {
  return process.value(std::string(get_counter_name(count)), 0.0);
}
double compute_percentage(double count, double total) { return 100 * count / std::max(total, 1.0); }

std::string format_hottest_line(const Json& measurement, const Json& process) {
  for (const Json& row : measurement.value("profile", Json::array())) {
    if (row["process"] != process["name"]) continue;
    const std::string location = row["line"] == 0 ? format("the run time's {}", row["source"].get<std::string>())
                                                  : format("{}:{}", row["file"].get<std::string>(), row["line"].dump());
    return format(" {:.0f}% of that is in {}.",
                  compute_percentage(row["busy"], get_process_count(process, Count::Busy)), location);
  }
  return "";
}

std::string format_busiest_process(const Json& measurement, const Json& process) {
  const double busy = get_process_count(process, Count::Busy);
  std::string text =
      format("{} is the busiest process, at {:.0f}% of the run.{}", process["name"].get<std::string>(),
             compute_percentage(busy, measurement["counted_cycles"]), format_hottest_line(measurement, process));
  for (const auto& [count, suggestion] : std::initializer_list<std::pair<Count, const char*>>{
           {Count::StallVector, "waiting for its vector unit; more lanes would help"},
           {Count::StallArithmetic, "in multiplications and divisions"},
           {Count::StallBus, "in bursts, or waiting for shared memory or a device; work on local copies of globals"}}) {
    if (const double percentage = compute_percentage(get_process_count(process, count), busy); percentage >= 25)
      text += format(" It spends {:.0f}% of its busy cycles {}.", percentage, suggestion);
  }
  return text;
}

// Waiting for another core is never the root cause. The candidates are a busy core, the host, DMA, and sleep.
Json find_bottleneck(const Json& measurement, const Hardware& hardware) {
  const double cycles = measurement["counted_cycles"];
  const Json& processes = measurement["processes"];
  const auto find_max_process = [&](Count count) -> const Json& {
    return *std::ranges::max_element(processes, {},
                                     [&](const Json& process) { return get_process_count(process, count); });
  };
  const Json& busiest = find_max_process(Count::Busy);
  Json cause = {{"kind", "process"}, {"name", busiest["name"]}, {"text", format_busiest_process(measurement, busiest)}};
  double max_cycles = get_process_count(busiest, Count::Busy);
  const auto add_candidate = [&](const char* kind, const Json& name, double stalled_cycles,
                                 const std::string& description) {
    if (stalled_cycles <= max_cycles) return;
    max_cycles = stalled_cycles;
    cause = {{"kind", kind},
             {"name", name},
             {"text", format("{} for {:.0f}% of the run.", description, compute_percentage(stalled_cycles, cycles))}};
  };

  const std::string link =
      hardware.uart_baud == 0 ? "the host" : format("the serial link ({} baud; --set uart.baud)", hardware.uart_baud);
  const Json& printing_process = find_max_process(Count::WaitConsole);
  add_candidate("host", "text", get_process_count(printing_process, Count::WaitConsole),
                format("{} waits to print through {}", printing_process["name"].get<std::string>(), link));
  for (const Json& fifo : measurement["fifos"]) {
    const bool is_input = fifo["from"] == "host";
    if (!is_input && fifo["to"] != "host") continue;
    const Json& process = *std::ranges::find(processes, fifo[is_input ? "to" : "from"],
                                             [](const Json& process) { return process["name"]; });
    add_candidate(
        "host", fifo["name"],
        std::min(get_process_count(process, is_input ? Count::WaitInput : Count::WaitOutput),
                 fifo[is_input ? "empty" : "full"].get<double>()),
        format("{} waits at {} for {}", process["name"].get<std::string>(), fifo["name"].get<std::string>(), link));
  }
  const Json& dma_process = find_max_process(Count::WaitDma);
  add_candidate("dma", dma_process["name"], get_process_count(dma_process, Count::WaitDma),
                format("{} waits for its DMA transfers", dma_process["name"].get<std::string>()));
  // `idle` is a lower bound for the cycles in which no core is busy.
  double idle = cycles;
  for (const Json& process : processes) idle -= get_process_count(process, Count::Busy);
  const Json& sleeping_process = find_max_process(Count::Sleep);
  add_candidate("idle", sleeping_process["name"], std::min(idle, get_process_count(sleeping_process, Count::Sleep)),
                format("No process has work: {} sleeps until a timer, a delay or video ends the wait,",
                       sleeping_process["name"].get<std::string>()));
  return cause;
}

}  // namespace

void add_bottleneck(Json& measurement, const Hardware& hardware, const DepthAdvice& advice) {
  Json cause = find_bottleneck(measurement, hardware);
  std::string text = cause["text"];
  Json depths = Json::object();
  std::vector<std::string> names;
  std::vector<std::string> settings;
  for (const auto& [fifo, depth] : advice.depths) {
    const std::string& name = hardware.fifos[fifo].declaration.name;
    depths[name] = depth;
    const std::string array_name = get_fifo_array_name(name);
    if (!names.empty() && names.back() == array_name) continue;
    names.push_back(array_name);
    settings.push_back(format("--set fifos.{}.depth={}", array_name, depth));
  }
  if (!names.empty()) {
    const double cycles = measurement["cycles"];
    const double saved_percentage = compute_percentage(cycles - static_cast<double>(advice.cycles), cycles);
    const std::string suggestion = format("With {} the run takes {} cycles, {:.0f}% fewer.", fmt::join(settings, " "),
                                          advice.cycles, saved_percentage);
    if (saved_percentage >= 10) cause = {{"kind", "fifo"}, {"name", names.front()}};
    text = saved_percentage >= 10 ? format("Too shallow: {}. {} {}", fmt::join(names, ", "), suggestion, text)
                                  : text + " " + suggestion;
    cause["cycles_with_depths"] = advice.cycles;
  } else if (advice.has_searched) {
    text += format(" Deeper FIFOs would not help: at {} items each, the run is under 1% shorter.", kMaxTrialDepth);
  }
  cause.update({{"text", text}, {"fifo_depths", depths}});
  measurement["bottleneck"] = cause;
}

}  // namespace kumiko::measure
