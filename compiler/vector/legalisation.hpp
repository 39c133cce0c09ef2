// Tests which vector expressions of the language the vector unit supports.
#pragma once

#include <optional>

#include "compiler/vector/vector_expr.hpp"

namespace kumiko::compiler {

// An element must have 8, 16 or 32 bits, or be a mask. The lanes cannot divide.
bool is_vector_legal(const Type& element);
bool is_vector_legal(Operator op);
bool is_vector_legal(const VectorExpr& expr);

// Returns the index of x in x << 1, x * 2 or 2 * x, which operand A computes at no cost. `is_constant(index, value)`
// returns true if operand `index` is the constant `value`.
std::optional<std::size_t> find_doubled_operand(Operator op, const auto& is_constant) {
  if ((op == Operator::Multiply && is_constant(1, 2)) || (op == Operator::ShiftLeft && is_constant(1, 1))) return 0;
  return op == Operator::Multiply && is_constant(0, 2) ? std::optional<std::size_t>(1) : std::nullopt;
}

}  // namespace kumiko::compiler
