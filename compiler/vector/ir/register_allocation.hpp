// Strip-mining and register allocation: the longest strips whose temporaries fit in the free vector registers.
#pragma once

#include <optional>
#include <vector>

#include "compiler/vector/ir/lane_analysis.hpp"
#include "compiler/vector/ir/schedule.hpp"

namespace kumiko::compiler {

// Positions are in bytes from the start of the register file.
class VectorRegisterAllocator {
 public:
  explicit VectorRegisterAllocator(unsigned banks) : is_allocated_(std::size_t{banks} * kBankRegisters) {}

  // Returns the lowest free range. Variables never use the last bank, which is reserved for expression temporaries.
  std::optional<unsigned> allocate(unsigned bytes, bool for_variable);
  // Permanently allocates the first `count` registers.
  void reserve_registers(unsigned count);
  void release(unsigned position, unsigned bytes);
  [[nodiscard]] unsigned get_peak_register_count() const { return peak_register_count_; }
  // The same without temporaries.
  [[nodiscard]] unsigned get_peak_variable_count() const { return peak_variable_count_; }

 private:
  std::vector<bool> is_allocated_;
  unsigned peak_register_count_ = 0;
  unsigned peak_variable_count_ = 0;
};

namespace vir {

// Sets the strip lengths and the positions of `schedule`, and raises the peak count of `registers`. Returns false if
// even the shortest strips do not fit.
bool allocate_registers(const Kernel& kernel, const Target& target, Schedule& schedule,
                        VectorRegisterAllocator& registers);

}  // namespace vir
}  // namespace kumiko::compiler
