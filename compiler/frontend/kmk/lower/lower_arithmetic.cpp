// Lowers the operators on scalars of any width, with no undefined behaviour.
#include "compiler/frontend/kmk/lower/lowerer.hpp"

namespace kumiko::compiler {

Value Lowerer::emit_saturation(Value value, const Type& from, const Type& to) {
  if (get_min_value(from) < get_min_value(to))
    value =
        ir_.emit_operation(Operator::Maximum, true, value, ir_.get_constant(get_min_value(to), from.get_bit_width()));
  if (get_max_value(from) > get_max_value(to))
    value = ir_.emit_operation(Operator::Minimum, from.is_signed(), value,
                               ir_.get_constant(get_max_value(to), from.get_bit_width()));
  return ir_.emit_cast(value, to.get_bit_width(), from.is_signed());
}

Value Lowerer::emit_division(Operator op, const Type& type, Value left, Value right, Location location) {
  const bool is_signed = type.is_signed();
  const unsigned bits = type.get_promoted_type().get_bit_width();
  left = ir_.emit_cast(left, bits, is_signed);
  right = ir_.emit_cast(right, bits, is_signed);
  ir_.emit_guard(ir_.emit_operation(Operator::NotEqual, false, right, ir_.get_constant(0, bits)),
                 [&] { emit_fault(location, "division by zero"); });

  Value result = nullptr;
  if (bits == 64 && !core_.is_hardware) {
    result = call_runtime("divide", {left, right, ir_.get_constant(is_signed ? 1 : 0, 1),
                                     ir_.get_constant(op == Operator::Remainder ? 1 : 0, 1)});
  } else if (is_signed && type.get_bit_width() == bits) {
    // LLVM leaves the minimum value divided by -1 undefined, so that divisor becomes 1 and the dividend is negated.
    Value by_minus_one = ir_.emit_operation(Operator::Equal, false, right, ir_.get_constant(-1, bits));
    left = ir_.emit_select(by_minus_one, ir_.emit_operation(Operator::Subtract, false, ir_.get_constant(0, bits), left),
                           left);
    result = ir_.emit_operation(op, true, left, ir_.emit_select(by_minus_one, ir_.get_constant(1, bits), right));
  } else {
    result = ir_.emit_operation(op, is_signed, left, right);
  }
  return ir_.emit_cast(result, type.get_bit_width(), false);
}

Value Lowerer::emit_arithmetic(Operator op, const Type& type, Value left, Value right, Location location) {
  using enum Operator;
  const unsigned bits = type.get_bit_width();
  const auto make_constant = [&](Constant value) { return ir_.get_constant(value, bits); };
  const auto apply = [&](Operator operation, Value a, Value b) {
    return ir_.emit_operation(operation, type.is_signed(), a, b);
  };
  if (op == ShiftLeft || op == ShiftRight || op == RoundShift)
    right = bits == 1 ? make_constant(0) : ir_.emit_operation(Remainder, false, right, make_constant(bits));

  switch (op) {
    case Divide:
    case Remainder: return emit_division(op, type, left, right, location);
    case AbsoluteDifference: {
      if (bits >= 32 || core_.is_hardware)
        return apply(Subtract, apply(Maximum, left, right), apply(Minimum, left, right));
      // A core has no minimum or maximum, but takes an absolute value without a branch.
      Value difference =
          apply(Subtract, ir_.emit_cast(left, 32, type.is_signed()), ir_.emit_cast(right, 32, type.is_signed()));
      return ir_.emit_cast(emit_arithmetic(Absolute, Type::make_i32(), difference, nullptr, location), bits, false);
    }
    case Negate: return apply(Subtract, make_constant(0), left);
    case Absolute: return type.is_signed() ? apply(Maximum, left, apply(Subtract, make_constant(0), left)) : left;
    case Bcd:
      return ir_.emit_cast(call_runtime("convert_to_bcd", {ir_.emit_cast(left, 32, type.is_signed())}), bits, false);
    case RoundShift: {
      if (bits == 1) return left;
      Value last_bit_out =
          apply(And, apply(ShiftRight, apply(ShiftLeft, left, make_constant(1)), right), make_constant(1));
      return apply(Add, apply(ShiftRight, left, right), last_bit_out);
    }
    default: return apply(op, left, right);
  }
}

}  // namespace kumiko::compiler
