// The keys that --set accepts.
#include "hdl/generator/setting_table.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "machine/devices/registry.hpp"

namespace kumiko {
namespace {

constexpr auto kSettingTable = std::to_array<SettingInfo>({
    {"cores.NAME.code_bytes", "Size of the code memory"},
    {"cores.NAME.data_bytes", "Size of the data memory, including the stack and the heap"},
    {"cores.NAME.stack_bytes", "Size of the stack"},
    {"cores.NAME.heap_bytes", "Size of the heap"},
    {"cores.NAME.data_storage", "block or spram"},
    {"cores.NAME.multiplier", "none, serial or parallel"},
    {"cores.NAME.multiplier_high", "true or false: the upper word of a product"},
    {"cores.NAME.divider", "true or false"},
    {"cores.NAME.counter", "true or false: the cycle counter"},
    {"cores.NAME.machine_mode", "true or false: machine-mode CSRs and traps"},
    {"cores.NAME.dma", "shared_port or own_port: the DMA engine's memory port"},
    {"cores.NAME.burst_bytes", "Width of bursts and DMA: 4, 8, 16 or 32; 0 omits bursts"},
    {"cores.NAME.lanes", "32-bit vector lanes: 1, 2, 4 or 8; 0 omits the vector unit"},
    {"cores.NAME.banks", "Banks of 16 vector registers: 1, 2, 4, 8 or 16"},
    {"cores.NAME.multipliers", "Maximum number of 16 x 16 multipliers of a hardware process"},
    {"cores.NAME.counters", "true or false: performance counters"},
    {"fifos.NAME.depth", "Capacity in items"},
    {"fifos.NAME.lanes", "Words that a burst transfers in one cycle: a power of two"},
    {"fifos.NAME.storage", "logic or block"},
    {"fifos.NAME.counters", "true or false: performance counters"},
    {"fifos.NAME.own_clock", "true or false: clock domain crossing, in a standalone design"},
    {"shared.bytes", "Size of the shared memory"},
    {"shared.banks", "1, or a bank for each port, rounded up to a power of two"},
    {"shared.storage", "block or spram"},
    {"led.width", "Width of the LED port: 0 to 8 bits"},
    {"led.heartbeat", "true or false"},
    {"counters.bits", "Width of the performance counters: 8 to 64 bits"},
    {"loader.present", "true or false: the loader for `kumiko load`"},
    {"loader.fills_spram", "true or false: the loader, not a ROM, initialises SPRAM"},
    {"standalone.present", "true or false"},
    {"standalone.reset", "reset or reset_n"},
    {"standalone.reset_style", "synchronous or asynchronous"},
    {"console.depth", "Size of the UART's transmit buffer in bytes"},
    {"uart.baud", "Baud rate; on the virtual board, 0 selects stream ports"},
});

}  // namespace

std::span<const SettingInfo> list_settings() {
  static const std::vector<SettingInfo> settings = [] {
    std::vector<SettingInfo> result(kSettingTable.begin(), kSettingTable.end());
    for (const DeviceSpec& spec : get_device_specs())
      result.insert(result.end(), spec.settings.begin(), spec.settings.end());
    return result;
  }();
  return settings;
}

void check_setting_is_listed(std::string_view section, bool has_name, std::string_view field) {
  const std::string key = fmt::format("{}.{}{}", section, has_name ? "NAME." : "", field);
  if (std::ranges::count(list_settings(), key, &SettingInfo::key) == 0)
    throw std::logic_error(
        fmt::format("internal error: the setting {} is neither in setting_table.cpp nor in a DeviceSpec", key));
}

}  // namespace kumiko
