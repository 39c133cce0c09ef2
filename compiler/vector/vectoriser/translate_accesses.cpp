// Translates the loads and stores of a loop nest, and the affine values that address them.
#include <bit>

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "compiler/vector/vectoriser/loop_translator.hpp"

namespace kumiko::compiler {

std::optional<AffineValue> LoopTranslator::find_affine(const llvm::SCEV* value) {
  if (value->getType()->isPointerTy())
    value = evolution_.getPtrToIntExpr(value, llvm::Type::getInt32Ty(value->getType()->getContext()));
  AffineValue affine{value};
  while (!evolution_.isLoopInvariant(affine.base, &root_)) {
    const auto* const recurrence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(affine.base);
    if (recurrence == nullptr || !recurrence->isAffine() ||
        get_loop_id(recurrence->getLoop()) == result_.loops.size() ||
        !evolution_.isLoopInvariant(recurrence->getOperand(1), &root_))
      return std::nullopt;
    affine.strides[get_loop_id(recurrence->getLoop())] = recurrence->getOperand(1);
    affine.base = recurrence->getStart();
  }
  return affine;
}

// `existing`, if not null, already computes `value` before the loop.
vir::NodeId LoopTranslator::translate_invariant(const llvm::SCEV* value, llvm::Value* existing) {
  if (const auto found = invariants_.find(value); found != invariants_.end()) return found->second;
  if (evolution_.getTypeSizeInBits(value->getType()) > 64)
    throw VectorisationObstacle("a value needs more than 32 bits");
  const llvm::ConstantRange as_signed = evolution_.getSignedRange(value);
  const llvm::ConstantRange as_unsigned = evolution_.getUnsignedRange(value);
  vir::Range range{as_signed.getSignedMin().getSExtValue(), as_signed.getSignedMax().getSExtValue()};
  const vir::Range unsigned_range{as_unsigned.getUnsignedMin().getZExtValue(),
                                  as_unsigned.getUnsignedMax().getZExtValue()};
  if (unsigned_range.max - unsigned_range.min < range.max - range.min && !value->getType()->isIntegerTy(1))
    range = unsigned_range;
  result_.inputs.push_back(existing != nullptr && !llvm::isa<llvm::Constant>(existing) ? evolution_.getUnknown(existing)
                                                                                       : value);
  return invariants_[value] = kernel_.make_input(result_.inputs.size() - 1, range);
}

vir::NodeId LoopTranslator::translate_affine(const AffineValue& value) {
  std::vector<std::pair<NodeId, Constant>> terms = {{translate_invariant(value.base), 1}};
  for (const auto& [loop, stride] : value.strides)
    terms.emplace_back(
        kernel_.make_operation(vir::Op::Multiply, kernel_.add_node({.op = vir::Op::Index, .value = loop}),
                               translate_invariant(stride)),
        1);
  return kernel_.make_sum(terms);
}

// Returns the index in Kernel::accesses, unless `instruction` is outside the loop.
unsigned LoopTranslator::add_access(llvm::Instruction& instruction, const llvm::SCEV* pointer, bool is_store) {
  const std::optional<AffineValue> address = find_affine(pointer);
  const auto* const object = llvm::dyn_cast<llvm::SCEVUnknown>(evolution_.getPointerBase(pointer));
  if (!address || object == nullptr)
    throw VectorisationObstacle(
        is_store ? "the address of a store is not a linear function of the loop's counter"
                 : "the address of a load is neither linear in the loop's counter nor in a small table");
  llvm::Type* const type = llvm::getLoadStoreType(&instruction);
  const unsigned bytes = instruction.getDataLayout().getTypeStoreSize(type);
  LoopAccess& access = result_.accesses.emplace_back(LoopAccess{.instruction = &instruction,
                                                                .object = object->getValue(),
                                                                .address = *address,
                                                                .bytes = bytes,
                                                                .is_store = is_store});
  if (!root_.contains(&instruction)) return 0;
  if (!type->isIntOrPtrTy() || bytes > 4 || bytes == 3)
    throw VectorisationObstacle(type->isFloatingPointTy() ? "it uses floating point"
                                                          : "it accesses elements that do not have 8, 16 or 32 bits");
  if (llvm::getLoadStoreAlignment(&instruction).value() < bytes)
    throw VectorisationObstacle("it accesses misaligned elements");

  access.loop = get_loop_id(analyses_.loops.getLoopFor(instruction.getParent()));
  access.kernel_index = kernel_.accesses.size();
  vir::Access translated{.bytes = bytes, .order = orders_.at(&instruction) + (is_store ? 1 : 0)};
  // The constant is split off, so that neighbouring accesses share one base address.
  const auto* const sum = llvm::dyn_cast<llvm::SCEVAddExpr>(address->base);
  const llvm::SCEV* const offset = sum != nullptr && llvm::isa<llvm::SCEVConstant>(sum->getOperand(0))
                                       ? sum->getOperand(0)
                                       : evolution_.getZero(address->base->getType());
  translated.base = kernel_.make_sum(
      {{translate_invariant(evolution_.getMinusSCEV(address->base, offset)), 1}, {translate_invariant(offset), 1}});
  for (const auto& [loop, stride] : address->strides) translated.strides[loop] = translate_invariant(stride);
  kernel_.accesses.push_back(translated);
  // The condition may have accesses of its own, so it is translated last.
  const std::size_t index = result_.accesses.size() - 1;
  const bool is_speculative = kernel_.find_constant(get_block_condition(instruction.getParent())) != -1;
  result_.accesses[index].is_speculative = is_speculative;
  return *result_.accesses[index].kernel_index;
}

vir::NodeId LoopTranslator::translate_load(llvm::LoadInst& load) {
  const llvm::SCEV* const pointer = evolution_.getSCEV(load.getPointerOperand());
  if (!find_affine(pointer) && llvm::isa<llvm::GetElementPtrInst>(load.getPointerOperand()))
    return translate_lookup(load);
  const unsigned access = add_access(load, pointer, false);
  return kernel_.add_node({.op = vir::Op::Load, .value = access, .bytes = kernel_.accesses[access].bytes});
}

vir::NodeId LoopTranslator::translate_lookup(llvm::LoadInst& load) {
  constexpr Constant kMaxTableElements = 1 << 16;
  const auto* const element = llvm::cast<llvm::GetElementPtrInst>(load.getPointerOperand());
  const unsigned bytes = load.getDataLayout().getTypeStoreSize(load.getType());
  const auto size_exponent = static_cast<unsigned>(std::countr_zero(bytes));
  const llvm::SCEV* table = evolution_.getSCEV(load.getPointerOperand());
  std::vector<std::pair<NodeId, Constant>> terms;
  for (auto step = llvm::gep_type_begin(element); step != llvm::gep_type_end(element); ++step) {
    const llvm::SCEV* const subscript = evolution_.getSCEV(step.getOperand());
    if (evolution_.isLoopInvariant(subscript, &root_) || !subscript->getType()->isIntegerTy(32)) continue;
    const std::uint64_t stride = step.getSequentialElementStride(load.getDataLayout());
    const llvm::SCEV* const offset =
        evolution_.getMulExpr(subscript, evolution_.getConstant(subscript->getType(), stride));
    if (evolution_.getMinTrailingZeros(offset) < size_exponent) continue;
    table = evolution_.getMinusSCEV(table, offset);
    terms.emplace_back(translate_exact(step.getOperand(), true), stride);
  }
  NodeId index = kernel_.make_shift_right(kernel_.make_sum(terms), size_exponent);
  vir::Range range = kernel_[index].range;
  const bool is_small = range.max - range.min < kMaxTableElements && evolution_.isLoopInvariant(table, &root_);
  if (!is_small) table = evolution_.getSCEV(load.getPointerOperand());
  if (is_small && (range.is_signed() || range.max >= kMaxTableElements)) {
    table = evolution_.getAddExpr(
        table, evolution_.getConstant(llvm::APInt(32, static_cast<std::uint32_t>(range.min * bytes))));
    index = kernel_.make_sum({{index, 1}}, -range.min);
  }
  const std::size_t first = result_.accesses.size();
  const unsigned access = add_access(load, table, false);
  result_.accesses[first].bytes *= static_cast<unsigned>(kernel_[index].range.max + 1);
  return kernel_.add_node({.op = vir::Op::Lookup, .operands = {index}, .value = access, .bytes = bytes});
}

void LoopTranslator::translate_store(llvm::StoreInst& store, NodeId condition) {
  if (kernel_.find_constant(condition) == 0) return;
  const llvm::SCEV* const pointer = evolution_.getSCEV(store.getPointerOperand());
  const unsigned access = add_access(store, pointer, true);
  const unsigned bytes = kernel_.accesses[access].bytes;
  NodeId value = store.getValueOperand()->getType()->isIntegerTy(1) ? translate_exact(store.getValueOperand(), false)
                                                                    : translate_value(store.getValueOperand());
  if (kernel_.find_constant(condition) != -1) {
    if (!result_.assumptions.may_rewrite_memory)
      throw VectorisationObstacle("a conditional store would rewrite elements that DMA may be writing");
    const NodeId previous =
        kernel_.add_node({.op = vir::Op::Load, .value = add_access(store, pointer, false), .bytes = bytes});
    value = make_choice(condition, value, previous, 8 * bytes);
  }
  kernel_.loops[get_loop_id(analyses_.loops.getLoopFor(store.getParent()))].body.push_back(
      {.access = access, .value = value});
}

}  // namespace kumiko::compiler
