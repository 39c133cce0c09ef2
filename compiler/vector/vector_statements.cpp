// Translates the vector statements of the language to the vector IR, and emits them on the vector unit.
#include "compiler/vector/vector_statements.hpp"

#include <utility>

namespace kumiko::compiler {

using vir::NodeId;
using vir::Op;

// A node has exactly the value of its expression, except that a true bool is -1.
class VectorStatements::Translator {
 public:
  explicit Translator(std::uint32_t count) { kernel.loops.push_back({kernel.make_constant(count)}); }

  void add_store(const LValue& target, const VectorExpr& expr) {
    const NodeId value = translate_expr(expr);
    kernel.accesses.push_back(make_access(target));
    kernel.loops[vir::kRootLoop].body.push_back({.access = static_cast<unsigned>(kernel.accesses.size() - 1),
                                                 .value = expr.type.is_bool() ? negate_node(value) : value});
  }

  NodeId translate_expr(const VectorExpr& expr) {
    using Kind = VectorExpr::Kind;
    const Type& type = expr.type;
    if (expr.kind == Kind::Scalar) return translate_scalar(expr);
    if (expr.kind == Kind::Stored) {
      const NodeId element = kernel.make_load(make_access(expr.lvalue), type.is_signed());
      return type.is_bool() ? negate_node(kernel.assume_range(element, {0, 1})) : element;
    }
    std::vector<NodeId> operands;
    operands.reserve(expr.operands.size());
    for (const VectorExpr& operand : expr.operands) operands.push_back(translate_expr(operand));
    if (expr.kind == Kind::Select) return kernel.make_select(operands[0], operands[1], operands[2]);
    const Type& operand_type = expr.operands[0].type;
    const bool is_bitwise = expr.kind == Kind::Operation && expr.op >= Operator::And && expr.op <= Operator::Xor;
    if (operand_type.is_bool() && !is_bitwise)
      for (NodeId& operand : operands) operand = negate_node(operand);
    const NodeId exact = expr.kind == Kind::Convert ? operands[0]
                         : expr.kind == Kind::Saturate
                             ? clamp_node(operands[0], type)
                             : translate_operation(expr.op, operand_type, operands.front(), operands.back());
    if (!type.is_bool()) return kernel.make_wrap(exact, type.get_bit_width(), type.is_signed());
    return is_bitwise || (expr.kind == Kind::Operation && is_comparison(expr.op))
               ? exact
               : negate_node(kernel.make_wrap(exact, 1, false));
  }

  vir::Kernel kernel;
  std::vector<Value> inputs;
  std::vector<LValue> lvalues;  // Indexed as kernel.accesses.

 private:
  NodeId negate_node(NodeId id) { return kernel.make_sum({{id, -1}}); }
  NodeId clamp_node(NodeId id, const Type& type) {
    return kernel.make_clamp(id, {get_min_value(type), get_max_value(type)});
  }

  NodeId add_input(Value value, const vir::Range& range) {
    inputs.push_back(value);
    return kernel.make_input(inputs.size() - 1, range);
  }

  NodeId translate_scalar(const VectorExpr& expr) {
    const Type& type = expr.type;
    if (const auto constant = Ir::get_constant_value(expr.scalar))
      return kernel.make_constant(type.is_bool() ? -Constant{*constant} : wrap_to_type(*constant, type));
    return add_input(expr.scalar,
                     type.is_bool() ? vir::Range{-1, 0} : vir::Range{get_min_value(type), get_max_value(type)});
  }

  vir::Access make_access(const LValue& lvalue) {
    using Space = vir::Access::Space;
    const Space space = lvalue.space == LValue::Space::Registers ? Space::Registers
                        : lvalue.space == LValue::Space::Shared  ? Space::Shared
                                                                 : Space::Local;
    const unsigned bytes = lvalue.type.get_scalar().size();
    lvalues.push_back(lvalue);
    return {.space = space,
            .base = space == Space::Registers ? kernel.make_constant(lvalue.position)
                                              : add_input(lvalue.address, vir::Range::make_for_type(4, false)),
            .strides = {{vir::kRootLoop, kernel.make_constant(bytes)}},
            .bytes = bytes,
            .neighbour = lvalue.neighbour};
  }

  // The last bit that is shifted out is added, so no intermediate value needs wider lanes.
  NodeId translate_round_shift(NodeId value, NodeId count, unsigned bits) {
    count = kernel.make_operation(Op::And, count, kernel.make_constant(bits - 1));
    if (const auto constant = kernel.find_constant(count); constant && *constant > 0) {
      const NodeId biased = kernel.make_sum({{value, 1}}, Constant{1} << (*constant - 1));
      if (kernel[biased].range.get_exact_bytes() <= bits / 8) return kernel.make_shift_right(biased, *constant);
      if (*constant > 1)
        return kernel.make_shift_right(kernel.make_sum({{kernel.make_shift_right(value, *constant - 1), 1}}, 1), 1);
    }
    const NodeId is_rounding = negate_node(kernel.make_operation(Op::NotEqual, count, kernel.make_constant(0)));
    const NodeId last_bits = kernel.make_shift(Op::ShiftRight, value, kernel.make_sum({{count, 1}}, -1), bits);
    return kernel.make_sum({{kernel.make_shift(Op::ShiftRight, value, count, bits), 1},
                            {kernel.make_operation(Op::And, last_bits, is_rounding), 1}});
  }

  NodeId translate_operation(Operator op, const Type& type, NodeId a, NodeId b) {
    const unsigned bits = type.get_bit_width();
    switch (op) {
      case Operator::Add: return kernel.make_sum({{a, 1}, {b, 1}});
      case Operator::Subtract: return kernel.make_sum({{a, 1}, {b, -1}});
      case Operator::Negate: return negate_node(a);
      case Operator::Multiply: return kernel.make_operation(Op::Multiply, a, b);
      case Operator::And: return kernel.make_operation(Op::And, a, b);
      case Operator::Or: return kernel.make_operation(Op::Or, a, b);
      case Operator::Xor: return kernel.make_operation(Op::Xor, a, b);
      case Operator::ShiftLeft: return kernel.make_shift(Op::ShiftLeft, a, b, bits);
      case Operator::ShiftRight: return kernel.make_shift(Op::ShiftRight, a, b, bits);
      case Operator::RoundShift: return translate_round_shift(a, b, bits);
      case Operator::Minimum: return kernel.make_operation(Op::Minimum, a, b);
      case Operator::Maximum: return kernel.make_operation(Op::Maximum, a, b);
      case Operator::Absolute: return kernel.make_absolute(a);
      case Operator::AbsoluteDifference: return kernel.add_node({.op = Op::AbsoluteDifference, .operands = {a, b}});
      case Operator::AddSaturating:
      case Operator::SubtractSaturating:
        return kernel.add_node({.op = op == Operator::AddSaturating ? Op::AddSaturating : Op::SubtractSaturating,
                                .operands = {a, b},
                                .bytes = type.size(),
                                .is_signed = type.is_signed()});
      case Operator::Equal: return kernel.make_operation(Op::Equal, a, b);
      case Operator::NotEqual: return kernel.make_operation(Op::NotEqual, a, b);
      case Operator::Less: return kernel.make_operation(Op::Less, a, b);
      case Operator::LessEqual: return kernel.make_operation(Op::LessEqual, a, b);
      case Operator::Greater: return kernel.make_operation(Op::Less, b, a);
      case Operator::GreaterEqual: return kernel.make_operation(Op::LessEqual, b, a);
      default: throw std::logic_error("VectorStatements: the vector unit has no such operator");
    }
  }
};

void VectorStatements::forget_state_after_join() {
  if (std::exchange(control_flow_epoch_, ir_->get_control_flow_epoch()) != ir_->get_control_flow_epoch())
    assembler_.forget_state();
}

std::optional<vir::Plan> VectorStatements::plan_statement(const Translator& translator) {
  std::string obstacle;
  return vir::plan_kernel(translator.kernel, target_, registers_, obstacle);
}

std::vector<Value> VectorStatements::emit_statement(const Translator& translator, const vir::Plan& plan) {
  register_count_ = std::max(register_count_, plan.register_count);
  forget_state_after_join();
  return emit_plan(
      plan, translator.inputs, assembler_,
      [&](unsigned access, Value address, std::uint32_t bytes, bool is_store, const auto& emit_operation) {
        const std::size_t mark = ir_->get_temporary_mark();
        LValue shared = translator.lvalues[access];
        shared.address = ir_->emit_int_to_pointer(address);
        // With the same misalignment on both sides, the copy can move full words.
        const LValue scratch{
            .address = ir_->emit_pointer_add(ir_->allocate_temporary(bytes + 3),
                                             ir_->emit_operation(Operator::And, false, address, ir_->get_constant(3)))};
        if (!is_store) copy_(scratch, shared, bytes);
        forget_state_after_join();
        emit_operation(scratch.address);
        if (is_store) copy_(shared, scratch, bytes);
        forget_state_after_join();
        ir_->release_temporaries(mark);
      });
}

bool VectorStatements::assign_elements(const LValue& target, const VectorExpr& expr, std::uint32_t count,
                                       bool needs_single_strip) {
  if (needs_single_strip && target.space == LValue::Space::Registers) return false;
  Translator translator(count);
  translator.add_store(target, expr);
  const std::optional<vir::Plan> plan = plan_statement(translator);
  if (!plan || (needs_single_strip && plan->schedule.strip_lengths.at(vir::kRootLoop) < count)) return false;
  emit_statement(translator, *plan);
  return true;
}

Value VectorStatements::reduce_elements(Operator op, const VectorExpr& elements, std::uint32_t count) {
  Translator translator(count);
  const NodeId term = translator.translate_expr(elements);
  translator.kernel.reductions.push_back({op == Operator::Add       ? Op::Sum
                                          : op == Operator::Minimum ? Op::Minimum
                                                                    : Op::Maximum,
                                          {term}});
  const std::optional<vir::Plan> plan = plan_statement(translator);
  return plan ? ir_->emit_cast(emit_statement(translator, *plan).front(), elements.type.get_bit_width(), false)
              : nullptr;
}

}  // namespace kumiko::compiler
