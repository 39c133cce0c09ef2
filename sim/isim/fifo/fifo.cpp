// The operations of a FIFO or a signal that are off the hot path.
#include "sim/isim/fifo/fifo.hpp"

namespace kumiko::isim {

// A signal needs slots for the rest of a partly received item and for the next item.
Fifo::Fifo(const FifoHardware& hardware)
    : ring_{.mask = 0xFFFF'FFFFU >> (32 - hardware.width)},
      is_signal_(hardware.declaration.kind == FifoDeclaration::Kind::Signal),
      has_marks_(hardware.declaration.has_marks),
      depth_(hardware.words),
      lanes_(hardware.lanes) {
  set_slot_count(is_signal_ ? 2 * depth_ : depth_);
  replace_contents(std::vector<std::uint32_t>(std::size_t{hardware.declaration.initial} *
                                              hardware.declaration.get_words_per_item()));
}

FifoSlot* Fifo::offset_slot(FifoSlot* slot, std::size_t count) const {
  return ring_.first_slot + ((static_cast<std::size_t>(slot - ring_.first_slot) + count) % ring_.slot_count);
}

Cycle Fifo::get_burst_ready_cycle(bool is_sender, unsigned count) const {
  const std::uint64_t occupancy = ring_.get_occupancy();
  if (count > (is_sender ? ring_.slot_count - occupancy : occupancy)) return kNever;
  const FifoSlot* const first = ring_.get_endpoint(is_sender).slot;
  const std::ptrdiff_t distance = std::ptrdiff_t{count} - 1;
  const std::ptrdiff_t wrapped_distance = distance - (ring_.end_slot - first);
  const Cycle ready_cycle = (wrapped_distance < 0 ? first[distance] : ring_.first_slot[wrapped_distance]).ready_cycle;
  // In cycle t, the port has yet to pop next_port_cycle_ - t words.
  if (pacing_ != Pacing::Output || next_port_cycle_ + count <= depth_) return ready_cycle;
  return std::max(ready_cycle, next_port_cycle_ + count - depth_);
}

// The last `stamped_count` slots that `endpoint` has used still hold their timestamps. Several transfers can share a
// cycle, since the serial link transfers a complete frame at once.
std::uint64_t Fifo::count_transfers_before(Cycle now, const FifoRing::Endpoint& endpoint,
                                           std::size_t stamped_count) const {
  std::size_t late_count = 0;
  while (late_count < stamped_count && offset_slot(endpoint.slot, ring_.slot_count - 1 - late_count)->ready_cycle > now)
    ++late_count;
  return endpoint.transfer_count - late_count;
}

std::uint64_t Fifo::count_pops_before(Cycle now) const {
  return count_transfers_before(now, ring_.receiver, ring_.slot_count - ring_.get_occupancy());
}
std::uint64_t Fifo::count_pushes_before(Cycle now) const {
  return count_transfers_before(now, ring_.sender, ring_.get_occupancy());
}

std::uint32_t Fifo::peek_word(std::size_t index) const {
  return index < ring_.get_occupancy() ? offset_slot(ring_.receiver.slot, index)->word
                                       : backlog_[index - ring_.get_occupancy()] & ring_.mask;
}

std::vector<std::uint32_t> Fifo::get_words(Cycle now) {
  if (posted_at_ < now) deliver_signal();
  std::vector<std::uint32_t> words(size());
  for (std::size_t index = 0; index < words.size(); ++index) words[index] = peek_word(index);
  return words;
}

void Fifo::close(Cycle now) {
  if (pacing_ == Pacing::Input) {
    if (backlog_.empty()) next_port_cycle_ = std::max(next_port_cycle_, now);
    is_closing_ = true;
    return refill_from_backlog();
  }
  if (!is_signal_ && !has_marks_) closed_at_ = std::min(closed_at_, now);
  if (!has_marks_ || is_full(now)) return;
  marks_.push_back(ring_.sender.transfer_count + backlog_.size());
  push(now, 0);
}

void Fifo::skip_mark(Cycle now) {
  if (!is_at_mark(now)) return;
  marks_.pop_front();
  pop(now);
}

void Fifo::set_slot_count(std::size_t count) {
  slots_.assign(count, {});
  ring_.receiver.slot = ring_.first_slot = slots_.data();
  ring_.sender = ring_.receiver;
  ring_.end_slot = ring_.first_slot + (ring_.slot_count = count);
}

void Fifo::push_from_port(Cycle now, WordQueue words) {
  if (pacing_ == Pacing::Input) {
    next_port_cycle_ = std::max(next_port_cycle_, now);
    backlog_.append(std::move(words));
    return refill_from_backlog();
  }
  for (; !words.empty() && ring_.get_occupancy() < ring_.slot_count; words.pop_front())
    append_slot({now + 1, words.front() & ring_.mask});
  backlog_.append(std::move(words));
}

// Without pacing, a backlog word was queued behind other words, so it inherits the ready cycle of the freed slot.
void Fifo::refill_from_backlog() {
  for (; !backlog_.empty() && ring_.get_occupancy() < ring_.slot_count; backlog_.pop_front()) {
    FifoSlot& slot = ring_.advance_endpoint(ring_.sender);
    slot.word = backlog_.front() & ring_.mask;
    if (pacing_ == Pacing::Input)
      slot.ready_cycle = next_port_cycle_ = std::max(slot.ready_cycle, next_port_cycle_) + 1;
  }
  if (is_closing_ && backlog_.empty()) closed_at_ = std::min(closed_at_, next_port_cycle_);
}

void Fifo::replace_contents(std::span<const std::uint32_t> words) {
  set_slot_count(ring_.slot_count);
  lane_origin_ = ring_.receiver.transfer_count;
  for (const std::uint32_t word : words) append_slot({0, word & ring_.mask});
}

void Fifo::post_signal_word(Cycle now, std::uint32_t word) {
  if (posted_at_ < now) deliver_signal();
  posted_words_.push_back(word);
  if (posted_words_.size() == depth_) posted_at_ = now;
}

// A signal's latest item replaces the previous one, unless the receiver has already popped a part of that.
void Fifo::deliver_signal() {
  const std::size_t partial_word_count = ring_.get_occupancy() % depth_;
  ring_.sender = {offset_slot(ring_.receiver.slot, partial_word_count),
                  ring_.receiver.transfer_count + partial_word_count};
  for (const std::uint32_t word : posted_words_) append_slot({0, word});
  posted_words_.clear();
  posted_at_ = kNever;
}

}  // namespace kumiko::isim
