// The instructions that a core decodes: RV32IM, machine mode, and the opcodes of the vector unit.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace kumiko {

// In the order of the rows of the table in scalar_isa.cpp.
// clang-format off
enum class Opcode : std::uint8_t {
  Lui, Auipc, Jal, Jalr, Beq, Bne, Blt, Bge, Bltu, Bgeu, Lb, Lh, Lw, Lbu, Lhu, Sb, Sh, Sw,
  Addi, Slti, Sltiu, Xori, Ori, Andi, Slli, Srli, Srai, Add, Sub, Sll, Slt, Sltu, Xor, Srl, Sra, Or, And, Fence,
  Mul, Mulh, Mulhsu, Mulhu, Div, Divu, Rem, Remu,
  Csrrw, Csrrs, Csrrc, Csrrwi, Csrrsi, Csrrci, Ecall, Ebreak, Mret, Wfi,
  VectorOnRegisters, VectorOnMemory, SetShape, SetBanks, SetLength, VectorRead, Fault, Illegal,
};
// clang-format on

enum class Format : std::uint8_t { Register, Immediate, Shift, Offset, Store, Branch, Upper, Jump, Csr, Other };

// The optional hardware that an instruction needs.
enum class Unit : std::uint8_t { Base, Multiplier, MultiplierHigh, Divider, MachineMode, Vector };

// The values are kumiko_core's MULTIPLIER parameter.
enum class Multiplier : std::uint8_t { None, Serial, Parallel };
constexpr std::array<std::string_view, 3> kMultiplierNames = {"none", "serial", "parallel"};

struct InstructionRow {
  Opcode opcode;
  std::string_view mnemonic;
  std::uint32_t match;
  std::uint32_t mask;
  Format format;
  Unit unit;
  bool
      has_late_result;  // The result is computed in the last stage, so a dependent next instruction stalls for a cycle.
};

std::span<const InstructionRow> get_instruction_rows();
const InstructionRow& get_instruction_row(Opcode opcode);

constexpr unsigned kReturnAddress = 1;
constexpr unsigned kStackPointer = 2;
constexpr unsigned kProgramCounter = 32;  // Its register index in debuggers.

struct Instruction {
  Opcode opcode = Opcode::Illegal;
  std::uint8_t rd = 0;  // 0 if nothing is written.
  std::uint8_t rs1 = 0;
  std::uint8_t rs2 = 0;
  std::int32_t immediate = 0;
};

Instruction decode_instruction(std::uint32_t word);
std::uint32_t encode_instruction(const Instruction& instruction);
// Returns `vlen` with the lane count in `source_register`. Its immediate of -1 makes the core's adder yield the last
// lane.
std::uint32_t encode_set_length(unsigned source_register);
std::string disassemble_instruction(std::uint32_t word, std::uint32_t address);
std::string_view get_register_name(unsigned index);
// Accepts names such as `a0` and `x10`.
std::optional<unsigned> parse_register_name(std::string_view name);

// To the core, `fault` is an illegal instruction. For the simulators, its other bits encode the index of the check
// that failed, and (as rs1) the register that holds the faulting value.
// The highest indices are those of the checks in firmware/jumps.s.
constexpr std::array<std::string_view, 5> kJumpFaults = {
    "this coroutine cannot be resumed: it has returned, was never started, or is running",
    "resume() without an argument is for a coroutine, and this is none",
    "a coroutine cannot be started on a stack that is running",
    "longjmp to a jmp_buf that no setjmp has filled, or whose function has returned",
    "longjmp into a coroutine that is not running"};
constexpr std::uint32_t kMaxFaultSites = (1U << 17) - kJumpFaults.size();
std::uint32_t encode_fault(std::uint32_t site);
std::uint32_t decode_fault_site(std::uint32_t word);

constexpr std::uint32_t extract_bits(std::uint32_t word, unsigned lowest, unsigned count) {
  return (word >> lowest) & ((1U << count) - 1);
}

}  // namespace kumiko
