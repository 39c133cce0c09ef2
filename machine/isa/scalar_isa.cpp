// The instruction table, and decoding, encoding and disassembly from it.
#include "machine/isa/scalar_isa.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/core.h>

#include "machine/isa/vector_isa.hpp"

namespace kumiko {
namespace {

constexpr std::uint32_t kOpcodeMask = 0x7F;
constexpr std::uint32_t kFunct3Mask = 0x707F;
constexpr std::uint32_t kFunct7Mask = 0xFE00'707F;
constexpr std::uint32_t kWordMask = 0xFFFF'FFFF;

using enum Opcode;
constexpr auto kInstructionTable = std::to_array<InstructionRow>({
    {Lui, "lui", 0x37, kOpcodeMask, Format::Upper, Unit::Base, false},
    {Auipc, "auipc", 0x17, kOpcodeMask, Format::Upper, Unit::Base, false},
    {Jal, "jal", 0x6F, kOpcodeMask, Format::Jump, Unit::Base, true},
    {Jalr, "jalr", 0x67, kFunct3Mask, Format::Offset, Unit::Base, true},
    {Beq, "beq", 0x0063, kFunct3Mask, Format::Branch, Unit::Base, false},
    {Bne, "bne", 0x1063, kFunct3Mask, Format::Branch, Unit::Base, false},
    {Blt, "blt", 0x4063, kFunct3Mask, Format::Branch, Unit::Base, false},
    {Bge, "bge", 0x5063, kFunct3Mask, Format::Branch, Unit::Base, false},
    {Bltu, "bltu", 0x6063, kFunct3Mask, Format::Branch, Unit::Base, false},
    {Bgeu, "bgeu", 0x7063, kFunct3Mask, Format::Branch, Unit::Base, false},
    {Lb, "lb", 0x0003, kFunct3Mask, Format::Offset, Unit::Base, true},
    {Lh, "lh", 0x1003, kFunct3Mask, Format::Offset, Unit::Base, true},
    {Lw, "lw", 0x2003, kFunct3Mask, Format::Offset, Unit::Base, true},
    {Lbu, "lbu", 0x4003, kFunct3Mask, Format::Offset, Unit::Base, true},
    {Lhu, "lhu", 0x5003, kFunct3Mask, Format::Offset, Unit::Base, true},
    {Sb, "sb", 0x0023, kFunct3Mask, Format::Store, Unit::Base, false},
    {Sh, "sh", 0x1023, kFunct3Mask, Format::Store, Unit::Base, false},
    {Sw, "sw", 0x2023, kFunct3Mask, Format::Store, Unit::Base, false},
    {Addi, "addi", 0x0013, kFunct3Mask, Format::Immediate, Unit::Base, false},
    {Slti, "slti", 0x2013, kFunct3Mask, Format::Immediate, Unit::Base, true},
    {Sltiu, "sltiu", 0x3013, kFunct3Mask, Format::Immediate, Unit::Base, true},
    {Xori, "xori", 0x4013, kFunct3Mask, Format::Immediate, Unit::Base, false},
    {Ori, "ori", 0x6013, kFunct3Mask, Format::Immediate, Unit::Base, false},
    {Andi, "andi", 0x7013, kFunct3Mask, Format::Immediate, Unit::Base, false},
    {Slli, "slli", 0x0000'1013, kFunct7Mask, Format::Shift, Unit::Base, true},
    {Srli, "srli", 0x0000'5013, kFunct7Mask, Format::Shift, Unit::Base, true},
    {Srai, "srai", 0x4000'5013, kFunct7Mask, Format::Shift, Unit::Base, true},
    {Add, "add", 0x0000'0033, kFunct7Mask, Format::Register, Unit::Base, false},
    {Sub, "sub", 0x4000'0033, kFunct7Mask, Format::Register, Unit::Base, false},
    {Sll, "sll", 0x0000'1033, kFunct7Mask, Format::Register, Unit::Base, true},
    {Slt, "slt", 0x0000'2033, kFunct7Mask, Format::Register, Unit::Base, true},
    {Sltu, "sltu", 0x0000'3033, kFunct7Mask, Format::Register, Unit::Base, true},
    {Xor, "xor", 0x0000'4033, kFunct7Mask, Format::Register, Unit::Base, false},
    {Srl, "srl", 0x0000'5033, kFunct7Mask, Format::Register, Unit::Base, true},
    {Sra, "sra", 0x4000'5033, kFunct7Mask, Format::Register, Unit::Base, true},
    {Or, "or", 0x0000'6033, kFunct7Mask, Format::Register, Unit::Base, false},
    {And, "and", 0x0000'7033, kFunct7Mask, Format::Register, Unit::Base, false},
    {Fence, "fence", 0x000F, 0x607F, Format::Other, Unit::Base, false},
    {Mul, "mul", 0x0200'0033, kFunct7Mask, Format::Register, Unit::Multiplier, true},
    {Mulh, "mulh", 0x0200'1033, kFunct7Mask, Format::Register, Unit::MultiplierHigh, true},
    {Mulhsu, "mulhsu", 0x0200'2033, kFunct7Mask, Format::Register, Unit::MultiplierHigh, true},
    {Mulhu, "mulhu", 0x0200'3033, kFunct7Mask, Format::Register, Unit::MultiplierHigh, true},
    {Div, "div", 0x0200'4033, kFunct7Mask, Format::Register, Unit::Divider, true},
    {Divu, "divu", 0x0200'5033, kFunct7Mask, Format::Register, Unit::Divider, true},
    {Rem, "rem", 0x0200'6033, kFunct7Mask, Format::Register, Unit::Divider, true},
    {Remu, "remu", 0x0200'7033, kFunct7Mask, Format::Register, Unit::Divider, true},
    {Csrrw, "csrrw", 0x1073, kFunct3Mask, Format::Csr, Unit::MachineMode, true},
    {Csrrs, "csrrs", 0x2073, kFunct3Mask, Format::Csr, Unit::MachineMode, true},
    {Csrrc, "csrrc", 0x3073, kFunct3Mask, Format::Csr, Unit::MachineMode, true},
    {Csrrwi, "csrrwi", 0x5073, kFunct3Mask, Format::Csr, Unit::MachineMode, true},
    {Csrrsi, "csrrsi", 0x6073, kFunct3Mask, Format::Csr, Unit::MachineMode, true},
    {Csrrci, "csrrci", 0x7073, kFunct3Mask, Format::Csr, Unit::MachineMode, true},
    {Ecall, "ecall", 0x0000'0073, kWordMask, Format::Other, Unit::MachineMode, false},
    {Ebreak, "ebreak", 0x0010'0073, kWordMask, Format::Other, Unit::MachineMode, false},
    {Mret, "mret", 0x3020'0073, kWordMask, Format::Other, Unit::MachineMode, false},
    {Wfi, "wfi", 0x1050'0073, kWordMask, Format::Other, Unit::MachineMode, false},
    {VectorOnRegisters, "v", 0x0B, kOpcodeMask, Format::Other, Unit::Vector, false},
    {VectorOnMemory, "v", 0x5B, kOpcodeMask, Format::Other, Unit::Vector, false},
    {SetShape, "vset", 0x2B, kOpcodeMask, Format::Other, Unit::Vector, false},
    {SetBanks, "bs", 0x107B, kFunct3Mask, Format::Other, Unit::Vector, false},
    {SetLength, "vlen", 0x307B, kFunct3Mask, Format::Other, Unit::Vector, false},
    {VectorRead, "vread", 0x207B, kFunct3Mask, Format::Other, Unit::Vector, true},
    {Fault, "fault", 0x007B, kFunct3Mask, Format::Other, Unit::Base, false},
    {Illegal, "illegal", 0, 0, Format::Other, Unit::Base, false},
});
static_assert(std::ranges::is_sorted(kInstructionTable, {}, &InstructionRow::opcode) &&
              kInstructionTable.size() == static_cast<std::size_t>(Illegal) + 1);

// A slice of an immediate's bits in the instruction word. The last slice holds the sign.
struct ImmediateSlice {
  unsigned word_bit;
  unsigned value_bit;
  unsigned count;
};

std::span<const ImmediateSlice> get_immediate_slices(Format format) {
  static constexpr auto kImmediate = std::to_array<ImmediateSlice>({{20, 0, 12}});
  static constexpr auto kShift = std::to_array<ImmediateSlice>({{20, 0, 6}});
  static constexpr auto kStore = std::to_array<ImmediateSlice>({{7, 0, 5}, {25, 5, 7}});
  static constexpr auto kBranchOffset = std::to_array<ImmediateSlice>({{8, 1, 4}, {25, 5, 6}, {7, 11, 1}, {31, 12, 1}});
  static constexpr auto kUpper = std::to_array<ImmediateSlice>({{12, 12, 20}});
  static constexpr auto kJumpOffset =
      std::to_array<ImmediateSlice>({{21, 1, 10}, {20, 11, 1}, {12, 12, 8}, {31, 20, 1}});
  switch (format) {
    case Format::Immediate:
    case Format::Csr:
    case Format::Offset: return kImmediate;
    case Format::Shift: return kShift;
    case Format::Store: return kStore;
    case Format::Branch: return kBranchOffset;
    case Format::Upper: return kUpper;
    case Format::Jump: return kJumpOffset;
    default: return {};
  }
}

bool has_rd(const InstructionRow& row) {
  return row.opcode == VectorRead ||
         (row.format != Format::Store && row.format != Format::Branch && row.format != Format::Other);
}

}  // namespace

std::span<const InstructionRow> get_instruction_rows() { return kInstructionTable; }

const InstructionRow& get_instruction_row(Opcode opcode) {
  return kInstructionTable.at(static_cast<std::size_t>(opcode));
}

Instruction decode_instruction(std::uint32_t word) {
  const auto& row = *std::ranges::find_if(
      kInstructionTable, [&](const auto& candidate) { return (word & candidate.mask) == candidate.match; });
  std::uint32_t value = 0;
  unsigned extension_bits = 0;
  for (const ImmediateSlice& slice : get_immediate_slices(row.format)) {
    value |= extract_bits(word, slice.word_bit, slice.count) << slice.value_bit;
    extension_bits = 32 - slice.value_bit - slice.count;
  }
  const auto extract_register = [&](unsigned lowest) {
    return static_cast<std::uint8_t>(extract_bits(word, lowest, 5));
  };
  return {row.opcode, has_rd(row) ? extract_register(7) : std::uint8_t{0}, extract_register(15), extract_register(20),
          static_cast<std::int32_t>(value << extension_bits) >> extension_bits};
}

std::uint32_t encode_instruction(const Instruction& instruction) {
  const InstructionRow& row = get_instruction_row(instruction.opcode);
  const Format format = row.format;
  std::uint32_t word = row.match;
  if (has_rd(row)) word |= std::uint32_t{instruction.rd} << 7;
  if (format != Format::Upper && format != Format::Jump) word |= std::uint32_t{instruction.rs1} << 15;
  if (format == Format::Register || format == Format::Store || format == Format::Branch)
    word |= std::uint32_t{instruction.rs2} << 20;
  for (const ImmediateSlice& slice : get_immediate_slices(format))
    word |= extract_bits(static_cast<std::uint32_t>(instruction.immediate), slice.value_bit, slice.count)
            << slice.word_bit;
  return word;
}

std::uint32_t encode_set_length(unsigned source_register) {
  return encode_instruction({.opcode = SetLength, .rs1 = static_cast<std::uint8_t>(source_register)}) | 0xFFF0'0000;
}

std::string_view get_register_name(unsigned index) {
  static constexpr std::array<std::string_view, 32> kNames = {
      "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0",  "a1",  "a2", "a3", "a4", "a5",
      "a6",   "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"};
  return kNames.at(index);
}

std::optional<unsigned> parse_register_name(std::string_view name) {
  for (unsigned index = 0; index < 32; ++index)
    if (name == get_register_name(index) || name == fmt::format("x{}", index)) return index;
  return name == "fp" ? parse_register_name("s0") : std::nullopt;
}

std::string disassemble_instruction(std::uint32_t word, std::uint32_t address) {
  const Instruction instruction = decode_instruction(word);
  const InstructionRow& row = get_instruction_row(instruction.opcode);
  const auto name = row.mnemonic;
  const auto rd = get_register_name(instruction.rd);
  const auto rs1 = get_register_name(instruction.rs1);
  const auto rs2 = get_register_name(instruction.rs2);
  const std::int32_t immediate = instruction.immediate;
  const std::uint32_t target = address + static_cast<std::uint32_t>(immediate);
  switch (row.format) {
    case Format::Register: return fmt::format("{} {}, {}, {}", name, rd, rs1, rs2);
    case Format::Immediate:
    case Format::Shift: return fmt::format("{} {}, {}, {}", name, rd, rs1, immediate);
    case Format::Offset: return fmt::format("{} {}, {}({})", name, rd, immediate, rs1);
    case Format::Store: return fmt::format("{} {}, {}({})", name, rs2, immediate, rs1);
    case Format::Branch: return fmt::format("{} {}, {}, {:#x}", name, rs1, rs2, target);
    case Format::Upper: return fmt::format("{} {}, {:#x}", name, rd, word >> 12);
    case Format::Jump: return fmt::format("{} {}, {:#x}", name, rd, target);
    case Format::Csr:
      return fmt::format("{} {}, {:#x}, {}", name, rd, word >> 20,
                         instruction.opcode >= Csrrwi ? std::to_string(instruction.rs1) : std::string(rs1));
    case Format::Other: break;
  }
  switch (instruction.opcode) {
    case VectorOnRegisters:
    case VectorOnMemory: return format_instruction(decode_vector(word));
    case SetShape: return format_instruction(decode_shape(word));
    case SetBanks: return format_instruction(decode_banks(word));
    case SetLength: return fmt::format("{} {}", name, rs1);
    case VectorRead: return fmt::format("{} {}", name, rd);
    case Fault: return fmt::format("{} {}, {}", name, decode_fault_site(word), rs1);
    case Illegal: return fmt::format(".word {:#010x}", word);
    default: return std::string(name);
  }
}

std::uint32_t encode_fault(std::uint32_t site) {
  return get_instruction_row(Fault).match | extract_bits(site, 0, 5) << 7 | extract_bits(site, 5, 12) << 20;
}

std::uint32_t decode_fault_site(std::uint32_t word) {
  return extract_bits(word, 7, 5) | extract_bits(word, 20, 12) << 5;
}

}  // namespace kumiko
