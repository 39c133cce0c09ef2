// Iterates compilation and hardware sizing until firmware, hardware and chip are compatible.
#pragma once

#include <functional>

#include "hdl/generator/overrides.hpp"
#include "machine/hardware.hpp"
#include "machine/program.hpp"

namespace kumiko {

struct Design {
  Program program;
  Hardware hardware;
};

// Firmware depends on the hardware (vector width, memories that need clearing) and the hardware on the
// firmware, so this compiles until the two converge, and tries smaller vector units until the chip's blocks suffice.
// With `optimises_loops`, loops are vectorised and unrolled as far as that takes nothing from the rest of the design.
Design make_design(const std::function<Program(const Targets&)>& compile, const Board& board, const Clock& clock,
                   const Overrides& overrides, bool optimises_loops = true);

}  // namespace kumiko
