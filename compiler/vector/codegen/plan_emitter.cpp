// Emits the loops and the vector instructions of a planned kernel as LLVM IR.
#include "compiler/vector/codegen/plan_emitter.hpp"

#include <algorithm>
#include <numeric>

#include <llvm/IR/Module.h>

#include "compiler/codegen/ir.hpp"
#include "compiler/codegen/ir_markers.hpp"
#include "compiler/vector/codegen/scalar_emitter.hpp"

namespace kumiko::compiler {
namespace {

using vir::Operand;
using vir::Step;

class PlanEmitter {
 public:
  PlanEmitter(const vir::Plan& plan, std::span<llvm::Value* const> inputs, VectorAssembler& assembler,
              const SharedAccessStager& stage_shared_access)
      : plan_(plan),
        kernel_(plan.kernel),
        schedule_(plan.schedule),
        assembler_(assembler),
        builder_(assembler.get_builder()),
        scalars_(plan.kernel, inputs, builder_),
        stage_shared_access_(stage_shared_access) {}

  std::vector<llvm::Value*> emit_kernel() {
    std::vector<llvm::Value*> final_values;
    if (!kernel_.final_values.empty()) {
      scalars_.enter_loop(vir::kRootLoop, builder_.CreateSub(emit_trip_count(vir::kRootLoop), builder_.getInt32(1)),
                          nullptr);
      for (const vir::NodeId id : kernel_.final_values) final_values.push_back(scalars_.emit_node(id));
      scalars_.leave_loop();
    }
    for (const vir::Reduction& reduction : kernel_.reductions) {
      results_.push_back(create_variable(builder_.getIntNTy(reduction.bytes > 4 ? 64 : 32)));
      builder_.CreateStore(llvm::Constant::getNullValue(results_.back()->getAllocatedType()), results_.back());
    }
    emit_steps(0, schedule_.steps.size());
    assembler_.finish();
    std::vector<llvm::Value*> values;
    values.reserve(results_.size());
    for (llvm::AllocaInst* result : results_) values.push_back(builder_.CreateLoad(result->getAllocatedType(), result));
    values.insert(values.end(), final_values.begin(), final_values.end());
    return values;
  }

 private:
  llvm::AllocaInst* create_variable(llvm::Type* type) {
    llvm::BasicBlock& entry = builder_.GetInsertBlock()->getParent()->getEntryBlock();
    return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  }

  llvm::Value* emit_trip_count(vir::LoopId loop) { return scalars_.emit_node(kernel_.loops[loop].trip_count); }

  void emit_steps(std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      const Step& step = schedule_.steps[index];
      if (step.is_loop()) {
        const std::size_t first = index + 1;
        index = schedule_.find_loop_end(index);
        emit_loop_step(step, [&] { emit_steps(first, index); });
      } else if (step.kind == Step::Kind::Operation) {
        emit_operation(step);
      } else if (step.kind == Step::Kind::Fold) {
        emit_fold(step);
      } else if (llvm::Value* const sum = assembler_.read_sum(); step.kind == Step::Kind::ReadSum) {
        llvm::AllocaInst* const total = results_[step.reduction];
        llvm::Type* const type = total->getAllocatedType();
        builder_.CreateStore(builder_.CreateAdd(builder_.CreateLoad(type, total), builder_.CreateSExt(sum, type)),
                             total);
      }
    }
  }

  // Runs `body` with the indices of `loop` from `first` up to `end`, in steps of `step`, and at least once. If `step`
  // may not divide that distance, `body` gets the remaining count.
  void emit_loop(vir::LoopId loop, llvm::Value* first, llvm::Value* end, unsigned step, bool has_partial_step,
                 const std::function<void(llvm::Value*)>& body) {
    llvm::BasicBlock* const preheader = builder_.GetInsertBlock();
    const auto create_block = [&] {
      return llvm::BasicBlock::Create(builder_.getContext(), "", preheader->getParent());
    };
    llvm::BasicBlock* const header = create_block();
    llvm::BranchInst* const entry = builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    llvm::PHINode* const index = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    scalars_.enter_loop(loop, index, entry);
    assembler_.begin_loop(entry, has_partial_step);
    body(has_partial_step ? builder_.CreateSub(end, index) : nullptr);
    assembler_.end_loop();
    scalars_.leave_loop();

    llvm::Value* const next = builder_.CreateNUWAdd(index, builder_.getInt32(step));
    index->addIncoming(first, preheader);
    index->addIncoming(next, builder_.GetInsertBlock());
    llvm::BasicBlock* const exit_block = create_block();
    builder_.CreateCondBr(has_partial_step ? builder_.CreateICmpULT(next, end) : builder_.CreateICmpNE(next, end),
                          header, exit_block);
    mark_loop(builder_.GetInsertBlock(), {kVectorisedLoop, kNoUnrolling});
    builder_.SetInsertPoint(exit_block);
  }

  void emit_loop_step(const Step& step, const std::function<void()>& body) {
    const vir::LoopId loop = step.loop;
    if (step.kind == Step::Kind::StripLoop) return emit_strips(loop, body);
    llvm::Value* const first = step.kind == Step::Kind::LaneLoop ? scalars_.get_index(loop) : builder_.getInt32(0);
    llvm::Value* const count = step.kind == Step::Kind::LaneLoop ? lane_counts_.at(loop) : emit_trip_count(loop);
    emit_loop(loop, first, builder_.CreateAdd(first, count), 1, false, [&](llvm::Value*) { body(); });
  }

  void emit_strips(vir::LoopId loop, const std::function<void()>& body) {
    const unsigned length = schedule_.strip_lengths.at(loop);
    llvm::Value* const trip_count = emit_trip_count(loop);
    const auto emit_one_strip = [&](std::uint32_t first, llvm::Value* lane_count) {
      lane_counts_[loop] = lane_count;
      scalars_.enter_loop(loop, builder_.getInt32(first), nullptr);
      body();
      scalars_.leave_loop();
    };
    const vir::Range counts = kernel_[kernel_.loops[loop].trip_count].range;
    if (counts.max <= length) return emit_one_strip(0, trip_count);
    if (counts.min != counts.max || (plan_.has_dynamic_length && counts.max % length != 0)) {
      return emit_loop(loop, builder_.getInt32(0), trip_count, length, true, [&](llvm::Value* remaining) {
        lane_counts_[loop] =
            builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, remaining, builder_.getInt32(length));
        body();
      });
    }
    const auto count = static_cast<std::uint32_t>(counts.max);
    std::uint32_t first = 0;
    // Registers are encoded in the instruction, so a loop cannot iterate over them.
    if (count / length > 1 &&
        std::ranges::count(kernel_.accesses, vir::Access::Space::Registers, &vir::Access::space) == 0) {
      first = count / length * length;
      lane_counts_[loop] = builder_.getInt32(length);
      emit_loop(loop, builder_.getInt32(0), builder_.getInt32(first), length, false, [&](llvm::Value*) { body(); });
    }
    for (; first < count; first += length) emit_one_strip(first, builder_.getInt32(std::min(length, count - first)));
  }

  llvm::Value* get_lane_indices(unsigned count) {
    llvm::Module& module = *builder_.GetInsertBlock()->getModule();
    const std::string name = "kumiko.lane_indices." + std::to_string(count);
    if (llvm::GlobalVariable* const existing = module.getNamedGlobal(name)) return existing;
    std::vector<std::uint8_t> indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    llvm::Constant* const contents = llvm::ConstantDataArray::get(module.getContext(), indices);
    return new llvm::GlobalVariable(module, contents->getType(), true, llvm::GlobalValue::InternalLinkage, contents,
                                    name);
  }

  // Returns the offset of `operand` in the register file, or else sets `address`.
  unsigned locate_operand(const Step& step, const Operand& operand, llvm::Value*& address) {
    if (operand.is_temporary()) return schedule_.temporaries[operand.index].position + operand.offset;
    if (operand.kind == Operand::Kind::LaneIndices) address = get_lane_indices(schedule_.strip_lengths.at(step.loop));
    if (operand.kind != Operand::Kind::Access) return 0;
    const vir::Access& access = kernel_.accesses[operand.index];
    llvm::Value* const location = scalars_.emit_address(access);
    if (access.space == vir::Access::Space::Registers) return llvm::cast<llvm::ConstantInt>(location)->getZExtValue();
    address = location;
    return 0;
  }

  void emit_operation(const Step& step) {
    VectorCommand command = step.command;
    llvm::Value* address = nullptr;
    command.a = locate_operand(step, step.a, address);
    command.d = locate_operand(step, step.d, address);
    if (command.b) command.b = locate_operand(step, step.b, address);
    llvm::Value* const scalar = step.b.kind == Operand::Kind::Scalar ? scalars_.emit_node(step.b.index) : nullptr;

    llvm::Value* lane_count = step.extent == Step::Extent::Strip ? lane_counts_.at(step.loop) : nullptr;
    const auto* const fixed_count = llvm::dyn_cast_or_null<llvm::ConstantInt>(lane_count);
    command.shape.bytes = (fixed_count != nullptr ? fixed_count->getZExtValue() : schedule_.strip_lengths.at(step.loop))
                          << command.shape.size;
    if (fixed_count != nullptr) lane_count = nullptr;
    if (step.extent == Step::Extent::Prefix) {
      if (step.a.is_temporary()) command.a += command.shape.bytes - kVectorRegisterBytes;
      command.d -= kVectorRegisterBytes;
      command.shape.bytes = kVectorRegisterBytes;
    }

    const auto emit_at = [&](llvm::Value* local_address) {
      assembler_.emit_command(command, local_address, scalar, lane_count);
    };
    const Operand& in_memory = command.is_store() ? step.d : step.a;
    if (in_memory.kind != Operand::Kind::Access ||
        kernel_.accesses[in_memory.index].space != vir::Access::Space::Shared)
      return emit_at(address);
    stage_shared_access_(in_memory.index, address, command.shape.bytes >> command.shape.widen, command.is_store(),
                         emit_at);
  }

  // Halves the live lanes until one is left, and reads that through memory.
  void emit_fold(const Step& step) {
    const unsigned position = schedule_.temporaries[step.a.index].position;
    const unsigned lane_bytes = step.get_lane_bytes();
    VectorCommand command = step.command;
    for (unsigned count = schedule_.strip_lengths.at(vir::kRootLoop); count > 1; count -= count / 2) {
      command.shape.bytes = count / 2 * lane_bytes;
      command.a = position + ((count - (count / 2)) * lane_bytes);
      command.b = command.d = position;
      assembler_.emit_command(command, nullptr, nullptr);
    }
    llvm::AllocaInst* const last = create_variable(builder_.getIntNTy(8 * lane_bytes));
    assembler_.emit_command({.operation = VectorOperation::Store, .shape = {.bytes = lane_bytes}, .a = position}, last,
                            nullptr);
    builder_.CreateStore(builder_.CreateIntCast(builder_.CreateLoad(last->getAllocatedType(), last),
                                                builder_.getInt32Ty(), command.shape.is_signed),
                         results_[step.reduction]);
  }

  const vir::Plan& plan_;
  const vir::Kernel& kernel_;
  const vir::Schedule& schedule_;
  VectorAssembler& assembler_;
  llvm::IRBuilderBase& builder_;
  ScalarEmitter scalars_;
  const SharedAccessStager& stage_shared_access_;
  std::map<vir::LoopId, llvm::Value*> lane_counts_;  // Of the current strips.
  std::vector<llvm::AllocaInst*> results_;
};

}  // namespace

std::vector<llvm::Value*> emit_plan(const vir::Plan& plan, std::span<llvm::Value* const> inputs,
                                    VectorAssembler& assembler, const SharedAccessStager& stage_shared_access) {
  return PlanEmitter(plan, inputs, assembler, stage_shared_access).emit_kernel();
}

}  // namespace kumiko::compiler
