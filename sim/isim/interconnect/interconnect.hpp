// ISIM's model of the address decoders, the device bus and the ports on shared memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "machine/counters.hpp"
#include "machine/devices/address_map.hpp"
#include "machine/memory_map.hpp"
#include "sim/isim/devices/device.hpp"
#include "sim/isim/devices/device_context.hpp"
#include "sim/isim/interconnect/burst_engine.hpp"
#include "sim/isim/interconnect/shared_memory.hpp"

namespace kumiko::isim {

// Routes each access to the FIFO network, a memory, a BurstEngine, or the Device that the AddressMap selects.
class Interconnect {
 public:
  Interconnect(const Hardware& hardware, const Program& program, Host& host, EventQueue& event_queue,
               FifoNetwork& fifo_network);
  Interconnect(const Interconnect&) = delete;
  Interconnect& operator=(const Interconnect&) = delete;

  void connect_core(unsigned process, CorePort& core) { context_.cores[process] = &core; }
  // Lets bursts run ahead of the other processes.
  void set_decoupled(bool is_decoupled) { is_decoupled_ = is_decoupled; }
  [[nodiscard]] FifoNetwork& get_fifo_network() const { return context_.fifo_network; }
  [[nodiscard]] const AddressMap& get_address_map() const { return address_map_; }
  [[nodiscard]] const EventUnits& get_event_units() const { return context_.event_units; }

  // Returns the first cycle from `cycle` on in which `process` may attempt `access`.
  [[nodiscard]] Cycle find_slot(unsigned process, const BusAccess& access, Cycle cycle) const;
  // Calls must be in cycle order, and `now` must be a slot for the access.
  Response try_access(unsigned process, const BusAccess& access, Cycle now);
  // For a process that has run ahead. Makes the access if it is certain to be accepted before `limit`, and returns the
  // cycle of acceptance. Otherwise returns kNever. `word` receives the data that is read.
  Cycle try_decoupled_access(unsigned process, const BusAccess& access, Cycle limit, std::uint32_t& word);

  // Returns the performance counter for the cycles in which `access` stalls.
  [[nodiscard]] Count classify_stall(unsigned process, const BusAccess& access) const;
  // Completes the sentence "<process> waits ..." for an access that is not to a FIFO.
  [[nodiscard]] std::string format_wait_reason(unsigned process, const BusAccess& access) const;

  [[nodiscard]] bool is_bursting_on(unsigned process, unsigned fifo) const {
    return burst_engines_[process].is_bursting_on(fifo);
  }
  [[nodiscard]] bool is_dma_busy(unsigned process) const { return context_.dma_engines[process].is_busy(); }
  [[nodiscard]] Cycle get_dma_cycles(unsigned process) const { return masters_[process].dma_cycles; }

  // Returns all bytes of the shared memory or of the device buffer that `address` belongs to, if any.
  std::span<std::uint8_t> find_memory(std::uint32_t address);
  // `callback` is called just before each access to shared memory.
  void set_memory_callback(SharedMemory::Callback callback) { shared_memory_.set_callback(std::move(callback)); }

  // Returns the next cycle in which a DMA engine, a host port or a ClockedDevice acts.
  [[nodiscard]] Cycle get_next_event() const {
    Cycle cycle = std::min(get_next_dma_cycle(), context_.fifo_network.get_next_event());
    for (const ClockedDevice* const device : clocked_devices_) cycle = std::min(cycle, device->get_next_event());
    return cycle;
  }
  // Simulates the first of those components that is due in cycle get_next_event().
  void step();
  // Returns true if step() will change nothing more, given that no process has acted after `cycle`.
  [[nodiscard]] bool is_idle_since(Cycle cycle) const;

  // Resets the devices and the FIFO network, at the end of a restart.
  void reset(Cycle now);
  void end_run(Cycle end_cycle);

 private:
  // The decoding of one word address, in one direction.
  struct Route {
    std::uint32_t address = ~0U;
    bool is_write = false;
    Device* device = nullptr;
    unsigned instance_index = 0;
    BusPath path = BusPath::None;

    [[nodiscard]] bool matches_access(const BusAccess& access) const {
      return address == access.get_word_address() && is_write == access.is_write;
    }
  };
  // A process and its DMA engine, which share a port on shared memory.
  struct Master {
    std::vector<Route> private_registers;
    mutable Route last_route;  // Caches the AddressMap for the latest access to a shared device or a buffer.
    std::string boot_rom;
    Cycle last_process_slot = kNever;
    bool was_dma_denied = false;  // The process has taken the latest slot that the engine needed.
    Cycle dma_cycles = 0;
  };

  [[nodiscard]] Device* get_model(const DeviceSpec& spec) const;
  [[nodiscard]] Device* get_model(const DeviceRegion& region) const {
    return region_models_[static_cast<std::size_t>(&region - address_map_.get_regions().data())];
  }
  void map_private_registers(unsigned process);
  [[nodiscard]] Device* find_private_device(unsigned process, const BusAccess& access) const;
  [[nodiscard]] const Route& find_route(unsigned process, const BusAccess& access) const;
  [[nodiscard]] BusPath find_path(unsigned process, const BusAccess& access) const;
  Response route_access(unsigned process, const BusAccess& access, Cycle now);
  [[nodiscard]] bool is_dma_slot(unsigned process, Cycle now) const;
  Response access_shared_memory(unsigned process, const BusAccess& access, Cycle now);
  Response access_device(unsigned process, const BusAccess& access, Cycle now);
  Response access_burst_engine(unsigned process, const BusAccess& access, Cycle now);
  Cycle try_decoupled_burst(unsigned process, const BusAccess& access, Cycle limit);
  Cycle try_earliest_access(unsigned process, const BusAccess& access, Cycle limit, std::uint32_t& word);
  [[nodiscard]] Cycle get_next_dma_cycle() const {
    return context_.next_dma_cycle < dma_halt_cycle_ ? context_.next_dma_cycle : kNever;
  }
  void step_dma_engines(Cycle now);

  DeviceContext context_;
  AddressMap address_map_;
  std::vector<std::unique_ptr<Device>> models_;  // In the order of get_device_specs(); null for an absent device.
  std::vector<Device*> region_models_;           // In the order of AddressMap::get_regions().
  std::vector<ClockedDevice*> clocked_devices_;
  std::vector<Master> masters_;  // By process.
  SharedMemory shared_memory_;
  std::vector<BurstEngine> burst_engines_;  // By process.
  bool is_decoupled_ = false;
  Cycle dma_halt_cycle_ = kNever;
};

}  // namespace kumiko::isim
