// ISIM's cycle-by-cycle model of kumiko_mover.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "machine/isa/vector_isa.hpp"

namespace kumiko::isim {

// Returns the offset of `address` in `memory`. As in the RTL, the address bits above the memory's size are ignored.
inline std::uint32_t get_local_offset(std::span<const std::uint8_t> memory, std::uint32_t address) {
  return address & (std::bit_ceil(static_cast<std::uint32_t>(memory.size())) - 1);
}

class Mover {
 public:
  struct Transfer {
    bool is_put = false;
    std::uint32_t local_address = 0;
    std::uint32_t remote_address = 0;
    std::uint32_t bytes = 0;  // At least 1.
  };

  explicit Mover(unsigned word_bytes) : word_bytes_(word_bytes) {}

  void start(const Transfer& transfer) {
    is_put_ = transfer.is_put;
    source_ = is_put_ ? transfer.local_address : transfer.remote_address;
    destination_ = is_put_ ? transfer.remote_address : transfer.local_address;
    unread_bytes_ = unwritten_bytes_ = transfer.bytes;
    needs_priming_ = get_offset(source_) > get_offset(destination_);
    read_index_ = write_index_ = 0;
  }

  [[nodiscard]] bool is_busy() const { return unwritten_bytes_ > 0; }
  [[nodiscard]] bool is_put() const { return is_put_; }
  [[nodiscard]] bool needs_local() const { return is_put_ ? unread_bytes_ > 0 : has_word_; }
  [[nodiscard]] bool needs_remote() const { return is_put_ ? has_word_ : unread_bytes_ > 0; }
  // Returns true if step() changes nothing unless the remote side transfers bytes.
  [[nodiscard]] bool is_awaiting_remote() const { return is_put_ ? has_word_ : !has_word_ && unread_bytes_ > 0; }
  [[nodiscard]] std::uint32_t get_remote_address() const { return is_put_ ? destination_ : source_; }
  // Returns the bytes from get_remote_address() to the end of the mover's word or of the transfer.
  [[nodiscard]] unsigned get_remote_bytes() const { return is_put_ ? get_write_bytes() : get_read_bytes(); }

  // Simulates one cycle. transfer_remote(address, bytes) reads or writes a prefix of `bytes`, and returns its size.
  void step(std::span<std::uint8_t> memory, bool is_memory_free, const auto& transfer_remote) {
    if (has_word_) {
      const std::span<std::uint8_t> bytes(&buffer_[write_index_], get_write_bytes());
      const unsigned count = is_put_ ? transfer_remote(destination_, bytes)
                                     : transfer_local(memory, is_memory_free, destination_, bytes, true);
      destination_ += count;
      unwritten_bytes_ -= count;
      write_index_ += count;
      if (count < bytes.size()) return;
    }
    has_word_ = unread_bytes_ == 0 && unwritten_bytes_ > 0;
    if (unread_bytes_ == 0) return;

    if (read_index_ + word_bytes_ > buffer_.size()) {
      std::memmove(buffer_.data(), buffer_.data() + write_index_, read_index_ - write_index_);
      read_index_ -= std::exchange(write_index_, 0);
    }
    const std::span<std::uint8_t> bytes(&buffer_[read_index_], get_read_bytes());
    const unsigned count =
        is_put_ ? transfer_local(memory, is_memory_free, source_, bytes, false) : transfer_remote(source_, bytes);
    source_ += count;
    unread_bytes_ -= count;
    read_index_ += count;
    if (count == bytes.size()) has_word_ = !std::exchange(needs_priming_, false);
  }

 private:
  [[nodiscard]] unsigned get_offset(std::uint32_t address) const { return address & (word_bytes_ - 1); }
  [[nodiscard]] unsigned get_read_bytes() const { return std::min(unread_bytes_, word_bytes_ - get_offset(source_)); }
  [[nodiscard]] unsigned get_write_bytes() const {
    return std::min(unwritten_bytes_, word_bytes_ - get_offset(destination_));
  }

  // A word beyond the end of `memory`, which only an unchecked program can address, is not accessed.
  static unsigned transfer_local(std::span<std::uint8_t> memory, bool is_memory_free, std::uint32_t address,
                                 std::span<std::uint8_t> bytes, bool is_write) {
    if (!is_memory_free) return 0;
    if (const std::uint32_t offset = get_local_offset(memory, address); offset < memory.size()) {
      if (is_write) std::memcpy(&memory[offset], bytes.data(), bytes.size());
      if (!is_write) std::memcpy(bytes.data(), &memory[offset], bytes.size());
    }
    return static_cast<unsigned>(bytes.size());
  }

  unsigned word_bytes_;
  bool is_put_ = false;
  bool needs_priming_ = false;
  bool has_word_ = false;  // The write stage holds a destination word.
  std::uint32_t source_ = 0;
  std::uint32_t destination_ = 0;
  std::uint32_t unread_bytes_ = 0;
  std::uint32_t unwritten_bytes_ = 0;
  // The bytes from `write_index_` to `read_index_` have been read and not yet written.
  std::array<std::uint8_t, std::size_t{16} * kVectorRegisterBytes> buffer_{};
  unsigned read_index_ = 0;
  unsigned write_index_ = 0;
};

}  // namespace kumiko::isim
