// Counts the RAM, SPRAM and DSP blocks of each component of a design, and estimates its logic cells.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "machine/hardware.hpp"
#include "machine/ram_blocks.hpp"

namespace kumiko {

struct BlockUse {
  std::string component;
  unsigned ram = 0;
  unsigned spram = 0;
  unsigned dsp = 0;
};

constexpr std::uint32_t kSpramWords = 16384;

BlockUse count_memory_blocks(const std::string& component, const Memory& memory, unsigned word_bytes);
unsigned count_vector_dsp_blocks(const CoreHardware& core);
unsigned count_multiplier_dsp_blocks(const CoreHardware& core);

// The RAM counts apply to a chip with ChipArchitecture::has_exact_ram_model.
std::vector<BlockUse> count_blocks_by_component(const Hardware& hardware);
BlockUse count_total_blocks(const Hardware& hardware);

constexpr std::string_view kRamAdvice =
    "Use fewer cores, smaller vectors or shallower FIFOs; --unchecked makes the code smaller.";
constexpr std::string_view kDspAdvice =
    "Multiply 16-bit elements rather than 32-bit ones, or use --set cores.NAME.lanes=1 or "
    "--set cores.NAME.multiplier=serial.";

// Returns a message with each over-used kind of block and advice, or an empty string if the blocks fit the chip.
std::string format_block_overutilisation(const Hardware& hardware);

// Returns format_block_overutilisation(), or else a message if a lower bound for the logic cells, or for the RAM blocks
// of a chip without an exact RAM model, exceeds the chip. Only synthesis counts those exactly.
std::string estimate_overutilisation(const Hardware& hardware);

// Returns true if a high estimate of the design's logic cells exceeds the chip's.
bool may_exceed_logic_cells(const Hardware& hardware);

// Returns advice for a design that has too many logic cells.
std::string format_logic_advice(const Hardware& hardware);

}  // namespace kumiko
