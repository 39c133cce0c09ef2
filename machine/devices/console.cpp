// The console: a FIFO of text to the host, behind a register of kumiko_device_bus.
#include "machine/devices/registry.hpp"
#include "machine/json_archive.hpp"
#include "machine/memory_map.hpp"
#include "machine/serial_link.hpp"

namespace kumiko {

DeviceSpec make_console_spec() {
  const auto add_needs = [](CoreNeeds& needs) { needs.console = true; };
  const auto serialize = [](JsonArchive& archive, Hardware& hardware) {
    archive.open_section("console")("depth", hardware.console_depth, 0, serial_link::kMaxDepth);
  };
  return {.name = "console",
          .bus = DeviceBus::Standard,
          .range = {memory_map::kConsole, 4},
          .registers = {{"data", memory_map::kConsole, RegisterAccess::Write, "console", "", add_needs}},
          .serialize = serialize};
}

}  // namespace kumiko
