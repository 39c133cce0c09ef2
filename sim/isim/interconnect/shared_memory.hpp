// ISIM's model of kumiko_shared_memory, with the video buffers behind it.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>

#include "machine/isa/timing.hpp"
#include "sim/isim/devices/device.hpp"
#include "sim/isim/devices/device_context.hpp"

namespace kumiko::isim {

class SharedMemory {
 public:
  using Callback = std::function<void(const BusAccess& access, Cycle now)>;

  explicit SharedMemory(const DeviceContext& context)
      : hardware_(&context.hardware), contents_(make_shared_contents(context.hardware, context.program)) {}

  // `device` owns the buffer whose window contains `address`.
  void attach_buffer(std::uint32_t address, Device& device) { buffer_devices_.at(get_window(address)) = &device; }
  // `callback` is called just before each access of up to 4 bytes, unless that is to a video buffer.
  void set_callback(Callback callback) { callback_ = std::move(callback); }
  [[nodiscard]] bool has_callback() const { return static_cast<bool>(callback_); }

  // Returns all bytes of the memory whose window contains `address`, if any.
  std::span<std::uint8_t> find_memory(std::uint32_t address);

  // Returns the first cycle, from `cycle` on, in which the port of `process` meets the bank of `address`.
  [[nodiscard]] Cycle find_slot(unsigned process, std::uint32_t address, Cycle cycle) const {
    const unsigned port = hardware_->cores[process].memory_port.value_or(0);
    if (hardware_->shared_banks > 1)
      return timing::get_next_bank_slot(cycle, port, address / hardware_->shared_word_bytes, hardware_->shared_banks);
    return hardware_->memory_ports > 1 ? timing::get_next_slot(cycle, port, hardware_->memory_ports) : cycle;
  }

  // Reads or writes `bytes`, which lie within one word. Returns false if a video unit makes the access wait. Calls must
  // be in cycle order. Addresses beyond the end of a memory, which only an unchecked transfer has, are not accessed.
  bool try_transfer(std::uint32_t address, std::span<std::uint8_t> bytes, bool is_write, Cycle now);

 private:
  static constexpr unsigned kWindowBits = 26;
  static unsigned get_window(std::uint32_t address) { return address >> kWindowBits & 3; }

  const Hardware* hardware_;
  std::string contents_;
  std::array<Device*, 4> buffer_devices_{};  // By window.
  Callback callback_;
};

}  // namespace kumiko::isim
