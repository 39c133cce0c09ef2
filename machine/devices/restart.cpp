// The restart register, which is part of kumiko_device_bus.
#include "machine/compatibility_report.hpp"
#include "machine/devices/registry.hpp"
#include "machine/json_archive.hpp"
#include "machine/memory_map.hpp"

namespace kumiko {

DeviceSpec make_restart_spec() {
  const auto list_restart_instances = [](const Devices& devices) {
    return std::vector<DeviceInstance>(devices.restarts ? 1 : 0, {"restart", "restart"});
  };
  const auto check_compatibility = [](const Devices& required, const Hardware& hardware, CompatibilityReport& report) {
    report.check_feature("the program", "restart", required.restarts, hardware.devices.restarts);
  };
  return {.name = "restart",
          .range = {memory_map::kRestart, 4},
          .registers = {{"restart", memory_map::kRestart, RegisterAccess::Write}},
          .list_instances = list_restart_instances,
          .serialize = [](JsonArchive& archive, Hardware& hardware) { archive("restart", hardware.devices.restarts); },
          .check_compatibility = check_compatibility};
}

}  // namespace kumiko
