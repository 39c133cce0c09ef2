// ISIM's model of all FIFOs and signals, with their endpoints at the processes and at the host.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "machine/hardware.hpp"
#include "machine/memory_map.hpp"
#include "sim/api/host.hpp"
#include "sim/isim/common/event_queue.hpp"
#include "sim/isim/fifo/fifo.hpp"
#include "sim/isim/fifo/serial_link_model.hpp"
#include "sim/isim/fifo/stream_ports.hpp"

namespace kumiko::isim {

// A device that has the design's endpoint of a host FIFO, in place of a process.
class FifoClient {
 public:
  virtual ~FifoClient() = default;

  // The FIFO, or the host's limit on it, has changed in cycle `now`.
  virtual void wake(Cycle now) = 0;
  // Returns true if the device presents a word on its output port.
  [[nodiscard]] virtual bool has_valid_output() const = 0;
};

// A process's FIFO endpoint. It is *decoupled* if the process and its peer may run ahead of each other.
struct EndpointLink {
  FifoEndpoint endpoint;
  Fifo* decoupled_fifo;          // Null unless the endpoint is decoupled.
  std::optional<unsigned> peer;  // The process at the opposite endpoint; empty for the host.
};

// Accesses must be in cycle order, except the decoupled ones. Each access wakes the processes that it may unblock.
class FifoNetwork {
 public:
  FifoNetwork(const Hardware& hardware, Host& host, EventQueue& event_queue);
  FifoNetwork(const FifoNetwork&) = delete;
  FifoNetwork& operator=(const FifoNetwork&) = delete;

  void attach_client(unsigned fifo_index, FifoClient& client) { clients_[fifo_index] = &client; }
  [[nodiscard]] const Fifo& get_fifo(unsigned fifo_index) const { return fifos_[fifo_index]; }
  Fifo& get_fifo(unsigned fifo_index) { return fifos_[fifo_index]; }
  [[nodiscard]] const FifoCounters& get_counters(unsigned fifo_index) const { return counters_[fifo_index]; }

  // ---------------------------------------------------------------- Accesses in cycle order
  // Returns the endpoint of `process` whose registers contain `address`, if any.
  [[nodiscard]] std::optional<FifoEndpoint> find_endpoint(unsigned process, std::uint32_t address) const {
    const std::uint32_t index = get_endpoint_index(address);
    return index < links_[process].size() ? std::optional(links_[process][index].endpoint) : std::nullopt;
  }
  Response access_endpoint(unsigned process, FifoEndpoint endpoint, const BusAccess& access, Cycle now);
  // Returns the first cycle after `now` in which a transfer that a decoupled peer has already made unblocks the access
  // of `process` to `address`, or makes one of its watched endpoints ready. Returns kNever if there is none.
  [[nodiscard]] Cycle find_retry_cycle(unsigned process, std::uint32_t address, Cycle now) const;

  // Transfers the words in `bytes` for a burst, in cycle `now`. The FIFO must be ready for them, and unless
  // the endpoint is decoupled, the call must be in cycle order.
  void transfer_words(const EndpointLink& link, std::span<std::uint8_t> bytes, Cycle now);

  // Returns true if `endpoint` can transfer a word.
  [[nodiscard]] bool is_ready(const FifoEndpoint& endpoint, Cycle now) const;
  // Returns true if `endpoint` is a receiver that has reached the end of its stream.
  [[nodiscard]] bool is_drained(const FifoEndpoint& endpoint, Cycle now) const;
  [[nodiscard]] const std::vector<FifoEndpoint>& get_watched(unsigned process) const { return watched_[process]; }
  std::vector<FifoEndpoint>& get_watched(unsigned process) { return watched_[process]; }

  [[nodiscard]] bool is_console_full(Cycle now) const { return fifos_.back().is_full(now); }
  void put_console_byte(std::uint8_t byte, Cycle now);

  // ---------------------------------------------------------------- Decoupled accesses
  // No decoupled access is accepted in or after cycle `horizon`.
  void set_horizon(Cycle horizon) { horizon_ = horizon; }
  [[nodiscard]] Cycle get_horizon() const { return horizon_; }
  [[nodiscard]] const std::vector<EndpointLink>& get_links(unsigned process) const { return links_[process]; }
  // Returns the index of the decoupled endpoint of `process` whose registers contain `address`, if any.
  [[nodiscard]] std::optional<unsigned> find_decoupled_endpoint(unsigned process, std::uint32_t address) const {
    const std::uint32_t index = get_endpoint_index(address);
    return index < links_[process].size() && links_[process][index].decoupled_fifo != nullptr ? std::optional(index)
                                                                                              : std::nullopt;
  }
  // Makes an access to decoupled endpoint `endpoint_index` if it is certain to be accepted before `limit`, and returns
  // the cycle of acceptance. Otherwise returns kNever. `word` receives the data that is read.
  Cycle try_decoupled_access(unsigned process, unsigned endpoint_index, const BusAccess& access, Cycle limit,
                             std::uint32_t& word);
  // Returns true if try_decoupled_access() has failed only because the peer has yet to act, which will wake `process`.
  [[nodiscard]] bool is_awaiting_peer(unsigned process, const BusAccess& access) const;

  // The fast path for JIT-compiled code. Returns null unless the access transfers a word through a decoupled endpoint.
  [[nodiscard]] const EndpointLink* find_transfer_link(unsigned process, std::uint32_t address, bool is_write) const {
    const auto index = find_decoupled_endpoint(process, address);
    const bool is_transfer = index && get_fifo_register(address) == memory_map::FifoRegister::Item &&
                             links_[process][*index].endpoint.sends == is_write;
    return is_transfer ? &links_[process][*index] : nullptr;
  }
  // Sends or receives `word`, with the contract of try_decoupled_access().
  [[gnu::always_inline]] Cycle try_decoupled_transfer(unsigned process, const EndpointLink& link, bool is_sender,
                                                      Cycle issue_cycle, Cycle limit, std::uint32_t& word) {
    Fifo& fifo = *link.decoupled_fifo;
    const Cycle ready_cycle = std::max(issue_cycle, fifo.get_ready_cycle(is_sender));
    if (ready_cycle >= std::min(limit, horizon_) || !fifo.is_open(is_sender)) return kNever;
    if (is_sender) fifo.push(ready_cycle, word);
    if (!is_sender) word = fifo.pop(ready_cycle);
    if (!watched_[process].empty()) std::erase(watched_[process], link.endpoint);
    if (link.peer) event_queue_->wake(*link.peer, ready_cycle + 1);
    return ready_cycle;
  }
  // Delivers to the host the words that decoupled senders pushed before `now`.
  void drain_outputs(Cycle now) { ports_.drain_outputs(now); }

  // ---------------------------------------------------------------- The host's side
  // Between two cycles: the host has sent words on the FIFO, or has changed its output limit.
  void notify_host_change(unsigned fifo_index, Cycle now);
  // Returns true if a word waits because the host applies backpressure.
  [[nodiscard]] bool has_stalled_output() const;
  // Must be called between two cycles.
  void replace_contents(unsigned fifo_index, const std::vector<std::uint32_t>& words, Cycle now);

  // Returns the next cycle in which the serial link or a stream port acts.
  [[nodiscard]] Cycle get_next_event() const {
    return std::min(serial_link_ ? serial_link_->get_next_event() : kNever, ports_.get_next_event());
  }
  // `now` must be get_next_event().
  void step(Cycle now);
  // Returns true if step() will transfer nothing more, given that no process or device has acted after `cycle`.
  [[nodiscard]] bool is_idle_since(Cycle cycle) const {
    return ports_.get_next_event() == kNever && (!serial_link_ || serial_link_->is_idle_since(cycle));
  }

  // Returns the cycle by which the stream ports have transferred the words that bursts have put.
  [[nodiscard]] Cycle get_drained_cycle() const;

  // Empties the FIFOs between processes, at the end of a restart.
  void reset(Cycle now);
  void end_run(Cycle end_cycle);

 private:
  void link_endpoints();
  void put_word(unsigned fifo_index, std::uint32_t word, Cycle now);
  void notify_users(unsigned fifo_index, Cycle now);
  [[nodiscard]] bool has_ended(const FifoEndpoint& endpoint, Cycle now) const;

  const Hardware* hardware_;
  Host* host_;
  EventQueue* event_queue_;
  Cycle horizon_ = 0;
  std::vector<Fifo> fifos_;  // The design's FIFOs, followed by the console's.
  std::vector<FifoCounters> counters_;
  std::vector<FifoClient*> clients_;                // By FIFO; mostly null.
  std::vector<std::vector<EndpointLink>> links_;    // By process, and by endpoint.
  std::vector<std::vector<FifoEndpoint>> watched_;  // By process.
  std::optional<SerialLinkModel> serial_link_;
  StreamPorts ports_;
};

}  // namespace kumiko::isim
