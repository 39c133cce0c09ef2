// Accesses to shared memory and the video buffers.
#include "sim/isim/interconnect/shared_memory.hpp"

#include <algorithm>
#include <cstring>

namespace kumiko::isim {

std::span<std::uint8_t> SharedMemory::find_memory(std::uint32_t address) {
  if (get_window(address) == 0) return {reinterpret_cast<std::uint8_t*>(contents_.data()), contents_.size()};
  Device* const device = buffer_devices_.at(get_window(address));
  return device == nullptr ? std::span<std::uint8_t>() : device->get_buffer(address);
}

bool SharedMemory::try_transfer(std::uint32_t address, std::span<std::uint8_t> bytes, bool is_write, Cycle now) {
  const Device* const device = buffer_devices_.at(get_window(address));
  if (device != nullptr && device->is_buffer_blocked(address, is_write)) return false;
  const std::span<std::uint8_t> memory = find_memory(address);
  const std::uint32_t offset = address & ((1U << kWindowBits) - 1);
  if (offset + bytes.size() > memory.size()) return true;

  const bool reports_accesses = callback_ && device == nullptr;
  for (std::uint32_t index = 0; index < bytes.size();) {
    auto count = static_cast<std::uint32_t>(bytes.size() - index);
    if (reports_accesses) {
      count = std::min(count, 4 - ((address + index) % 4));
      BusAccess access{address + index, 0, count, is_write, now};
      if (is_write) std::memcpy(&access.data, &bytes[index], count);
      callback_(access, now);
    }
    if (is_write) std::memcpy(&memory[offset + index], &bytes[index], count);
    if (!is_write) std::memcpy(&bytes[index], &memory[offset + index], count);
    index += count;
  }
  return true;
}

}  // namespace kumiko::isim
