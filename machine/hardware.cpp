// Properties that are derived from a hardware description.
#include "machine/hardware.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "machine/memory_map.hpp"

namespace kumiko {
namespace {

std::string make_contents(const Memory& memory, std::uint32_t offset, const std::string& bytes) {
  std::string image(memory.bytes, static_cast<char>(memory.is_preloaded() ? 0 : memory_map::kUnknownByte));
  if (memory.is_preloaded()) image.replace(offset, bytes.size(), bytes);
  return image;
}

std::vector<unsigned> list_fifos_without(const Hardware& hardware,
                                         std::optional<unsigned> FifoDeclaration::* endpoint) {
  std::vector<unsigned> found;
  for (unsigned index = 0; index < hardware.fifos.size(); ++index)
    if (!(hardware.fifos[index].declaration.*endpoint)) found.push_back(index);
  return found;
}

}  // namespace

bool can_make_baud(std::uint32_t clock_hz, std::uint32_t baud) {
  const double cycles = static_cast<double>(clock_hz) / baud;
  return std::round(cycles) >= 8 && std::abs((cycles / std::round(cycles)) - 1) <= 0.025;
}

void Hardware::count_ports() {
  memory_ports = device_ports = 0;
  for (CoreHardware& core : cores) {
    const bool has_port = core.shared_memory && (shared.bytes > 0 || devices.video.is_used());
    core.memory_port = has_port ? std::optional(memory_ports++) : std::nullopt;
    device_ports += core.device_port ? 1 : 0;
  }
  devices.video.stripe_bytes = shared_word_bytes * shared_banks;
}

bool Hardware::has_host_fifos() const {
  return std::ranges::any_of(fifos, [](const FifoHardware& fifo) { return fifo.declaration.has_host_endpoint(); });
}

bool Hardware::waits_for_loader() const {
  return shared.init_source == InitSource::Loader || std::ranges::any_of(cores, [](const CoreHardware& core) {
           return core.data.init_source == InitSource::Loader;
         });
}

unsigned Hardware::get_reset_bits() const {
  return std::max(1U, static_cast<unsigned>(std::bit_width(clock.hz / 25'000)));
}

std::vector<unsigned> Hardware::list_host_inputs() const { return list_fifos_without(*this, &FifoDeclaration::sender); }

std::vector<unsigned> Hardware::list_host_outputs() const {
  return list_fifos_without(*this, &FifoDeclaration::receiver);
}

std::string make_code_contents(const CoreHardware& core, const Firmware& firmware) {
  if (core.flat || core.logic) return "";
  std::string bytes(4 * firmware.code.size(), 0);
  std::memcpy(bytes.data(), firmware.code.data(), bytes.size());
  return make_contents({.bytes = core.code_bytes}, 0, bytes);
}

std::string make_data_contents(const CoreHardware& core, const Firmware& firmware) {
  return make_contents(core.data, firmware.stack_bytes, firmware.data.bytes);
}

std::string make_boot_contents(const CoreHardware& core, const Firmware& firmware) {
  return make_contents({.bytes = core.boot_bytes}, 0, firmware.boot);
}

std::string make_shared_contents(const Hardware& hardware, const Program& program) {
  return hardware.shared.bytes < std::max(program.shared.size, 1U)
             ? ""
             : make_contents(hardware.shared, 0, program.shared.bytes);
}

}  // namespace kumiko
