// Chooses a design's interconnect. Sizing calls these steps in the order in which they are declared.
#pragma once

#include "hdl/generator/overrides.hpp"
#include "machine/hardware.hpp"

namespace kumiko {

// Sets the width and the banks of shared memory, given the cores.
void size_memory_banks(Hardware& hardware, const Program& program, Overrides& overrides);

// Widens the FIFOs that bursts use, and deepens those without a stated depth, as far as the chip's RAM allows.
void size_burst_fifos(Hardware& hardware, const Program& program, Overrides& overrides);

// Wires each device that only one process uses to that process, and assigns the ports of the device bus.
void assign_device_ports(Hardware& hardware, const Program& program);

}  // namespace kumiko
