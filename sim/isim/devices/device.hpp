// The interface of a memory-mapped device in ISIM.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "sim/isim/common/access.hpp"

namespace kumiko::isim {

constexpr const char* kBusWaitReason = "for the bus";

// An access that the interconnect has decoded.
struct DeviceRequest {
  unsigned process = 0;
  unsigned instance_index = 0;  // Among the instances of the device's DeviceSpec.
  BusAccess access;
};

// One object models all instances of a DeviceSpec. Requests arrive in cycle order.
class Device {
 public:
  virtual ~Device() = default;

  // To take more than one cycle, respond with Kind::Blocked. The request is then repeated, with the same
  // `issue_cycle`, from Response::retry_cycle or once the device wakes the process (see WaitList).
  virtual Response serve_request(const DeviceRequest& request, Cycle now) = 0;
  // Called at the end of a restart.
  virtual void reset() {}
  // Completes the sentence "<process> waits ..." for a blocked request.
  [[nodiscard]] virtual std::string format_wait_reason(const DeviceRequest& /*request*/) const {
    return kBusWaitReason;
  }
  // Returns true if a buffer cannot be accessed at `address` yet. DeviceContext::wait_list reports a change.
  [[nodiscard]] virtual bool is_buffer_blocked(std::uint32_t /*address*/, bool /*is_write*/) const { return false; }
  // Returns all bytes of the buffer (DeviceSpec::list_buffers) that contains `address`.
  virtual std::span<std::uint8_t> get_buffer(std::uint32_t /*address*/) { return {}; }
};

// A device that also acts without a request. The scheduler polls get_next_event() often, so it is not virtual.
class ClockedDevice : public Device {
 public:
  [[nodiscard]] Cycle get_next_event() const { return next_event_; }
  [[nodiscard]] Cycle get_last_event() const { return last_event_; }
  // Simulates cycle get_next_event(), after all requests and serial transfers of that cycle.
  void step() {
    last_event_ = std::exchange(next_event_, kNever);
    simulate_cycle(last_event_);
  }

 protected:
  // Requests a call of simulate_cycle() in `cycle`, or in the first later cycle that has not been simulated.
  void schedule_cycle(Cycle cycle) { next_event_ = std::min(next_event_, std::max(cycle, last_event_ + 1)); }

 private:
  virtual void simulate_cycle(Cycle now) = 0;

  Cycle next_event_ = kNever;
  Cycle last_event_ = 0;
};

}  // namespace kumiko::isim
