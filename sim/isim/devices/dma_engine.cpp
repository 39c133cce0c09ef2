// ISIM's model of kumiko_dma.
#include "sim/isim/devices/dma_engine.hpp"

#include <cstring>
#include <utility>

#include "machine/memory_map.hpp"

namespace kumiko::isim {

Response DmaEngine::access_register(const BusAccess& access, Cycle now) {
  const std::uint32_t address = access.get_word_address();
  if (!access.is_write) return {.word = head_ | memory_map::kData};
  if (address >= memory_map::kDmaWait)
    return {head_ == access.data ? Response::Kind::Blocked : Response::Kind::Accepted};
  previous_tail_ = std::exchange(tail_, access.data);
  tail_write_cycle_ = now;
  if (address == memory_map::kDmaHead) head_ = previous_tail_ = access.data;
  return {};
}

void DmaEngine::start_row() {
  if (element_.bytes > 0) mover_.start(element_);
  element_.local_address += element_.bytes;
  if (is_strided_ && remaining_rows_-- > 0) {
    element_.remote_address += stride_;
    return;
  }
  is_element_pending_ = false;
  element_ready_cycle_ = kNever;
}

// The RTL receives each word one cycle later, which is still before its first use.
void DmaEngine::fetch_words(Cycle now, std::span<std::uint8_t> memory) {
  const auto read_word = [&](std::uint32_t address) {
    std::uint32_t word = 0;
    // A program can overwrite a command after the firmware has validated it.
    if (const std::uint32_t offset = get_local_offset(memory, address & ~3U); offset < memory.size())
      std::memcpy(&word, &memory[offset], 4);
    return word;
  };
  const auto read_list_word = [&] { return read_word(std::exchange(list_address_, list_address_ + 4)); };
  constexpr Cycle kElementLatency = 2;
  switch (state_) {
    case State::Last:
      last_word_ = read_word(head_ + 8);
      element_.is_put = (last_word_ & 1) != 0;
      is_strided_ = has_strides_ && (last_word_ & 2) != 0;
      remaining_rows_ = get_local_offset(memory, last_word_ >> 2);
      state_ = State::List;
      break;
    case State::List: list_address_ = read_word(head_ + 4) & ~3U, state_ = State::Local; break;
    case State::Local: element_.local_address = read_word(head_), state_ = State::Address; break;
    case State::Address:
      element_.remote_address = read_list_word();
      is_element_pending_ = true;
      state_ = State::Size;
      if (!fetches_pairs_ || list_address_ % 8 == 0) break;
      [[fallthrough]];
    case State::Size: {
      // A size that exceeds the memory's address range is empty.
      const std::uint32_t address_range = get_local_offset(memory, ~0U) + 1;
      const std::uint32_t size = read_list_word() & ((2 * address_range) - 1);
      element_.bytes = size > address_range ? 0 : size;
      if (!is_strided_) element_ready_cycle_ = now + kElementLatency;
      const bool is_last = get_local_offset(memory, list_address_ ^ last_word_) < 4;
      state_ = is_strided_ ? State::Stride : is_last ? State::Next : State::Address;
      break;
    }
    case State::Stride:
      stride_ = read_list_word();
      element_ready_cycle_ = now + kElementLatency;
      state_ = State::Next;
      break;
    default: next_command_ = read_word(head_ + 12), state_ = State::Finish; break;
  }
}

bool DmaEngine::step_sequencer(Cycle now, std::span<std::uint8_t> memory, bool can_fetch, bool was_mover_busy) {
  const bool has_work = is_element_pending_ || was_mover_busy;
  if (now >= element_ready_cycle_ && (element_.bytes == 0 || !mover_.is_busy())) start_row();
  if (state_ == State::Finish) {
    head_ = next_command_;
    state_ = State::Idle;
    return true;
  }
  if (state_ == State::Idle) {
    if (was_busy_at(now)) state_ = State::Last;
  } else if (can_fetch && !(state_ == State::Address && is_element_pending_) && !(state_ == State::Next && has_work)) {
    fetch_words(now, memory);
  }
  return false;
}

}  // namespace kumiko::isim
