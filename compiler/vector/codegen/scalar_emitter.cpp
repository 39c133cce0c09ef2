// Computes the scalars of a kernel on the scalar core, each outside the loops in which it does not vary.
#include "compiler/vector/codegen/scalar_emitter.hpp"

#include <algorithm>
#include <stdexcept>

namespace kumiko::compiler {

llvm::Value* ScalarEmitter::get_index(vir::LoopId loop) const {
  return std::find_if(scopes_.rbegin(), scopes_.rend(),
                      [&](const Scope& scope) { return scope.loop == vir::make_loop_set(loop); })
      ->index;
}

llvm::Value* ScalarEmitter::emit_address(const vir::Access& access) {
  llvm::Value* address = emit_node(access.base);
  for (const auto& [loop, stride] : access.strides)
    address = builder_.CreateAdd(address, builder_.CreateMul(get_index(loop), emit_node(stride)));
  return address;
}

llvm::Value* ScalarEmitter::emit_node(vir::NodeId id) {
  const vir::Node& node = kernel_[id];
  if (node.op == vir::Op::Constant) return builder_.getInt32(static_cast<std::uint32_t>(node.value));
  std::size_t depth = scopes_.size() - 1;
  while (depth > 0 && (scopes_[depth].loop & node.loops) == 0) --depth;
  if (scopes_[depth].values.contains(id)) return scopes_[depth].values.at(id);

  const auto inner = std::find_if(scopes_.begin() + static_cast<std::ptrdiff_t>(depth) + 1, scopes_.end(),
                                  [](const Scope& scope) { return scope.entry != nullptr; });
  std::vector<llvm::Value*> operands;
  operands.reserve(node.operands.size());
  for (const vir::NodeId operand : node.operands) operands.push_back(emit_node(operand));
  const llvm::IRBuilderBase::InsertPointGuard guard(builder_);
  if (inner != scopes_.end()) builder_.SetInsertPoint(inner->entry);
  return scopes_[depth].values[id] = emit_operation(node, operands);
}

llvm::Value* ScalarEmitter::emit_wrap(llvm::Value* value, unsigned bytes, bool is_signed) {
  return builder_.CreateIntCast(builder_.CreateTrunc(value, builder_.getIntNTy(8 * std::min(4U, bytes))),
                                builder_.getInt32Ty(), is_signed);
}

llvm::Value* ScalarEmitter::emit_operation(const vir::Node& node, const std::vector<llvm::Value*>& operands) {
  using vir::Op;
  namespace intrinsic = llvm::Intrinsic;
  llvm::IRBuilderBase& builder = builder_;
  llvm::Type* const word = builder.getInt32Ty();
  llvm::Value* const a = operands.empty() ? nullptr : operands.front();
  llvm::Value* const b = operands.empty() ? nullptr : operands.back();
  const bool is_first_signed = a != nullptr && kernel_[node.operands[0]].range.is_signed();
  const bool is_signed =
      std::ranges::any_of(node.operands, [&](vir::NodeId id) { return kernel_[id].range.is_signed(); });
  const auto make_word = [&](Constant value) { return builder.getInt32(static_cast<std::uint32_t>(value)); };
  const auto take_minimum = [&](llvm::Value* x, llvm::Value* y) {
    return builder.CreateBinaryIntrinsic(is_signed ? intrinsic::smin : intrinsic::umin, x, y);
  };
  const auto take_maximum = [&](llvm::Value* x, llvm::Value* y) {
    return builder.CreateBinaryIntrinsic(is_signed ? intrinsic::smax : intrinsic::umax, x, y);
  };
  const auto shift_right = [&](llvm::Value* amount) {
    return is_first_signed ? builder.CreateAShr(a, amount) : builder.CreateLShr(a, amount);
  };
  const auto compare = [&](auto if_signed, auto if_unsigned) {
    return builder.CreateSExt(builder.CreateICmp(is_signed ? if_signed : if_unsigned, a, b), word);
  };
  const auto saturate = [&](auto if_signed, auto if_unsigned) {
    llvm::Type* const lane = builder.getIntNTy(8 * node.bytes);
    return builder.CreateIntCast(
        builder.CreateBinaryIntrinsic(node.is_signed ? if_signed : if_unsigned, builder.CreateTrunc(a, lane),
                                      builder.CreateTrunc(b, lane)),
        word, node.is_signed);
  };
  switch (node.op) {
    case Op::Input: {
      llvm::Value* const input = inputs_[node.get_index()];
      return input->getType()->isPointerTy() ? builder.CreatePtrToInt(input, word)
                                             : builder.CreateIntCast(input, word, node.range.is_signed());
    }
    case Op::Index: return get_index(node.get_index());
    case Op::Load:
    case Op::Lookup: {
      llvm::Value* address = emit_address(kernel_.accesses[node.get_index()]);
      if (a != nullptr) address = builder.CreateAdd(address, builder.CreateMul(a, make_word(node.bytes)));
      return builder.CreateIntCast(
          builder.CreateAlignedLoad(builder.getIntNTy(8 * node.bytes),
                                    builder.CreateIntToPtr(address, builder.getPtrTy()), llvm::Align(node.bytes)),
          word, node.is_signed);
    }
    case Op::Wrap: return emit_wrap(a, node.bytes, node.is_signed);
    case Op::Saturate: return take_minimum(take_maximum(a, make_word(node.range.min)), make_word(node.range.max));
    case Op::Sum: {
      llvm::Value* total = make_word(node.value);
      for (std::size_t index = 0; index < operands.size(); ++index)
        total = builder.CreateAdd(builder.CreateMul(operands[index], make_word(node.coefficients[index])), total);
      return total;
    }
    case Op::Multiply:
    case Op::Dot: return builder.CreateMul(a, b);
    case Op::MultiplyWide: return builder.CreateMul(emit_wrap(a, 2, true), emit_wrap(b, 2, true));
    case Op::MultiplyHigh:
      return builder.CreateAShr(builder.CreateAdd(builder.CreateAShr(builder.CreateMul(a, b), node.get_index() - 1),
                                                  make_word(node.rounds ? 1 : 0)),
                                1);
    case Op::And: return builder.CreateAnd(a, b);
    case Op::Or: return builder.CreateOr(a, b);
    case Op::Xor: return builder.CreateXor(a, b);
    case Op::ShiftRightBy: return shift_right(make_word(std::min(31U, node.get_index())));
    case Op::ShiftLeft: return builder.CreateShl(a, builder.CreateAnd(b, (8 * node.bytes) - 1));
    case Op::ShiftRight: return shift_right(builder.CreateAnd(b, (8 * node.bytes) - 1));
    case Op::Minimum: return take_minimum(a, b);
    case Op::Maximum: return take_maximum(a, b);
    case Op::Absolute: return take_maximum(a, builder.CreateNeg(a));
    case Op::AbsoluteDifference: return builder.CreateSub(take_maximum(a, b), take_minimum(a, b));
    case Op::AddSaturating: return saturate(intrinsic::sadd_sat, intrinsic::uadd_sat);
    case Op::SubtractSaturating: return saturate(intrinsic::ssub_sat, intrinsic::usub_sat);
    case Op::Equal: return compare(llvm::CmpInst::ICMP_EQ, llvm::CmpInst::ICMP_EQ);
    case Op::NotEqual: return compare(llvm::CmpInst::ICMP_NE, llvm::CmpInst::ICMP_NE);
    case Op::Less: return compare(llvm::CmpInst::ICMP_SLT, llvm::CmpInst::ICMP_ULT);
    case Op::LessEqual: return compare(llvm::CmpInst::ICMP_SLE, llvm::CmpInst::ICMP_ULE);
    default: throw std::logic_error("ScalarEmitter::emit_operation: `node` exists only in vector lanes");
  }
}

}  // namespace kumiko::compiler
