// The parts of a design that device models can reach, including the signals that run between two devices.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "machine/hardware.hpp"
#include "machine/program.hpp"
#include "sim/api/host.hpp"
#include "sim/isim/common/core_port.hpp"
#include "sim/isim/common/event_queue.hpp"
#include "sim/isim/devices/dma_engine.hpp"
#include "sim/isim/devices/event_units.hpp"
#include "sim/isim/fifo/fifo_network.hpp"

namespace kumiko::isim {

// The processes that are blocked on a device until an unknown cycle.
class WaitList {
 public:
  explicit WaitList(EventQueue& event_queue) : event_queue_(&event_queue) {}

  // Returns the response that blocks `process` until wake_processes().
  Response block_process(unsigned process) {
    processes_.push_back(process);
    return {Response::Kind::Blocked};
  }
  // Makes all blocked processes retry in the cycle after `now`.
  void wake_processes(Cycle now) {
    for (const unsigned process : processes_) event_queue_->notify(process, now);
    processes_.clear();
  }

 private:
  EventQueue* event_queue_;
  std::vector<unsigned> processes_;
};

inline std::vector<DmaEngine> make_dma_engines(const Hardware& hardware) {
  return {hardware.cores.begin(), hardware.cores.end()};
}

struct DeviceContext {
  const Hardware& hardware;
  const Program& program;
  Host& host;
  EventQueue& event_queue;
  FifoNetwork& fifo_network;

  WaitList wait_list{event_queue};
  EventUnits event_units{hardware};
  std::vector<CorePort*> cores = std::vector<CorePort*>(hardware.cores.size());  // Null for a hardware process.
  std::vector<DmaEngine> dma_engines = make_dma_engines(hardware);
  Cycle next_dma_cycle = kNever;  // The next cycle in which the interconnect must step `dma_engines`.

  std::optional<unsigned> console_owner;  // The process that is printing a message, or restarting the design.
  bool skips_initialize = false;          // As the latest restart has requested.
  // Called with the data of each write to the LED port.
  std::vector<std::function<void(std::uint32_t data, Cycle now)>> led_callbacks;

  [[nodiscard]] std::string get_console_owner_name() const {
    return console_owner ? program.cores[*console_owner].name : "the host";
  }
};

}  // namespace kumiko::isim
