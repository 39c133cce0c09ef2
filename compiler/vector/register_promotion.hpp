// Decides whether a core needs a vector unit, and which of its vectors can be promoted to registers.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "compiler/basic/tree.hpp"

namespace kumiko::compiler {

// Returns true if `core` computes with vectors. Copying and filling alone do not justify a unit.
bool needs_vector_unit(const tree::Core& core);

// Returns true if `core` contains hand-written vector instructions.
bool has_vector_assembly(const tree::Core& core);

// Returns true if `lvalue` would start at a register boundary if its variable were in registers.
bool is_register_aligned(const tree::Expression& lvalue);

class RegisterPromotionAnalysis {
 public:
  // Returns the vectors declared directly in `block` that need no address, each with the index of its last use. All
  // vector registers are caller-saved, so no call that uses vectors may fall within such a live range.
  std::map<const tree::Variable*, std::size_t> find_candidates(const std::vector<tree::Statement>& block);
  bool uses_vectors(const tree::Function& function);

 private:
  std::map<const tree::Function*, bool> uses_vectors_;
};

}  // namespace kumiko::compiler
