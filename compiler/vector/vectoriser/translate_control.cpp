// Translates the control flow of a loop nest: branches become masks, and early exits become guards.
#include <algorithm>

#include <llvm/Analysis/LoopIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/vector/vectoriser/loop_translator.hpp"

namespace kumiko::compiler {
namespace {

void check_instruction(const llvm::Instruction& instruction) {
  const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const auto* const intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (instruction.isVolatile() || instruction.isAtomic())
    throw VectorisationObstacle("it accesses a device or a volatile or shared variable");
  if (llvm::isa<llvm::SwitchInst>(instruction)) throw VectorisationObstacle("it contains a `switch`");
  if (llvm::isa<llvm::AllocaInst>(instruction)) throw VectorisationObstacle("it allocates stack space");
  if (instruction.isTerminator() && !llvm::isa<llvm::BranchInst>(instruction))
    throw VectorisationObstacle("it contains an indirect jump");
  if (call == nullptr ||
      (intrinsic != nullptr && (intrinsic->isAssumeLikeIntrinsic() || intrinsic->doesNotAccessMemory())))
    return;
  if (call->isInlineAsm()) throw VectorisationObstacle("it contains assembly or a vector statement");
  const llvm::StringRef name = call->getCalledOperand()->getName();
  throw VectorisationObstacle(name.empty() ? "it calls through a pointer"
                                           : "it calls `" +
                                                 (intrinsic != nullptr ? name.split('.').second.split('.').first
                                                                       : name.substr(name.find('.') + 1))
                                                     .str() +
                                                 "`");
}

}  // namespace

void check_loop_form(const llvm::Loop& root) {
  constexpr std::size_t kMaxInstructions = 1000;
  constexpr unsigned kMaxDepth = 4;
  std::size_t instruction_count = 0;
  for (const llvm::BasicBlock* block : root.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      check_instruction(instruction);
      if (++instruction_count > kMaxInstructions) throw VectorisationObstacle("it has more than 1,000 instructions");
    }
  }
  const auto loops = root.getLoopsInPreorder();
  for (const llvm::Loop* loop : loops) {
    if (loops.size() > vir::kMaxLoops || loop->getLoopDepth() >= root.getLoopDepth() + kMaxDepth)
      throw VectorisationObstacle("it contains too many loops");
    if (!loop->isLoopSimplifyForm() || !loop->isRotatedForm())
      throw VectorisationObstacle("its trip count is not known when it starts");
    if (const auto width = llvm::getOptionalElementCountLoopAttribute(loop); width && width->isScalar())
      throw VectorisationObstacle("a pragma disables vectorisation");
  }
}

vir::LoopId LoopTranslator::get_loop_id(const llvm::Loop* loop) const {
  return static_cast<vir::LoopId>(std::ranges::find(result_.loops, loop) - result_.loops.begin());
}

void LoopTranslator::add_loop(llvm::Loop& loop, vir::LoopSet ancestors) {
  const llvm::SCEV* last_index = evolution_.getExitCount(&loop, loop.getLoopLatch());
  if (llvm::isa<llvm::SCEVCouldNotCompute>(last_index) || !evolution_.isLoopInvariant(last_index, &root_) ||
      evolution_.getUnsignedRangeMax(last_index).getActiveBits() > 32)
    throw VectorisationObstacle(&loop == &root_ ? "its trip count is not known when it starts"
                                                : "the trip count of an inner loop varies");
  last_index = evolution_.getTruncateOrZeroExtend(last_index, llvm::Type::getInt32Ty(loop.getHeader()->getContext()));
  const llvm::ConstantRange last_indices = evolution_.getUnsignedRange(last_index);
  const vir::Range counts{Constant{last_indices.getUnsignedMin().getZExtValue()} + 1,
                          Constant{last_indices.getUnsignedMax().getZExtValue()} + 1};
  result_.inputs.push_back(evolution_.getAddExpr(last_index, evolution_.getOne(last_index->getType())));
  kernel_.loops.push_back({kernel_.make_input(result_.inputs.size() - 1, counts), ancestors});
  result_.loops.push_back(&loop);
  result_.last_indices.push_back(last_index);
  ancestors |= vir::make_loop_set(get_loop_id(&loop));
  for (llvm::Loop* inner : loop) {
    assume_loop_is_entered(*inner);
    add_loop(*inner, ancestors);
  }
}

void LoopTranslator::assume_condition(llvm::Value* condition, bool is_true, const char* obstacle) {
  auto* const comparison = llvm::dyn_cast<llvm::ICmpInst>(condition);
  if (comparison == nullptr || !guard_affine_comparison(*comparison, is_true)) {
    if (root_.isLoopInvariant(condition)) {
      result_.guards.require_any({{is_true ? llvm::CmpInst::ICMP_NE : llvm::CmpInst::ICMP_EQ,
                                   evolution_.getSCEV(condition), evolution_.getZero(condition->getType())}},
                                 obstacle);
    } else if (kernel_.find_constant(translate_value(condition)) != (is_true ? -1 : 0)) {
      throw VectorisationObstacle(obstacle);
    }
  }
  nodes_[condition] = kernel_.make_constant(is_true ? -1 : 0);
}

// A rotated loop is skipped by a branch if its trip count is zero.
void LoopTranslator::assume_loop_is_entered(llvm::Loop& loop) {
  const llvm::DominatorTree& dominators = analyses_.dominators;
  for (llvm::BasicBlock* block = loop.getLoopPreheader(); block != loop.getParentLoop()->getHeader();) {
    block = dominators.getNode(block)->getIDom()->getBlock();
    const auto* const branch = llvm::cast<llvm::BranchInst>(block->getTerminator());
    if (!branch->isConditional() || analyses_.loops.getLoopFor(block) != loop.getParentLoop() ||
        loop.getParentLoop()->isLoopExiting(block))
      continue;
    for (const unsigned index : {0U, 1U})
      if (dominators.dominates(llvm::BasicBlockEdge(block, branch->getSuccessor(index)), loop.getHeader()))
        assume_condition(branch->getCondition(), index == 0, "an inner loop runs only under a condition");
  }
}

// Guards that `comparison` equals `is_true` in every iteration, from the extremes of its varying side. Returns false if
// that side is not affine.
bool LoopTranslator::guard_affine_comparison(llvm::ICmpInst& comparison, bool is_true) {
  using llvm::CmpInst;
  constexpr const char* kAlwaysExits = "it always ends early, or a range check fails";
  CmpInst::Predicate predicate = is_true ? comparison.getPredicate() : comparison.getInversePredicate();
  auto varying = find_affine(evolution_.getSCEV(comparison.getOperand(0)));
  auto limit = find_affine(evolution_.getSCEV(comparison.getOperand(1)));
  if (!varying || !limit || evolution_.getTypeSizeInBits(varying->base->getType()) > 32) return false;
  if (varying->strides.empty()) {
    std::swap(varying, limit);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  if (varying->strides.empty()) {
    result_.guards.require_any({{predicate, varying->base, limit->base}}, kAlwaysExits);
    return true;
  }
  if (!limit->strides.empty() || predicate == CmpInst::ICMP_EQ) return false;

  llvm::Type* const wide = llvm::Type::getInt64Ty(comparison.getContext());
  const llvm::SCEV* low = evolution_.getSignExtendExpr(varying->base, wide);
  const llvm::SCEV* high = low;
  for (const auto& [loop, stride] : varying->strides) {
    const auto* const step = llvm::dyn_cast<llvm::SCEVConstant>(stride);
    if (step == nullptr || step->getAPInt().getSignificantBits() > 24) return false;
    const llvm::SCEV*& extreme = step->getAPInt().isNegative() ? low : high;
    extreme = evolution_.getAddExpr(
        extreme, evolution_.getMulExpr(evolution_.getSignExtendExpr(step, wide),
                                       evolution_.getZeroExtendExpr(result_.last_indices[loop], wide)));
  }
  const bool is_signed = CmpInst::isSigned(predicate);
  const unsigned bits = evolution_.getTypeSizeInBits(limit->base->getType());
  const llvm::SCEV* const bound =
      is_signed ? evolution_.getSignExtendExpr(limit->base, wide) : evolution_.getZeroExtendExpr(limit->base, wide);
  const llvm::SCEV* const min_value =
      evolution_.getConstant(is_signed ? llvm::APInt::getSignedMinValue(bits).sext(64) : llvm::APInt(64, 0));
  const llvm::SCEV* const max_value = evolution_.getConstant(
      (is_signed ? llvm::APInt::getSignedMaxValue(bits) : llvm::APInt::getMaxValue(bits)).zext(64));
  const bool has_lower_bound = llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate);
  const bool has_upper_bound = !has_lower_bound && predicate != CmpInst::ICMP_NE;
  if (CmpInst::isUnsigned(predicate)) predicate = llvm::ICmpInst::getSignedPredicate(predicate);
  Guards& guards = result_.guards;
  guards.require_any(
      {has_lower_bound ? GuardComparison{predicate, low, bound} : GuardComparison{CmpInst::ICMP_SGE, low, min_value}},
      kAlwaysExits);
  guards.require_any(
      {has_upper_bound ? GuardComparison{predicate, high, bound} : GuardComparison{CmpInst::ICMP_SLE, high, max_value}},
      kAlwaysExits);
  if (predicate == CmpInst::ICMP_NE)
    guards.require_any({{CmpInst::ICMP_SLT, high, bound}, {CmpInst::ICMP_SGT, low, bound}}, kAlwaysExits);
  return true;
}

// If a guard fails, the scalar loop runs, and so exits or faults in the right iteration.
void LoopTranslator::exclude_early_exit(llvm::BasicBlock& block) {
  const llvm::Loop* const loop = analyses_.loops.getLoopFor(&block);
  const auto* const branch = llvm::cast<llvm::BranchInst>(block.getTerminator());
  if (!loop->isLoopExiting(&block)) return;
  const bool stays_if_true = loop->contains(branch->getSuccessor(0));
  if (&block == loop->getLoopLatch()) {
    if (loop != &root_ && !loop->getParentLoop()->contains(branch->getSuccessor(stays_if_true ? 1 : 0)))
      throw VectorisationObstacle("an inner loop also ends it");
    return;
  }
  const std::function<void(llvm::Value*)> assume_stays = [&](llvm::Value* condition) {
    auto* const both = llvm::dyn_cast<llvm::Instruction>(condition);
    if (both == nullptr || both->getOpcode() != (stays_if_true ? llvm::Instruction::And : llvm::Instruction::Or))
      return assume_condition(condition, stays_if_true,
                              "it may end early, or a range check may fail, depending on the data");
    for (llvm::Value* operand : both->operand_values()) assume_stays(operand);
  };
  assume_stays(branch->getCondition());
}

vir::NodeId LoopTranslator::get_edge_condition(llvm::BasicBlock* from, llvm::BasicBlock* to, llvm::BasicBlock* base) {
  const llvm::Loop* const loop = analyses_.loops.getLoopFor(from);
  if (!loop->contains(to)) return kernel_.make_constant(from == loop->getLoopLatch() ? -1 : 0);
  const NodeId reaches_source = get_block_condition(from, base);
  const auto* const branch = llvm::cast<llvm::BranchInst>(from->getTerminator());
  if (!branch->isConditional() || loop->isLoopExiting(from) || kernel_.find_constant(reaches_source) == 0)
    return reaches_source;
  const NodeId condition = translate_value(branch->getCondition());
  return kernel_.make_operation(vir::Op::And, reaches_source,
                                branch->getSuccessor(0) == to ? condition : kernel_.make_not(condition));
}

// Returns the mask of the iterations that reach `block`, among those that reach its dominator `base`.
vir::NodeId LoopTranslator::get_block_condition(llvm::BasicBlock* block, llvm::BasicBlock* base) {
  if (block == base || analyses_.dominators.dominates(block, analyses_.loops.getLoopFor(block)->getLoopLatch()))
    return kernel_.make_constant(-1);
  if (const auto found = block_conditions_.find({block, base}); found != block_conditions_.end()) return found->second;
  NodeId condition = kernel_.make_constant(0);
  for (llvm::BasicBlock* predecessor : llvm::predecessors(block))
    condition = kernel_.make_operation(vir::Op::Or, condition, get_edge_condition(predecessor, block, base));
  return block_conditions_[{block, base}] = condition;
}

void LoopTranslator::translate_statements() {
  llvm::LoopBlocksRPO blocks(&root_);
  blocks.perform(&analyses_.loops);
  std::set<llvm::BasicBlock*> visited;
  for (llvm::BasicBlock* block : blocks) {
    const auto is_visited = [&](llvm::BasicBlock* predecessor) { return visited.contains(predecessor); };
    if (!analyses_.loops.isLoopHeader(block) && !llvm::all_of(llvm::predecessors(block), is_visited))
      throw VectorisationObstacle("it contains a cycle of `goto`s");
    visited.insert(block);
    for (const llvm::Instruction& instruction : *block) orders_.emplace(&instruction, 2 * (orders_.size() + 1));
  }
  add_loop(root_, 0);
  for (llvm::BasicBlock* block : blocks) exclude_early_exit(*block);
  for (llvm::BasicBlock* block : blocks) {
    const llvm::Loop* const loop = analyses_.loops.getLoopFor(block);
    if (block == loop->getHeader() && loop != &root_) {
      if (kernel_.find_constant(get_block_condition(loop->getLoopPreheader())) != -1)
        throw VectorisationObstacle("an inner loop runs only under a condition");
      kernel_.loops[get_loop_id(loop->getParentLoop())].body.push_back({get_loop_id(loop)});
    }
    for (llvm::Instruction& instruction : *block)
      if (auto* const store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
        translate_store(*store, get_block_condition(block));
  }
}

LoopTranslation LoopTranslator::translate_nest() {
  translate_statements();
  translate_live_outs();
  for (std::size_t index = 0; index < recurrence_phis_.size(); ++index) {
    const llvm::Loop* const loop = result_.loops[kernel_.recurrences[index].loop];
    const NodeId next = translate_value(recurrence_phis_[index]->getIncomingValueForBlock(loop->getLoopLatch()));
    if (loop != &root_) kernel_.recurrences[index].next = next;
  }
  for (llvm::LoadInst* load : invariant_loads_.get_copies())
    add_access(*load, evolution_.getSCEV(load->getPointerOperand()), false);
  for (const auto& [initial, copy] : invariant_loads_.get_equalities())
    result_.guards.require_any({{llvm::CmpInst::ICMP_EQ, evolution_.getSCEV(initial), evolution_.getSCEV(copy)}},
                               "its first iteration differs");
  check_dependences(result_, analyses_);
  kernel_.update_loop_sets();

  // A delayed value and a final value are computed before their position in the program.
  const auto is_pinned = [&](const vir::Node& node) {
    return node.op == vir::Op::Load && kernel_.accesses[node.get_index()].pinned_loops != 0;
  };
  const auto follows_store = [&](const vir::Node& node) {
    return is_pinned(node) && std::ranges::any_of(result_.accesses, [&](const LoopAccess& access) {
             return access.is_store &&
                    kernel_.accesses[*access.kernel_index].order < kernel_.accesses[node.get_index()].order;
           });
  };
  for (const vir::Recurrence& recurrence : kernel_.recurrences)
    if (recurrence.loop == vir::kRootLoop && kernel_.has_node(recurrence.next, follows_store))
      throw VectorisationObstacle("a value that is passed to the next iteration may depend on a store");
  for (const NodeId value : kernel_.final_values)
    if (kernel_.has_node(value, follows_store) ||
        (kernel_.max_strip_length < kBankBytes && kernel_.has_node(value, is_pinned)))
      throw VectorisationObstacle("a value that is used after the loop may depend on a store");
  return std::move(result_);
}

}  // namespace kumiko::compiler
