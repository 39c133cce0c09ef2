// The description of one chip: what the generator chose, the simulators model and hardware.json records.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "machine/board.hpp"
#include "machine/isa/scalar_isa.hpp"
#include "machine/isa/vector_isa.hpp"
#include "machine/program.hpp"

namespace kumiko {

// How the DMA engine accesses the core's memory. The values are kumiko_tile's DMA parameter.
enum class Dma : std::uint8_t { None, SharedPort, DedicatedPort };
constexpr std::array<std::string_view, 3> kDmaNames = {"none", "shared_port", "own_port"};

enum class Storage : std::uint8_t { Logic, Block, Spram };
constexpr std::array<std::string_view, 3> kStorageNames = {"logic", "block", "spram"};

// Returns the default storage of a FIFO. Up to 64 bits, flip-flops cost less than a RAM block.
constexpr Storage choose_fifo_storage(unsigned width, unsigned words) {
  return std::uint64_t{width} * words <= 64 ? Storage::Logic : Storage::Block;
}

// The source of a memory's initial contents.
enum class InitSource : std::uint8_t { Bitstream, BootRom, Loader };
constexpr std::array<std::string_view, 3> kInitSourceNames = {"bitstream", "boot_rom", "loader"};

struct Memory {
  std::uint32_t bytes = 0;
  Storage storage = Storage::Block;
  InitSource init_source = InitSource::Bitstream;

  // Returns true if the memory has its initial contents when the cores leave reset.
  [[nodiscard]] bool is_preloaded() const { return init_source != InitSource::BootRom; }
};

constexpr unsigned kMaxLanes = 8;
constexpr unsigned kSimulatedCounterBits = 48;  // The default on a board without a chip.

struct CoreHardware {
  std::string name;
  std::uint32_t code_bytes = 0;
  Memory data;
  std::uint32_t stack_bytes = 0;
  std::uint32_t heap_bytes = 0;
  std::uint32_t boot_bytes = 0;
  std::optional<FlatMap> flat;

  Multiplier multiplier = Multiplier::None;
  bool multiplier_high = false;
  bool divider = false;
  bool machine_mode = false;
  bool stack_limit = false;
  Dma dma = Dma::None;
  bool dma_strides = false;
  bool memory_bursts = false;
  unsigned transfer_bytes = 4;  // The width of bursts and of DMA; at most that of the vector unit, if there is one.

  unsigned lanes = 0;  // The 32-bit lanes of the vector unit; 0 if there is none.
  unsigned banks = 0;
  VectorFeatures vector;
  NeighbourBytes neighbour_bytes{};
  Events events;

  bool counter = false;
  bool counter_high = false;
  bool shared_memory = false;
  std::optional<unsigned> memory_port;
  bool devices = false;  // It can access the device window.
  std::optional<unsigned> device_port;
  std::vector<std::uint32_t> direct_devices;  // The base addresses of the devices that are wired only to this process.
  std::vector<FifoEndpoint> endpoints;
  bool watches = false;
  bool counters = false;

  // For a hardware process. hardware.json does not keep the netlist.
  std::optional<logic::Summary> logic;
  std::shared_ptr<const logic::Logic> netlist;

  [[nodiscard]] unsigned get_vector_bytes() const { return 4 * lanes; }
  [[nodiscard]] bool is_external_module() const { return netlist && netlist->external_module; }
  [[nodiscard]] unsigned get_memory_word_bytes() const { return lanes == 0 ? transfer_bytes : get_vector_bytes(); }
  [[nodiscard]] bool has_memory_transfers() const { return memory_bursts || dma != Dma::None; }
  [[nodiscard]] bool has_bursts() const {
    return memory_bursts ||
           std::ranges::any_of(endpoints, [](const FifoEndpoint& endpoint) { return endpoint.bursts.has_value(); });
  }
};

struct FifoHardware {
  FifoDeclaration declaration;
  unsigned width = 0;  // Of a word.
  unsigned words = 0;
  unsigned lanes = 1;  // The words that an endpoint can transfer in one cycle.
  Storage storage = Storage::Logic;
  bool counters = false;
  bool has_separate_clock = false;  // Its port in a standalone design is in a separate clock domain.

  [[nodiscard]] unsigned get_word_bytes() const { return (width + 7) / 8; }
};

// Returns true if a bit lasts at least 8 cycles, and is within 2.5% of an integer number of cycles.
bool can_make_baud(std::uint32_t clock_hz, std::uint32_t baud);

// The design is instantiated in another one, and so has neither a board's pins nor its clock source.
struct Standalone {
  bool reset_is_low = false;
  bool reset_is_asynchronous = false;
};
constexpr std::array<std::string_view, 2> kResetNames = {"reset", "reset_n"};
constexpr std::array<std::string_view, 2> kResetStyles = {"synchronous", "asynchronous"};

struct Hardware {
  Board board;
  Clock clock;
  std::vector<CoreHardware> cores;
  std::vector<FifoHardware> fifos;
  Memory shared;
  unsigned shared_word_bytes = 4;  // Like `shared_banks`, this also applies to the video buffers.
  unsigned shared_banks = 1;
  unsigned memory_ports = 0;
  Devices devices;
  unsigned device_ports = 0;
  unsigned led_width = 0;
  unsigned console_depth = 0;   // 0: nothing prints.
  std::uint32_t uart_baud = 0;  // 0: text and host FIFOs are ports of the top module.
  bool heartbeat = false;
  bool loader = false;
  unsigned counter_bits = 0;  // 0: no performance counters.
  std::uint32_t id = 0;       // Identifies this design on the serial link.

  std::optional<Standalone> standalone;

  // Derives the indices of the memory ports, the counts of both kinds of port, and the video buffers' stripes.
  void count_ports();

  // A reset does not restore the initial contents that the bitstream gave to memories.
  [[nodiscard]] bool can_be_reset() const { return board.reset || standalone; }
  [[nodiscard]] bool starts_once() const { return !loader && !can_be_reset(); }
  [[nodiscard]] unsigned get_uart_divisor() const { return (clock.hz + (uart_baud / 2)) / uart_baud; }
  // Returns true if the UART carries frames. Without host FIFOs, it carries unframed text until the first frame.
  [[nodiscard]] bool has_link() const { return uart_baud != 0 && (loader || counter_bits > 0 || has_host_fifos()); }
  [[nodiscard]] bool has_host_fifos() const;
  [[nodiscard]] bool waits_for_loader() const;
  // On a board with a chip, reset lasts 2^get_reset_bits() cycles, which is at least 40 us.
  [[nodiscard]] unsigned get_reset_bits() const;
  // The sizes of the windows at kHruBuffer and kHtuBuffer.
  [[nodiscard]] std::uint32_t get_hru_bytes() const { return devices.video.hru ? devices.video.get_buffer_bytes() : 0; }
  [[nodiscard]] std::uint32_t get_htu_bytes() const { return devices.video.htu ? devices.video.get_buffer_bytes() : 0; }
  // Returns true if the FIFO is a video stream that has top-level ports, which it does when there is no UART.
  [[nodiscard]] bool is_video_port(unsigned fifo) const {
    return uart_baud == 0 && fifos[fifo].declaration.kind == FifoDeclaration::Kind::Video;
  }
  // The indices of the FIFOs from and to the host, in the order of their channels on the serial link.
  [[nodiscard]] std::vector<unsigned> list_host_inputs() const;
  [[nodiscard]] std::vector<unsigned> list_host_outputs() const;
};

// The contents of each memory when the cores leave reset.
std::string make_code_contents(const CoreHardware& core, const Firmware& firmware);
std::string make_data_contents(const CoreHardware& core, const Firmware& firmware);
std::string make_boot_contents(const CoreHardware& core, const Firmware& firmware);
std::string make_shared_contents(const Hardware& hardware, const Program& program);

}  // namespace kumiko
