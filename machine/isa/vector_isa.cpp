// Encoding, decoding and text of the vector instructions.
#include "machine/isa/vector_isa.hpp"

#include <type_traits>

#include <fmt/core.h>

#include "machine/isa/scalar_isa.hpp"

namespace kumiko {
namespace {

// Each layout is a series of calls visit(member, lowest_bit, bit_count), used for both encoding and decoding.
void visit_fields(VectorShape& shape, const auto& visit) {
  visit(shape.bytes, 7, 9);  // Stored minus one.
  visit(shape.overlap, 16, 1);
  visit(shape.size, 17, 2);
  visit(shape.is_signed, 19, 1);
  visit(shape.widen, 20, 2);
  visit(shape.source_signed, 22, 1);
  visit(shape.narrow, 23, 2);
  visit(shape.saturate, 25, 1);
  visit(shape.result_signed, 26, 1);
  visit(shape.double_a, 27, 1);
  visit(shape.absolute, 28, 1);
  visit(shape.negate, 29, 1);
  visit(shape.reduce, 30, 1);
  visit(shape.dynamic, 31, 1);
}

void visit_fields(VectorBanks& banks, const auto& visit) {
  visit(banks.modifiers.shift, 7, 5);
  visit(banks.modifiers.round, 15, 1);
  visit(banks.modifiers.stride, 16, 2);  // Stored minus one.
  visit(banks.modifiers.accumulate, 18, 1);
  visit(banks.modifiers.collect, 19, 1);
  visit(banks.d, 20, 4);
  visit(banks.a, 24, 4);
  visit(banks.b, 28, 4);
}

void visit_fields(VectorInstruction& instruction, const auto& visit) {
  visit(instruction.d, 7, 4);
  visit(instruction.scalar_b, 11, 1);
  visit(instruction.a, 15, 5);
  visit(instruction.b, 20, 5);
  visit(instruction.offset, 27, 5);
}

std::uint32_t pack_fields(Opcode opcode, auto fields) {
  std::uint32_t word = get_instruction_row(opcode).match;
  visit_fields(fields, [&](auto member, unsigned lowest, unsigned count) {
    word |= extract_bits(static_cast<std::uint32_t>(member), 0, count) << lowest;
  });
  return word;
}

template <typename Fields>
Fields unpack_fields(std::uint32_t word) {
  Fields fields;
  visit_fields(fields, [&](auto& member, unsigned lowest, unsigned count) {
    member = static_cast<std::remove_reference_t<decltype(member)>>(extract_bits(word, lowest, count));
  });
  return fields;
}

std::string format_type_name(bool is_signed, unsigned bits) { return fmt::format("{}{}", is_signed ? 'i' : 'u', bits); }

std::uint32_t get_register_offset(unsigned bank, unsigned register_index) {
  return (bank * kBankBytes) + (register_index % kBankRegisters * kVectorRegisterBytes);
}

bool is_copy(VectorOperation operation) {
  return operation == VectorOperation::Load || operation == VectorOperation::Store || get_neighbour_side(operation);
}

// Returns the modifiers of `modifiers` that have an effect on `command`.
VectorModifiers select_modifiers(const VectorCommand& command, const VectorModifiers& modifiers) {
  const VectorOperation operation = command.operation;
  if (operation == VectorOperation::Store) return {.stride = modifiers.stride};
  if (is_copy(operation) || operation == VectorOperation::Splat || command.is_serial()) return {};
  const unsigned shift = operation == VectorOperation::Dot ? 0 : modifiers.shift;
  return {shift, modifiers.round && shift > 0, command.a_in_memory && command.shape.widen > 0 ? modifiers.stride : 1,
          modifiers.accumulate && is_product(operation), modifiers.collect && command.shape.reduce};
}

}  // namespace

std::string_view get_mnemonic(VectorOperation operation) {
  static constexpr std::array<std::string_view, 32> kNames = {
      "vmove",   "vsplat",   "vadd",    "vsub", "vand", "vor",   "vxor",   "vmul",   "vmin",   "vmax",   "vabsdiff",
      "vaddsat", "vsubsat",  "vshl",    "vshr", "vdot", "vload", "vstore", "vlower", "vupper", "vmulhi", "vmulw",
      "vgather", "vscatter", "vlookup", "vgt",  "veq",  "vge",   "vlt",    "vne",    "vle",    ""};
  return kNames.at(static_cast<std::size_t>(operation));
}

std::uint32_t encode_instruction(const VectorShape& shape) {
  VectorShape stored = shape;
  --stored.bytes;
  return pack_fields(Opcode::SetShape, stored);
}

std::uint32_t encode_instruction(const VectorBanks& banks) {
  VectorBanks stored = banks;
  --stored.modifiers.stride;
  return pack_fields(Opcode::SetBanks, stored);
}

std::uint32_t encode_instruction(const VectorInstruction& instruction) {
  const auto operation = static_cast<std::uint32_t>(instruction.operation);
  return pack_fields(instruction.on_memory ? Opcode::VectorOnMemory : Opcode::VectorOnRegisters, instruction) |
         extract_bits(operation, 0, 3) << 12 | extract_bits(operation, 3, 2) << 25;
}

VectorShape decode_shape(std::uint32_t word) {
  auto shape = unpack_fields<VectorShape>(word);
  ++shape.bytes;
  return shape;
}

VectorBanks decode_banks(std::uint32_t word) {
  auto banks = unpack_fields<VectorBanks>(word);
  ++banks.modifiers.stride;
  return banks;
}

VectorShape resolve_length(VectorShape shape, unsigned lane_count, unsigned width) {
  if (!shape.dynamic) return shape;
  shape.bytes = (((lane_count << shape.size) - 1) % kBankBytes) + 1;
  shape.overlap = shape.overlap && (shape.reduce || shape.bytes > kMaxShortBeats * width);
  return shape;
}

VectorInstruction decode_vector(std::uint32_t word) {
  auto instruction = unpack_fields<VectorInstruction>(word);
  instruction.operation = static_cast<VectorOperation>(extract_bits(word, 12, 3) | extract_bits(word, 25, 2) << 3);
  instruction.on_memory = extract_bits(word, 0, 7) == get_instruction_row(Opcode::VectorOnMemory).match;
  return instruction;
}

std::string format_instruction(const VectorShape& shape) {
  const unsigned bits = 8U << shape.size;
  std::string text = fmt::format("vset {}, {}", shape.bytes >> shape.size, format_type_name(shape.is_signed, bits));
  if (shape.widen != 0) text += ", from " + format_type_name(shape.source_signed, bits >> shape.widen);
  if (shape.double_a) text += ", double";
  if (shape.absolute) text += ", abs";
  if (shape.negate) text += ", negate";
  if (shape.narrow != 0 || shape.saturate)
    text += (shape.saturate ? ", saturate " : ", to ") + format_type_name(shape.result_signed, bits >> shape.narrow);
  if (shape.reduce) text += ", sum";
  if (shape.dynamic) text += ", dynamic";
  if (shape.overlap) text += ", overlap";
  return text;
}

std::string format_instruction(const VectorBanks& banks) {
  const VectorModifiers& modifiers = banks.modifiers;
  std::string text = fmt::format("bs {}, {}, {}", banks.d, banks.a, banks.b);
  if (modifiers.stride > 1) text += fmt::format(", stride {}", modifiers.stride);
  if (modifiers.accumulate) text += ", accumulate";
  if (modifiers.round) text += ", round";
  if (modifiers.shift > 0) text += fmt::format(", shift {}", modifiers.shift);
  if (modifiers.collect) text += ", collect";
  return text;
}

std::string format_instruction(const VectorInstruction& instruction) {
  const auto format_window = [&](unsigned register_index) {
    return instruction.offset == 0 ? fmt::format("v{}", register_index)
                                   : fmt::format("v{}+{}", register_index, instruction.offset);
  };
  const VectorOperation operation = instruction.operation;
  const std::string a =
      instruction.on_memory ? fmt::format("({})", get_register_name(instruction.a)) : format_window(instruction.a);
  std::string text = fmt::format("{} ", get_mnemonic(operation));
  if (writes_memory(operation)) {
    text += fmt::format("{}, {}", a, format_window(instruction.d));
  } else {
    text += fmt::format("v{}{}", instruction.d, operation == VectorOperation::Splat ? "" : ", " + a);
  }
  if (reads_b(operation))
    text += instruction.scalar_b ? fmt::format(", {}", get_register_name(instruction.b))
                                 : fmt::format(", v{}", instruction.b);
  return text;
}

bool reads_b(VectorOperation operation) { return operation != VectorOperation::Move && !is_copy(operation); }

std::string_view find_conflict(const VectorCommand& command) {
  using enum VectorOperation;
  const VectorOperation operation = command.operation;
  const VectorShape& shape = command.shape;
  const VectorModifiers& modifiers = command.modifiers;
  const bool is_lut_or_word_product = operation == Multiply && shape.size != 1;
  if (operation == Dot && (!shape.reduce || shape.size == 2 || (shape.size == 0 && !shape.is_signed)))
    return "vdot needs `sum`, and lanes of 16 bits or of i8";
  if (operation == AbsoluteDifference && (shape.absolute || shape.negate))
    return "vabsdiff takes neither `abs` nor `negate`";
  if (operation == MultiplyHigh && (shape.size != 1 || modifiers.shift == 0))
    return "vmulhi needs 16-bit lanes and a `shift`";
  if (operation == MultiplyWide && shape.size != 2) return "vmulw needs 32-bit lanes";
  if (operation != MultiplyHigh && modifiers.shift >= 8U << shape.size) return "the `shift` must be less than a lane";
  if (is_lut_or_word_product && (modifiers.accumulate || modifiers.round))
    return "vmul takes `accumulate` and `round` only with 16-bit lanes";
  if (modifiers.accumulate && command.b && !command.a_in_memory) return "`accumulate` needs A in memory, or a scalar B";
  if (command.is_serial() && command.has_scalar() == (operation == Lookup))
    return "B must be a scalar stride for vgather and vscatter, and a vector of indices for vlookup";
  const bool is_stride_legal = operation == Store ? shape.size == 0 || (shape.size == 1 && modifiers.stride == 2)
                                                  : shape.widen == (modifiers.stride == 2 ? 1 : 2);
  if (modifiers.stride > 1 && !is_stride_legal)
    return "a `stride` spans at most 4 bytes; A must be widened to twice its size for 2, and four times for 3 or 4";
  return "";
}

std::optional<Side> get_neighbour_side(VectorOperation operation) {
  if (operation == VectorOperation::LoadLower) return Lower;
  return operation == VectorOperation::LoadUpper ? std::optional(Upper) : std::nullopt;
}

VectorCommand resolve_command(const VectorInstruction& instruction, const VectorShape& shape, const VectorBanks& banks,
                              std::uint32_t address) {
  VectorCommand command;
  command.operation = instruction.operation;
  const VectorShape copy_shape{
      .bytes = shape.bytes, .overlap = shape.overlap, .size = shape.size, .dynamic = shape.dynamic};
  const bool ignores_types =
      is_copy(command.operation) || command.is_serial() || command.operation == VectorOperation::Splat;
  command.shape = ignores_types ? copy_shape : shape;
  if (command.operation == VectorOperation::Lookup) command.shape.narrow = shape.narrow;
  if (is_product(command.operation) || command.operation == VectorOperation::Dot)
    command.shape.absolute = command.shape.negate = false;
  command.a_in_memory = instruction.on_memory && !command.is_store();
  command.modifiers = select_modifiers(command, banks.modifiers);
  if (reads_b(command.operation) && !instruction.scalar_b) command.b = get_register_offset(banks.b, instruction.b);
  const std::uint32_t a_register = get_register_offset(banks.a, command.is_store() ? instruction.d : instruction.a);
  command.a = command.a_in_memory ? address : a_register + instruction.offset;
  command.d = command.is_store() ? address : get_register_offset(banks.d, instruction.d);
  return command;
}

VectorFeatures VectorFeatures::make_complete() {
  return {{~0U, ~0U, ~0U}, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, {~0U, ~0U, ~0U}, ~0U, ~0U};
}

void VectorFeatures::add_features(const VectorFeatures& other) {
  using Features = VectorFeatures;
  for (const auto mask : {&Features::widens, &Features::narrows, &Features::saturates, &Features::doubles,
                          &Features::negates, &Features::sums, &Features::product_shifts, &Features::extensions})
    this->*mask |= other.*mask;
  for (unsigned size = 0; size < 3; ++size) {
    operations.at(size) |= other.operations.at(size);
    shifts.at(size) |= other.shifts.at(size);
  }
}

void VectorFeatures::remove_modifiers() {
  shifts = {};
  product_shifts = 0;
  extensions &= 1U << static_cast<unsigned>(VectorExtension::DynamicLength);
}

bool VectorFeatures::supports_command(const VectorCommand& command) const {
  VectorFeatures extended = *this;
  extended.add_command(command);
  return extended == *this;
}

void VectorFeatures::add_command(const VectorCommand& command) {
  using enum VectorExtension;
  const VectorOperation operation = command.operation;
  const VectorShape& shape = command.shape;
  const VectorModifiers& modifiers = command.modifiers;
  const auto add_extension = [&](VectorExtension first, unsigned index = 0) {
    extensions |= 1U << (static_cast<unsigned>(first) + index);
  };
  if (shape.dynamic) add_extension(DynamicLength);
  if (shape.overlap && command.has_scalar()) add_extension(ScalarOverlap);
  if (modifiers.collect) add_extension(Collect);
  if (modifiers.round) add_extension(Round);
  if (modifiers.accumulate) add_extension(command.b ? AccumulateVector : AccumulateScalar);
  if (command.is_serial())
    add_extension(Gather, static_cast<unsigned>(operation) - static_cast<unsigned>(VectorOperation::Gather));
  if (modifiers.stride > 1)
    add_extension(command.is_store() ? StoreStride : LoadStride, shape.size > shape.widen ? 3 : modifiers.stride - 2);
  if (modifiers.shift > 0)
    (operation == VectorOperation::MultiplyHigh ? product_shifts : shifts.at(shape.size)) |= 1U << modifiers.shift;
  if (is_copy(operation) || command.is_serial() || operation == VectorOperation::Splat) return;
  const std::uint32_t size = 1U << shape.size;
  const auto get_conversion_mask = [&](unsigned ratio) { return 1U << ((3 * shape.size) + ratio); };
  operations.at(shape.size) |= 1U << static_cast<unsigned>(operation);
  if (shape.widen != 0 && modifiers.stride == 1) widens |= get_conversion_mask(shape.widen);
  if (shape.narrow != 0 || shape.saturate) narrows |= get_conversion_mask(shape.narrow);
  if (shape.saturate) saturates |= get_conversion_mask(shape.narrow);
  if (shape.double_a) doubles |= size;
  if (shape.absolute || shape.negate) negates |= size;
  if (shape.reduce && operation != VectorOperation::Dot) sums |= size;
}

bool VectorFeatures::has_operation(VectorOperation operation, unsigned size) const {
  return (operations.at(size) >> static_cast<unsigned>(operation) & 1) != 0;
}

}  // namespace kumiko
