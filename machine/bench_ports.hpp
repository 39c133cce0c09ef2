// The ports of kumiko_bench, which wraps any design for the RTL engine: two arrays of 32-bit words.
#pragma once

#include "machine/counters.hpp"
#include "machine/hardware.hpp"

namespace kumiko::bench {

// Word 0 of `drives`.
constexpr unsigned kResetDrive = 0;
constexpr unsigned kUartRxDrive = 1;
constexpr unsigned kPokeDrive = 2;  // Its rising edge executes a poke.

// Word 0 of `probes`.
constexpr unsigned kResetProbe = 0;
constexpr unsigned kDoneProbe = 1;
constexpr unsigned kFailedProbe = 2;
constexpr unsigned kUartTxProbe = 3;
constexpr unsigned kConsoleValidProbe = 4;
constexpr unsigned kConsoleByteProbe = 8;
constexpr unsigned kLedProbe = 16;

// Each core's probes.
constexpr unsigned kRetirement = 0;  // kRetires, kHasFaulted, kLosesTick and, from bit 8, rd.
constexpr unsigned kPc = 1;
constexpr unsigned kValue = 2;
constexpr unsigned kVectorMask = 3;
constexpr unsigned kVectorAddress = 4;
constexpr unsigned kVectorData = 5;
constexpr unsigned kCoreProbes = kVectorData + kMaxLanes;

constexpr unsigned kRetires = 1;
constexpr unsigned kHasFaulted = 2;
constexpr unsigned kLosesTick = 4;
constexpr unsigned get_first_core_probe(unsigned core) { return 1 + (core * kCoreProbes); }

// A host FIFO's probes are {valid or ready, data}; one from the host has the drives {close << 1 | valid, data}.
// One to the host has a drive that deasserts its ready. A video port has kStartOfFrame and kEndOfRow beside its valid.
constexpr unsigned kStartOfFrame = 4;
constexpr unsigned kEndOfRow = 8;
inline unsigned get_first_fifo_probe(const Hardware& hardware, unsigned fifo) {
  return get_first_core_probe(static_cast<unsigned>(hardware.cores.size())) + (2 * fifo);
}
constexpr unsigned get_first_fifo_drive(unsigned fifo) { return 1 + (2 * fifo); }

// After the FIFOs' probes come the LED pins, two words for each counter, and the output ports of the devices.
inline unsigned get_led_probe(const Hardware& hardware) {
  return get_first_fifo_probe(hardware, static_cast<unsigned>(hardware.fifos.size()));
}
inline unsigned get_first_counter_probe(const Hardware& hardware) { return get_led_probe(hardware) + 1; }
inline unsigned get_first_device_probe(const Hardware& hardware) {
  return get_first_counter_probe(hardware) + (2 * static_cast<unsigned>(list_counters(hardware).size()));
}

// A poke is a debugger's write. After the FIFOs' drives come {Poke << 16 | core or FIFO index, address, value}, which
// only a bench with debug access reads.
enum class Poke : std::uint8_t {
  Hold,  // Flushes the instructions before a core's last stage. If `address` is 1, it then jumps to `value`.
  Register,
  DataByte,
  VectorByte,
  SharedByte,
  FifoWord,
  FifoLevel,  // The FIFO holds `value` words, starting at `address`.
};
inline unsigned get_first_poke_drive(const Hardware& hardware) {
  return get_first_fifo_drive(static_cast<unsigned>(hardware.fifos.size()));
}
constexpr unsigned kPokeWords = 3;
// The input ports of the devices come last.
inline unsigned get_first_device_drive(const Hardware& hardware) { return get_first_poke_drive(hardware) + kPokeWords; }

// ISIM has a separate bench for each external module. Word 0 of its drives and of its probes has the flags below.
constexpr unsigned kExternalClear = 1;
constexpr unsigned kExternalStart = 2;
constexpr unsigned kExternalTransfers = 1;
constexpr unsigned kExternalWaitsForInput = 2;
constexpr unsigned kExternalWaitsForOutput = 4;
constexpr unsigned kExternalOutputValid = 8;
constexpr unsigned kExternalControlShift =
    8;  // The lowest bit of the value, if any, that it writes to its control register.
// Each FIFO endpoint has the drives {closed << 1 | blocked, word} and the probes {bits << 2 | close << 1 | move, word},
// where `bits` is the width of the module's data port.
constexpr unsigned get_first_endpoint_word(unsigned endpoint_index) { return 1 + (2 * endpoint_index); }

}  // namespace kumiko::bench
