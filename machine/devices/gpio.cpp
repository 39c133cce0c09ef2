// GPIO: the registers that a program puts on pins. Their addresses follow those of the semaphores.
#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "machine/compatibility_report.hpp"
#include "machine/devices/registry.hpp"
#include "machine/json_archive.hpp"
#include "machine/memory_map.hpp"

namespace kumiko {
namespace {

std::vector<DeviceInstance> list_gpio_instances(const Devices& devices) {
  std::vector<DeviceInstance> instances;
  instances.reserve(devices.pins.size());
  for (const PinRegister& pin_register : devices.pins) instances.push_back({"gpio", pin_register.name});
  return instances;
}

std::uint32_t get_gpio_base_offset(const Devices& devices) {
  return memory_map::kSyncPrimitiveBytes * static_cast<std::uint32_t>(devices.sync_primitives.size());
}

void configure_gpio_module(const Hardware& hardware, unsigned instance_index, DeviceModule& module) {
  const PinRegister& pin_register = hardware.devices.pins[instance_index];
  const bool is_identifier = pin_register.name.find('$') == std::string::npos;
  const char direction = pin_register.is_input ? 'i' : 'o';
  DevicePort port{
      fmt::format("pins_{}_{}", is_identifier ? pin_register.name : std::to_string(instance_index), direction),
      fmt::format("pins_{}", direction), pin_register.bits};
  for (const std::string& pin_name : pin_register.pins) port.pins.push_back({pin_name});
  if (pin_register.is_input) module.module_name = "kumiko_input";
  module.instance_name = fmt::format("pins{}", instance_index);
  module.parameters = {{"WIDTH", std::to_string(pin_register.bits)}};
  module.ports = {port};
}

void serialize_gpio(JsonArchive& archive, Hardware& hardware) {
  archive.serialize_items("pins", hardware.devices.pins, [](JsonArchive entry, PinRegister& pin_register) {
    entry("name", pin_register.name);
    entry("bits", pin_register.bits, 1, 32);
    entry("input", pin_register.is_input);
    entry("pins", pin_register.pins);
  });
}

void check_gpio(const Devices& required, const Hardware& hardware, CompatibilityReport& report) {
  const Devices& built = hardware.devices;
  const auto get_wiring = [](const PinRegister& pin_register) {
    return std::tie(pin_register.bits, pin_register.is_input, pin_register.pins);
  };
  report.check_unchanged(
      "the registers on pins, or the semaphores before them,",
      required.pins.empty() || (required.sync_primitives.size() == built.sync_primitives.size() &&
                                std::ranges::equal(required.pins, built.pins, {}, get_wiring, get_wiring)));
}

}  // namespace

DeviceSpec make_gpio_spec() {
  return {.name = "gpio",
          .range = {memory_map::kSyncPrimitives, 4},
          .can_be_direct = true,
          .max_instances = memory_map::kMaxPinRegisters,
          .stride = memory_map::kSyncPrimitiveBytes,
          .registers = {{"value", memory_map::kSyncPrimitives}},
          .module_name = "kumiko_output",
          .list_instances = list_gpio_instances,
          .get_base_offset = get_gpio_base_offset,
          .configure_module = configure_gpio_module,
          .serialize = serialize_gpio,
          .check_compatibility = check_gpio};
}

}  // namespace kumiko
