// Synthesises a hardware process's graph to its netlist and its report.
#include "compiler/hls/scheduling/synthesis.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "machine/memory_map.hpp"

namespace kumiko::logic {
namespace {

// A non-constant address comes from a pointer, and is therefore in a shared window.
void record_needs(const Logic& logic, CoreNeeds& needs) {
  using namespace memory_map;
  needs = {.events = {needs.events.trigger, needs.events.timer_cycles, needs.events.interrupts}};
  for (const Node& node : logic.nodes) {
    needs.watches = needs.watches || node.op == Op::Watch;
    if (!is_on_bus(node.op)) continue;
    const Node& source = logic.nodes[node.operands[0]];
    const std::uint32_t address = source.op == Op::Constant ? static_cast<std::uint32_t>(source.immediate) : kShared;
    needs.add_shared_access(source.op == Op::Constant ? std::optional(address) : std::nullopt);
    needs.console = needs.console || address == kConsole;
    needs.led = needs.led || address == kLed;
    needs.counter = needs.counter || address == kCounter;
    needs.counter_high = needs.counter_high || address == kCounterHigh;
    needs.events.timeouts = needs.events.timeouts || address > kInterrupt;
  }
}

std::string format_site_comment(const Site& site, const compiler::Sources& sources) {
  if (site.line == 0) return "start and end";
  std::string name = std::filesystem::path(sources.get_file(site.file).path).filename();
  std::ranges::replace_if(name, [](char character) { return static_cast<unsigned char>(character) < ' '; }, '?');
  return fmt::format("{}:{}", name, site.line);
}

}  // namespace

void synthesise_process(Graph graph, const Limits& limits, const compiler::Sources& sources, Firmware& process) {
  narrow_bit_widths(graph);
  const Schedule schedule = schedule_graph(graph, limits);
  std::vector<unsigned> first_stages;
  Logic logic = bind_schedule(graph, schedule, first_stages);
  for (const Site& site : graph.sites) {
    process.lines.push_back({static_cast<std::uint32_t>(4 * logic.locations.size()), site.file, site.line});
    logic.locations.push_back(format_site_comment(site, sources));
  }
  process.code.resize(graph.sites.size());
  process.functions[0] = process.name;
  for (const Node& node : logic.nodes)
    if (node.op == Op::Measure) process.region_ends.push_back(4 * node.site);
  record_needs(logic, process.needs);
  process.logic = std::make_shared<const Logic>(std::move(logic));
  process.report = format_report(graph, schedule, first_stages, limits, sources, process);
}

}  // namespace kumiko::logic
