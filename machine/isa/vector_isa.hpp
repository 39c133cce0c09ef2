// The vector instructions: operations, encodings, and the parts of the unit that each one needs.
//
// `vset` sets the shape, and `bs` the banks and modifiers; both persist until changed. An operation then streams
//   D = narrow(shift(negate(operation(double(widen(A)), B))))
// where A is any bytes of the registers or of local memory, and B is registers or a repeated scalar.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "machine/math/rounding.hpp"

namespace kumiko {

constexpr unsigned kVectorRegisterBytes = 32;
constexpr unsigned kBankRegisters = 16;
constexpr unsigned kBankBytes = kVectorRegisterBytes * kBankRegisters;  // Also the longest instruction.
constexpr unsigned kMaxBanks = 16;
constexpr unsigned count_vector_registers(std::uint32_t bytes) { return divide_up(bytes, kVectorRegisterBytes); }

// The neighbouring core whose index is one lower, or one higher.
enum Side : std::uint8_t { Lower, Upper };
constexpr unsigned get_neighbour_index(unsigned core, Side side) { return side == Lower ? core - 1 : core + 1; }

enum class VectorOperation : std::uint8_t {
  Move,
  Splat,  // Broadcasts a scalar of the lane size; like a load, it ignores the rest of the shape.
  Add,
  Subtract,
  And,
  Or,
  Xor,
  Multiply,
  Minimum,
  Maximum,
  AbsoluteDifference,
  AddSaturating,
  SubtractSaturating,
  ShiftLeft,
  ShiftRight,
  Dot,        // Signed 8-bit or 16-bit lanes, and only with `reduce`.
  Load,       // Copies bytes to registers, whatever the shape's types.
  Store,      // Copies bytes from registers to any address in local memory.
  LoadLower,  // LoadLower and LoadUpper copy bytes from the start of the neighbour's register A.
  LoadUpper,
  MultiplyHigh,  // Signed 16-bit lanes: the 32-bit product, shifted right.
  MultiplyWide,  // 32-bit lanes: the product of their signed low halves.
  Gather,        // Gather and Scatter copy one element per cycle; the scalar B is the stride in bytes.
  Scatter,
  Lookup,  // Copies one element of the table A per cycle; the lanes of B are the indices.
  // The low three bits of a comparison select which of less, equal and greater yield all ones.
  Greater = 25,
  Equal,
  GreaterEqual,
  Less,
  NotEqual,
  LessEqual,
};

// Returns an empty string for an unassigned encoding.
std::string_view get_mnemonic(VectorOperation operation);

// The operand of `vset`. Sizes and ratios are powers of two, given as exponents.
struct VectorShape {
  unsigned bytes = 1;    // Of all lanes together, before narrowing: 1 to 512.
  bool overlap = false;  // May start before the previous operation has written its last results.
  unsigned size = 0;     // Of a lane.
  bool is_signed = false;
  unsigned widen = 0;  // A's elements are this much narrower than a lane.
  bool source_signed = false;
  unsigned narrow = 0;  // D's elements are this much narrower than a lane.
  bool saturate = false;
  bool result_signed = false;
  bool double_a = false;
  bool absolute = false;  // Neither this nor `negate` applies to a product.
  bool negate = false;
  bool reduce = false;   // Instead of writing D, adds the lanes to the accumulator, which `vread` reads and clears.
  bool dynamic = false;  // The latest `vlen` gives the number of lanes, and `bytes` is only an upper limit.

  bool operator==(const VectorShape&) const = default;
};

// A dynamic shape of at most this many beats does not overlap, unless it reduces.
constexpr unsigned kMaxShortBeats = 8;
// Returns the shape that `vset` selects after `vlen` with `lane_count`, on a datapath of `width` bytes.
VectorShape resolve_length(VectorShape shape, unsigned lane_count, unsigned width);

constexpr unsigned kMaxPackedStride = 4;

// The operands of `bs` that follow the banks.
struct VectorModifiers {
  unsigned shift = 0;       // Each result is shifted right by this many bits.
  bool round = false;       // Adds half of the last remaining bit before the shift.
  unsigned stride = 1;      // In elements: of a widened A in memory, or of a store.
  bool accumulate = false;  // Adds D to a product.
  bool collect = false;     // After a reduction, moves the accumulator to the next 32-bit element of D.

  bool operator==(const VectorModifiers&) const = default;
};

struct VectorBanks {
  unsigned d = 0;
  unsigned a = 0;
  unsigned b = 0;
  VectorModifiers modifiers;

  bool operator==(const VectorBanks&) const = default;
};

// The fields of an operation's word. Register indices are relative to their bank.
struct VectorInstruction {
  VectorOperation operation = VectorOperation::Move;
  bool on_memory = false;  // `a` is a scalar register that holds A's address, or a store's destination.
  bool scalar_b = false;   // `b` is a scalar register.
  unsigned d = 0;          // For a store, the source, in A's bank.
  unsigned a = 0;
  unsigned b = 0;
  unsigned offset = 0;  // In bytes, into A's first register.
};

std::uint32_t encode_instruction(const VectorShape& shape);
std::uint32_t encode_instruction(const VectorBanks& banks);
std::uint32_t encode_instruction(const VectorInstruction& instruction);
VectorShape decode_shape(std::uint32_t word);
VectorBanks decode_banks(std::uint32_t word);
VectorInstruction decode_vector(std::uint32_t word);
std::string format_instruction(const VectorShape& shape);
std::string format_instruction(const VectorBanks& banks);
std::string format_instruction(const VectorInstruction& instruction);

bool reads_b(VectorOperation operation);
constexpr bool writes_memory(VectorOperation operation) {
  return operation == VectorOperation::Store || operation == VectorOperation::Scatter;
}
constexpr bool is_product(VectorOperation operation) {
  using enum VectorOperation;
  return operation == Multiply || operation == MultiplyHigh || operation == MultiplyWide;
}

// An operation with its shape and banks applied. Register operands are byte offsets in the register file.
struct VectorCommand {
  VectorOperation operation = VectorOperation::Move;
  VectorShape shape;
  bool a_in_memory = false;
  std::uint32_t a = 0;
  std::optional<std::uint32_t> b;  // None for a scalar, or if the operation has no B.
  std::uint32_t d = 0;             // For a store, an address.
  VectorModifiers modifiers;

  [[nodiscard]] bool is_store() const { return writes_memory(operation); }
  // Returns true if it moves one element per cycle.
  [[nodiscard]] bool is_serial() const {
    return operation >= VectorOperation::Gather && operation <= VectorOperation::Lookup;
  }
  [[nodiscard]] bool has_scalar() const { return reads_b(operation) && !b; }
};

// Returns why `command` is illegal, or an empty string if it is legal.
std::string_view find_conflict(const VectorCommand& command);
// Returns the neighbour whose registers the operation reads, if any.
std::optional<Side> get_neighbour_side(VectorOperation operation);
VectorCommand resolve_command(const VectorInstruction& instruction, const VectorShape& shape, const VectorBanks& banks,
                              std::uint32_t address);

// The bit indices of VectorFeatures::extensions. Each kind of stride has four bits: for bytes at a stride of 2, 3 and
// 4, and for 16-bit elements at a stride of 2.
enum class VectorExtension : std::uint8_t {
  DynamicLength,
  ScalarOverlap,
  Collect,
  Round,
  AccumulateScalar,
  AccumulateVector,
  Gather,
  Scatter,
  Lookup,
  LoadStride,
  StoreStride = LoadStride + 4,
};
constexpr auto kVectorExtensionNames = std::to_array<std::string_view>(
    {"vlen", "overlap.scalar", "collect", "round", "accumulate.scalar", "accumulate.vector", "vgather", "vscatter",
     "vlookup", "load.8.stride2", "load.8.stride3", "load.8.stride4", "load.16.stride2", "store.8.stride2",
     "store.8.stride3", "store.8.stride4", "store.16.stride2"});

// The features of a vector unit. The masks are the parameters of kumiko_vector_unit.
struct VectorFeatures {
  std::array<std::uint32_t, 3> operations{};  // By lane size; a bit for each operation.
  std::uint32_t widens = 0;                   // In `widens`, `narrows` and `saturates`: bit 3 * size + ratio.
  std::uint32_t narrows = 0;
  std::uint32_t saturates = 0;
  std::uint32_t doubles = 0;  // In `doubles`, `negates` and `sums`: a bit for each lane size.
  std::uint32_t negates = 0;
  std::uint32_t sums = 0;
  std::array<std::uint32_t, 3> shifts{};  // By lane size; a bit for each amount of the `shift` modifier.
  std::uint32_t product_shifts = 0;       // The same for MultiplyHigh.
  std::uint32_t extensions = 0;

  static VectorFeatures make_complete();
  void add_command(const VectorCommand& command);
  void add_features(const VectorFeatures& other);
  void remove_operation(VectorOperation operation, unsigned size) {
    operations.at(size) &= ~(1U << static_cast<unsigned>(operation));
  }
  // Removes everything that needs `vlen` or a modifier.
  void remove_modifiers();
  [[nodiscard]] bool supports_command(const VectorCommand& command) const;
  [[nodiscard]] bool has_operation(VectorOperation operation, unsigned size) const;
  [[nodiscard]] bool has_extension(VectorExtension extension) const {
    return (extensions >> static_cast<unsigned>(extension) & 1) != 0;
  }

  bool operator==(const VectorFeatures&) const = default;
};

}  // namespace kumiko
