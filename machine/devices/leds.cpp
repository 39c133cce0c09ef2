// The LED port, which is a register of kumiko_device_bus.
#include "machine/devices/leds.hpp"

#include "machine/devices/registry.hpp"
#include "machine/json_archive.hpp"
#include "machine/memory_map.hpp"

namespace kumiko {

std::vector<leds::Led> leds::list_leds(const Hardware& hardware) {
  std::vector<Led> available_leds;
  for (unsigned bit = 0; bit < hardware.board.leds.size(); ++bit) {
    const Pin& pin = hardware.board.leds[bit];
    if (!hardware.devices.find_pin_user(pin.name)) available_leds.push_back({pin, bit});
  }
  if (hardware.heartbeat && !available_leds.empty()) available_leds.back().bit.reset();
  if (!hardware.board.chip && !hardware.heartbeat) available_leds.resize(hardware.led_width);
  return available_leds;
}

DeviceSpec make_leds_spec() {
  const auto add_needs = [](CoreNeeds& needs) { needs.led = true; };
  const auto serialize = [](JsonArchive& archive, Hardware& hardware) {
    JsonArchive section = archive.open_section("led");
    section("width", hardware.led_width, 0, leds::kMaxWidth);
    section("heartbeat", hardware.heartbeat);
  };
  return {.name = "leds",
          .bus = DeviceBus::Standard,
          .range = {memory_map::kLed, 4},
          .registers = {{"value", memory_map::kLed, RegisterAccess::Write, "led", "", add_needs}},
          .serialize = serialize};
}

}  // namespace kumiko
