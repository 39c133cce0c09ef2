// The parts of a core that its private devices access.
#pragma once

#include <cstdint>
#include <span>

#include "sim/isim/common/access.hpp"

namespace kumiko::isim {

class CorePort {
 public:
  virtual ~CorePort() = default;

  [[nodiscard]] virtual std::span<std::uint8_t> get_memory() = 0;
  // The core must have executed exactly the instructions that enter its last stage by `now` + 1.
  [[nodiscard]] virtual bool is_memory_port_free(Cycle now) const = 0;
  // Traces the cycles of the pending access, from the end of the previous span until `end_cycle`, as `count`.
  virtual void trace_stall(Cycle end_cycle, Count count) = 0;
  virtual void set_stack_limit(std::uint32_t limit) = 0;
};

}  // namespace kumiko::isim
