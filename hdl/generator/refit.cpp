// Compiles a program for hardware that exists already.
#include "hdl/generator/refit.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "hdl/generator/wiring.hpp"
#include "machine/compatibility_report.hpp"
#include "machine/core_features.hpp"
#include "machine/devices/address_map.hpp"
#include "machine/devices/device_json.hpp"
#include "machine/json/hardware_json.hpp"
#include "support/error.hpp"

namespace kumiko {
namespace {

class IncompatibleProgram : public Failure {
 public:
  using Failure::Failure;
};

void throw_if_incompatible(const CompatibilityReport& report) {
  if (!report.get_reasons().empty())
    throw IncompatibleProgram(
        "the program is incompatible with the built hardware, so it needs a new `kumiko synth`:\n  {}",
        fmt::join(report.get_reasons(), "\n  "));
}

void check_core(const Firmware& firmware, const CoreHardware& core, const Hardware& hardware,
                CompatibilityReport& report) {
  const CoreNeeds& needs = firmware.needs;
  const std::string& name = core.name;
  report.check_unchanged(name + "'s addresses", firmware.flat == core.flat);
  report.check_unchanged(
      name + "'s logic",
      firmware.logic ? core.logic && core.logic->digest == make_summary(*firmware.logic).digest : !core.logic);
  report.check_capacity(name + "'s bytes of code", firmware.flat || firmware.logic ? 0 : 4 * firmware.code.size(),
                        core.code_bytes);
  report.check_capacity(name + "'s bytes of variables and stack", firmware.get_memory_bytes(), core.data.bytes);
  report.check_capacity(name + "'s bytes of initial values", firmware.boot.size(), core.boot_bytes);
  report.check_capacity(name + "'s vector registers", needs.vector_registers,
                        std::uint64_t{core.banks} * kBankRegisters);
  for (const Side side : {Lower, Upper})
    report.check_capacity(name + "'s bytes of a neighbour's registers", needs.neighbour_bytes.at(side),
                          core.neighbour_bytes.at(side));
  report.check_feature(name, "a multiplier", needs.multiplier, core.multiplier != Multiplier::None);
  for (const CoreFeature& feature : kCoreFeatures)
    report.check_feature(name, feature.description, needs.*feature.is_required, core.*feature.is_built);
  report.check_feature(name, "a DMA engine", needs.dma, core.dma != Dma::None);
  report.check_feature(name, "the console", needs.console, core.device_port && hardware.console_depth > 0);
  report.check_feature(name, "the LED port", needs.led, core.device_port && hardware.led_width > 0);
  report.check_feature(name, "an interrupt", needs.events.interrupts, core.events.interrupts);
  report.check_feature(name, "a timeout counter", needs.events.timeouts, core.events.timeouts);
  report.check_unchanged(name + "'s trigger or period", needs.events.trigger == core.events.trigger &&
                                                            needs.events.timer_cycles == core.events.timer_cycles);
  const std::vector<std::string> built = list_feature_names(core.vector);
  for (const std::string& feature : list_feature_names(needs.vector))
    report.check_feature(name, feature + " in its vector unit", true, std::ranges::count(built, feature) > 0);
}

// The addresses that are not known at compile time may be those of any device.
void check_device_access(const CoreNeeds& needs, unsigned process, const Hardware& hardware,
                         CompatibilityReport& report) {
  const CoreHardware& core = hardware.cores[process];
  for (const AddressMap address_map(hardware); const DeviceRegion& region : address_map.get_regions()) {
    if (region.is_buffer || region.spec->bus != DeviceBus::Shared) continue;
    const bool is_wired = core.devices && (region.owner ? region.owner == process : core.device_port.has_value());
    report.check_feature(core.name, "access to " + region.name,
                         needs.uses_device(region.range.base, region.range.bytes), is_wired);
  }
}

void check_shared_resources(const Program& program, const Hardware& hardware, CompatibilityReport& report) {
  const bool uses_globals =
      std::ranges::any_of(program.cores, [](const Firmware& core) { return core.needs.shared_memory; });
  report.check_capacity("bytes of globals", uses_globals ? program.shared.size : 0, hardware.shared.bytes);
  for (unsigned process = 0; process < hardware.cores.size(); ++process)
    check_device_access(program.cores[process].needs, process, hardware, report);
  check_device_compatibility(resolve_pins(program.devices, hardware.board), hardware, report);
}

Design compile_for_hardware(const std::function<Program(const Targets&)>& compile, const Hardware& hardware,
                            bool vectorises_loops, bool unrolls_nested_loops) {
  Targets targets{.shared_preloaded = hardware.shared.is_preloaded(), .starts_once = hardware.starts_once()};
  for (const CoreHardware& core : hardware.cores) {
    CoreTarget& target =
        targets.cores[core.name] = {.vector_bytes = core.get_vector_bytes(),
                                    .vector_banks = std::max(1U, core.banks),
                                    .usable_features = core.vector,
                                    .max_vectorised_loops = vectorises_loops ? CoreTarget().max_vectorised_loops : 0,
                                    .unrolls_nested_loops = unrolls_nested_loops,
                                    .data_preloaded = core.data.is_preloaded(),
                                    .heap_bytes = core.heap_bytes > 0 ? std::optional(core.heap_bytes) : std::nullopt,
                                    .multipliers = core.logic ? core.logic->max_multipliers : 0,
                                    .has_scalar_memory = !core.memory_bursts};
    for (unsigned endpoint = 0; endpoint < core.endpoints.size(); ++endpoint)
      target.fixed_endpoints[endpoint] = core.endpoints[endpoint].bursts;
  }
  Program program = compile(targets);

  CompatibilityReport report;
  report.check_unchanged("the cores",
                         std::ranges::equal(program.cores, hardware.cores, {}, &Firmware::name, &CoreHardware::name));
  const auto get_fifo_interface = [](const FifoDeclaration& fifo) {
    return std::tie(fifo.name, fifo.kind, fifo.sender, fifo.receiver, fifo.item_bits, fifo.initial, fifo.has_marks);
  };
  report.check_unchanged(
      "the FIFOs and signals in use, or their endpoints, items or initial tokens,",
      std::ranges::equal(program.fifos, hardware.fifos, {}, get_fifo_interface,
                         [&](const FifoHardware& fifo) { return get_fifo_interface(fifo.declaration); }));
  throw_if_incompatible(report);

  // A core keeps the stack size that it was built with, which the user may have set, if the data memory can hold it.
  bool has_larger_stack = false;
  for (std::size_t index = 0; index < hardware.cores.size(); ++index) {
    const CoreHardware& core = hardware.cores[index];
    const Firmware& firmware = program.cores[index];
    if (core.stack_bytes <= firmware.stack_bytes ||
        firmware.get_memory_bytes() - firmware.stack_bytes + core.stack_bytes > core.data.bytes)
      continue;
    targets.cores[core.name].stack_bytes = core.stack_bytes;
    has_larger_stack = true;
  }
  if (has_larger_stack) program = compile(targets);

  for (std::size_t index = 0; index < hardware.cores.size(); ++index)
    check_core(program.cores[index], hardware.cores[index], hardware, report);
  for (std::size_t index = 0; index < hardware.fifos.size(); ++index) {
    const FifoDeclaration& fifo = program.fifos[index];
    const FifoHardware& built = hardware.fifos[index];
    if (fifo.kind == FifoDeclaration::Kind::Fifo)
      report.check_capacity(fifo.name + "'s item slots", fifo.depth, built.words / fifo.get_words_per_item());
    const auto type = &ItemScalar::type;
    report.check_unchanged(fifo.name + "'s item type",
                           built.declaration.scalars.empty() ||
                               std::ranges::equal(fifo.scalars, built.declaration.scalars, {}, type, type));
  }
  check_shared_resources(program, hardware, report);
  throw_if_incompatible(report);
  Design design{std::move(program), hardware};
  for (std::size_t index = 0; index < hardware.cores.size(); ++index)
    design.hardware.cores[index].netlist = design.program.cores[index].logic;
  return design;
}

}  // namespace

// Unrolled and vectorised loops take more memory, which `hardware` may not have.
Design refit_program(const std::function<Program(const Targets&)>& compile, const Hardware& hardware) {
  for (const bool unrolls_nested_loops : {true, false}) {
    try {
      return compile_for_hardware(compile, hardware, true, unrolls_nested_loops);
    } catch (const IncompatibleProgram&) {
      continue;
    }
  }
  return compile_for_hardware(compile, hardware, false, false);
}

}  // namespace kumiko
