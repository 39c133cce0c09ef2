// Lists the groups of built-ins. Each group is one file of this directory, which registers its own built-ins.
#pragma once

#include "compiler/frontend/kmk/sema/checkers/builtin_registry.hpp"

namespace kumiko::compiler::sema {

void register_arithmetic(BuiltinRegistry& registry);
void register_assembly(BuiltinRegistry& registry);
void register_bit_fields(BuiltinRegistry& registry);
void register_control_blocks(BuiltinRegistry& registry);
void register_counters(BuiltinRegistry& registry);
void register_display(BuiltinRegistry& registry);
void register_dma(BuiltinRegistry& registry);
void register_dsp(BuiltinRegistry& registry);
void register_embed(BuiltinRegistry& registry);
void register_events(BuiltinRegistry& registry);
void register_gpio(BuiltinRegistry& registry);
void register_images(BuiltinRegistry& registry);
void register_jumps(BuiltinRegistry& registry);
void register_lifecycle(BuiltinRegistry& registry);
void register_memory(BuiltinRegistry& registry);
void register_output(BuiltinRegistry& registry);
void register_permutations(BuiltinRegistry& registry);
void register_pointers(BuiltinRegistry& registry);
void register_semaphores(BuiltinRegistry& registry);
void register_vector_registers(BuiltinRegistry& registry);

inline void register_builtins(BuiltinRegistry& registry) {
  register_arithmetic(registry);
  register_assembly(registry);
  register_bit_fields(registry);
  register_control_blocks(registry);
  register_counters(registry);
  register_display(registry);
  register_dma(registry);
  register_dsp(registry);
  register_embed(registry);
  register_events(registry);
  register_gpio(registry);
  register_images(registry);
  register_jumps(registry);
  register_lifecycle(registry);
  register_memory(registry);
  register_output(registry);
  register_permutations(registry);
  register_pointers(registry);
  register_semaphores(registry);
  register_vector_registers(registry);
}

}  // namespace kumiko::compiler::sema
