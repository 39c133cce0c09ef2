// Translates the arithmetic of a loop nest.
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/vector/vectoriser/loop_translator.hpp"

namespace kumiko::compiler {

using vir::Op;

vir::NodeId LoopTranslator::translate_value(llvm::Value* value) {
  if (const auto found = nodes_.find(value); found != nodes_.end()) return found->second;
  if (!value->getType()->isIntOrPtrTy())
    throw VectorisationObstacle(value->getType()->isFloatingPointTy() ? "it uses floating point"
                                                                      : "it uses a value that is not an integer");
  if (evolution_.getTypeSizeInBits(value->getType()) > 64)
    throw VectorisationObstacle("a value needs more than 32 bits");
  if (llvm::isa<llvm::UndefValue>(value)) return kernel_.make_constant(0);
  const NodeId id = root_.isLoopInvariant(value) ? translate_invariant(evolution_.getSCEV(value), value)
                                                 : translate_instruction(*llvm::cast<llvm::Instruction>(value));
  return nodes_[value] = id;
}

vir::NodeId LoopTranslator::make_exact(NodeId id, unsigned bits, bool is_signed) {
  return bits > 1 ? kernel_.make_wrap(id, bits, is_signed) : kernel_.make_sum({{id, is_signed ? 1 : -1}});
}

vir::NodeId LoopTranslator::translate_exact(llvm::Value* value, bool is_signed) {
  const NodeId id = translate_value(value);
  return make_exact(id, evolution_.getTypeSizeInBits(value->getType()), is_signed);
}

// A choice between the operands of its own comparison is a minimum, a maximum or an absolute difference.
vir::NodeId LoopTranslator::make_choice(NodeId mask, NodeId if_true, NodeId if_false, unsigned bits) {
  if (bits == 1) return kernel_.make_select(mask, if_true, if_false);
  const auto are_congruent = [&](NodeId a, NodeId b) {
    return kernel_.make_wrap(a, bits, false) == kernel_.make_wrap(b, bits, false);
  };
  for (unsigned form = 0; form < 2 && (kernel_[mask].op == Op::Less || kernel_[mask].op == Op::LessEqual); ++form) {
    const vir::Node comparison = kernel_[form == 0 ? mask : kernel_.make_not(mask)];
    if (!comparison.is_comparison()) break;
    const NodeId if_less = form == 0 ? if_true : if_false;
    const NodeId otherwise = form == 0 ? if_false : if_true;
    // With a constant, a < b is also a <= b - 1 and a + 1 <= b.
    for (const Constant slack : {0, comparison.op == Op::Less ? 1 : -1}) {
      NodeId a = comparison.operands[0];
      NodeId b = comparison.operands[1];
      if (kernel_.find_constant(a)) a = kernel_.make_sum({{a, 1}}, slack);
      if (kernel_.find_constant(b)) b = kernel_.make_sum({{b, 1}}, -slack);
      if (are_congruent(if_less, a) && are_congruent(otherwise, b)) return kernel_.make_operation(Op::Minimum, a, b);
      if (are_congruent(if_less, b) && are_congruent(otherwise, a)) return kernel_.make_operation(Op::Maximum, a, b);
      const NodeId difference = kernel_.make_sum({{a, 1}, {b, -1}});
      if (are_congruent(if_less, kernel_.make_sum({{a, -1}, {b, 1}})) && are_congruent(otherwise, difference) &&
          kernel_[difference].range.fits(4, true))
        return kernel_.make_absolute(difference);
      // The other arm may apply the second limit of a clamp.
      const vir::Node inner = kernel_[kernel_.skip_wraps(otherwise, divide_up(bits, 8))];
      const auto limit =
          inner.op == Op::Minimum || inner.op == Op::Maximum ? kernel_.find_constant(inner.operands[1]) : std::nullopt;
      const auto lower = limit && inner.op == Op::Minimum ? kernel_.find_constant(b) : limit;
      const auto upper = limit && inner.op == Op::Maximum ? kernel_.find_constant(a) : limit;
      if (!lower || !upper || *lower > *upper) continue;
      const NodeId value = inner.op == Op::Minimum ? a : b;
      const bool is_same_value =
          inner.operands[0] == value ||
          (inner.op == Op::Minimum && *lower >= 0 && inner.operands[0] == kernel_.make_wrap(value, 32, false));
      if (is_same_value && are_congruent(if_less, inner.op == Op::Minimum ? b : a))
        return kernel_.make_clamp(value, {*lower, *upper});
    }
  }
  // A constant is taken with the sign that keeps the lanes narrow.
  for (const auto& [arm, other] : {std::pair(&if_true, if_false), std::pair(&if_false, if_true)})
    if (kernel_.find_constant(*arm) && !kernel_.find_constant(other) && bits < 32)
      *arm = kernel_.make_wrap(*arm, bits, kernel_[other].range.is_signed());
  return kernel_.make_select(mask, if_true, if_false);
}

vir::NodeId LoopTranslator::translate_cast(const llvm::CastInst& cast, NodeId operand) {
  if (cast.getDestTy()->isIntegerTy(1)) return kernel_.make_sum({{kernel_.make_wrap(operand, 1, false), -1}});
  const unsigned bits = evolution_.getTypeSizeInBits(cast.getSrcTy());
  if (bits >= evolution_.getTypeSizeInBits(cast.getDestTy())) return operand;
  return make_exact(operand, bits, llvm::isa<llvm::SExtInst>(cast));
}

vir::NodeId LoopTranslator::translate_division(llvm::Instruction& division) {
  const unsigned opcode = division.getOpcode();
  const bool is_signed = opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem;
  const auto divisor = kernel_.find_constant(translate_exact(division.getOperand(1), is_signed));
  if (!divisor) throw VectorisationObstacle("it divides by a variable");
  const NodeId dividend = translate_exact(division.getOperand(0), is_signed);
  const auto quotient = kernel_.make_quotient(dividend, *divisor);
  if (!quotient) throw VectorisationObstacle("a division needs a product of more than 32 bits");
  if (opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::UDiv) return *quotient;
  return kernel_.assume_range(kernel_.make_sum({{dividend, 1}, {*quotient, -*divisor}}),
                              {kernel_[dividend].range.is_signed() ? 1 - *divisor : 0, *divisor - 1});
}

vir::NodeId LoopTranslator::translate_comparison(llvm::ICmpInst& comparison) {
  const auto translate_operands = [&](bool is_signed) {
    const NodeId left = translate_exact(comparison.getOperand(0), is_signed);
    return std::pair(left, translate_exact(comparison.getOperand(1), is_signed));
  };
  const auto get_lane_bytes = [&](const std::pair<NodeId, NodeId>& pair) {
    return kernel_[pair.first].range.unite(kernel_[pair.second].range).get_exact_bytes();
  };
  const llvm::CmpInst::Predicate predicate = comparison.getPredicate();
  const bool is_signed = comparison.isEquality()
                             ? get_lane_bytes(translate_operands(true)) < get_lane_bytes(translate_operands(false))
                             : comparison.isSigned();
  auto [left, right] = translate_operands(is_signed);
  if (comparison.isEquality())
    return kernel_.make_operation(predicate == llvm::CmpInst::ICMP_EQ ? Op::Equal : Op::NotEqual, left, right);
  if (llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate)) std::swap(left, right);
  return kernel_.make_operation(comparison.isStrictPredicate() ? Op::Less : Op::LessEqual, left, right);
}

vir::NodeId LoopTranslator::translate_intrinsic(llvm::IntrinsicInst& call) {
  const unsigned bits = call.getType()->getIntegerBitWidth();
  const auto get_operand = [&](unsigned index, bool is_signed) {
    return translate_exact(call.getOperand(index), is_signed);
  };
  const auto join_halves = [&](NodeId high, NodeId low, unsigned shift) {
    return kernel_.make_sum({{high, Constant{1} << shift}, {kernel_.make_shift_right(low, bits - shift), 1}});
  };
  if (const auto* const limit = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call); limit != nullptr && bits > 1) {
    const NodeId left = get_operand(0, limit->isSigned());
    return kernel_.make_operation(llvm::ICmpInst::isLT(limit->getPredicate()) ? Op::Minimum : Op::Maximum, left,
                                  get_operand(1, limit->isSigned()));
  }
  if (const auto* const sum = llvm::dyn_cast<llvm::SaturatingInst>(&call); sum != nullptr && bits % 8 == 0) {
    const NodeId exact =
        kernel_.make_sum({{get_operand(0, sum->isSigned()), 1},
                          {get_operand(1, sum->isSigned()), sum->getBinaryOp() == llvm::Instruction::Add ? 1 : -1}});
    return kernel_.make_clamp(exact, vir::Range::make_for_type(bits / 8, sum->isSigned()));
  }
  if (call.getIntrinsicID() == llvm::Intrinsic::abs && bits > 1) return kernel_.make_absolute(get_operand(0, true));
  if (call.getIntrinsicID() == llvm::Intrinsic::bswap && bits == 16)
    return join_halves(get_operand(0, false), get_operand(0, false), 8);
  if (call.getIntrinsicID() == llvm::Intrinsic::fshl && bits <= 32) {
    const NodeId high = get_operand(0, false);
    if (const auto shift = kernel_.find_constant(get_operand(2, false)); shift && *shift % bits != 0)
      return join_halves(high, get_operand(1, false), *shift % bits);
  }
  throw VectorisationObstacle("the vector unit has no `" +
                              call.getCalledFunction()->getName().split('.').second.split('.').first.str() + "`");
}

vir::NodeId LoopTranslator::translate_instruction(llvm::Instruction& instruction) {
  using llvm::Instruction;
  if (auto* const phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) return translate_phi(*phi);
  if (auto* const load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return load->getType()->isIntegerTy(1)
               ? kernel_.make_sum({{kernel_.make_wrap(translate_load(*load), 1, false), -1}})
               : translate_load(*load);
  if (auto* const comparison = llvm::dyn_cast<llvm::ICmpInst>(&instruction)) return translate_comparison(*comparison);
  if (auto* const call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      call != nullptr && call->getType()->isIntegerTy())
    return translate_intrinsic(*call);
  if (llvm::isa<llvm::GetElementPtrInst>(instruction)) {
    const auto address = find_affine(evolution_.getSCEV(&instruction));
    if (!address) throw VectorisationObstacle("it computes pointers that are not linear in the loop's counter");
    return translate_affine(*address);
  }
  const unsigned bits = evolution_.getTypeSizeInBits(instruction.getType());
  const NodeId a = translate_value(instruction.getOperand(0));
  if (const auto* const cast = llvm::dyn_cast<llvm::CastInst>(&instruction)) return translate_cast(*cast, a);
  if (llvm::isa<llvm::FreezeInst>(instruction)) return a;
  if (instruction.isIntDivRem() && bits > 1) return translate_division(instruction);
  const NodeId b = translate_value(instruction.getOperand(instruction.getNumOperands() > 1 ? 1 : 0));
  const auto shift_by = [&](Op op, NodeId operand) {
    const auto amount = kernel_.find_constant(b);
    if (!amount && bits != 8 && bits != 16 && bits != 32)
      throw VectorisationObstacle("a value needs more than 32 bits");
    return kernel_.make_shift(op, operand, b, amount ? 64 : bits);
  };
  switch (bits > 1 || instruction.isBitwiseLogicOp() || llvm::isa<llvm::SelectInst>(instruction)
              ? instruction.getOpcode()
              : 0) {
    case Instruction::Add: return kernel_.make_sum({{a, 1}, {b, 1}});
    case Instruction::Sub: return kernel_.make_sum({{a, 1}, {b, -1}});
    case Instruction::Mul: return kernel_.make_operation(Op::Multiply, a, b);
    case Instruction::And: return kernel_.make_operation(Op::And, a, b);
    case Instruction::Xor: return kernel_.make_operation(Op::Xor, a, b);
    case Instruction::Or:
      return bits > 1 && llvm::cast<llvm::PossiblyDisjointInst>(instruction).isDisjoint()
                 ? kernel_.make_sum({{a, 1}, {b, 1}})
                 : kernel_.make_operation(Op::Or, a, b);
    case Instruction::Shl: return shift_by(Op::ShiftLeft, a);
    case Instruction::LShr: {
      // If no user sees the bits that are shifted in, the sign that needs no wrapping is as good.
      const auto discards_fill = [&](const llvm::User* user) {
        return llvm::isa<llvm::TruncInst>(user) &&
               user->getType()->getIntegerBitWidth() + kernel_.find_constant(b).value_or(bits) <= bits;
      };
      return shift_by(Op::ShiftRight, make_exact(a, bits,
                                                 bits > 32 && kernel_[a].range.is_signed() &&
                                                     llvm::all_of(instruction.users(), discards_fill)));
    }
    case Instruction::AShr: return shift_by(Op::ShiftRight, make_exact(a, bits, true));
    case Instruction::Select: return make_choice(a, b, translate_value(instruction.getOperand(2)), bits);
    default: throw VectorisationObstacle(std::string("the vector unit has no `") + instruction.getOpcodeName() + "`");
  }
}

}  // namespace kumiko::compiler
