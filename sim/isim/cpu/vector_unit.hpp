// ISIM's model of kumiko_vector_unit. An operation takes effect immediately, and only its timing is tracked. The
// exception is a read of a neighbour's registers, which transfers one word per cycle.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "machine/hardware.hpp"
#include "machine/isa/timing.hpp"
#include "sim/api/trace.hpp"
#include "sim/isim/common/access.hpp"
#include "sim/isim/cpu/vector_mirror.hpp"

namespace kumiko::isim {

class VectorUnit {
 public:
  explicit VectorUnit(const CoreHardware& core);

  void reset();
  void connect_neighbour(Side side, VectorUnit& neighbour);

  // The instruction words of the latest `vset` and `bs`. JIT-compiled code writes them directly.
  struct Configuration {
    std::uint32_t shape = encode_instruction(VectorShape{});
    std::uint32_t banks = encode_instruction(VectorBanks{});

    bool operator==(const Configuration&) const = default;
  };
  Configuration configuration;
  void set_shape(std::uint32_t word);
  void set_length(std::uint32_t word, std::uint32_t operand);

  struct Issue {
    std::uint32_t word = 0;
    std::uint32_t pc = 0;
    std::uint32_t address = 0;
    std::uint32_t scalar = 0;
    Cycle cycle = 0;
  };
  // Returns the cycle in which the operation starts, or kNever if it would access bytes outside `memory`.
  Cycle start_operation(const Issue& issue, std::span<std::uint8_t> memory, Trace* trace);

  std::uint32_t take_sum();
  std::span<std::uint8_t> get_registers() { return std::span(registers_).first(register_file_bytes_); }
  // Requires that all cores have reached `now`. Reads the next word of a neighbour, and returns true if there was one.
  bool step_neighbour_read(Cycle now, Trace* trace);

  [[nodiscard]] std::optional<Cycle> get_next_neighbour_read() const {
    return neighbour_read_.bytes == 0 ? std::nullopt : std::optional(neighbour_read_.cycle);
  }
  [[nodiscard]] Cycle get_operation_ready_cycle() const {
    return decode_shape(configuration.shape).overlap ? earliest_.overlapping : earliest_.other_operation;
  }
  [[nodiscard]] Cycle get_sum_ready_cycle() const { return earliest_.read_sum; }
  [[nodiscard]] Cycle get_memory_free_cycle() const { return earliest_.load_or_store; }
  // `now` must not precede the start of the second most recent operation on memory.
  [[nodiscard]] bool is_using_memory(Cycle now) const {
    return std::ranges::any_of(port_uses_, [&](const auto& use) { return now > use.first && now + 1 < use.second; });
  }

 private:
  // The remainder of a read of a neighbour's registers.
  struct NeighbourRead {
    VectorMirror* mirror = nullptr;
    Cycle cycle = 0;
    std::uint32_t pc = 0;
    std::uint32_t source_offset = 0;
    std::uint32_t destination_offset = 0;
    unsigned bytes = 0;
  };

  // The decoded form of the operation that was last executed at an address.
  struct DecodedOperation {
    std::uint32_t word = 0;
    Configuration configuration;
    VectorInstruction instruction;
    VectorCommand command;
    std::uint32_t a_offset = 0;  // Of operands A and B in the register file.
    std::uint32_t b_offset = 0;
    std::optional<Side> side;
    bool moves_elements = false;
    // Indexed by the low bits of the address; zero until first needed.
    std::array<timing::VectorFollowers, std::size_t{4} * kMaxLanes> followers{};
  };

  [[nodiscard]] DecodedOperation decode_operation(std::uint32_t word) const;
  // Copies the elements of a serial operation or of a strided store.
  void move_elements(const DecodedOperation& decoded, const Issue& issue, std::span<std::uint8_t> memory, Trace* trace);
  void collect_sum(std::uint32_t destination, std::uint32_t pc, Trace* trace);
  // Writes `bytes_per_cycle` of `bytes` in each cycle, ending in `last_cycle`.
  void write_registers(std::uint32_t offset, std::span<const std::uint8_t> bytes, unsigned bytes_per_cycle,
                       Cycle last_cycle);

  unsigned datapath_bytes_;
  std::uint32_t register_file_bytes_;
  std::vector<std::uint8_t> registers_;
  std::vector<DecodedOperation> decode_cache_;  // Indexed by the instruction's address.
  std::uint32_t sum_ = 0;
  unsigned lane_count_ = 1;                      // Of the latest `vlen`.
  std::optional<std::uint32_t> collect_offset_;  // Of the next collected sum; empty until the first after `vread`.
  timing::VectorFollowers earliest_;
  std::array<std::unique_ptr<VectorMirror>, 2> mirrors_;  // By Side.
  std::vector<VectorMirror*> neighbour_mirrors_;
  NeighbourRead neighbour_read_;
  // For the last two operations on memory: the start cycle, and the earliest cycle of a later load or store.
  std::array<std::pair<Cycle, Cycle>, 2> port_uses_{};
};

}  // namespace kumiko::isim
