// Builds a design's address map from the specs of its devices.
#include "machine/devices/address_map.hpp"

#include <algorithm>

#include "machine/devices/registry.hpp"
#include "machine/memory_map.hpp"

namespace kumiko {
namespace {

std::uint32_t get_region_base(const DeviceRegion& region) { return region.range.base; }

}  // namespace

AddressMap::AddressMap(const Hardware& hardware) : hardware_(&hardware) {
  const Devices& devices = hardware.devices;
  memory_windows_.push_back({memory_map::kShared, hardware.shared.bytes});
  for (const DeviceSpec& spec : get_device_specs()) {
    if (spec.bus == DeviceBus::Private) continue;
    const std::vector<DeviceInstance> instances = list_instances(spec, devices);
    for (unsigned index = 0; index < instances.size(); ++index) {
      if (!instances[index].is_mapped) continue;
      const AddressRange range = get_instance_range(spec, devices, index);
      regions_.push_back({&spec, index, instances[index].name, range});
      if (spec.bus == DeviceBus::Standard) {
        standard_ranges_.push_back(range);
      } else {
        const std::uint32_t end_offset = range.base + range.bytes - memory_map::kDevices;
        device_window_bytes_ = std::max(device_window_bytes_, round_up(end_offset, memory_map::kSyncPrimitiveBytes));
      }
    }
    if (spec.list_buffers == nullptr) continue;
    for (const auto& [name, range] : spec.list_buffers(devices)) {
      regions_.push_back({&spec, 0, name, range, true});
      memory_windows_.push_back(range);
    }
  }
  for (DeviceRegion& region : regions_) {
    for (unsigned process = 0; process < hardware.cores.size(); ++process)
      if (std::ranges::count(hardware.cores[process].direct_devices, region.range.base) > 0) region.owner = process;
  }
  std::ranges::sort(regions_, {}, get_region_base);
}

const DeviceRegion* AddressMap::find_region(std::uint32_t address) const {
  const auto next = std::ranges::upper_bound(regions_, address, {}, get_region_base);
  return next != regions_.begin() && std::prev(next)->range.contains(address) ? &*std::prev(next) : nullptr;
}

BusPath AddressMap::find_path(const CoreHardware& core, std::uint32_t address, bool is_write) const {
  const auto contains_address = [address](const AddressRange& range) { return range.contains(address); };
  if (core.memory_port && std::ranges::any_of(memory_windows_, contains_address)) return BusPath::Memory;
  if (core.devices && address - memory_map::kDevices < device_window_bytes_) {
    const DeviceRegion* const region = find_region(address);
    const bool is_own = region != nullptr && std::ranges::count(core.direct_devices, region->range.base) > 0;
    return is_own || !core.device_port ? BusPath::Direct : BusPath::DeviceBus;
  }
  const bool is_standard = core.device_port && is_write && std::ranges::any_of(standard_ranges_, contains_address);
  return is_standard ? BusPath::DeviceBus : BusPath::None;
}

const DeviceSpec* AddressMap::find_private_device(const CoreHardware& core, std::uint32_t address,
                                                  bool is_write) const {
  const auto accepts_access = [&](const RegisterSpec& candidate) {
    return candidate.address == (address & ~3U) &&
           candidate.access != (is_write ? RegisterAccess::Read : RegisterAccess::Write) &&
           (candidate.is_present == nullptr || candidate.is_present(*hardware_, core));
  };
  for (const DeviceSpec& spec : get_device_specs())
    if (spec.bus == DeviceBus::Private && spec.range.contains(address) &&
        std::ranges::any_of(spec.registers, accepts_access))
      return &spec;
  return nullptr;
}

}  // namespace kumiko
