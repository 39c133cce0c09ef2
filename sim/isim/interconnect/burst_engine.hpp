// ISIM's model of a core's bursts: the registers of kumiko_transfer_unit, and its width converters.
#pragma once

#include <optional>

#include "sim/isim/common/mover.hpp"
#include "sim/isim/devices/device_context.hpp"
#include "sim/isim/interconnect/shared_memory.hpp"

namespace kumiko::isim {

// A burst is one blocking access, during which the engine runs ahead of the scheduler for as long as no other process
// can change the outcome. It keeps its progress when the access is retried.
class BurstEngine {
 public:
  // How far a burst may run ahead.
  struct Limits {
    Cycle horizon = 0;          // It never simulates this cycle or a later one, unless that is `current_cycle`.
    Cycle next_event = 0;       // The earliest event outside the EventQueue.
    Cycle current_cycle = 0;    // The scheduler's cycle, or kNever for a core that has run ahead.
    bool is_decoupled = false;  // It may overtake other processes at a decoupled FIFO endpoint.
  };

  BurstEngine(DeviceContext& context, SharedMemory& shared_memory, unsigned process);

  // Returns true if `access` writes a burst register, or starts a burst on a FIFO.
  [[nodiscard]] bool accepts_access(const BusAccess& access) const;
  // Performs or continues `access`, not before cycle `from`. If the response is Accepted, get_cycle() is the cycle of
  // acceptance, which may be after `limits.current_cycle`. Call finish_access() once the core takes that response.
  Response advance(const BusAccess& access, Cycle from, const Limits& limits);
  void finish_access() { is_active_ = is_waiting_ = false; }

  // Returns the next cycle to simulate, or that of acceptance; 0 if no access is in progress.
  [[nodiscard]] Cycle get_cycle() const { return is_active_ ? cycle_ : 0; }
  // Returns the performance counter for the latest cycles of the access.
  [[nodiscard]] Count classify_stall(const BusAccess& access) const;
  // Returns the address of the next word of a burst to or from shared memory.
  [[nodiscard]] std::optional<std::uint32_t> find_memory_address() const;
  [[nodiscard]] bool is_bursting_on(unsigned fifo) const {
    return mover_.is_busy() && endpoint_index_ && hardware_->endpoints[*endpoint_index_].fifo == fifo;
  }
  void reset();

 private:
  void start_burst(const BusAccess& access);
  [[nodiscard]] bool is_in_order(const Limits& limits) const;
  // Both return a response if the engine must stop, and otherwise simulate or skip at least one cycle.
  std::optional<Response> step_memory(const Limits& limits);
  std::optional<Response> step_fifo(const EndpointLink& link, const Limits& limits);
  void set_waiting(bool is_waiting);
  void step_mover(const auto& transfer_remote);

  DeviceContext* context_;
  SharedMemory* shared_memory_;
  unsigned process_;
  const CoreHardware* hardware_;
  Mover mover_;
  std::span<std::uint8_t> memory_;
  std::uint32_t local_address_ = 0;
  std::uint32_t remote_address_ = 0;
  std::optional<unsigned> endpoint_index_;  // Empty for a burst to or from shared memory.
  bool is_active_ = false;
  bool is_waiting_ = false;  // The FIFO lacks the items or the room for the next transfer.
  Cycle cycle_ = 0;
};

}  // namespace kumiko::isim
