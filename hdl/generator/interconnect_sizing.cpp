// Chooses a design's interconnect.
#include "hdl/generator/interconnect_sizing.hpp"

#include <algorithm>
#include <bit>

#include "hdl/generator/resources.hpp"
#include "machine/devices/address_map.hpp"
#include "support/error.hpp"

namespace kumiko {
namespace {

// The limits of a derived depth. Longer vectors still stream at the full rate while both endpoints are active.
constexpr unsigned kMaxDerivedBytes = 1 << 16;
constexpr unsigned kMaxDerivedBytesOnChip = 2048;

struct FifoBursts {
  std::uint32_t max_words = 0;
  unsigned max_lanes = kVectorRegisterBytes;  // The elements in a word of the narrowest mover.
};

std::vector<FifoBursts> list_fifo_bursts(const Hardware& hardware, const Program& program) {
  std::vector<FifoBursts> bursts(hardware.fifos.size());
  for (std::size_t index = 0; index < program.cores.size(); ++index) {
    for (const auto& [fifo, words] : program.cores[index].needs.burst_words)
      bursts[fifo].max_words = std::max(bursts[fifo].max_words, words);
    const CoreHardware& core = hardware.cores[index];
    for (const auto& [fifo, sends, format] : core.endpoints)
      if (format)
        bursts[fifo].max_lanes = std::min(bursts[fifo].max_lanes, core.transfer_bytes / format->element_bytes);
  }
  return bursts;
}

bool uses_region(const CoreNeeds& needs, const DeviceRegion& region) {
  return needs.uses_device(region.range.base, region.range.bytes);
}

}  // namespace

void size_memory_banks(Hardware& hardware, const Program& program, Overrides& overrides) {
  unsigned port_count = 0;
  bool has_movers = false;
  for (const CoreHardware& core : hardware.cores) {
    port_count += core.shared_memory ? 1 : 0;
    if (!core.has_memory_transfers()) continue;
    has_movers = true;
    hardware.shared_word_bytes = std::max(hardware.shared_word_bytes, core.transfer_bytes);
  }
  if (port_count == 0 || (program.shared.size == 0 && !program.devices.video.is_used())) return;
  const SettingKey key{"shared", "", "banks"};
  const unsigned max_banks = std::bit_ceil(port_count);
  const bool prefers_banks = has_movers && !hardware.board.get_architecture().fabric.ram_is_scarce;
  hardware.shared_banks = overrides.get_power_of_two(key, prefers_banks ? max_banks : 1, 1, kMaxCores);
  if (hardware.shared_banks != 1 && hardware.shared_banks < max_banks)
    throw InputError("--set {} must be 1 or at least {}, since shared memory has {} ports; it is {}", key.format_key(),
                     max_banks, port_count, hardware.shared_banks);
}

void size_burst_fifos(Hardware& hardware, const Program& program, Overrides& overrides) {
  const std::vector<FifoBursts> bursts = list_fifo_bursts(hardware, program);
  const std::optional<Chip>& chip = hardware.board.chip;
  for (std::size_t index = 0; index < hardware.fifos.size(); ++index) {
    FifoHardware& fifo = hardware.fifos[index];
    const FifoDeclaration& declaration = fifo.declaration;
    const auto make_key = [&](const char* field) { return SettingKey{"fifos", declaration.name, field}; };
    const bool is_ring = declaration.has_host_endpoint() && hardware.uart_baud != 0;
    if (bursts[index].max_words == 0 || is_ring) continue;

    const FifoHardware smallest = fifo;
    const unsigned stride = declaration.get_word_stride();
    // Room for two vectors lets the sender put one while the receiver has yet to get the previous one.
    if (!declaration.has_stated_depth && !overrides.has_value(make_key("depth"))) {
      const unsigned max_words = (chip ? kMaxDerivedBytesOnChip : kMaxDerivedBytes) / stride;
      fifo.words = std::max(
          fifo.words, round_up(std::min(2 * bursts[index].max_words, max_words), declaration.get_words_per_item()));
    }
    const unsigned max_lanes =
        declaration.initial > 0 ? 1 : std::min(bursts[index].max_lanes, std::bit_floor(fifo.words));
    fifo.lanes = overrides.get_power_of_two(make_key("lanes"), max_lanes, 1, max_lanes);
    if (!overrides.has_value(make_key("storage"))) fifo.storage = choose_fifo_storage(fifo.width, fifo.words);

    const auto exceeds_ram = [&] {
      return chip && chip->architecture.has_exact_ram_model && fifo.storage == Storage::Block &&
             count_total_blocks(hardware).ram > chip->ram_blocks;
    };
    const unsigned min_lanes = overrides.has_value(make_key("lanes")) ? fifo.lanes : 1;
    while (exceeds_ram() && fifo.lanes > min_lanes) fifo.lanes /= 2;
    if (exceeds_ram() && min_lanes == 1) fifo = smallest;
  }
}

void assign_device_ports(Hardware& hardware, const Program& program) {
  const AddressMap address_map(hardware);
  const auto uses_devices = [&](const CoreNeeds& needs) {
    return address_map.get_device_window_bytes() > 0 && (needs.any_device || !needs.device_addresses.empty());
  };
  // A bus with one port is point to point already.
  const bool has_contention = std::ranges::count_if(program.cores, [&](const Firmware& process) {
                                return uses_devices(process.needs) || process.needs.console || process.needs.led;
                              }) > 1;
  unsigned port_count = 0;
  for (std::size_t index = 0; index < hardware.cores.size(); ++index) {
    CoreHardware& core = hardware.cores[index];
    const CoreNeeds& needs = program.cores[index].needs;
    core.devices = uses_devices(needs);
    bool needs_bus = needs.console || needs.led;
    for (const DeviceRegion& region : address_map.get_regions()) {
      if (region.is_buffer || region.spec->bus != DeviceBus::Shared || !uses_region(needs, region)) continue;
      const auto is_user = [&](const Firmware& process) { return uses_region(process.needs, region); };
      const bool is_direct =
          has_contention && region.spec->can_be_direct && std::ranges::count_if(program.cores, is_user) == 1;
      if (is_direct) core.direct_devices.push_back(region.range.base);
      needs_bus = needs_bus || !is_direct;
    }
    if (needs_bus) core.device_port = port_count++;
  }
  hardware.count_ports();
}

}  // namespace kumiko
