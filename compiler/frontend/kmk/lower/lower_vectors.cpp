// Lowers vector expressions: on the vector unit where possible, and otherwise one element at a time.
#include <algorithm>
#include <array>
#include <utility>

#include "compiler/frontend/kmk/lower/lowerer.hpp"
#include "compiler/vector/legalisation.hpp"

namespace kumiko::compiler {
namespace {

using Kind = tree::Expression::Kind;
using Space = LValue::Space;
using Storage = tree::Variable::Storage;

// Up to this many elements, inline stores are smaller and faster than a call, and LLVM can optimise them.
constexpr std::uint32_t kMaxInlineElements = 8;

bool may_overlap(const LValue& a, const LValue& b) {
  const auto is_addressable = [](const LValue& lvalue) {
    return lvalue.is_indirect || (lvalue.root != nullptr && lvalue.space != Space::Registers);
  };
  if (a.is_indirect || b.is_indirect) return is_addressable(a) && is_addressable(b);
  if (a.root == nullptr || b.root == nullptr || a.space != b.space) return false;
  const auto may_alias = [](const LValue& reference, const LValue& other) {
    return reference.root->storage == Storage::ByName && other.root->storage != Storage::Local;
  };
  if (a.root != b.root) return may_alias(a, b) || may_alias(b, a);
  return !a.offset || !b.offset || (*a.offset < *b.offset + b.type.size() && *b.offset < *a.offset + a.type.size());
}

// Returns true if writing `target` in ascending order could overwrite an element of `source` before it is read.
bool has_overlap_hazard(const LValue& target, const LValue& source) {
  if (!may_overlap(target, source)) return false;
  if (target.space != Space::Registers && target.address == source.address) return false;
  return target.is_indirect || source.is_indirect || target.root != source.root || !target.offset || !source.offset ||
         *source.offset < *target.offset;
}

// Returns `expr` restricted to the elements from index `first` on.
VectorExpr offset_expr(VectorExpr expr, std::uint32_t first, Ir& ir) {
  for (VectorExpr& operand : expr.operands) operand = offset_expr(std::move(operand), first, ir);
  if (expr.kind != VectorExpr::Kind::Stored || first == 0) return expr;
  const std::uint32_t bytes = first * expr.type.size();
  expr.lvalue.position += bytes;
  if (expr.lvalue.space != Space::Registers)
    expr.lvalue.address = ir.emit_pointer_add(expr.lvalue.address, ir.get_constant(bytes));
  expr.lvalue.offset.reset();
  return expr;
}

LValue view_as_bytes(LValue lvalue) {
  lvalue.type = Type::make_vector(Type::make_u8(), lvalue.type.size());
  return lvalue;
}

}  // namespace

// Returns true if all vectors in `expression` are in core-local memory or registers. A byName parameter may not be.
bool Lowerer::is_core_local(const Expression& expression) {
  bool is_local = true;
  visit_expressions(expression, [&](const Expression& node) {
    const auto local = locals_.find(node.variable);
    is_local = is_local && (local == locals_.end() || local->second.space != LValue::Space::Shared);
  });
  return is_local;
}

// An operand is copied if a later operand's side effects could modify it.
std::vector<VectorExpr> Lowerer::build_operand_exprs(const Expression& expression) {
  const auto last_with_effects =
      std::find_if(expression.operands.rbegin(), expression.operands.rend() - 1, tree::has_side_effects).base() - 1;
  std::vector<VectorExpr> exprs;
  for (auto operand = expression.operands.begin(); operand != expression.operands.end(); ++operand) {
    VectorExpr operand_expr = build_vector_expr(*operand);
    if (operand_expr.kind != VectorExpr::Kind::Scalar && operand < last_with_effects)
      operand_expr = VectorExpr::make_stored(materialise_expr(operand_expr, operand->type));
    exprs.push_back(std::move(operand_expr));
  }
  return exprs;
}

VectorExpr Lowerer::build_vector_expr(const Expression& expression) {
  const bool is_slice = expression.kind == Kind::Slice;
  if (const auto fused = fused_vectors_.find((is_slice ? expression.operands[0] : expression).variable);
      fused != fused_vectors_.end())
    return offset_expr(fused->second, is_slice ? static_cast<std::uint32_t>(expression.operands[1].value) : 0, ir_);
  VectorExpr result{.type = expression.type.get_scalar(), .op = expression.op, .location = expression.location};
  switch (expression.kind) {
    case Kind::Repeat: return VectorExpr::make_splat(lower_scalar(expression.operands[0]), result.type);
    case Kind::Convert: return VectorExpr::make_convert(build_vector_expr(expression.operands[0]), result.type);
    case Kind::Product: return build_product_expr(expression);
    case Kind::Saturate: result.kind = VectorExpr::Kind::Saturate; break;
    case Kind::Operation: result.kind = VectorExpr::Kind::Operation; break;
    case Kind::Select: result.kind = VectorExpr::Kind::Select; break;
    default: return VectorExpr::make_stored(lower_lvalue(expression));
  }
  result.operands = build_operand_exprs(expression);
  return result;
}

LValue Lowerer::materialise_expr(const VectorExpr& expr, const Type& type) {
  LValue copy = create_temporary(type);
  assign_vector(copy, expr, type.get_scalar_count());
  return copy;
}

LValue Lowerer::lower_vector_value(const Expression& expression) {
  const std::vector<Expression>& operands = expression.operands;
  if (expression.kind == Kind::Assign) {
    const Destination written = lower_destination(operands[0]);
    const LValue& target = written.lvalue;
    LValue result =
        expression.returns_previous ? materialise_expr(VectorExpr::make_stored(target), target.type) : target;
    const LValue* const outer = std::exchange(assignment_target_, &target);
    assign_vector(target, operands[1]);
    assignment_target_ = outer;
    commit_destination(written, written.copy && std::ranges::any_of(operands, tree::has_side_effects));
    return result;
  }
  if (expression.kind != Kind::Call && expression.kind != Kind::Conditional && expression.kind != Kind::Fifo)
    return materialise_expr(build_vector_expr(expression), expression.type);

  LValue result = create_temporary(expression.type);
  if (expression.kind == Kind::Call) {
    lower_call(expression, result.address);
  } else if (expression.kind == Kind::Fifo) {
    lower_fifo(expression, &result);
  } else {
    emit_if_else(
        lower_scalar(operands[0]), [&] { assign_vector(result, operands[1]); },
        [&] { assign_vector(result, operands[2]); });
  }
  return result;
}

void Lowerer::clear_vector(const LValue& target) {
  const Type& scalar = target.type.get_scalar();
  assign_vector(target, VectorExpr::make_splat(ir_.get_constant(0, scalar.get_bit_width()), scalar),
                target.type.get_scalar_count());
}

void Lowerer::assign_vector(const LValue& target, const Expression& source) {
  const VectorExpr value = build_vector_expr(source);
  ir_.set_location(source.location);
  assign_vector(target, value, std::min(target.type.get_scalar_count(), source.type.get_scalar_count()));
}

void Lowerer::assign_vector(const LValue& target, const VectorExpr& expr, std::uint32_t count) {
  const Type& scalar = target.type.get_scalar();
  const std::uint32_t bytes = count * scalar.size();
  const bool is_copy = expr.kind == VectorExpr::Kind::Stored;
  const bool is_clear = expr.kind == VectorExpr::Kind::Scalar && Ir::get_constant_value(expr.scalar) == 0U;
  const auto involves_space = [&](Space space) {
    return target.space == space || (is_copy && expr.lvalue.space == space);
  };
  const bool uses_runtime =
      !core_.is_hardware && (is_copy || is_clear) && !involves_space(Space::Registers) &&
      (!vector_unit_ || (involves_space(Space::Shared) && (is_copy || !uses_memory_bursts(bytes))));
  const bool has_hazard = expr.has_node([&](const VectorExpr& node) {
    return node.kind == VectorExpr::Kind::Stored && has_overlap_hazard(target, node.lvalue);
  });

  if (uses_runtime && (count > kMaxInlineElements || has_hazard)) {
    if (is_copy) copy_bytes(target, expr.lvalue, bytes, has_hazard);
    if (is_clear) call_runtime("clear", {ir_.emit_pointer_to_int(target.address), ir_.get_constant(bytes)});
    return;
  }
  if (vector_unit_ && !uses_runtime) {
    if (is_copy && vector_unit_->assign_elements(
                       view_as_bytes(target), VectorExpr::make_stored(view_as_bytes(expr.lvalue)), bytes, has_hazard)) {
      if (expr.lvalue.neighbour) vector_unit_->drain_pipeline();
      return;
    }
    if (is_clear &&
        vector_unit_->assign_elements(view_as_bytes(target),
                                      VectorExpr::make_splat(ir_.get_constant(0, 8), Type::make_u8()), bytes, false))
      return;
    if (!is_copy && is_vector_legal(expr) && vector_unit_->assign_elements(target, expr, count, has_hazard)) return;
  }
  if (has_hazard || target.space == Space::Registers) {
    assign_vector(target, VectorExpr::make_stored(materialise_expr(expr, Type::make_vector(scalar, count))), count);
    return;
  }
  const VectorExpr source = spill_register_operands(expr, count);
  ir_.emit_counted_loop(count, 1, [&](Value index) {
    Value address = ir_.emit_element_address(target.address, index, scalar.size());
    store_scalar({.space = target.space, .type = scalar, .address = address, .root = target.root},
                 lower_element(source, index));
  });
}

VectorExpr Lowerer::spill_register_operands(VectorExpr expr, std::uint32_t count) {
  if (expr.kind == VectorExpr::Kind::Stored && expr.lvalue.space == Space::Registers)
    return VectorExpr::make_stored(materialise_expr(expr, Type::make_vector(expr.type, count)));
  for (VectorExpr& operand : expr.operands) operand = spill_register_operands(std::move(operand), count);
  return expr;
}

Value Lowerer::lower_element(const VectorExpr& expr, Value index) {
  std::vector<Value> operands;
  operands.reserve(expr.operands.size());
  for (const VectorExpr& operand : expr.operands) operands.push_back(lower_element(operand, index));
  switch (expr.kind) {
    case VectorExpr::Kind::Scalar: return expr.scalar;
    case VectorExpr::Kind::Convert:
      return ir_.emit_cast(operands[0], expr.type.get_bit_width(), expr.operands[0].type.is_signed());
    case VectorExpr::Kind::Saturate: return emit_saturation(operands[0], expr.operands[0].type, expr.type);
    case VectorExpr::Kind::Operation:
      return emit_arithmetic(expr.op, expr.operands[0].type, operands.front(), operands.back(), expr.location);
    case VectorExpr::Kind::Select: return ir_.emit_select(operands[0], operands[1], operands[2]);
    case VectorExpr::Kind::Stored: break;
  }
  Value address = ir_.emit_element_address(expr.lvalue.address, index, expr.type.size());
  return load_scalar({.space = expr.lvalue.space, .type = expr.type, .address = address});
}

// Inside a loop, a sum over local memory becomes a scalar loop. The vectoriser then sees the whole nest, and can hoist
// its operands and collect its results.
bool Lowerer::is_left_to_vectoriser(const VectorExpr& term) const {
  const CoreTarget& target = firmware_.target;
  const auto is_unsuitable = [](const VectorExpr& node) {
    using enum Operator;
    constexpr auto kOperators = std::to_array({Add, Subtract, Multiply, Absolute, AbsoluteDifference});
    return node.type.is_bool() || (node.kind == VectorExpr::Kind::Stored && node.lvalue.space != Space::Local) ||
           (node.kind == VectorExpr::Kind::Operation && std::ranges::count(kOperators, node.op) == 0) ||
           (node.is_operation(Multiply) && node.operands[0].kind == VectorExpr::Kind::Stored && node.type.size() == 4);
  };
  return loop_depth_ > 0 && context_.options.optimises &&
         target.max_vectorised_loops == CoreTarget().max_vectorised_loops && !has_vector_assembly_ &&
         target.usable_features.has_extension(VectorExtension::Collect) && !term.has_node(is_unsuitable);
}

Value Lowerer::lower_reduction(const Expression& expression) {
  const Type& type = expression.type;
  const Operator op = expression.op;
  const std::uint32_t count = expression.operands[0].type.get_scalar_count();
  const bool is_sum_op = op == Operator::Add || op == Operator::Multiply;
  const std::vector<VectorExpr> operands = build_operand_exprs(expression);
  ir_.set_location(expression.location);
  VectorExpr term = VectorExpr::make_convert(operands[0], type);
  if (op == Operator::Multiply)
    term = VectorExpr::make_operation(op, std::move(term), VectorExpr::make_convert(operands[1], type));
  const bool is_legal = vector_unit_ && is_vector_legal(term);
  if (is_legal && !(is_sum_op && is_left_to_vectoriser(term))) {
    if (Value result = vector_unit_->reduce_elements(is_sum_op ? Operator::Add : op, term, count)) return result;
  }

  term = spill_register_operands(std::move(term), count);
  const LValue total = create_temporary(type);
  const Constant identity = op == Operator::Minimum ? get_max_value(type) : get_min_value(type);
  store_scalar(total, ir_.get_constant(is_sum_op ? 0 : identity, type.get_bit_width()));
  Block latch = ir_.emit_counted_loop(count, 1, [&](Value index) {
    Value next = lower_element(term, index);
    store_scalar(total, ir_.emit_operation(is_sum_op ? Operator::Add : op, type.is_signed(), load_scalar(total), next));
  });
  if (is_legal) mark_loop(latch, {kReductionLoop, kNoUnrolling});
  return load_scalar(total);
}

}  // namespace kumiko::compiler
