// Which device responds to which address in one design. The generator's decoders and ISIM both derive from it.
//
// The address 0x20000000 is in no bus map, and has two other meanings. For a core it is memory_map::kVectorRegisters,
// where debuggers see the vector registers. For a hardware process it is memory_map::kLogicData, where the compiler
// puts the process's local memories.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "machine/devices/device_spec.hpp"

namespace kumiko {

// The registers of one instance of a device, or one of its buffers.
struct DeviceRegion {
  const DeviceSpec* spec = nullptr;
  unsigned instance_index = 0;  // In list_instances(*spec, devices).
  std::string name;             // Of the instance or the buffer.
  AddressRange range;
  bool is_buffer = false;
  std::optional<unsigned> owner;  // The process to which it is wired point to point.
};

// The route of an access that leaves its process.
enum class BusPath : std::uint8_t { None, Memory, DeviceBus, Direct };

// Refers to `hardware`, which must outlive it.
class AddressMap {
 public:
  explicit AddressMap(const Hardware& hardware);

  // The regions of the shared devices, by ascending address. Shared memory is not among them.
  [[nodiscard]] const std::vector<DeviceRegion>& get_regions() const { return regions_; }
  // Returns null if no shared device has `address`. In the device window, such an address reads as 0.
  [[nodiscard]] const DeviceRegion* find_region(std::uint32_t address) const;
  // The number of bytes from memory_map::kDevices that processes may access; 0 if no device is mapped there.
  [[nodiscard]] std::uint32_t get_device_window_bytes() const { return device_window_bytes_; }

  // Returns BusPath::None for an address that is private to `core`, or invalid for it.
  [[nodiscard]] BusPath find_path(const CoreHardware& core, std::uint32_t address, bool is_write) const;
  // Returns the private device of `core` that accepts the access, or null.
  [[nodiscard]] const DeviceSpec* find_private_device(const CoreHardware& core, std::uint32_t address,
                                                      bool is_write) const;

 private:
  const Hardware* hardware_;
  std::vector<DeviceRegion> regions_;
  std::vector<AddressRange> memory_windows_;
  std::vector<AddressRange> standard_ranges_;
  std::uint32_t device_window_bytes_ = 0;
};

}  // namespace kumiko
