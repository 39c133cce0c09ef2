// Counts the RAM, SPRAM and DSP blocks of each component of a design, and estimates its logic cells.
#include "hdl/generator/resources.hpp"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "machine/counters.hpp"
#include "machine/json/hardware_json.hpp"

namespace kumiko {
namespace {

std::string format_block_kind_overutilisation(const Hardware& hardware, std::string_view kind,
                                              unsigned BlockUse::* count, unsigned available, std::string_view advice) {
  const unsigned required = count_total_blocks(hardware).*count;
  if (required <= available) return "";
  constexpr std::size_t kMaxListedComponents = 8;
  std::vector<BlockUse> components = count_blocks_by_component(hardware);
  std::erase_if(components, [&](const BlockUse& component) { return component.*count == 0; });
  std::ranges::stable_sort(components, std::greater(), count);
  std::string text = fmt::format("the design does not fit {}: it needs {} {} blocks, and the chip has {}\n",
                                 hardware.board.name, required, kind, available);
  for (std::size_t index = 0; index < std::min(components.size(), kMaxListedComponents); ++index)
    text += fmt::format("  {:4}  {}\n", components[index].*count, components[index].component);
  if (components.size() > kMaxListedComponents)
    text += fmt::format("        and {} smaller components\n", components.size() - kMaxListedComponents);
  return text + std::string(advice);
}

// Returns a count of 18 Kbit blocks, each of which holds 2,048 bytes. A memory that fills no block may be built from
// LUTs.
unsigned estimate_min_ram_blocks(const Hardware& hardware) {
  constexpr std::uint32_t kBlockBytes = 2048;
  unsigned blocks = (hardware.shared.bytes / kBlockBytes) + (2 * (hardware.get_hru_bytes() / kBlockBytes)) +
                    (hardware.get_htu_bytes() / kBlockBytes);
  for (const FifoHardware& fifo : hardware.fifos)
    if (fifo.storage == Storage::Block) blocks += fifo.words * fifo.width / (9 * kBlockBytes);
  for (const CoreHardware& core : hardware.cores) {
    if (core.netlist) {
      for (const logic::Memory& memory : core.netlist->memories)
        blocks += std::uint64_t{memory.words} * memory.bits / 9 / kBlockBytes;
      continue;
    }
    blocks += (core.code_bytes / kBlockBytes) + (core.boot_bytes / kBlockBytes);
    blocks += hardware.board.get_architecture().has_byte_write_ram
                  ? core.data.bytes / kBlockBytes
                  : 1 + (4 * divide_up(core.data.bytes, 4 * kBlockBytes));
  }
  return blocks;
}

// A logic cell has one flip-flop and one bit of an adder.
std::uint64_t count_register_or_adder_bits(const logic::Logic& netlist) {
  std::uint64_t register_bits = 0;
  std::uint64_t adder_bits = 0;
  for (const logic::Node& node : netlist.nodes) {
    if (node.op == logic::Op::Register) register_bits += node.bits;
    if (node.op == logic::Op::Add || node.op == logic::Op::Subtract) adder_bits += node.bits;
  }
  return std::max(register_bits, adder_bits);
}

// The constants are below the smallest measured sizes in 4-input LUTs.
std::uint64_t estimate_min_logic_cells(const Hardware& hardware) {
  constexpr unsigned kCoreCells = 900;
  constexpr unsigned kDividerCells = 200;
  constexpr unsigned kLaneCells = 400;
  constexpr unsigned kProductCells = 300;  // A multiplier in LUTs, instead of a DSP block.
  const bool has_dsp = hardware.board.chip.value_or(Chip{}).dsp_blocks > 0;
  const ChipArchitecture architecture = hardware.board.get_architecture();
  std::uint64_t cells = 0;
  for (const CoreHardware& core : hardware.cores) {
    cells += (core.logic ? 0 : kCoreCells) + (core.divider ? kDividerCells : 0) + (core.lanes * kLaneCells);
    if (!has_dsp) cells += std::uint64_t{count_vector_dsp_blocks(core)} * kProductCells;
    if (core.netlist) cells += count_register_or_adder_bits(*core.netlist);
  }
  for (const FifoHardware& fifo : hardware.fifos)
    if (fifo.storage == Storage::Logic && !architecture.has_distributed_ram)
      cells += std::uint64_t{fifo.words} * fifo.width;
  return cells / architecture.lut4s_per_logic_cell;
}

// The costs are in 4-input LUTs for each 32-bit lane, and are near the largest measured ones.
unsigned estimate_max_vector_cells(const CoreHardware& core, bool has_dsp) {
  constexpr unsigned kBaseCells = 480;
  constexpr unsigned kMinCells = 850;
  constexpr unsigned kLaneSizeCells = 70;
  constexpr unsigned kFeatureCells = 35;  // An operation, a conversion or a modifier.
  constexpr unsigned kShifterCells = 130;
  constexpr unsigned kByteProductCells = 320;
  constexpr unsigned kProductCells = 800;  // In LUTs, instead of a DSP block.
  const VectorFeatures& features = core.vector;
  unsigned cells = kBaseCells + (features.has_operation(VectorOperation::Multiply, 0) ? kByteProductCells : 0);
  for (unsigned size = 0; size < 3; ++size) {
    if (features.operations.at(size) != 0) cells += kLaneSizeCells;
    for (const VectorOperation shift : {VectorOperation::ShiftLeft, VectorOperation::ShiftRight})
      if (features.has_operation(shift, size)) cells += kShifterCells;
  }
  cells += kFeatureCells * list_feature_names(features).size();
  return (core.lanes * std::max(kMinCells, cells)) + (has_dsp ? 0 : count_vector_dsp_blocks(core) * kProductCells);
}

}  // namespace

BlockUse count_memory_blocks(const std::string& component, const Memory& memory, unsigned word_bytes) {
  const unsigned words = memory.bytes / word_bytes;
  const std::string name = fmt::format("{} ({} bytes)", component, memory.bytes);
  if (memory.storage == Storage::Spram)
    return {.component = name, .spram = word_bytes / 2 * divide_up(words, kSpramWords)};
  return {.component = name, .ram = word_bytes / 2 * divide_up(words, kRamBlockWords)};
}

unsigned count_vector_dsp_blocks(const CoreHardware& core) {
  const VectorFeatures& features = core.vector;
  using enum VectorOperation;
  const bool has_16_bit_products =
      features.has_operation(Multiply, 1) || features.has_operation(Dot, 1) || features.has_operation(MultiplyHigh, 1);
  const unsigned shared_products = has_16_bit_products ? 2 : features.has_operation(MultiplyWide, 2) ? 1 : 0;
  return core.lanes *
         (shared_products + (features.has_operation(Multiply, 2) ? 3 : 0) + (features.has_operation(Dot, 0) ? 2 : 0));
}

unsigned count_multiplier_dsp_blocks(const CoreHardware& core) { return core.multiplier_high ? 4 : 3; }

std::vector<BlockUse> count_blocks_by_component(const Hardware& hardware) {
  std::vector<BlockUse> components;
  const bool has_dsp = hardware.board.chip && hardware.board.chip->dsp_blocks > 0;
  for (const CoreHardware& core : hardware.cores) {
    if (core.logic) {
      components.push_back({.component = core.name + "'s arrays", .ram = core.logic->ram_blocks});
      components.push_back({.component = core.name + "'s multipliers", .dsp = has_dsp ? core.logic->multipliers : 0});
      continue;
    }
    components.push_back({.component = core.name + "'s registers", .ram = 4});
    // Fetching is a second read port, and so a second copy, of a flat memory.
    components.push_back(
        count_memory_blocks(core.name + "'s code", {.bytes = core.flat ? core.data.bytes : core.code_bytes}, 4));
    components.push_back(
        count_memory_blocks(core.name + "'s variables and stack", core.data, core.get_memory_word_bytes()));
    components.push_back({.component = core.name + "'s initial values", .ram = count_ram_blocks(8, core.boot_bytes)});
    if (has_dsp && core.multiplier == Multiplier::Parallel)
      components.push_back({.component = core.name + "'s multiplier", .dsp = count_multiplier_dsp_blocks(core)});
    if (core.lanes == 0) continue;
    for (const std::uint32_t bytes : core.neighbour_bytes)
      components.push_back(count_memory_blocks(core.name + "'s copy of a neighbour's registers", {.bytes = bytes},
                                               core.get_vector_bytes()));
    const unsigned blocks_per_read_port =
        count_memory_blocks("", {.bytes = core.banks * kBankBytes}, core.get_vector_bytes()).ram;
    components.push_back({.component = core.name + "'s vector unit",
                          .ram = 2 * blocks_per_read_port,
                          .dsp = has_dsp ? count_vector_dsp_blocks(core) : 0});
  }
  const unsigned stripe_bytes = hardware.shared_word_bytes * hardware.shared_banks;
  components.push_back(count_memory_blocks("the globals", hardware.shared, stripe_bytes));
  components.push_back({.component = "the HRU's two blocks (__IMAGE_ROWS sizes them)",
                        .ram = 2 * count_memory_blocks("", {.bytes = hardware.get_hru_bytes()}, stripe_bytes).ram});
  components.push_back(count_memory_blocks("the HTU's block", {.bytes = hardware.get_htu_bytes()}, stripe_bytes));
  for (const FifoHardware& fifo : hardware.fifos) {
    if (fifo.storage == Storage::Block)
      components.push_back({.component = "FIFO " + fifo.declaration.name,
                            .ram = count_ram_blocks(fifo.width * fifo.lanes, divide_up(fifo.words, fifo.lanes))});
  }
  if (choose_fifo_storage(8, hardware.console_depth) == Storage::Block)
    components.push_back({.component = "the console", .ram = count_ram_blocks(8, hardware.console_depth)});
  return components;
}

BlockUse count_total_blocks(const Hardware& hardware) {
  BlockUse total;
  for (const BlockUse& component : count_blocks_by_component(hardware)) {
    total.ram += component.ram;
    total.spram += component.spram;
    total.dsp += component.dsp;
  }
  return total;
}

std::string format_block_overutilisation(const Hardware& hardware) {
  if (!hardware.board.chip) return "";
  Chip chip = *hardware.board.chip;
  if (!chip.architecture.has_exact_ram_model) chip.ram_blocks = ~0U;
  std::string message;
  for (const std::string& text : {
           format_block_kind_overutilisation(hardware, "SPRAM", &BlockUse::spram, chip.spram_blocks,
                                             "Use smaller vectors, or stream the data through a host FIFO."),
           format_block_kind_overutilisation(hardware, "RAM", &BlockUse::ram, chip.ram_blocks, kRamAdvice),
           format_block_kind_overutilisation(hardware, "DSP", &BlockUse::dsp, chip.dsp_blocks, kDspAdvice),
       }) {
    if (!text.empty()) message += (message.empty() ? "" : "\n") + text;
  }
  return message;
}

std::string estimate_overutilisation(const Hardware& hardware) {
  if (std::string message = format_block_overutilisation(hardware); !message.empty() || !hardware.board.chip)
    return message;
  const Chip& chip = *hardware.board.chip;
  const auto format_message = [&](std::uint64_t required, const char* resource, unsigned available) {
    return fmt::format("the design does not fit {}: it needs an estimated {} {} or more, and the chip has {}\n",
                       hardware.board.name, required, resource, available);
  };
  if (const unsigned blocks = estimate_min_ram_blocks(hardware);
      !chip.architecture.has_exact_ram_model && blocks > chip.ram_blocks)
    return format_message(blocks, "RAM blocks", chip.ram_blocks) + std::string(kRamAdvice);
  if (const std::uint64_t cells = estimate_min_logic_cells(hardware); cells > chip.logic_cells)
    return format_message(cells, "logic cells", chip.logic_cells) + format_logic_advice(hardware);
  return "";
}

// The constants are near the largest measured sizes, in 4-input LUTs.
bool may_exceed_logic_cells(const Hardware& hardware) {
  constexpr unsigned kCoreCells = 1350;
  constexpr unsigned kArithmeticUnitCells = 250;
  constexpr unsigned kMachineModeCells = 700;
  constexpr unsigned kDmaCells = 400;
  constexpr unsigned kMoverCells = 100;
  constexpr unsigned kCellsPerMoverByte = 50;
  constexpr unsigned kCellsPerFifoByte = 40;
  constexpr unsigned kFifoCells = 60;
  constexpr unsigned kLinkCells = 450;
  constexpr unsigned kVideoCells = 150;
  constexpr unsigned kCellsPerVideoByte = 40;
  constexpr unsigned kLogicOverhead = 3;  // The ratio of all cells to those that hold registers or adders.
  if (!hardware.board.chip) return false;
  std::uint64_t cells =
      (hardware.has_link() ? kLinkCells : 0) + (list_counters(hardware).size() * 2 * hardware.counter_bits);
  for (const CoreHardware& core : hardware.cores) {
    if (core.netlist) {
      cells += kLogicOverhead * count_register_or_adder_bits(*core.netlist);
      continue;
    }
    cells += kCoreCells + estimate_max_vector_cells(core, hardware.board.chip->dsp_blocks > 0) +
             (core.divider ? kArithmeticUnitCells : 0) +
             (core.multiplier == Multiplier::None ? 0 : kArithmeticUnitCells) +
             (core.machine_mode ? kMachineModeCells : 0) + (core.dma == Dma::None ? 0 : kDmaCells);
    if (core.has_bursts() || core.dma != Dma::None) cells += kMoverCells + (kCellsPerMoverByte * core.transfer_bytes);
  }
  for (const FifoHardware& fifo : hardware.fifos)
    cells += kFifoCells + (fifo.lanes > 1 ? kCellsPerFifoByte * fifo.lanes * fifo.get_word_bytes() : 0);
  if (const Video& video = hardware.devices.video; video.is_used())
    cells += kVideoCells + (kCellsPerVideoByte * video.stripe_bytes);
  return cells / hardware.board.get_architecture().lut4s_per_logic_cell > hardware.board.chip->logic_cells;
}

std::string format_logic_advice(const Hardware& hardware) {
  std::string advice;
  const auto core_count =
      std::ranges::count(hardware.cores, false, [](const auto& core) { return core.logic.has_value(); });
  if (core_count > 1)
    advice += fmt::format("  use fewer than {} cores: each takes 1,000 to 1,600 logic cells\n", core_count);
  for (const CoreHardware& core : hardware.cores) {
    if (core.logic)
      advice += fmt::format("  see which lines of {} cost most, in its report in firmware/; each call is a copy\n",
                            core.name);
    if (core.lanes > 0)
      advice += fmt::format("  shrink {0}'s vector unit with --set 'cores.{0}.lanes={1}', or use fewer element types\n",
                            core.name, core.lanes / 2);
    if (core.has_bursts())
      advice += fmt::format("  omit {0}'s bursts with --set 'cores.{0}.burst_bytes=0'\n", core.name);
    if (core.divider) advice += fmt::format("  avoid / and % in {}: its divider takes about 250\n", core.name);
  }
  if (std::ranges::any_of(hardware.fifos, [](const auto& fifo) { return fifo.storage == Storage::Logic; }))
    advice += "  use fewer or narrower FIFOs, or --set 'fifos.*.storage=block'\n";
  return advice;
}

}  // namespace kumiko
