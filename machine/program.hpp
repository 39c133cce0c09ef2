// A compiled program: the firmware of each core, and its hardware requirements.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "machine/device_instance.hpp"
#include "machine/isa/vector_isa.hpp"
#include "machine/logic.hpp"
#include "machine/math/rounding.hpp"
#include "machine/symbols.hpp"

namespace kumiko {

constexpr unsigned kMaxCores = 64;
constexpr std::uint32_t kMaxMemoryBytes = 64U << 20;

// The layout in memory of the elements that bursts transfer at one FIFO endpoint, each of which is one FIFO word.
struct BurstFormat {
  unsigned element_bytes = 1;  // 1, 2 or 4.
  bool extends_sign = false;   // It applies if the destination is wider than the source.

  bool operator==(const BurstFormat&) const = default;
};

// The properties of a core's hardware that its firmware depends on.
struct CoreTarget {
  unsigned vector_bytes = 32;  // 0: vectors are processed one element at a time.
  unsigned vector_banks = 4;
  // The compiler uses other features only for vector statements and assembly that cannot do without them.
  VectorFeatures usable_features = VectorFeatures::make_complete();
  unsigned max_vectorised_loops = ~0U;  // Those that save the most cycles come first.
  bool unrolls_nested_loops = true;
  std::uint32_t stack_bytes = 0;  // 0: the worst case of the call graph.
  bool data_preloaded = true;
  std::optional<std::uint32_t> heap_bytes;
  unsigned multipliers = 64;       // The maximum for a hardware process.
  unsigned burst_bytes = 32;       // The maximum width of bursts, or 0 for none. Only sizing reads it.
  bool has_scalar_memory = false;  // It has no bursts to or from shared memory.
  // By index, the FIFO endpoints that have no bursts, or only those of one format.
  std::map<unsigned, std::optional<BurstFormat>> fixed_endpoints;

  bool operator==(const CoreTarget&) const = default;
};

// The CoreTarget of every core of a program. A core that is not in `cores` gets `fallback`.
struct Targets {
  CoreTarget fallback;
  std::map<std::string, CoreTarget> cores;
  bool shared_preloaded = true;
  bool starts_once = true;  // No reset button or loader can leave an earlier run's values behind.

  [[nodiscard]] CoreTarget get_core_target(const std::string& core) const {
    return cores.contains(core) ? cores.at(core) : fallback;
  }
};

struct SourceLine {
  std::uint32_t address = 0;  // The entry applies from here to the next entry's address.
  unsigned file = 0;          // In Program::files.
  unsigned line = 0;          // 0: start-up code or the runtime.
};

// A run-time check that the compiler inserted. "{}" in `message` is a placeholder for the faulting value.
struct FaultSite {
  std::string location;  // Empty for a check in the runtime.
  std::string message;
  bool value_is_signed = false;
};

struct FifoEndpoint {
  unsigned fifo = 0;  // In Program::fifos.
  bool sends = false;
  std::optional<BurstFormat> bursts;

  bool operator==(const FifoEndpoint&) const = default;
};

// The initial contents of a memory: `bytes`, and then zeros up to `size`.
struct MemoryImage {
  std::string bytes;
  std::uint32_t size = 0;

  [[nodiscard]] std::size_t count_nonzero_bytes() const {
    return bytes.size() - static_cast<std::size_t>(std::ranges::count(bytes, 0));
  }
};

// The values are kumiko_events' TRIGGER parameter.
enum class Trigger : std::uint8_t { None, Timer, Hru };

// The events that a core can wait for, apart from a single FIFO.
struct Events {
  Trigger trigger = Trigger::None;
  std::uint64_t timer_cycles = 0;
  bool interrupts = false;  // It has a trigger, or disables its iteration.
  bool timeouts = false;

  [[nodiscard]] bool is_used() const { return interrupts || timeouts; }
};

// Indexed by Side: the bytes at the start of that neighbour's register file that a core can read.
using NeighbourBytes = std::array<std::uint32_t, 2>;

// The memory map of an externally linked program. Its windows are concatenated in one memory for code and data.
struct FlatMap {
  struct Window {
    std::uint32_t start = 0;
    std::uint32_t bytes = 0;

    bool operator==(const Window&) const = default;
  };
  std::vector<Window> windows;
  std::uint32_t entry = 0;
  std::optional<std::uint32_t> tohost;
  std::optional<std::uint32_t> monitor;  // The address of the host monitor, if the program makes system calls.

  bool operator==(const FlatMap&) const = default;
  // Returns the offset in that memory, or all ones if `address` is in no window.
  [[nodiscard]] std::uint32_t get_offset(std::uint32_t address) const {
    std::uint32_t window_offset = 0;
    for (const Window& window : windows) {
      if (address - window.start < window.bytes) return address - window.start + window_offset;
      window_offset += window.bytes;
    }
    return ~0U;
  }
};

struct CoreNeeds {
  bool multiplier = false;
  bool multiplier_high = false;
  bool divider = false;
  bool machine_mode = false;
  bool stack_limit = false;
  bool dma = false;
  bool dma_strides = false;
  bool memory_bursts = false;
  bool counter = false;
  bool counter_high = false;
  bool console = false;
  bool led = false;
  bool shared_memory = false;  // Or a video buffer.
  std::set<std::uint32_t> device_addresses;
  bool any_device = false;  // It may also access addresses in the device window that are not known at compile time.
  bool watches = false;
  std::map<unsigned, std::uint32_t> burst_words;  // The longest burst on each FIFO, by index in Program::fifos.
  unsigned vector_registers = 0;                  // 0: no vector unit.
  unsigned min_banks = 1;
  unsigned vectorised_loop_count = 0;
  double saved_cycles = 0;          // The vectoriser's estimate.
  bool has_unrolled_loops = false;  // CoreTarget::unrolls_nested_loops has enlarged the code.
  VectorFeatures vector;
  NeighbourBytes neighbour_bytes{};
  Events events;

  // Records an access to `address` if that is in a shared window. An empty `address` may be anywhere in them.
  void add_shared_access(std::optional<std::uint32_t> address);
  // Returns true if the process may access the `bytes` from `base`, in the device window.
  [[nodiscard]] bool uses_device(std::uint32_t base, std::uint32_t bytes) const;
};

// A process: a core's firmware, or logic.
struct Firmware {
  std::string name;
  CoreTarget target;
  CoreNeeds needs;
  std::vector<FifoEndpoint> endpoints;

  std::vector<std::uint32_t> code;
  std::uint32_t stack_bytes = 0;
  MemoryImage data;              // Follows the stack.
  std::uint32_t heap_bytes = 0;  // Follows the data.
  std::string boot;
  // If set, `data` is the entire memory, and `code` only a copy of the range from `code_start`.
  std::optional<FlatMap> flat;
  std::uint32_t code_start = 0;
  std::map<std::uint32_t, std::string>
      unsupported_instructions;  // The disassembly of unsupported instructions, by address.

  std::string elf;
  std::map<std::uint32_t, std::string> functions;
  // The addresses of the instructions whose result is a cycle count that diff_PerfCounter measures.
  std::vector<std::uint32_t> region_ends;
  std::vector<SourceLine> lines;
  std::vector<FaultSite> faults;
  Symbols symbols;  // Empty unless requested.

  // If set, there is no memory and no ELF file, and `code` has only a placeholder word for each source location.
  std::shared_ptr<const logic::Logic> logic;
  std::vector<std::string> vectorisation_remarks;  // One line for each loop of the source.
  std::string report;                              // The HLS report of a hardware process.

  [[nodiscard]] std::uint32_t get_instruction_word(std::uint32_t address) const {
    return (address - code_start) / 4 < code.size() ? code[(address - code_start) / 4] : 0;
  }
  [[nodiscard]] std::string format_instruction_at(std::uint32_t address) const;
  [[nodiscard]] std::uint64_t get_memory_bytes() const { return std::uint64_t{stack_bytes} + data.size + heap_bytes; }
  // Returns null unless the instruction comes from the user's source.
  [[nodiscard]] const SourceLine* find_source_line(std::uint32_t address) const;
};

struct FifoDeclaration {
  // A Signal holds only its latest item. A Video stream connects the host to a video unit instead of a core.
  // Two Files FIFOs carry a simulated C program's requests to the host's files, and the responses.
  enum class Kind : std::uint8_t { Fifo, Signal, Video, Files };

  std::string name;
  std::optional<unsigned> sender;  // A core's index, or none for the host.
  std::optional<unsigned> receiver;
  unsigned item_bits = 0;  // 0 for tokens without data.
  bool item_signed = false;
  unsigned depth = 0;    // In items.
  unsigned initial = 0;  // The number of zero items that it holds after reset.
  Kind kind = Kind::Fifo;
  // The sender's close inserts a marker among the items and the receiver's removes it, so a stream can end repeatedly.
  bool has_marks = false;
  bool has_stated_depth = false;  // Otherwise `depth` is only the minimum.

  std::uint32_t item_bytes = 0;
  std::vector<ItemScalar> scalars;  // For the host's files only.
  std::optional<unsigned> type;     // In the types of Program::globals.

  // An item of more than 32 bits is transferred as several words, the lowest first.
  [[nodiscard]] unsigned get_words_per_item() const { return item_bits > 32 ? (item_bits + 31) / 32 : 1; }
  // Returns the bytes that a word occupies in memory.
  [[nodiscard]] unsigned get_word_stride() const { return std::bit_ceil(divide_up(std::clamp(item_bits, 1U, 32U), 8)); }
  [[nodiscard]] bool has_host_endpoint() const { return !sender || !receiver; }
  // Returns true for a FIFO between two processes that has no markers.
  [[nodiscard]] bool is_internal_queue() const { return kind == Kind::Fifo && !has_marks && !has_host_endpoint(); }
};

struct Video {
  unsigned width = 0;
  unsigned height = 0;
  unsigned channels = 1;
  unsigned rows = 0;      // In a block.
  unsigned delay = 0;     // The number of blocks by which the results lag behind the input.
  bool automatic = true;  // The hardware updates and resumes once every `on hru` core is done with a block.
  // The streams, in Program::fifos, of the units that are built.
  std::optional<unsigned> hru;
  std::optional<unsigned> htu;
  unsigned stripe_bytes = 4;  // One word in each bank of shared memory.

  [[nodiscard]] bool is_used() const { return hru || htu; }
  [[nodiscard]] std::uint32_t get_block_bytes() const { return width * channels * rows; }
  [[nodiscard]] std::uint32_t get_frame_bytes() const { return width * channels * height; }
  [[nodiscard]] std::uint32_t get_buffer_bytes() const {
    return std::max(2 * stripe_bytes, round_up(get_block_bytes(), stripe_bytes));
  }
};

// A semaphore or a barrier.
struct SyncPrimitive {
  std::string name;
  bool is_barrier = false;
  bool is_reusable = true;  // A barrier counts an early signal for its next phase. Those of Kumiko 0.1.0 drop it.
};

// GPIO: a `register` on pins, lowest bit first.
struct PinRegister {
  std::string name;
  unsigned bits = 0;
  bool is_input = false;
  std::vector<std::string> pins;  // Connector positions in a Program, and package pins in a Hardware.
  std::string location;
};

// The shared devices, apart from the console and the LED port.
struct Devices {
  Video video;
  std::vector<SyncPrimitive> sync_primitives;
  std::vector<PinRegister> pins;
  bool restarts = false;
  std::vector<DeviceInstance> instances;  // Of every other type of device.

  // Returns the first element of `instances` that has that type, or null.
  [[nodiscard]] const DeviceInstance* find_instance(std::string_view type) const {
    const auto found = std::ranges::find(instances, type, &DeviceInstance::type);
    return found == instances.end() ? nullptr : &*found;
  }
  // Returns the source location of the pin register or the instance that has the package pin `pin_name`.
  [[nodiscard]] std::optional<std::string> find_pin_user(const std::string& pin_name) const;
  DeviceInstance& get_or_add_instance(std::string_view type) {
    const auto found = std::ranges::find(instances, type, &DeviceInstance::type);
    return found != instances.end() ? *found
                                    : instances.emplace_back(DeviceInstance{std::string(type), std::string(type)});
  }
};

struct SourceText {
  std::string path;
  std::string text;
};

struct Program {
  std::vector<Firmware> cores;  // The hardware processes come last.
  std::vector<FifoDeclaration> fifos;
  Devices devices;
  MemoryImage shared;
  Symbols globals;
  bool shared_preloaded = true;
  bool starts_once = true;
  bool prints_complete_lines = true;               // C and ELF files may leave the last one open.
  std::map<std::string, std::int64_t> parameters;  // Only those that are integers.
  std::vector<SourceText> files;

  // Returns "file:line" of the instruction at `address`, if it comes from the user's source.
  [[nodiscard]] std::optional<std::string> format_source_location(unsigned core, std::uint32_t address) const;
};

}  // namespace kumiko
