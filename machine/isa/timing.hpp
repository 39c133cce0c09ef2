// The cycle-exact timing model, which the RTL implements, ISIM simulates and the compiler schedules for.
//
// An instruction's cycle is the one in which it enters the core's last stage. It retires after its extra
// cycles, and the next instruction's cycle follows, plus any bubbles.
#pragma once

#include <cstdint>

#include "machine/isa/scalar_isa.hpp"
#include "machine/isa/vector_isa.hpp"

namespace kumiko::timing {

using Cycle = std::uint64_t;

// From the end of reset to the first instruction.
constexpr Cycle kStart = 3;
// After jalr, and after a branch that goes forward and is taken, or goes backward and is not.
constexpr Cycle kRedirectBubbles = 2;
// After a trap, mret and fence.i, in machine mode.
constexpr Cycle kFlushBubbles = 3;
// From a write of only the low half of `tohost` to its effect.
constexpr Cycle kToHostTimeout = 63;
// Between a late result and an instruction that reads it.
constexpr Cycle kInterlockBubbles = 1;
// From the cycle in which the bus accepts an access to its retirement, when its effect becomes visible.
constexpr Cycle kBusLatency = 1;
// From a fault, or an accepted write that stops or exits, to the first cycle in which the core does nothing.
constexpr Cycle kHalt = 2;
// From an accepted restart, which halts the cores in kHalt cycles, to the leader leaving reset. Vector operations
// complete within it.
constexpr Cycle kRestart = 256;

unsigned get_extra_cycles(Opcode opcode, Multiplier multiplier);

// What the pipeline decodes from a word's major opcode alone, and so also for an illegal instruction.
struct PipelineUse {
  std::uint32_t registers_read = 0;  // A bit for each register but x0.
  bool needs_memory_port = false;    // A load or store to any address, which waits for the vector unit's accesses.
};
PipelineUse get_pipeline_use(std::uint32_t word, bool has_vector_unit, bool has_machine_mode);

// Returns the first cycle, from `cycle` on, that is a slot of `port` on a time-division bus: the device bus, or shared
// memory of one bank.
constexpr Cycle get_next_slot(Cycle cycle, unsigned port, unsigned ports) {
  return cycle + ((port + ports - (cycle % ports)) % ports);
}

// Returns the first cycle, from `cycle` on, in which `port` meets the bank that holds word `word_index`. `banks` is a
// power of two.
constexpr Cycle get_next_bank_slot(Cycle cycle, unsigned port, std::uint32_t word_index, unsigned banks) {
  return cycle + ((Cycle{word_index} - port - cycle) & (banks - 1));
}

// A vector operation that starts (retires) in cycle s reads in cycles s + 1 .. s + reads, and writes each
// beat kVectorLatency cycles after it read it.
constexpr Cycle kVectorLatency = 5;

// From the start of a table look-up to the read of its first element, in which the indices are fetched.
constexpr unsigned kLookupPriming = 4;

// Returns the read cycles: a beat for each `width` bytes of lanes, and one more if A is strided or not aligned to a
// beat. A store has a beat for each word of memory that it spans, and a serial operation has one for each element.
unsigned count_vector_reads(const VectorCommand& command, unsigned width);

// The earliest cycle, relative to an operation's start, of each kind of instruction that follows it.
struct VectorFollowers {
  Cycle overlapping = 0;
  Cycle other_operation = 0;
  Cycle read_sum = 0;
  Cycle load_or_store = 0;
};
VectorFollowers get_vector_followers(const VectorCommand& command, unsigned width);

// Returns true if `next`, started as early as possible, still reads every register byte after `previous` wrote it.
// Memory addresses need not be known.
bool can_overlap(const VectorCommand& previous, const VectorCommand& next, unsigned width);

// The serial link acts at the start of each slot, and slots follow each other from cycle 0.
constexpr Cycle get_serial_slot_cycles(unsigned divisor) { return Cycle{10} * divisor; }
// From the start of the host's slot to the cycle in which the board acts on a request that ends with its byte.
constexpr Cycle get_serial_arrival_cycles(unsigned divisor) { return (Cycle{9} * divisor) + (divisor / 2) + 3; }

}  // namespace kumiko::timing
