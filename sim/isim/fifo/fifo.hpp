// ISIM's model of kumiko_fifo, kumiko_wide_fifo and kumiko_signal. A transfer at one endpoint is visible at the other
// from the next cycle.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "machine/hardware.hpp"
#include "sim/api/word_queue.hpp"
#include "sim/isim/fifo/fifo_counters.hpp"
#include "sim/isim/fifo/fifo_ring.hpp"

namespace kumiko::isim {

// The calls for each endpoint must be in cycle order. With counters, and for a signal, all calls must be.
class Fifo {
 public:
  explicit Fifo(const FifoHardware& hardware);
  // Move-only, since `ring_` points into `slots_`.
  Fifo(Fifo&&) noexcept = default;
  Fifo& operator=(Fifo&&) noexcept = default;

  [[nodiscard]] Cycle get_ready_cycle(bool is_sender) const { return ring_.get_ready_cycle(is_sender); }
  // Like get_ready_cycle(), for `count` words in one cycle.
  [[nodiscard]] Cycle get_burst_ready_cycle(bool is_sender, unsigned count) const;
  // Returns the lane of the endpoint's next word.
  [[nodiscard]] unsigned get_lane(bool is_sender) const {
    return static_cast<unsigned>(ring_.get_endpoint(is_sender).transfer_count - lane_origin_) & (lanes_ - 1);
  }
  [[nodiscard]] unsigned get_lane_count() const { return lanes_; }
  // Returns the first cycle in which is_closed() is true, or kNever if that is not known yet.
  [[nodiscard]] Cycle get_closed_cycle() const { return closed_at_ == kNever ? kNever : closed_at_ + 1; }
  // Returns the endpoint's transfer count at which it reaches a close or an end-of-stream mark, or kNever if none is
  // known.
  [[nodiscard]] std::uint64_t get_transfer_limit(bool is_sender) const {
    if (!is_sender && !marks_.empty()) return marks_.front();
    return closed_at_ == kNever ? kNever : ring_.sender.transfer_count + backlog_.size();
  }
  [[nodiscard]] bool is_open(bool is_sender) const {
    return ring_.get_endpoint(is_sender).transfer_count < get_transfer_limit(is_sender);
  }
  [[nodiscard]] bool is_empty(Cycle now) const { return get_ready_cycle(false) > now && posted_at_ >= now; }
  [[nodiscard]] bool is_full(Cycle now) const { return !is_signal_ && get_ready_cycle(true) > now; }
  [[nodiscard]] bool is_closed(Cycle now) const { return closed_at_ < now; }
  [[nodiscard]] bool is_at_mark(Cycle now) const { return !marks_.empty() && !is_open(false) && !is_empty(now); }
  [[nodiscard]] std::uint64_t count_pops_before(Cycle now) const;
  [[nodiscard]] std::uint64_t count_pushes_before(Cycle now) const;
  [[nodiscard]] std::uint32_t peek_word(std::size_t index) const;
  [[nodiscard]] std::size_t size() const { return ring_.get_occupancy() + backlog_.size(); }
  // Returns the words that a receiver would pop from cycle `now` on, including a posted signal.
  [[nodiscard]] std::vector<std::uint32_t> get_words(Cycle now);
  [[nodiscard]] std::size_t get_depth() const { return depth_; }

  void push(Cycle now, std::uint32_t word) {
    if (is_signal_) return post_signal_word(now, word & ring_.mask);
    append_slot({now + 1, word & ring_.mask});
    record_port_push(now);
    if (counters_ != nullptr) counters_->record_change(now, 1);
  }

  std::uint32_t pop(Cycle now) {
    if (posted_at_ < now) deliver_signal();
    FifoSlot& slot = ring_.advance_endpoint(ring_.receiver);
    const std::uint32_t word = slot.word;
    slot.ready_cycle = now + 1;
    if (!backlog_.empty()) refill_from_backlog();
    if (counters_ != nullptr) counters_->record_change(now, -1);
    return word;
  }

  void close(Cycle now);
  void skip_mark(Cycle now);

  // JIT-compiled logic transfers words through the ring directly, and then calls refill_from_backlog().
  FifoRing& get_ring() { return ring_; }
  void refill_from_backlog();

  // Empties the FIFO and resizes its ring. A stream port gets a large ring, since it never stalls a process.
  void set_slot_count(std::size_t count);
  // A stream port transfers one word per cycle. That is modelled only for a FIFO with bursts, which can outpace it.
  enum class Pacing : std::uint8_t { None, Input, Output };
  void set_pacing(Pacing pacing) { pacing_ = pacing; }
  // Accounts for a word that the sender delivers to the host in cycle `now`, without a slot.
  void record_bypass(Cycle now) {
    record_port_push(now);
    --lane_origin_;
  }
  // Returns the cycle after the last transfer that a paced port is known to make.
  [[nodiscard]] Cycle get_next_port_cycle() const { return next_port_cycle_; }
  // Adds `words` from a stream port. They bypass `counters_`.
  void push_from_port(Cycle now, WordQueue words);
  // Passes each word that was pushed before cycle `end` to `deliver`, as a stream port without backpressure would.
  void drain_to_port(Cycle end, const auto& deliver) {
    while (get_ready_cycle(false) <= end) deliver(std::exchange(ring_.advance_endpoint(ring_.receiver), {}).word);
  }

  // Must be called between two cycles.
  void replace_contents(std::span<const std::uint32_t> words);
  void attach_counters(FifoCounters* counters) { counters_ = counters; }

 private:
  void record_port_push(Cycle now) {
    if (pacing_ == Pacing::Output) next_port_cycle_ = std::max(next_port_cycle_, now + 1) + 1;
  }
  void append_slot(FifoSlot slot) {
    if (ring_.get_occupancy() == ring_.slot_count) return backlog_.push_back(slot.word);
    ring_.advance_endpoint(ring_.sender) = slot;
  }
  void post_signal_word(Cycle now, std::uint32_t word);
  void deliver_signal();
  [[nodiscard]] FifoSlot* offset_slot(FifoSlot* slot, std::size_t count) const;
  [[nodiscard]] std::uint64_t count_transfers_before(Cycle now, const FifoRing::Endpoint& endpoint,
                                                     std::size_t stamped_count) const;

  FifoRing ring_;
  Cycle closed_at_ = kNever;
  Cycle posted_at_ = kNever;
  FifoCounters* counters_ = nullptr;
  bool is_signal_;
  bool has_marks_;
  std::size_t depth_;
  unsigned lanes_;
  std::uint64_t lane_origin_ = 0;  // A transfer count that is at lane 0.
  Pacing pacing_ = Pacing::None;
  Cycle next_port_cycle_ = 0;
  bool is_closing_ = false;  // A paced input port closes the FIFO after its last word.
  std::vector<FifoSlot> slots_;
  WordQueue backlog_;  // Words from a stream port for which there is no free slot yet.
  std::vector<std::uint32_t> posted_words_;
  std::deque<std::uint64_t> marks_;  // For each end-of-stream mark, the number of words that precede it.
};

}  // namespace kumiko::isim
