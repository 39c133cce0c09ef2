// The optional features of a process. Sizing, `update`, hardware.json and the Verilog parameters iterate over this
// table.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "machine/hardware.hpp"

namespace kumiko {

struct CoreFeature {
  enum class Scope : std::uint8_t {
    Processor,     // Only a core has it.
    Process,       // A hardware process has it too, but only kumiko_tile takes the parameter.
    BusInterface,  // kumiko_tile and kumiko_logic_tile both take the parameter.
  };

  std::string_view key;  // In hardware.json and, if `is_settable`, in --set cores.NAME.KEY.
  bool CoreNeeds::* is_required;
  bool CoreHardware::* is_built;
  Scope scope;
  bool is_settable;                    // The user may add it to a process that does not need it.
  std::string_view verilog_parameter;  // Empty if there is none.
  std::string_view description;        // Completes "NAME needs ...".

  [[nodiscard]] bool applies_to(const CoreHardware& core) const { return scope != Scope::Processor || !core.logic; }
};

// clang-format off
inline constexpr auto kCoreFeatures = std::to_array<CoreFeature>({
    {"multiplier_high", &CoreNeeds::multiplier_high, &CoreHardware::multiplier_high,
     CoreFeature::Scope::Processor, true, "MULTIPLY_HIGH", "the high half of products"},
    {"divider", &CoreNeeds::divider, &CoreHardware::divider,
     CoreFeature::Scope::Processor, true, "DIVIDER", "a divider"},
    {"machine_mode", &CoreNeeds::machine_mode, &CoreHardware::machine_mode,
     CoreFeature::Scope::Processor, true, "MACHINE_MODE", "CSRs and traps"},
    {"stack_limit", &CoreNeeds::stack_limit, &CoreHardware::stack_limit,
     CoreFeature::Scope::Processor, false, "STACK_LIMIT", "the stack limit of coroutines"},
    {"memory_bursts", &CoreNeeds::memory_bursts, &CoreHardware::memory_bursts,
     CoreFeature::Scope::Processor, false, "MEMORY_BURSTS", "bursts to shared memory"},
    {"dma_strides", &CoreNeeds::dma_strides, &CoreHardware::dma_strides,
     CoreFeature::Scope::Processor, false, "DMA_STRIDES", "two-dimensional DMA"},
    {"counter", &CoreNeeds::counter, &CoreHardware::counter,
     CoreFeature::Scope::BusInterface, true, "COUNTER", "the cycle counter"},
    {"counter_high", &CoreNeeds::counter_high, &CoreHardware::counter_high,
     CoreFeature::Scope::BusInterface, false, "COUNTER_HIGH", "the cycle counter's high half"},
    {"shared_memory", &CoreNeeds::shared_memory, &CoreHardware::shared_memory,
     CoreFeature::Scope::Process, false, "", "access to shared memory"},
    {"fifo_watches", &CoreNeeds::watches, &CoreHardware::watches,
     CoreFeature::Scope::Process, false, "WATCHES", "to watch several FIFOs"},
});
// clang-format on

}  // namespace kumiko
