// ISIM's cycle-by-cycle model of kumiko_dma and the mover that it drives.
#pragma once

#include <span>

#include "machine/hardware.hpp"
#include "sim/isim/common/access.hpp"
#include "sim/isim/common/mover.hpp"

namespace kumiko::isim {

class DmaEngine {
 public:
  explicit DmaEngine(const CoreHardware& core)
      : mover_(core.transfer_bytes), fetches_pairs_(core.transfer_bytes > 4), has_strides_(core.dma_strides) {}

  // A register access by the core. Within a cycle, it precedes step().
  Response access_register(const BusAccess& access, Cycle now);
  [[nodiscard]] bool is_busy() const { return head_ != tail_; }
  // Returns true if a command was pending at the start of cycle `now`.
  [[nodiscard]] bool was_busy_at(Cycle now) const {
    return head_ != (tail_write_cycle_ == now ? previous_tail_ : tail_);
  }
  [[nodiscard]] const Mover& get_mover() const { return mover_; }

  // Requires is_busy(). Returns true if a command has completed. Mover::step documents `transfer_remote`.
  bool step(Cycle now, std::span<std::uint8_t> memory, bool is_memory_free, const auto& transfer_remote) {
    const bool can_fetch = is_memory_free && !mover_.needs_local();
    const bool was_mover_busy = mover_.is_busy();
    mover_.step(memory, is_memory_free, transfer_remote);
    return step_sequencer(now, memory, can_fetch, was_mover_busy);
  }

 private:
  enum class State : std::uint8_t { Last, List, Local, Address, Size, Stride, Next, Finish, Idle };

  bool step_sequencer(Cycle now, std::span<std::uint8_t> memory, bool can_fetch, bool was_mover_busy);
  void start_row();
  void fetch_words(Cycle now, std::span<std::uint8_t> memory);

  Mover mover_;
  bool fetches_pairs_;
  bool has_strides_;
  State state_ = State::Idle;
  std::uint32_t head_ = 0;
  std::uint32_t tail_ = 0;
  std::uint32_t previous_tail_ = 0;
  Cycle tail_write_cycle_ = kNever;
  std::uint32_t next_command_ = 0;
  std::uint32_t list_address_ = 0;
  std::uint32_t last_word_ = 0;  // The command's third word.
  std::uint32_t remaining_rows_ = 0;
  std::uint32_t stride_ = 0;
  bool is_strided_ = false;
  Mover::Transfer element_;
  bool is_element_pending_ = false;     // It has been fetched, at least in part, and the mover has not taken it.
  Cycle element_ready_cycle_ = kNever;  // The first cycle in which the mover can take it.
};

}  // namespace kumiko::isim
