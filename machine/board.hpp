// The description of a board, independent of any design.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "machine/fabric.hpp"

namespace kumiko {

// How the oscillator's pin reaches the PLL: through the routing fabric, or as the PLL's dedicated input pad.
enum class PllInput : std::uint8_t { None, Fabric, Pad };

// The Verilog module that generates the clock and the reset, with the parameters and ports of kumiko_clock.
struct ClockModule {
  std::string name = "kumiko_clock";
  // The values of its parameter PLL for PllInput::Fabric and PllInput::Pad.
  unsigned fabric_pll_type = 0;
  unsigned pad_pll_type = 0;

  [[nodiscard]] unsigned get_pll_type(PllInput input) const {
    return input == PllInput::Pad ? pad_pll_type : fabric_pll_type;
  }
};

// The properties of a chip's family that the compiler and the generator use. The defaults describe a simulated board.
struct ChipArchitecture {
  Fabric fabric;
  // True if the RAM blocks have the geometry of machine/ram_blocks.hpp, so that the generator counts them exactly.
  // Otherwise they hold 18 Kbit each, in so many configurations that only synthesis can count them.
  bool has_exact_ram_model = false;
  bool has_dual_port_ram = true;      // A RAM block has a second port that can both read and write single bytes.
  bool has_byte_write_ram = true;     // If false, each byte lane of a memory takes separate RAM blocks.
  bool has_distributed_ram = true;    // If false, a memory outside the RAM blocks takes one flip-flop per bit.
  bool has_split_dsp = false;         // A DSP block can compute two 8 x 8 products.
  unsigned lut4s_per_logic_cell = 1;  // The number of 4-input LUTs that one logic cell typically replaces.
  ClockModule clock_module;
};

struct Chip {
  std::string family_name;  // The name of its FpgaFamily.
  // `device`, `package`, `speed` and `io_standard` are spelled as the family's place-and-route tool expects.
  std::string device;
  std::string package;
  std::string speed;
  std::string io_standard;
  unsigned logic_cells = 0;
  unsigned ram_blocks = 0;    // For their size, see ChipArchitecture::has_exact_ram_model.
  unsigned spram_blocks = 0;  // Each has 16,384 x 16 bits.
  unsigned dsp_blocks = 0;
  ChipArchitecture architecture;  // Set by the family when the board file is read.
};

enum class Pull : std::uint8_t { None, Up, Down };

struct Pin {
  std::string name;
  bool active_low = false;
  Pull pull = Pull::None;
};

// Digit 0 is the rightmost. A digit's segments are a to g, optionally followed by the decimal point.
struct Display {
  unsigned digits = 0;
  unsigned segments_per_digit = 0;
  std::vector<Pin> segments;  // The pins of one digit if multiplexed, and otherwise of all digits in order.
  std::vector<Pin> selects;   // Empty for static drive. A single pin is active for digit 0, and inactive for digit 1.

  [[nodiscard]] bool is_multiplexed() const { return !selects.empty(); }
};

struct Board {
  std::string name;
  std::optional<Chip> chip;  // Empty for a board that exists only in simulation.
  std::uint32_t oscillator_hz = 0;
  std::string clock_pin;
  PllInput pll = PllInput::None;
  std::optional<Pin> reset;
  bool reset_is_synchronous = true;
  std::vector<Pin> leds;
  std::vector<Pin> switches;
  std::uint32_t debounce_us = 0;
  Display display;
  std::map<std::string, std::vector<std::string>> connectors;  // An empty name marks a position with no I/O pin.
  std::string uart_tx_pin;
  std::string uart_rx_pin;
  std::uint32_t uart_baud = 0;                     // 0: no UART.
  std::string programmer_board;                    // For openFPGALoader's --board.
  std::string programmer_cable;                    // For openFPGALoader's --cable.
  std::optional<unsigned> programmer_chain_index;  // The FPGA's index in the JTAG chain.
  bool can_program_sram = true;                    // False: the chip configures only from its flash memory.
  std::vector<Pin> tied_high;                      // Driven high by every design.
  std::string file;                                // The text of the board file.

  [[nodiscard]] ChipArchitecture get_architecture() const { return chip ? chip->architecture : ChipArchitecture{}; }
};

// Output frequency = input frequency * multiply / (divide_in * divide_out).
struct PllSettings {
  unsigned divide_in = 1;
  unsigned multiply = 1;
  unsigned divide_out = 1;
  unsigned filter_range = 0;  // The loop filter setting, for a PLL that has one.
};

struct Clock {
  std::uint32_t hz = 0;
  std::optional<PllSettings> pll;

  [[nodiscard]] double get_mhz() const { return hz / 1e6; }
};

}  // namespace kumiko
