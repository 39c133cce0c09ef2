// ISIM's model of the stream ports, which connect the host FIFOs in a design without a UART.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "sim/api/host.hpp"
#include "sim/isim/fifo/fifo.hpp"

namespace kumiko::isim {

// A port transfers one word per cycle, which is as fast as any process without bursts. Words then pass without
// delay unless the host applies backpressure. A FIFO with bursts computes the port's timing itself (see Fifo::Pacing).
class StreamPorts {
 public:
  StreamPorts(const Hardware& hardware, std::vector<Fifo>& fifos, std::vector<FifoCounters>& counters, Host& host);

  // The host has sent words on the FIFO, or has changed its output limit.
  void notify_host_change(unsigned fifo_index, Cycle now);
  void put_word(unsigned fifo_index, std::uint32_t word, Cycle now);
  [[nodiscard]] bool is_flow_controlled(unsigned fifo_index) const { return flow_controlled_.contains(fifo_index); }
  // Delivers the words that decoupled senders pushed before cycle `end`.
  void drain_outputs(Cycle end) {
    for (const unsigned fifo_index : unlimited_outputs_)
      (*fifos_)[fifo_index].drain_to_port(end, [&](std::uint32_t word) { host_->deliver_word(fifo_index, word); });
  }
  void record_close(unsigned fifo_index, Cycle now);

  [[nodiscard]] Cycle get_next_event() const { return next_event_; }
  // Simulates cycle get_next_event(), and calls `on_change` for each FIFO that gains a free slot.
  void step(const std::function<void(unsigned)>& on_change);
  [[nodiscard]] bool has_stalled_output() const;

 private:
  struct Output {
    OutputCredits* credits = nullptr;
    std::optional<std::uint32_t> pending_word;  // The valid and data outputs of kumiko_stream_out.
  };

  const Hardware* hardware_;
  std::vector<Fifo>* fifos_;
  std::vector<FifoCounters>* counters_;
  Host* host_;
  std::map<unsigned, Output> flow_controlled_;  // The outputs on which the host has ever set a limit.
  std::vector<unsigned> unlimited_outputs_;
  Cycle next_event_ = kNever;
};

}  // namespace kumiko::isim
