// Writes kumiko_top, which wires the hand-written modules into one design.
#pragma once

#include <string>
#include <vector>

#include "machine/hardware.hpp"

namespace kumiko {

// Returns the file name of the initial contents of a bank of shared memory.
std::string get_shared_image_name(const Hardware& hardware, unsigned bank);

struct TopPort {
  std::string name;  // Ends in _i or _o.
  unsigned width = 1;
};

struct TopModule {
  std::string text;
  std::vector<TopPort> ports;
};

TopModule generate_top_module(const Hardware& hardware, std::string_view name = "kumiko_top");

}  // namespace kumiko
