// Translates phis: merges, inductions, values of the previous iteration, reductions, and what the loop leaves behind.
#include <algorithm>

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/vector/vectoriser/loop_translator.hpp"

namespace kumiko::compiler {
namespace {

constexpr const char* kCarriedValue = "each iteration needs a result of the previous one";

// Returns the reduction that `instruction` continues, and its signedness.
std::optional<std::pair<vir::Op, bool>> get_reduction_kind(const llvm::Instruction& instruction) {
  using vir::Op;
  if (const auto* const limit = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&instruction))
    return std::pair(llvm::ICmpInst::isLT(limit->getPredicate()) ? Op::Minimum : Op::Maximum, limit->isSigned());
  switch (instruction.getOpcode()) {
    case llvm::Instruction::Add:
    case llvm::Instruction::Sub: return std::pair(Op::Sum, false);
    case llvm::Instruction::And: return std::pair(Op::And, false);
    case llvm::Instruction::Or: return std::pair(Op::Or, false);
    case llvm::Instruction::Xor: return std::pair(Op::Xor, false);
    default: return std::nullopt;
  }
}

// Returns true if no instruction from `load` to the end of `block` may write memory.
bool is_unchanged_until(const llvm::LoadInst& load, const llvm::BasicBlock* block) {
  for (; block != nullptr; block = block->getSinglePredecessor()) {
    for (const llvm::Instruction& instruction : llvm::reverse(*block))
      if (&instruction == &load || instruction.mayWriteToMemory()) return &instruction == &load;
  }
  return false;
}

}  // namespace

bool LoopTranslator::depends_on(llvm::Value* value, const llvm::PHINode& phi) const {
  std::set<const llvm::Value*> visited;
  for (std::vector<const llvm::Value*> pending = {value}; !pending.empty();) {
    const auto* const instruction = llvm::dyn_cast<llvm::Instruction>(pending.back());
    pending.pop_back();
    if (instruction == &phi) return true;
    if (instruction == nullptr || !root_.contains(instruction) || !visited.insert(instruction).second) continue;
    pending.insert(pending.end(), instruction->value_op_begin(), instruction->value_op_end());
    const auto* const merge = llvm::dyn_cast<llvm::PHINode>(instruction);
    if (merge == nullptr || analyses_.loops.isLoopHeader(merge->getParent())) continue;
    // The branches between the dominator and the phi select its value.
    const llvm::DomTreeNode* const base = analyses_.dominators.getNode(merge->getParent())->getIDom();
    for (const llvm::BasicBlock* block : root_.blocks()) {
      const auto* const branch = llvm::cast<llvm::BranchInst>(block->getTerminator());
      if (branch->isConditional() && orders_.at(branch) < orders_.at(merge) &&
          analyses_.dominators.dominates(base->getBlock(), block) &&
          !analyses_.loops.getLoopFor(block)->isLoopExiting(block))
        pending.push_back(branch->getCondition());
    }
  }
  return false;
}

vir::NodeId LoopTranslator::translate_merge(llvm::PHINode& phi, const std::function<NodeId(llvm::Value*)>& translate) {
  llvm::BasicBlock* const block = phi.getParent();
  llvm::BasicBlock* const base = analyses_.dominators.getNode(block)->getIDom()->getBlock();
  const unsigned bits = evolution_.getTypeSizeInBits(phi.getType());
  std::optional<NodeId> merged;
  for (unsigned index = phi.getNumIncomingValues(); index-- > 0;) {
    llvm::BasicBlock* const source = phi.getIncomingBlock(index);
    const NodeId condition = get_edge_condition(source, block, base);
    if (kernel_.find_constant(condition) == 0) continue;
    NodeId value = translate(phi.getIncomingValue(index));
    const vir::LoopId inner = get_loop_id(analyses_.loops.getLoopFor(source));
    if (!result_.loops[inner]->contains(block) && !result_.loops[inner]->isLoopInvariant(phi.getIncomingValue(index)))
      value = kernel_.add_node({.op = vir::Op::Exit, .operands = {make_exact(value, bits, true)}, .value = inner});
    merged = merged ? make_choice(condition, value, *merged, bits) : value;
  }
  return merged.value_or(kernel_.make_constant(0));
}

vir::NodeId LoopTranslator::translate_phi(llvm::PHINode& phi) {
  const llvm::Loop* const loop = analyses_.loops.getLoopFor(phi.getParent());
  if (phi.getParent() != loop->getHeader())
    return translate_merge(phi, [&](llvm::Value* value) { return translate_value(value); });
  const unsigned bits = evolution_.getTypeSizeInBits(phi.getType());
  if (const auto induction = find_affine(evolution_.getSCEV(&phi)); induction && bits > 1)
    return translate_affine(*induction);
  if (loop == &root_) return translate_delay(phi);
  if (bits != 1 && bits != 8 && bits != 16 && bits != 32 && bits != 64)
    throw VectorisationObstacle("a variable does not have 8, 16 or 32 bits");

  const NodeId initial = translate_value(phi.getIncomingValueForBlock(loop->getLoopPreheader()));
  const unsigned bytes = divide_up(bits, 8);
  if (bits > 32) {
    // The sums of the halves of its terms must fit in 32 bits.
    constexpr unsigned kMaxTripCount = 1 << 14;
    const llvm::SCEV* const last_index = result_.last_indices[get_loop_id(loop)];
    result_.guards.require_any(
        {{llvm::CmpInst::ICMP_ULT, last_index, evolution_.getConstant(last_index->getType(), kMaxTripCount)}},
        "a value needs more than 32 bits");
    kernel_.assume_range(kernel_.loops[get_loop_id(loop)].trip_count, {1, kMaxTripCount});
  }
  kernel_.recurrences.push_back({get_loop_id(loop), bytes, initial});
  recurrence_phis_.push_back(&phi);
  return kernel_.add_node({.op = vir::Op::Carried,
                           .value = kernel_.recurrences.size() - 1,
                           .bytes = bytes,
                           .range = bits == 1 ? vir::Range{-1, 0} : vir::Range::make_for_type(bytes, true)});
}

// LLVM passes a loaded element to the next iteration instead of loading it again, which the vector unit does for free.
std::optional<vir::NodeId> LoopTranslator::translate_earlier_load(llvm::Value* initial, llvm::Value* next,
                                                                  unsigned distance) {
  if (auto* const phi = llvm::dyn_cast<llvm::PHINode>(next); phi != nullptr && phi->getParent() == root_.getHeader()) {
    translate_value(phi);
    return reloaded_phis_.contains(phi)
               ? translate_earlier_load(initial, phi->getIncomingValueForBlock(root_.getLoopLatch()), distance + 1)
               : std::nullopt;
  }
  if (const auto* const cast = llvm::dyn_cast<llvm::CastInst>(next)) {
    const auto* const initial_cast = llvm::dyn_cast<llvm::CastInst>(initial);
    if (initial_cast == nullptr || !cast->isSameOperationAs(initial_cast)) return std::nullopt;
    const auto operand = translate_earlier_load(initial_cast->getOperand(0), cast->getOperand(0), distance);
    return operand ? std::optional(translate_cast(*cast, *operand)) : std::nullopt;
  }
  auto* const load = llvm::dyn_cast<llvm::LoadInst>(next);
  auto* const initial_load = llvm::dyn_cast<llvm::LoadInst>(initial);
  if (load == nullptr || initial_load == nullptr || analyses_.loops.getLoopFor(load->getParent()) != &root_ ||
      !initial_load->isSimple() || !is_unchanged_until(*initial_load, root_.getLoopPreheader()))
    return std::nullopt;
  const llvm::SCEV* pointer = evolution_.getSCEV(load->getPointerOperand());
  const auto address = find_affine(pointer);
  if (!address || address->strides.size() != 1) return std::nullopt;
  const llvm::SCEV* const stride = address->strides.begin()->second;
  pointer = evolution_.getMinusSCEV(pointer,
                                    evolution_.getMulExpr(stride, evolution_.getConstant(stride->getType(), distance)));
  if (find_affine(pointer)->base != find_affine(evolution_.getSCEV(initial_load->getPointerOperand()))->base)
    return std::nullopt;
  const unsigned access = add_access(*load, pointer, false);
  kernel_.accesses[access].order = 0;
  return kernel_.add_node({.op = vir::Op::Load, .value = access, .bytes = kernel_.accesses[access].bytes});
}

vir::NodeId LoopTranslator::translate_delay(llvm::PHINode& phi) {
  llvm::Value* const initial = phi.getIncomingValueForBlock(root_.getLoopPreheader());
  llvm::Value* const next = phi.getIncomingValueForBlock(root_.getLoopLatch());
  if (depends_on(next, phi)) throw VectorisationObstacle(kCarriedValue);
  if (const auto load = translate_earlier_load(initial, next, 1)) {
    reloaded_phis_.insert(&phi);
    return *load;
  }
  const bool is_signed = phi.getType()->isIntegerTy(1) || kernel_[translate_value(next)].range.is_signed();
  vir::Recurrence recurrence{.initial = translate_exact(initial, is_signed), .next = translate_exact(next, is_signed)};
  const vir::Range range = kernel_[recurrence.initial].range.unite(kernel_[recurrence.next].range);
  if (kernel_.has_node(recurrence.next, [](const vir::Node& node) { return node.op == vir::Op::Exit; }))
    throw VectorisationObstacle(kCarriedValue);
  recurrence.bytes = range.get_exact_bytes();
  kernel_.recurrences.push_back(recurrence);
  recurrence_phis_.push_back(&phi);
  return kernel_.add_node(
      {.op = vir::Op::Carried, .value = kernel_.recurrences.size() - 1, .bytes = recurrence.bytes, .range = range});
}

// Returns the term t such that `value` is `phi` combined with t by the operation `kind`, which it sets or checks.
vir::NodeId LoopTranslator::translate_reduction_term(llvm::Value* value, llvm::PHINode& phi,
                                                     std::optional<std::pair<vir::Op, bool>>& kind) {
  using vir::Op;
  const unsigned bits = evolution_.getTypeSizeInBits(phi.getType());
  const auto translate_term = [&](llvm::Value* operand) { return translate_reduction_term(operand, phi, kind); };
  if (value == &phi) {
    const vir::Range limits = vir::Range::make_for_type(divide_up(bits, 8), kind->second);
    return kernel_.make_constant(kind->first == Op::Minimum   ? limits.max
                                 : kind->first == Op::Maximum ? limits.min
                                 : kind->first == Op::And     ? -1
                                                              : 0);
  }
  auto* const instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr || analyses_.loops.getLoopFor(instruction->getParent()) != &root_ ||
      (llvm::isa<llvm::PHINode>(value) && instruction->getParent() == root_.getHeader()))
    throw VectorisationObstacle(kCarriedValue);
  if (auto* const merge = llvm::dyn_cast<llvm::PHINode>(instruction)) return translate_merge(*merge, translate_term);
  if (auto* const select = llvm::dyn_cast<llvm::SelectInst>(instruction))
    return make_choice(translate_value(select->getCondition()), translate_term(select->getTrueValue()),
                       translate_term(select->getFalseValue()), bits);
  if (get_reduction_kind(*instruction) != kind) throw VectorisationObstacle(kCarriedValue);

  const bool is_subtraction = instruction->getOpcode() == llvm::Instruction::Sub;
  const unsigned chain_index = is_subtraction || depends_on(instruction->getOperand(0), phi) ? 0 : 1;
  const NodeId earlier = translate_term(instruction->getOperand(chain_index));
  llvm::Value* const operand = instruction->getOperand(1 - chain_index);
  if (kind->first == Op::Sum)
    return kernel_.make_sum({{earlier, 1}, {translate_value(operand), is_subtraction ? -1 : 1}});
  if (kind->first <= Op::Xor) return kernel_.make_operation(kind->first, earlier, translate_value(operand));
  return kernel_.make_operation(kind->first, make_exact(earlier, bits, kind->second),
                                translate_exact(operand, kind->second));
}

void LoopTranslator::add_reduction(llvm::PHINode& phi, LiveOut& live_out) {
  using vir::Op;
  std::optional<std::pair<Op, bool>> kind;
  for (const llvm::User* user : phi.users())
    if (!kind) kind = get_reduction_kind(*llvm::cast<llvm::Instruction>(user));
  const unsigned bits = evolution_.getTypeSizeInBits(phi.getType());
  const bool is_bitwise = kind && kind->first >= Op::And && kind->first <= Op::Xor;
  if (!kind || !phi.getType()->isIntegerTy() || !std::has_single_bit(bits) || (bits < 8 && !is_bitwise) ||
      (bits > 32 && kind->first != Op::Sum))
    throw VectorisationObstacle(kCarriedValue);
  NodeId term = translate_reduction_term(phi.getIncomingValueForBlock(root_.getLoopLatch()), phi, kind);
  live_out = {live_out.phi, LiveOut::Kind::Reduction,
              evolution_.getSCEV(phi.getIncomingValueForBlock(root_.getLoopPreheader())),
              static_cast<unsigned>(kernel_.reductions.size()), kind->second};
  if (kind->first >= Op::Minimum) term = make_exact(term, bits, kind->second);

  // The accumulator has 32 bits, so a wider sum may need one pass for each half of its terms.
  const vir::Range range = kernel_[term].range;
  if (bits > 32 && !vir::Range{range.min * kBankBytes, range.max * kBankBytes}.fits(4, true)) {
    live_out.has_high_half = true;
    kernel_.reductions.push_back({Op::Sum, {kernel_.make_wrap(term, 16, false)}, 8});
    term = kernel_.make_shift_right(term, 16);
    if (range.get_exact_bytes() > 4) throw VectorisationObstacle("a value needs more than 32 bits");
  }
  kernel_.reductions.push_back({kind->first, {term}, divide_up(bits, 8)});
}

void LoopTranslator::translate_live_outs() {
  llvm::BasicBlock* const latch = root_.getLoopLatch();
  llvm::BasicBlock* const exit_block =
      *llvm::find_if(llvm::successors(latch), [&](llvm::BasicBlock* block) { return !root_.contains(block); });
  for (llvm::PHINode& phi : exit_block->phis()) {
    LiveOut live_out{&phi};
    llvm::Value* const value = phi.getIncomingValueForBlock(latch);
    if (root_.isLoopInvariant(value)) {
      live_out.existing = value;
      result_.live_outs.push_back(live_out);
      continue;
    }
    if (!phi.getType()->isIntOrPtrTy()) throw VectorisationObstacle("it uses floating point");
    const auto header_phis = root_.getHeader()->phis();
    const auto carrier = llvm::find_if(header_phis, [&](llvm::PHINode& candidate) {
      return candidate.getIncomingValueForBlock(latch) == value && depends_on(value, candidate);
    });
    const auto* const recurrence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution_.getSCEV(value));
    if (recurrence != nullptr && recurrence->getLoop() == &root_ && recurrence->isAffine()) {
      live_out.value = recurrence->evaluateAtIteration(result_.last_indices[vir::kRootLoop], evolution_);
    } else if (carrier != header_phis.end()) {
      add_reduction(*carrier, live_out);
    } else {
      const NodeId last = translate_value(value);
      const auto needs_lanes = [&](const vir::Node& node) {
        const auto is_wide = [&](NodeId operand) { return kernel_[operand].range.get_exact_bytes() > 4; };
        return node.op == vir::Op::Carried || node.op == vir::Op::Exit ||
               (node.op >= vir::Op::ShiftRightBy && std::ranges::any_of(node.operands, is_wide));
      };
      if (kernel_.has_node(last, needs_lanes) || evolution_.getTypeSizeInBits(phi.getType()) > 32)
        throw VectorisationObstacle("a value of its last iteration is used afterwards");
      live_out.kind = LiveOut::Kind::FinalValue;
      live_out.index = kernel_.final_values.size();
      kernel_.final_values.push_back(last);
    }
    result_.live_outs.push_back(live_out);
  }
}

}  // namespace kumiko::compiler
