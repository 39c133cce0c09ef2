// The semantics of the vector instructions.
#pragma once

#include <array>
#include <cstdint>

#include "machine/isa/vector_isa.hpp"

namespace kumiko::isim {

// Lanes are processed in batches of 32, so up to this many bytes past the end of an operand may be read.
constexpr unsigned kOverreadBytes = 128;

struct VectorOperands {
  const std::uint8_t* a = nullptr;
  const std::uint8_t* b = nullptr;  // If null, every lane of operand B is `scalar`.
  std::uint32_t scalar = 0;
  const std::uint8_t* addend = nullptr;  // The previous contents of D, for the `accumulate` modifier.
};

// For a reduction, returns the sum. Otherwise, writes the first shape.bytes >> shape.narrow bytes of `result`.
// `command` must be neither serial nor a strided store.
std::uint32_t compute_vector(const VectorCommand& command, const VectorOperands& operands,
                             std::array<std::uint8_t, kBankBytes>& result);

}  // namespace kumiko::isim
