// The performance counters.
#include "machine/counters.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace kumiko {
namespace {

bool can_increment(Count count, const CoreHardware& core, const Hardware& hardware) {
  const auto has_endpoint = [&](bool sends) {
    return std::ranges::count(core.endpoints, sends, &FifoEndpoint::sends) > 0;
  };
  switch (count) {
    case Count::VectorActive:
    case Count::StallVector: return core.lanes > 0;
    case Count::StallArithmetic: return core.multiplier != Multiplier::None || core.divider;
    case Count::DmaActive:
    case Count::WaitDma: return core.dma != Dma::None;
    case Count::StallBus:
      return core.flat || core.has_bursts() || !core.direct_devices.empty() ||
             (core.device_port && (hardware.device_ports > 1 || hardware.devices.video.htu)) ||
             (core.memory_port && (hardware.memory_ports > 1 || hardware.devices.video.htu));
    case Count::WaitInput: return has_endpoint(false);
    case Count::WaitOutput: return has_endpoint(true);
    case Count::WaitConsole: return core.device_port && hardware.console_depth > 0;
    case Count::WaitSemaphore:
      return core.devices && hardware.devices.sync_primitives.size() + hardware.devices.pins.size() > 0;
    case Count::Sleep: return core.events.is_used();
    default: return true;
  }
}

}  // namespace

std::string_view get_counter_name(Count count) {
  static constexpr std::array kNames = {
      "busy",         "vector_active", "dma_active", "instructions", "stall_pipeline", "stall_arithmetic",
      "stall_vector", "stall_bus",     "wait_input", "wait_output",  "wait_console",   "wait_semaphore",
      "wait_dma",     "sleep",         "high_water", "full",         "empty",          "cycles"};
  return kNames.at(static_cast<std::size_t>(count));
}

std::vector<Counter> list_counters(const Hardware& hardware) {
  if (hardware.counter_bits == 0) return {};
  std::vector<Counter> counters = {{Count::Cycles}};
  for (unsigned index = 0; index < hardware.cores.size(); ++index) {
    for (unsigned count = 0; count < kCoreCounts && hardware.cores[index].counters; ++count)
      if (can_increment(static_cast<Count>(count), hardware.cores[index], hardware))
        counters.push_back({static_cast<Count>(count), index});
  }
  for (unsigned index = 0; index < hardware.fifos.size(); ++index) {
    for (const Count count : {Count::HighWater, Count::Full, Count::Empty})
      if (hardware.fifos[index].counters) counters.push_back({count, index});
  }
  return counters;
}

std::string get_counter_name(const Counter& counter, const Hardware& hardware) {
  const std::string_view name = get_counter_name(counter.count);
  if (counter.count == Count::Cycles) return std::string(name);
  return fmt::format(
      "{}.{}",
      counter.is_core_counter() ? hardware.cores[counter.owner].name : hardware.fifos[counter.owner].declaration.name,
      name);
}

}  // namespace kumiko
