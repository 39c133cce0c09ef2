// One way to vectorise a loop nest: its plan, its cost, and the rewrite of the function.
#include "compiler/vector/vectoriser/candidate.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/codegen/ir.hpp"
#include "compiler/codegen/ir_markers.hpp"
#include "compiler/vector/codegen/plan_emitter.hpp"
#include "compiler/vector/vectoriser/loop_translator.hpp"

namespace kumiko::compiler {
namespace {

// The estimates err towards the scalar core, so that vector code is not chosen where it would lose.
double estimate_instruction_cycles(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::PHINode, llvm::GetElementPtrInst, llvm::CastInst, llvm::ICmpInst>(instruction)) return 0;
  if (const auto* const branch = llvm::dyn_cast<llvm::BranchInst>(&instruction)) return branch->isConditional() ? 1 : 0;
  if (const auto* const call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    return call->isAssumeLikeIntrinsic() ? 0 : 2;
  if (instruction.isIntDivRem()) return 4;
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) return 1.3;
  return instruction.getOpcode() == llvm::Instruction::Mul || llvm::isa<llvm::SelectInst>(instruction) ? 2 : 1;
}

llvm::Value* emit_guards(const Guards& guards, llvm::SCEVExpander& expander, llvm::Instruction* before) {
  llvm::IRBuilder<> builder(before);
  llvm::Value* all_hold = builder.getTrue();
  for (const std::vector<GuardComparison>& alternatives : guards.get_conditions()) {
    llvm::Value* any_holds = builder.getFalse();
    for (const auto& [predicate, left, right] : alternatives)
      any_holds = builder.CreateOr(builder.CreateICmp(predicate, expander.expandCodeFor(left, nullptr, before),
                                                      expander.expandCodeFor(right, nullptr, before)),
                                   any_holds);
    all_hold = builder.CreateAnd(builder.CreateFreeze(any_holds), all_hold);
  }
  return all_hold;
}

llvm::Value* combine_reduction(llvm::IRBuilder<>& builder, vir::Op op, bool is_signed, llvm::Value* initial,
                               llvm::Value* result) {
  namespace intrinsic = llvm::Intrinsic;
  switch (op) {
    case vir::Op::Sum: return builder.CreateAdd(initial, result);
    case vir::Op::And: return builder.CreateAnd(initial, result);
    case vir::Op::Or: return builder.CreateOr(initial, result);
    case vir::Op::Xor: return builder.CreateXor(initial, result);
    case vir::Op::Minimum:
      return builder.CreateBinaryIntrinsic(is_signed ? intrinsic::smin : intrinsic::umin, initial, result);
    default: return builder.CreateBinaryIntrinsic(is_signed ? intrinsic::smax : intrinsic::umax, initial, result);
  }
}

}  // namespace

double estimate_iteration_cycles(const llvm::Loop& loop, const FunctionAnalyses& analyses) {
  double cycles = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    if (analyses.loops.getLoopFor(block) != &loop) continue;
    const bool always_runs =
        loop.getLoopLatch() == nullptr || analyses.dominators.dominates(block, loop.getLoopLatch());
    for (const llvm::Instruction& instruction : *block)
      cycles += estimate_instruction_cycles(instruction) * (always_runs ? 1 : 0.25);
  }
  return cycles;
}

Candidate::Candidate(llvm::Loop& root, FunctionAnalyses& analyses, const CandidateContext& context,
                     const LoopAssumptions& assumptions)
    : root_(root),
      analyses_(analyses),
      target_(context.target),
      invariant_loads_((check_loop_form(root), root), analyses),
      translation_(LoopTranslator(root, analyses, invariant_loads_, assumptions).translate_nest()),
      trip_count_guards_(analyses.evolution) {
  const llvm::SCEVExpander expander(analyses.evolution, root.getHeader()->getDataLayout(), "vector");
  for (const llvm::SCEV* input : translation_.inputs)
    if (!expander.isSafeToExpandAt(input, root.getLoopPreheader()->getTerminator()))
      throw VectorisationObstacle("an address or a trip count cannot be computed before it starts");
  std::string obstacle;
  std::optional<vir::Plan> plan = vir::plan_kernel(translation_.kernel, target_, context.registers, obstacle);
  if (!plan) throw VectorisationObstacle(obstacle);
  plan_ = std::move(*plan);
  find_min_trip_counts();
}

double Candidate::estimate_scalar_cycles(vir::LoopId loop, const vir::AssumedCounts& counts) const {
  double cycles = estimate_iteration_cycles(*translation_.loops[loop], analyses_);
  for (const vir::Statement& statement : translation_.kernel.loops[loop].body)
    if (statement.loop) cycles += estimate_scalar_cycles(*statement.loop, counts);
  return cycles * vir::get_assumed_trip_count(translation_.kernel, loop, counts);
}

double Candidate::estimate_vector_cycles(const vir::AssumedCounts& counts) const {
  constexpr double kGuardCycles = 5;
  return vir::estimate_cycles(plan_, target_, counts) +
         (kGuardCycles * static_cast<double>(translation_.guards.get_conditions().size() + 1));
}

void Candidate::find_min_trip_counts() {
  constexpr double kMinSpeedup = 1.2;
  constexpr unsigned kMinInnerCount = 2;
  constexpr const char* kNotFaster = "the scalar loop is as fast";
  const auto is_faster = [&](const vir::AssumedCounts& counts) {
    return kMinSpeedup * estimate_vector_cycles(counts) < estimate_scalar_cycles(vir::kRootLoop, counts);
  };
  const auto require_count = [&](vir::LoopId loop, unsigned count) {
    const llvm::SCEV* const last_index = translation_.last_indices[loop];
    trip_count_guards_.require_any(
        {{llvm::CmpInst::ICMP_UGE, last_index, analyses_.evolution.getConstant(last_index->getType(), count - 1)}},
        kNotFaster);
  };
  if (!is_faster({})) throw VectorisationObstacle(kNotFaster);
  if (translation_.assumptions.has_vector_operands) return;
  vir::AssumedCounts counts{.inner = kMinInnerCount};
  while (!is_faster(counts)) counts.inner *= 2;
  for (vir::LoopId loop = 1; loop < translation_.loops.size(); ++loop)
    if (!llvm::isa<llvm::SCEVConstant>(translation_.last_indices[loop]))
      require_count(loop, static_cast<unsigned>(counts.inner));
  if (llvm::isa<llvm::SCEVConstant>(translation_.last_indices[vir::kRootLoop])) return;
  for (counts.root = 2; !is_faster(counts);) counts.root += counts.root < 32 ? 2 : 8;
  min_trip_count_ = static_cast<unsigned>(counts.root);
  require_count(vir::kRootLoop, min_trip_count_);
}

std::string Candidate::format_summary() const {
  std::set<unsigned> lane_bits;
  std::set<std::string_view> techniques;
  unsigned operation_count = 0;
  for (const vir::Step& step : plan_.schedule.steps) {
    if (step.kind != vir::Step::Kind::Operation) continue;
    ++operation_count;
    lane_bits.insert(8 * step.get_lane_bytes());
    if (step.command.is_serial())
      techniques.insert(step.command.operation == VectorOperation::Lookup ? ", table look-ups"
                                                                          : ", strided elements one per cycle");
    if (step.command.modifiers.stride > 1) techniques.insert(", interleaved elements");
    if (step.command.modifiers.collect) techniques.insert(", inner sums collected into a vector");
  }
  const std::size_t guard_count = translation_.guards.get_conditions().size();
  return fmt::format(
      "{} instruction{} on strips of {} in lanes of {} bits{}{}{}; estimated {:.1f} times as fast", operation_count,
      operation_count == 1 ? "" : "s", plan_.schedule.strip_lengths.at(vir::kRootLoop), fmt::join(lane_bits, " and "),
      fmt::join(techniques, ""),
      guard_count == 0 ? "" : fmt::format(", after {} run-time check{}", guard_count, guard_count == 1 ? "" : "s"),
      min_trip_count_ > 1 ? fmt::format(", from {} iterations on", min_trip_count_) : "", 1 / get_relative_cycles());
}

void Candidate::replace_loop(VectorFeatures& features) {
  invariant_loads_.restore_loop();
  llvm::BasicBlock* const latch = root_.getLoopLatch();
  llvm::BasicBlock* const exit_block =
      *llvm::find_if(llvm::successors(latch), [&](llvm::BasicBlock* block) { return !root_.contains(block); });
  const auto split_preheader = [&] {
    llvm::BasicBlock* const block = root_.getLoopPreheader();
    llvm::SplitBlock(block, block->getTerminator(), &analyses_.dominators, &analyses_.loops);
    return block->getTerminator();
  };
  // The trip counts are checked first, so that a short loop pays for no other guard.
  llvm::Instruction* const count_branch = split_preheader();
  llvm::Instruction* const guard_branch = split_preheader();
  llvm::BasicBlock* const scalar_entry = root_.getLoopPreheader();
  llvm::SCEVExpander expander(analyses_.evolution, latch->getDataLayout(), "vector");
  llvm::Value* const is_long = emit_guards(trip_count_guards_, expander, count_branch);
  llvm::Value* const is_equivalent = emit_guards(translation_.guards, expander, guard_branch);
  std::vector<llvm::Value*> inputs;
  std::vector<llvm::Value*> exit_values;
  inputs.reserve(translation_.inputs.size());
  exit_values.reserve(translation_.live_outs.size());
  for (const llvm::SCEV* input : translation_.inputs)
    inputs.push_back(expander.expandCodeFor(input, nullptr, guard_branch));
  for (const LiveOut& live_out : translation_.live_outs)
    exit_values.push_back(live_out.value == nullptr ? live_out.existing
                                                    : expander.expandCodeFor(live_out.value, nullptr, guard_branch));

  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(latch->getContext(), "vector", latch->getParent()));
  llvm::BasicBlock* const vector_entry = builder.GetInsertBlock();
  builder.SetCurrentDebugLocation(root_.getStartLoc());
  VectorAssembler assembler(builder, target_, features);
  const std::vector<llvm::Value*> results = emit_plan(plan_, inputs, assembler);
  for (std::size_t index = 0; index < exit_values.size(); ++index) {
    const LiveOut& live_out = translation_.live_outs[index];
    llvm::Type* const type = live_out.phi->getType();
    llvm::Value* value = exit_values[index];
    if (live_out.kind == LiveOut::Kind::FinalValue) {
      value = results[plan_.kernel.reductions.size() + live_out.index];
      value = type->isPointerTy() ? builder.CreateIntToPtr(value, type) : builder.CreateTrunc(value, type);
    } else if (live_out.kind == LiveOut::Kind::Reduction) {
      llvm::Value* result = builder.CreateTrunc(results[live_out.index], type);
      if (live_out.has_high_half)
        result = builder.CreateAdd(result, builder.CreateShl(results[live_out.index + 1], 16));
      value = combine_reduction(builder, plan_.kernel.reductions[live_out.index].op, live_out.is_signed, value, result);
    }
    live_out.phi->addIncoming(value, builder.GetInsertBlock());
  }
  builder.CreateBr(exit_block);

  for (const llvm::Loop* loop : translation_.loops) mark_loop(loop->getLoopLatch(), {kVectorisedLoop, kNoUnrolling});
  llvm::ReplaceInstWithInst(count_branch, llvm::BranchInst::Create(guard_branch->getParent(), scalar_entry, is_long));
  llvm::ReplaceInstWithInst(guard_branch, llvm::BranchInst::Create(vector_entry, scalar_entry, is_equivalent));
}

}  // namespace kumiko::compiler
