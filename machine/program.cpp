// Look-ups in a compiled program.
#include "machine/program.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "machine/isa/scalar_isa.hpp"
#include "machine/memory_map.hpp"

namespace kumiko {

void CoreNeeds::add_shared_access(std::optional<std::uint32_t> address) {
  shared_memory = shared_memory || !address || memory_map::is_in_memory_windows(*address);
  any_device = any_device || !address;
  if (address >= memory_map::kDevices && address < memory_map::kBoot) device_addresses.insert(*address);
}

bool CoreNeeds::uses_device(std::uint32_t base, std::uint32_t bytes) const {
  return any_device || device_addresses.lower_bound(base) != device_addresses.lower_bound(base + bytes);
}

const SourceLine* Firmware::find_source_line(std::uint32_t address) const {
  const auto after = std::ranges::upper_bound(lines, address, {}, &SourceLine::address);
  return after == lines.begin() || std::prev(after)->line == 0 ? nullptr : &*std::prev(after);
}

std::string Firmware::format_instruction_at(std::uint32_t address) const {
  return logic ? "(logic)" : disassemble_instruction(get_instruction_word(address), address);
}

std::optional<std::string> Devices::find_pin_user(const std::string& pin_name) const {
  for (const PinRegister& pin_register : pins)
    if (std::ranges::count(pin_register.pins, pin_name) > 0) return pin_register.location;
  for (const DeviceInstance& instance : instances)
    for (const auto& [signal, signal_pins] : instance.pins)
      if (std::ranges::count(signal_pins, pin_name) > 0) return instance.location;
  return std::nullopt;
}

std::optional<std::string> Program::format_source_location(unsigned core, std::uint32_t address) const {
  const SourceLine* const line = cores.at(core).find_source_line(address);
  return line == nullptr ? std::nullopt : std::optional(fmt::format("{}:{}", files.at(line->file).path, line->line));
}

}  // namespace kumiko
