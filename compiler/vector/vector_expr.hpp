// Storage locations (LValue), and elementwise vector expression trees whose scalar operands are already evaluated.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/basic/tree.hpp"
#include "compiler/codegen/ir.hpp"

namespace kumiko::compiler {

struct LValue {
  enum class Space : std::uint8_t { Local, Shared, Registers };

  Space space = Space::Local;
  Type type;
  Value address = nullptr;
  unsigned position = 0;  // For Registers, in bytes.

  // `root` and `offset` serve alias analysis. A temporary has no root.
  const tree::Variable* root = nullptr;
  std::optional<std::uint32_t> offset = 0;
  bool is_indirect = false;       // Accessed through a pointer: treated as Shared, but may be any memory.
  bool is_anywhere = false;       // Treated as Shared, but may be any memory. Unlike `is_indirect`, it has no aliases.
  std::optional<Side> neighbour;  // Set for a neighbouring core's registers.

  [[nodiscard]] bool has_known_space() const { return !is_indirect && !is_anywhere; }
};

// The computation for each element. Evaluating it has no side effects, except for a division fault.
struct VectorExpr {
  enum class Kind : std::uint8_t { Stored, Scalar, Convert, Saturate, Operation, Select };

  Kind kind = Kind::Stored;
  Type type;  // Of an element.
  std::vector<VectorExpr> operands;
  Operator op = Operator::Add;
  LValue lvalue;
  Value scalar = nullptr;
  Location location;

  static VectorExpr make_stored(const LValue& lvalue) { return {.type = lvalue.type.get_scalar(), .lvalue = lvalue}; }
  static VectorExpr make_splat(Value scalar, const Type& type) {
    return {.kind = Kind::Scalar, .type = type, .scalar = scalar};
  }

  template <typename... Operands>
  static VectorExpr make_node(Kind kind, const Type& type, Operands... operands) {
    VectorExpr expr{.kind = kind, .type = type};
    (expr.operands.push_back(std::move(operands)), ...);
    return expr;
  }

  template <typename... Rest>
  static VectorExpr make_operation(Operator op, VectorExpr first, Rest... rest) {
    const Type type = first.type;
    VectorExpr expr = make_node(Kind::Operation, type, std::move(first), std::move(rest)...);
    expr.op = op;
    return expr;
  }

  static VectorExpr make_convert(VectorExpr value, const Type& type) {
    return value.type == type ? value : make_node(Kind::Convert, type, std::move(value));
  }

  [[nodiscard]] bool is_operation(Operator expected) const { return kind == Kind::Operation && op == expected; }

  [[nodiscard]] bool has_node(const auto& predicate) const {
    return predicate(*this) ||
           std::ranges::any_of(operands, [&](const VectorExpr& operand) { return operand.has_node(predicate); });
  }
};

}  // namespace kumiko::compiler
