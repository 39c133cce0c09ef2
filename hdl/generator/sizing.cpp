// Chooses the hardware for a program.
#include "hdl/generator/sizing.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "hdl/generator/interconnect_sizing.hpp"
#include "hdl/generator/resources.hpp"
#include "hdl/generator/wiring.hpp"
#include "machine/core_features.hpp"
#include "machine/counters.hpp"
#include "machine/devices/leds.hpp"
#include "machine/json/hardware_json.hpp"
#include "machine/serial_link.hpp"
#include "support/error.hpp"

namespace kumiko {
namespace {

// A memory of more bytes than this goes to SPRAM even if block RAM could hold it.
constexpr std::uint32_t kLargeMemoryBytes = 4096;
constexpr unsigned kMaxFifoWords = 1U << 21;

std::uint32_t get_required_data_bytes(const Firmware& firmware) {
  return static_cast<std::uint32_t>(firmware.get_memory_bytes());
}

class Sizer {
 public:
  Sizer(const Program& program, const Board& board, const Clock& clock, Overrides overrides, CoreTarget limits)
      : program_(program), overrides_(std::move(overrides)), limits_(limits) {
    hardware_.board = board;
    hardware_.clock = clock;
    hardware_.devices = program.devices;
  }

  Hardware size_design() {
    fills_by_loader_ =
        hardware_.board.uart_baud != 0 && !hardware_.board.reset && overrides_.get_flag(make_fills_spram_key(), false);
    hardware_.loader = overrides_.get_flag({"loader", "", "present"}, fills_by_loader_);
    for (const FifoDeclaration& fifo : program_.fifos)
      has_counters_ = are_counters_requested("fifos", fifo.name) || has_counters_;
    for (const Firmware& core : program_.cores)
      has_counters_ = are_counters_requested("cores", core.name) || has_counters_;
    if (has_counters_)
      hardware_.counter_bits = overrides_.get_integer(
          {"counters", "", "bits"}, hardware_.board.chip ? 32 : kSimulatedCounterBits, 8, 8 * kCounterBytes);
    size_uart();
    choose_standalone();
    for (const FifoDeclaration& fifo : program_.fifos) hardware_.fifos.push_back(size_fifo(fifo));
    for (const Firmware& firmware : program_.cores) hardware_.cores.push_back(size_core(firmware));
    check_neighbours();
    choose_multipliers();
    size_memory_banks(hardware_, program_, overrides_);
    hardware_.count_ports();
    assign_memories();
    size_ports();
    shrink_outgoing_rings();
    size_burst_fifos(hardware_, program_, overrides_);
    configure_devices(hardware_, program_, overrides_);
    assign_device_ports(hardware_, program_);
    hardware_.id = compute_design_id(hardware_);
    overrides_.reject_unused();
    return hardware_;
  }

 private:
  // One of the memories that SPRAM could hold.
  struct Candidate {
    Memory* memory;
    SettingKey bytes_key;
    SettingKey storage_key;
    std::uint32_t required_bytes;
    std::size_t initial_bytes;
    unsigned word_bytes;  // Of all banks together.
  };

  [[nodiscard]] Chip get_chip() const { return hardware_.board.chip.value_or(Chip{}); }

  bool is_needed_by_any_core(bool CoreNeeds::* need) const {
    return std::ranges::any_of(program_.cores, [&](const Firmware& core) { return core.needs.*need; });
  }

  bool are_counters_requested(const char* section, const std::string& name) {
    return overrides_.get_flag({section, name, "counters"}, false);
  }

  // Rounds up to `block_bytes`. Without a chip, the default is a power of two, so that most edits to the program leave
  // the compiled Verilog model valid.
  std::uint32_t choose_memory_bytes(const SettingKey& key, std::uint32_t required_bytes, std::uint32_t block_bytes) {
    const std::uint32_t default_value =
        hardware_.board.chip ? required_bytes : std::bit_ceil(std::max(required_bytes, kLargeMemoryBytes));
    return round_up(std::max(1U, overrides_.get_integer(key, default_value, required_bytes, kMaxMemoryBytes)),
                    block_bytes);
  }

  void size_uart() {
    const SettingKey key{"uart", "", "baud"};
    const std::uint32_t hz = hardware_.clock.hz;
    const Board& board = hardware_.board;
    hardware_.uart_baud =
        board.chip && board.uart_baud == 0 ? 0 : overrides_.get_integer(key, board.uart_baud, board.chip ? 300 : 0, hz);
    const auto host_fifos = std::ranges::count_if(program_.fifos, &FifoDeclaration::has_host_endpoint);
    const bool needs_uart =
        is_needed_by_any_core(&CoreNeeds::console) || host_fifos > 0 || hardware_.loader || has_counters_;
    if (needs_uart && hardware_.uart_baud == 0 && (board.chip || hardware_.loader))
      throw InputError("{} has no UART, which text, host FIFOs, the loader and performance counters need", board.name);
    if (!needs_uart) hardware_.uart_baud = 0;
    if (hardware_.uart_baud == 0) return;
    if (std::ranges::count(program_.fifos, FifoDeclaration::Kind::Files, &FifoDeclaration::kind) > 0)
      throw InputError("a design with a UART cannot reach the host's files; use --target fpga");

    if (!can_make_baud(hz, hardware_.uart_baud))
      throw InputError(
          "a {:g} MHz clock cannot make {} baud: a bit must be at least 8 cycles long and within 2.5% of an "
          "integer number of cycles; change --clock or --set {}",
          hardware_.clock.get_mhz(), hardware_.uart_baud, key.format_key());
    if (host_fifos > serial_link::kMaxFifos)
      throw InputError("the serial link carries at most {} host FIFOs", serial_link::kMaxFifos);
  }

  // Without a board, a program that has only hardware processes is standalone by default.
  void choose_standalone() {
    if (hardware_.board.chip || hardware_.uart_baud != 0) return;
    const auto make_key = [](const char* field) { return SettingKey{"standalone", "", field}; };
    if (!overrides_.get_flag(make_key("present"), program_.cores.front().logic != nullptr)) return;
    hardware_.standalone = {overrides_.get_choice(make_key("reset"), false, kResetNames),
                            overrides_.get_choice(make_key("reset_style"), false, kResetStyles)};
  }

  FifoHardware size_fifo(const FifoDeclaration& declaration) {
    FifoHardware fifo{.declaration = declaration, .width = std::clamp(declaration.item_bits, 1U, 32U)};
    if (declaration.kind == FifoDeclaration::Kind::Signal) {
      fifo.words = declaration.get_words_per_item();
      return fifo;
    }
    const unsigned words_per_item = declaration.get_words_per_item();
    const bool is_ring = declaration.has_host_endpoint() && hardware_.uart_baud != 0;
    // Two words let a stream port transfer in every cycle, as logic can.
    const std::optional<unsigned> process_index = declaration.sender ? declaration.sender : declaration.receiver;
    const unsigned min_depth =
        declaration.has_host_endpoint() && program_.cores[*process_index].logic ? divide_up(2, words_per_item) : 1;
    const unsigned default_value =
        std::max(declaration.depth, is_ring ? serial_link::kDefaultDepth / words_per_item : min_depth);
    const unsigned max_depth = (is_ring ? serial_link::kMaxDepth : kMaxFifoWords) / words_per_item;
    if (default_value > max_depth)
      throw InputError("the serial link's FIFOs hold at most {} words, and {} would hold more", serial_link::kMaxDepth,
                       declaration.name);
    fifo.words = words_per_item * overrides_.get_integer({"fifos", declaration.name, "depth"}, default_value,
                                                         std::max(min_depth, declaration.initial), max_depth);
    if (is_ring) fifo.words = std::bit_ceil(std::max(2U, fifo.words));
    fifo.counters =
        declaration.kind == FifoDeclaration::Kind::Fifo && are_counters_requested("fifos", declaration.name);
    fifo.has_separate_clock = hardware_.standalone && declaration.has_host_endpoint() &&
                              declaration.kind == FifoDeclaration::Kind::Fifo &&
                              overrides_.get_flag({"fifos", declaration.name, "own_clock"}, false);
    fifo.storage =
        overrides_.get_choice({"fifos", declaration.name, "storage"}, choose_fifo_storage(fifo.width, fifo.words),
                              std::span(kStorageNames).first(2));
    return fifo;
  }

  [[nodiscard]] unsigned choose_default_lanes() const {
    if (!hardware_.board.chip) return limits_.vector_bytes / 4;
    // With two vector units, the chip cannot fit wide ones; and a 64-bit memory takes all the SPRAM.
    const auto count_cores = [&](const auto& predicate) { return std::ranges::count_if(program_.cores, predicate); };
    if (!get_chip().architecture.fabric.ram_is_scarce) return limits_.vector_bytes / 4;
    const auto vector_unit_count = count_cores([](const Firmware& core) { return core.needs.vector_registers > 0; });
    const auto large_memory_count =
        count_cores([](const Firmware& core) { return get_required_data_bytes(core) > kLargeMemoryBytes; }) +
        (program_.shared.size > kLargeMemoryBytes ? 1 : 0);
    return vector_unit_count > 1 || large_memory_count > 1 ? 1 : limits_.vector_bytes / 4;
  }

  void size_processor(const Firmware& firmware, CoreHardware& core) {
    const CoreNeeds& needs = firmware.needs;
    const auto make_key = [&](const char* field) { return SettingKey{"cores", firmware.name, field}; };
    core.flat = firmware.flat;
    if (!core.flat) {
      core.code_bytes = choose_memory_bytes(make_key("code_bytes"),
                                            4 * static_cast<std::uint32_t>(firmware.code.size()), 4 * kRamBlockWords);
      core.stack_bytes =
          round_up(overrides_.get_integer(make_key("stack_bytes"), firmware.stack_bytes, 16, kMaxMemoryBytes), 16);
    }
    core.heap_bytes = overrides_.get_integer(
        make_key("heap_bytes"), firmware.target.heap_bytes.value_or(firmware.heap_bytes), 0, kMaxMemoryBytes);
    const bool has_one_port = !get_chip().architecture.has_dual_port_ram;
    if (needs.dma)
      core.dma = overrides_.get_choice(make_key("dma"), has_one_port ? Dma::SharedPort : Dma::DedicatedPort,
                                       std::span(kDmaNames).first(has_one_port ? 2 : 3), Dma::SharedPort);
    core.boot_bytes = round_up(static_cast<std::uint32_t>(firmware.boot.size()), 2 * kRamBlockWords);

    core.lanes = overrides_.get_power_of_two(make_key("lanes"), choose_default_lanes(), 0, kMaxLanes);
    const unsigned banks = std::bit_ceil(divide_up(needs.vector_registers, kBankRegisters));
    core.banks = overrides_.get_power_of_two(make_key("banks"), banks, needs.min_banks, kMaxBanks);
    core.vector = needs.vector;
    if (core.lanes == 0 || needs.vector_registers == 0) {
      core.lanes = core.banks = 0;
      core.vector = {};
    }

    for (const Side side : {Lower, Upper})
      if (const std::uint32_t bytes = needs.neighbour_bytes.at(side); bytes > 0)
        core.neighbour_bytes.at(side) = std::max(2 * kVectorRegisterBytes, std::bit_ceil(bytes));
  }

  // make_design compiles the firmware again if it has bursts that are omitted here.
  void size_transfers(const Firmware& firmware, CoreHardware& core) {
    const auto make_key = [&](const char* field) { return SettingKey{"cores", firmware.name, field}; };
    // A core without a vector unit gets the width that one would have, unless that costs scarce RAM.
    const unsigned default_lanes = get_chip().architecture.fabric.ram_is_scarce ? 1 : choose_default_lanes();
    const unsigned lanes =
        core.lanes > 0 ? core.lanes : overrides_.get_power_of_two(make_key("lanes"), default_lanes, 0, kMaxLanes);
    const unsigned bytes =
        overrides_.get_power_of_two(make_key("burst_bytes"), std::min(limits_.burst_bytes, 4 * std::max(1U, lanes)), 0,
                                    core.lanes > 0 ? core.get_vector_bytes() : 4 * kMaxLanes);
    if (bytes == 1 || bytes == 2)
      throw InputError("--set {} must be 0 or at least 4, and is {}", make_key("burst_bytes").format_key(), bytes);
    core.transfer_bytes = std::max(4U, bytes);
    core.memory_bursts = core.memory_bursts && bytes > 0;
    // The serial link is far slower than a scalar loop.
    for (FifoEndpoint& endpoint : core.endpoints)
      if (bytes == 0 || (hardware_.uart_baud != 0 && program_.fifos[endpoint.fifo].has_host_endpoint()))
        endpoint.bursts.reset();
    if (!core.has_bursts() && core.dma == Dma::None) core.transfer_bytes = 4;
  }

  CoreHardware size_core(const Firmware& firmware) {
    const CoreNeeds& needs = firmware.needs;
    CoreHardware core{.name = firmware.name, .netlist = firmware.logic};
    if (firmware.logic) {
      core.logic = make_summary(*firmware.logic);
      core.logic->max_multipliers = firmware.target.multipliers;
      core.divider = firmware.logic->divider_bits > 0;
    } else {
      size_processor(firmware, core);
    }
    for (const CoreFeature& feature : kCoreFeatures) {
      if (!feature.applies_to(core)) continue;
      const bool is_required = needs.*feature.is_required;
      core.*feature.is_built = feature.is_settable
                                   ? overrides_.get_flag({"cores", core.name, std::string(feature.key)}, is_required)
                                   : is_required;
    }
    core.events = needs.events;
    core.endpoints = firmware.endpoints;
    if (!core.logic) size_transfers(firmware, core);
    core.counters = are_counters_requested("cores", firmware.name);
    return core;
  }

  void check_neighbours() const {
    for (unsigned index = 0; index < hardware_.cores.size(); ++index) {
      const CoreHardware& core = hardware_.cores[index];
      for (const Side side : {Lower, Upper}) {
        if (core.neighbour_bytes.at(side) == 0) continue;
        const CoreHardware& other = hardware_.cores.at(get_neighbour_index(index, side));
        if (core.lanes == 0 || other.lanes != core.lanes)
          throw InputError(
              "{} reads the vector registers of {}, so both need the same number of lanes, and at least 1; they have "
              "{} and {}",
              core.name, other.name, core.lanes, other.lanes);
      }
    }
  }

  // Removes multipliers one at a time from the process that has the most surplus. Those that exceed `available` in
  // the end are built from logic cells.
  void share_multipliers(unsigned available) {
    // A signed multiplier cannot compute unsigned products.
    const auto get_min_multipliers = [](const CoreHardware& core) {
      return static_cast<unsigned>(std::set(core.netlist->multipliers.begin(), core.netlist->multipliers.end()).size());
    };
    const auto count_surplus = [&](const CoreHardware& core) {
      return core.logic ? core.logic->multipliers - get_min_multipliers(core) : 0;
    };
    unsigned total = 0;
    for (CoreHardware& core : hardware_.cores) {
      if (!core.logic) continue;
      unsigned& count = core.logic->multipliers;
      count = std::clamp(overrides_.get_integer({"cores", core.name, "multipliers"}, count, 1, 64),
                         get_min_multipliers(core), count);
      total += count;
    }
    for (; hardware_.board.chip && total > available; --total) {
      CoreHardware& largest_user = *std::ranges::max_element(hardware_.cores, {}, count_surplus);
      if (count_surplus(largest_user) == 0) return;
      --largest_user.logic->multipliers;
    }
  }

  // The vector units get DSP blocks first, and then the hardware processes.
  void choose_multipliers() {
    unsigned used_dsp_blocks = 0;
    for (const CoreHardware& core : hardware_.cores) used_dsp_blocks += count_vector_dsp_blocks(core);
    share_multipliers(get_chip().dsp_blocks - std::min(used_dsp_blocks, get_chip().dsp_blocks));
    for (const CoreHardware& core : hardware_.cores) used_dsp_blocks += core.logic ? core.logic->multipliers : 0;
    for (std::size_t index = 0; index < hardware_.cores.size(); ++index) {
      CoreHardware& core = hardware_.cores[index];
      if (core.logic) continue;
      const bool needs_multiplier = program_.cores[index].needs.multiplier || core.multiplier_high;
      const bool has_capacity =
          !hardware_.board.chip || used_dsp_blocks + count_multiplier_dsp_blocks(core) <= get_chip().dsp_blocks;
      const Multiplier min_multiplier = needs_multiplier ? Multiplier::Serial : Multiplier::None;
      core.multiplier = overrides_.get_choice({"cores", core.name, "multiplier"},
                                              needs_multiplier && has_capacity ? Multiplier::Parallel : min_multiplier,
                                              kMultiplierNames, min_multiplier);
      if (core.multiplier == Multiplier::Parallel) used_dsp_blocks += count_multiplier_dsp_blocks(core);
    }
  }

  void assign_storage(const Candidate& candidate, Storage storage) {
    const std::uint32_t words = storage == Storage::Spram ? kSpramWords : kRamBlockWords;
    const std::uint32_t block_bytes =
        hardware_.board.chip ? words * candidate.word_bytes : std::max(kVectorRegisterBytes, 2 * candidate.word_bytes);
    // A reset button does not restore the contents that the bitstream gave to a memory.
    InitSource init_source =
        storage == Storage::Spram || hardware_.can_be_reset() ? InitSource::BootRom : InitSource::Bitstream;
    if (storage == Storage::Spram && fills_by_loader_) init_source = InitSource::Loader;
    *candidate.memory = {choose_memory_bytes(candidate.bytes_key, candidate.required_bytes, block_bytes), storage,
                         init_source};
  }

  void assign_memories() {
    std::vector<Candidate> candidates;
    for (std::size_t index = 0; index < hardware_.cores.size(); ++index) {
      CoreHardware& core = hardware_.cores[index];
      const Firmware& firmware = program_.cores[index];
      if (core.logic) continue;
      // An externally linked program has no start-up code that copies from a boot ROM.
      if (core.flat) {
        core.data = {choose_memory_bytes({"cores", core.name, "data_bytes"}, firmware.data.size, 4 * kRamBlockWords)};
        continue;
      }
      candidates.push_back({&core.data,
                            {"cores", core.name, "data_bytes"},
                            {"cores", core.name, "data_storage"},
                            get_required_data_bytes(firmware),
                            firmware.data.count_nonzero_bytes(),
                            core.get_memory_word_bytes()});
    }
    if (is_needed_by_any_core(&CoreNeeds::shared_memory) && program_.shared.size > 0)
      candidates.push_back({&hardware_.shared,
                            {"shared", "", "bytes"},
                            {"shared", "", "storage"},
                            program_.shared.size,
                            program_.shared.count_nonzero_bytes(),
                            hardware_.devices.video.stripe_bytes});
    for (const Candidate& candidate : candidates)
      assign_storage(candidate,
                     overrides_.get_choice(candidate.storage_key, Storage::Block, kStorageNames, Storage::Block));

    // Without the loader, the initial values still occupy block RAM, so only the remaining bytes are saved.
    const auto get_saved_bytes = [&](const Candidate& candidate) {
      return candidate.memory->bytes - (fills_by_loader_ ? 0 : candidate.initial_bytes);
    };
    std::ranges::stable_sort(candidates, std::greater(), get_saved_bytes);
    for (const Candidate& candidate : candidates) {
      const BlockUse used = count_total_blocks(hardware_);
      const bool prefers_spram = get_saved_bytes(candidate) > kLargeMemoryBytes || used.ram > get_chip().ram_blocks;
      const bool has_capacity = used.spram + (candidate.word_bytes / 2) <= get_chip().spram_blocks;
      if (prefers_spram && has_capacity && !overrides_.has_value(candidate.storage_key))
        assign_storage(candidate, Storage::Spram);
    }
  }

  void size_ports() {
    const bool uses_leds = is_needed_by_any_core(&CoreNeeds::led);
    hardware_.led_width =
        overrides_.get_integer({"led", "", "width"}, uses_leds ? leds::kMaxWidth : 0, 0, leds::kMaxWidth);
    if (!uses_leds) hardware_.led_width = 0;
    if (!is_needed_by_any_core(&CoreNeeds::console)) return;
    // A deep console FIFO lets the cores continue while the UART transmits.
    const bool is_deep = hardware_.uart_baud != 0 && (!get_chip().architecture.has_exact_ram_model ||
                                                      count_total_blocks(hardware_).ram < get_chip().ram_blocks);
    hardware_.console_depth =
        overrides_.get_integer({"console", "", "depth"}, is_deep ? 512 : 2, 2, serial_link::kMaxDepth);
    if (hardware_.has_link()) hardware_.console_depth = std::bit_ceil(hardware_.console_depth);
  }

  // A shallow FIFO to the host is slow, but better than a design that does not fit.
  void shrink_outgoing_rings() {
    for (const unsigned index : hardware_.list_host_outputs()) {
      FifoHardware& fifo = hardware_.fifos[index];
      const FifoDeclaration& declaration = fifo.declaration;
      if (!get_chip().architecture.has_exact_ram_model || count_total_blocks(hardware_).ram <= get_chip().ram_blocks)
        return;
      if (overrides_.has_value({"fifos", declaration.name, "depth"}) ||
          overrides_.has_value({"fifos", declaration.name, "storage"}))
        continue;
      fifo.words = std::max(std::bit_ceil(declaration.depth * declaration.get_words_per_item()),
                            std::bit_floor(64 / fifo.width));
      fifo.storage = choose_fifo_storage(fifo.width, fifo.words);
    }
  }

  const Program& program_;
  Overrides overrides_;
  CoreTarget limits_;
  Hardware hardware_;
  bool fills_by_loader_ = false;
  bool has_counters_ = false;
};

}  // namespace

Hardware size_hardware(const Program& program, const Board& board, const Clock& clock, Overrides overrides,
                       const CoreTarget& limits) {
  return Sizer(program, board, clock, std::move(overrides), limits).size_design();
}

}  // namespace kumiko
