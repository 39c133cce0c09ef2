// Runs the passes of the vector IR, and estimates the cycles of the result.
#pragma once

#include <optional>
#include <string>

#include "compiler/vector/ir/register_allocation.hpp"

namespace kumiko::compiler::vir {

// A kernel that is ready for emission.
struct Plan {
  Kernel kernel;
  Schedule schedule;
  unsigned register_count = 0;      // Up to the last one that it uses.
  bool has_dynamic_length = false;  // Partial strips use `vlen`, instead of a second copy of the steps.
};

// The trip counts that an estimate assumes where they are known only at run time.
struct AssumedCounts {
  double root = 256;
  double inner = 16;
};

// Returns the fastest plan that fits in the free `registers`. If there is none, sets `obstacle` to the reason.
std::optional<Plan> plan_kernel(Kernel kernel, const Target& target, const VectorRegisterAllocator& registers,
                                std::string& obstacle);

double get_assumed_trip_count(const Kernel& kernel, LoopId loop, const AssumedCounts& counts);
double estimate_cycles(const Plan& plan, const Target& target, const AssumedCounts& counts = {});

}  // namespace kumiko::compiler::vir
