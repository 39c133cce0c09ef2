// The cycle-exact timing of scalar and vector instructions.
#include "machine/isa/timing.hpp"

#include <algorithm>

namespace kumiko::timing {

unsigned get_extra_cycles(Opcode opcode, Multiplier multiplier) {
  constexpr unsigned kSerialMultiply = 17;
  switch (get_instruction_row(opcode).unit) {
    case Unit::Multiplier: return multiplier == Multiplier::Serial ? kSerialMultiply : 1;
    case Unit::MultiplierHigh: return multiplier == Multiplier::Serial ? kSerialMultiply : 2;
    case Unit::Divider: return 34;
    default: return 0;
  }
}

PipelineUse get_pipeline_use(std::uint32_t word, bool has_vector_unit, bool has_machine_mode) {
  const auto has_major_opcode = [&](Opcode opcode) {
    return extract_bits(word, 2, 5) == extract_bits(get_instruction_row(opcode).match, 2, 5);
  };
  const bool on_memory = has_vector_unit && has_major_opcode(Opcode::VectorOnMemory);
  const bool on_registers = has_vector_unit && has_major_opcode(Opcode::VectorOnRegisters);
  const bool reads_two_registers =
      has_major_opcode(Opcode::Add) || has_major_opcode(Opcode::Beq) || has_major_opcode(Opcode::Sw);
  const bool sets_length = has_vector_unit && has_major_opcode(Opcode::SetLength) && extract_bits(word, 12, 3) == 3;
  std::uint32_t read = 0;
  if (reads_two_registers || has_major_opcode(Opcode::Addi) || has_major_opcode(Opcode::Lw) ||
      has_major_opcode(Opcode::Jalr) || on_memory || sets_length ||
      (has_machine_mode && has_major_opcode(Opcode::Ecall)))
    read |= 1U << extract_bits(word, 15, 5);
  if (reads_two_registers || ((on_memory || on_registers) && decode_vector(word).scalar_b))
    read |= 1U << extract_bits(word, 20, 5);
  return {read & ~1U, has_major_opcode(Opcode::Lw) || has_major_opcode(Opcode::Sw)};
}

unsigned count_vector_reads(const VectorCommand& command, unsigned width) {
  const VectorShape& shape = command.shape;
  const unsigned stride = command.modifiers.stride;
  const unsigned element_bytes = 1U << shape.size;
  if (command.is_serial())
    return (shape.bytes >> shape.size) + (command.operation == VectorOperation::Lookup ? kLookupPriming : 0);
  if (command.is_store() && stride > 1)
    return 1 +
           divide_up((command.d % width & -element_bytes) + (stride * (shape.bytes - element_bytes)) + element_bytes,
                     width);
  const unsigned head = command.is_store() ? command.d % width : 0;
  const bool skewed = stride > 1 || (command.a - head) % (width >> shape.widen) != 0;
  return divide_up(head + shape.bytes, width) + (skewed ? 1 : 0);
}

VectorFollowers get_vector_followers(const VectorCommand& command, unsigned width) {
  const Cycle reads = count_vector_reads(command, width);
  const Cycle written = reads + kVectorLatency;
  if (command.is_store()) return {written, written, written + 2, written + 2};
  const bool holds_port = command.a_in_memory || get_neighbour_side(command.operation);
  return {std::max(reads, kVectorLatency), written, written + (command.modifiers.collect ? 3 : 2),
          holds_port ? reads + 2 : 0};
}

bool can_overlap(const VectorCommand& previous, const VectorCommand& next, unsigned width) {
  if (previous.is_store() || previous.is_serial() || next.is_serial()) return false;
  if (previous.shape.reduce) return !previous.modifiers.collect || next.shape.reduce;

  // Counted back from the end, the last beats are written at the same times however A was aligned. The next
  // operation's read k (from 0) is in the cycle in which the write k beats before the last - 4 happens.
  const unsigned beats = (previous.shape.bytes + width - 1) / width;
  const unsigned step = width >> previous.shape.narrow;
  const unsigned written_end = previous.d + (beats * step);
  for (unsigned read = 0; read < kVectorLatency; ++read) {
    const unsigned pending = std::min(beats, static_cast<unsigned>(kVectorLatency) - read);
    const unsigned pending_start = written_end - (pending * step);
    // Reads are word-wide, and block RAM returns undefined data for a word that is read while any byte is written.
    const auto has_hazard = [&](unsigned first, unsigned bytes, unsigned bytes_per_read) {
      const unsigned read_end = first + std::min(bytes, (read + 1) * bytes_per_read);
      return first / width <= (written_end - 1) / width && (read_end - 1) / width >= pending_start / width;
    };
    const VectorShape& shape = next.shape;
    if (!next.a_in_memory && !get_neighbour_side(next.operation) && next.operation != VectorOperation::Splat &&
        has_hazard(next.a, shape.bytes >> shape.widen, width >> shape.widen))
      return false;
    if (next.modifiers.accumulate && has_hazard(next.d, shape.bytes, width)) return false;
    if (next.b && has_hazard(*next.b, shape.bytes, width)) return false;
  }
  return true;
}

}  // namespace kumiko::timing
