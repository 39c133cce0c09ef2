// Reads and writes the state of a design while it runs.
#include <algorithm>
#include <cstring>

#include "machine/devices/address_map.hpp"
#include "machine/memory_map.hpp"
#include "sim/engine/engine.hpp"
#include "support/error.hpp"

namespace kumiko {

using bench::Poke;
using memory_map::kData, memory_map::kHruBuffer, memory_map::kShared, memory_map::kVectorRegisters;

// Returns an empty span unless the range lies entirely in one memory.
std::span<std::uint8_t> Engine::find_memory(unsigned core, std::uint32_t address, std::size_t bytes) {
  const auto get_slice = [&](std::span<std::uint8_t> memory, std::uint32_t offset) {
    return offset + bytes <= memory.size() ? memory.subspan(offset, bytes) : std::span<std::uint8_t>();
  };
  isim::Core* const processor = isim_.get_core(core);
  if (const auto& flat = hardware_->cores[core].flat; flat && flat->get_offset(address) != ~0U)
    return get_slice(processor->get_memory(), flat->get_offset(address));
  if (address >= kShared)
    return get_slice(isim_.get_interconnect().find_memory(address), address % (kHruBuffer - kShared));
  if (processor == nullptr || hardware_->cores[core].flat) return {};
  return address >= kVectorRegisters ? get_slice(processor->get_vector_registers(), address - kVectorRegisters)
                                     : get_slice(processor->get_memory(), address - kData);
}

std::optional<unsigned> Engine::find_pin_register(std::uint32_t address, std::size_t bytes) const {
  const DeviceRegion* const region = isim_.get_interconnect().get_address_map().find_region(address);
  if (region == nullptr || region->spec->name != "gpio" || address != region->range.base || bytes > 4)
    return std::nullopt;
  return region->instance_index;
}

bool Engine::read_memory(unsigned core, std::uint32_t address, std::span<std::uint8_t> bytes) {
  const Firmware& firmware = program_->cores[core];
  if (const auto memory = find_memory(core, address, bytes.size()); !memory.empty()) {
    std::ranges::copy(memory, bytes.begin());
  } else if (const auto pins = find_pin_register(address, bytes.size())) {
    const bool is_input = hardware_->devices.pins[*pins].is_input;
    const std::uint64_t value = is_input ? get_input_pins(pins) : get_value_at(get_observed().pins[*pins], cycle_);
    std::memcpy(bytes.data(), &value, bytes.size());
  } else if (!firmware.flat && !firmware.logic && address + bytes.size() <= hardware_->cores[core].code_bytes) {
    for (std::uint8_t& byte : bytes) {
      byte = static_cast<std::uint8_t>(firmware.get_instruction_word(address) >> (8 * (address % 4)));
      ++address;
    }
  } else {
    return bytes.empty();
  }
  return true;
}

bool Engine::write_memory(unsigned core, std::uint32_t address, std::span<const std::uint8_t> bytes) {
  if (const auto pins = find_pin_register(address, bytes.size()); pins && hardware_->devices.pins[*pins].is_input) {
    std::uint64_t value = 0;
    std::memcpy(&value, bytes.data(), bytes.size());
    set_pins(pins, value & ((std::uint64_t{1} << hardware_->devices.pins[*pins].bits) - 1));
    return true;
  }
  const std::span<std::uint8_t> memory = find_memory(core, address, bytes.size());
  const bool is_flat = hardware_->cores[core].flat.has_value();
  if (memory.empty() || (!is_flat && address >= kHruBuffer)) return bytes.empty();
  std::ranges::copy(bytes, memory.begin());
  if (!is_flat && address >= kShared) {
    poke_shared(cycle_, address - kShared, bytes);
    return true;
  }
  const bool is_vector = !is_flat && address >= kVectorRegisters;
  auto offset = static_cast<std::uint32_t>(is_vector ? address - kVectorRegisters
                                                     : memory.data() - isim_.get_core(core)->get_memory().data());
  for (std::size_t index = 0; verilog_ && index < bytes.size(); ++index)
    pending_pokes_[core].push_back({is_vector ? Poke::VectorByte : Poke::DataByte, core, offset++, bytes[index]});
  poke_when_paused(core);
  return true;
}

bool Engine::write_register(unsigned core, unsigned index, std::uint32_t value) {
  isim::Core* const processor = isim_.get_core(core);
  if (processor == nullptr || index > kProgramCounter) return false;
  if (value == (index == kProgramCounter ? processor->get_pc() : processor->read_register(index))) return true;
  if (index == 0 || (index == kProgramCounter && !(isim_.is_between_instructions(core) && processor->set_pc(value))))
    return false;
  if (index != kProgramCounter) processor->write_register(index, value);
  if (index != kProgramCounter && verilog_) pending_pokes_[core].push_back({Poke::Register, core, index});
  poke_when_paused(core);
  return true;
}

// A core that is in reset or has stopped needs no pause.
void Engine::poke_when_paused(unsigned core) {
  if (!isim_.pause(core) && verilog_) hold_verilog(core, cycle_, cycle_);
}

// Pokes ISIM's current register values, since a stalled load may have completed after the write was queued.
void Engine::hold_verilog(unsigned core, std::uint64_t from, std::uint64_t until) {
  const isim::Core& processor = *isim_.get_core(core);
  for (std::uint64_t cycle = from; from < until && cycle <= until; ++cycle)
    verilog_->poke(cycle, {Poke::Hold, core, cycle > from ? 1U : 0U, processor.get_pc()});
  for (rtl::Poke& poke : std::exchange(pending_pokes_[core], {})) {
    if (poke.kind == Poke::Register) poke.value = processor.read_register(poke.offset);
    verilog_->poke(until, poke);
  }
}

void Engine::poke_shared(std::uint64_t cycle, std::uint32_t offset, std::span<const std::uint8_t> bytes) {
  for (std::size_t index = 0; verilog_ && index < bytes.size(); ++index)
    verilog_->poke(cycle, {Poke::SharedByte, 0, offset++, bytes[index]});
}

FifoContents Engine::get_fifo_contents(unsigned index) {
  isim::Fifo& fifo = isim_.get_fifo_network().get_fifo(index);
  return {fifo.get_words(cycle_), fifo.count_pops_before(isim::kNever)};
}

void Engine::replace_fifo_contents(unsigned fifo, const std::vector<std::uint32_t>& words) {
  // A burst has aligned its data to the FIFO's lanes, which new contents would shift.
  for (unsigned process = 0; process < hardware_->cores.size(); ++process)
    if (hardware_->fifos[fifo].lanes > 1 && isim_.get_interconnect().is_bursting_on(process, fifo))
      throw InputError("{} cannot be changed while {} is in the middle of a vector transfer on it",
                       hardware_->fifos[fifo].declaration.name, hardware_->cores[process].name);
  isim_.get_fifo_network().replace_contents(fifo, words, cycle_);
  if (!verilog_) return;
  for (std::uint32_t index = 0; index < words.size(); ++index)
    verilog_->poke(cycle_, {Poke::FifoWord, fifo, index, words[index]});
  verilog_->poke(cycle_, {Poke::FifoLevel, fifo, 0, static_cast<std::uint32_t>(words.size())});
}

void Engine::attach_peripheral(std::uint32_t address, std::uint32_t bytes, Peripheral peripheral) {
  windows_.push_back({address - kShared, bytes, std::move(peripheral)});
  isim_.get_interconnect().set_memory_callback(
      [this](const isim::BusAccess& access, std::uint64_t cycle) { serve_peripheral(access, cycle); });
}

// The response to a read is written to shared memory just before the read.
void Engine::serve_peripheral(const isim::BusAccess& access, std::uint64_t cycle) {
  const std::uint32_t offset = access.address - kShared;
  for (const PeripheralWindow& window : windows_) {
    if (offset - window.offset >= window.bytes) continue;
    const std::span<std::uint8_t> bytes = isim_.get_interconnect().find_memory(kShared).subspan(
        offset, std::min(access.bytes, window.offset + window.bytes - offset));
    if (access.is_write) std::memcpy(bytes.data(), &access.data, bytes.size());
    // The peripheral's own accesses to the design take effect in `cycle`, not at the horizon.
    const std::uint64_t horizon = std::exchange(cycle_, cycle);
    window.peripheral(offset - window.offset, bytes, access.is_write, cycle);
    cycle_ = horizon;
    if (!access.is_write) poke_shared(cycle, offset, bytes);
  }
}

}  // namespace kumiko
