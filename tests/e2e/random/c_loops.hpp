// Generates C programs of random loops, free of undefined behaviour, for comparison with the host's compiler.
#pragma once

#include <cstdint>
#include <string>

namespace kumiko::test {

// The program calls each of `loop_count` functions several times, with pointers that may overlap, and prints one line
// with a hash of the memory for each function.
std::string generate_c_loops(std::uint32_t seed, unsigned loop_count);

}  // namespace kumiko::test
