// Emits the control flow and the instructions of a region.
#include "sim/isim/jit/region_emitter.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "machine/memory_map.hpp"
#include "sim/isim/common/access.hpp"
#include "sim/isim/common/scalar_semantics.hpp"

namespace kumiko::isim {

void RegionEmitter::emit() {
  function_.begin_body(IrCounters::get_type(),
                       {get_pointer_type(), get_pointer_type(), get_pointer_type(), IrCounters::get_type()});
  emit_prologue();
  for (const auto& [index, member] : region_.members)
    if (member.starts_block) blocks_[index] = function_.create_block();
  emit_dispatch();
  for (const auto& [index, member] : region_.members) {
    if (member.starts_block) {
      start_block(blocks_.at(index), index);
      const auto loop = find_counted_loop(region_, index);
      if (loop) emit_counted_loop(index, *loop);
      if (loop) start_block(checked_loop_, index);
    }
    emit_instruction(index);
  }
}

void RegionEmitter::log_basic_block(Index index) {
  if (!region_.shape.logs_basic_blocks) return;
  LLVMValueRef entry = LLVMBuildIntToPtr(ir_builder, next_log_entry_.load().ir, get_pointer_type(), "");
  IrLValue<PackedCounters>::from_offset(entry, offsetof(BasicBlockEntry, counters)).store(get_counters());
  IrLValue<std::uint32_t>::from_offset(entry, offsetof(BasicBlockEntry, index)).store(index);
  next_log_entry_.store(next_log_entry_.load() + sizeof(BasicBlockEntry));
}

void RegionEmitter::start_block(IrBlock block, Index index) {
  set_insert_block(block);
  pending_increment_ = 0;
  log_basic_block(index);
  is_memory_free_ = region_.shape.vector_bytes == 0;
}

void RegionEmitter::emit_prologue() {
  for (unsigned register_index = 1; register_index < registers_.size(); ++register_index) {
    registers_.at(register_index) = function_.create_local<std::uint32_t>();
    registers_.at(register_index).store(get_register_slot(register_index).load());
  }
  counters_ = function_.create_local<PackedCounters>();
  counters_.store(IrCounters(function_.get_parameter(3)));
  dispatch_target_ = function_.create_local<std::uint32_t>();
  dispatch_target_.store(get_frame_field<std::uint32_t>(offsetof(JitFrame, index)).load());
  limit_ = get_frame_field<Cycle>(offsetof(JitFrame, limit)).load().ir;
  next_log_entry_ = function_.create_local<std::uint64_t>();
  next_log_entry_.store(get_frame_field<std::uint64_t>(offsetof(JitFrame, next_log_entry)).load());
  dispatch_ = function_.create_block();
  LLVMBuildBr(ir_builder, dispatch_);
}

void RegionEmitter::emit_dispatch() {
  IrBlock exit_block = function_.create_block();
  set_insert_block(exit_block);
  emit_exit(dispatch_target_.load(), ~0U, 0);
  set_insert_block(dispatch_);
  LLVMValueRef dispatch_switch = LLVMBuildSwitch(ir_builder, dispatch_target_.load().ir, exit_block, 0);
  for (const auto& [index, member] : region_.members) {
    if (!member.is_entry) continue;
    IrBlock entry = function_.create_block();
    LLVMAddCase(dispatch_switch, IrWord(index).ir, entry);
    set_insert_block(entry);
    emit_cond_branch(fits_in_slice(index), blocks_.at(index), exit_block, kLikelyWeight, 1);
  }
}

void RegionEmitter::emit_exit(IrWord index, std::uint32_t live_registers, std::uint32_t late_result) {
  for (unsigned register_index = 1; register_index < registers_.size(); ++register_index)
    if (((live_registers & region_.written_registers) >> register_index & 1) != 0)
      get_register_slot(register_index).store(read_register(register_index));
  get_frame_field<std::uint32_t>(offsetof(JitFrame, index)).store(index);
  get_frame_field<std::uint32_t>(offsetof(JitFrame, late_result)).store(late_result);
  if (region_.shape.logs_basic_blocks)
    get_frame_field<std::uint64_t>(offsetof(JitFrame, next_log_entry)).store(next_log_entry_.load());
  LLVMBuildRet(ir_builder, get_counters().ir);
}

void RegionEmitter::emit_guard(IrValue<bool> condition, Index index, std::uint32_t late_result) {
  IrBlock continuation = function_.create_block();
  IrBlock exit_block = function_.create_block();
  emit_cond_branch(condition, continuation, exit_block, kLikelyWeight, 1);
  set_insert_block(exit_block);
  emit_exit(index, region_.get_live_registers(index), late_result);
  set_insert_block(continuation);
}

void RegionEmitter::count_retirement(const DecodedInstruction& instruction) {
  add_cycles(instruction.extra_cycles);
  pending_increment_ += kOneCycle + 1;
}

void RegionEmitter::emit_edge(Index from, Index to) {
  const std::uint32_t late_result = region_.code[from].late_result;
  const auto member = region_.members.find(to);
  if (member == region_.members.end()) return emit_exit(to, region_.get_live_registers(to), late_result);
  if (member->second.starts_block) flush_counters();
  if (to <= from) emit_guard(fits_in_slice(to), to, late_result);
  add_cycles(region_.code[to].get_interlock_cycles(late_result));
  if (!member->second.starts_block) return;
  flush_counters();
  LLVMBuildBr(ir_builder, latch_edge_ == std::pair(from, to) ? checked_loop_ : blocks_.at(to));
}

void RegionEmitter::emit_branch(Index index, IrValue<bool> is_taken) {
  const std::array targets = {region_.get_next_index(index), region_.get_branch_target(index)};
  const std::array edges = {function_.create_block(), function_.create_block()};
  const auto get_weight = [&](bool taken) {
    const Index target = targets.at(taken ? 1 : 0);
    const std::uint32_t max_count = region_.code[index].execution_count;
    return 1 + (region_.members.contains(target) ? std::min(max_count, region_.code[target].execution_count) / 2 : 0);
  };
  count_retirement(region_.code[index]);
  emit_cond_branch(is_taken, edges[1], edges[0], get_weight(true), get_weight(false));
  const PackedCounters increment_at_branch = pending_increment_;
  for (const bool taken : {false, true}) {
    const std::size_t edge = taken ? 1 : 0;
    set_insert_block(edges.at(edge));
    pending_increment_ = increment_at_branch;
    add_cycles(get_branch_bubbles(taken, region_.code[index].immediate));
    emit_edge(index, targets.at(edge));
  }
}

void RegionEmitter::check_accesses(Index first) {
  const DecodedInstruction& first_access = region_.code[first];
  const auto get_offset = [&](Index index) { return as<std::int32_t>(region_.code[index].immediate); };
  const auto is_aligned = [&](Index index) { return region_.code[index].immediate % region_.code[index].bytes == 0; };
  std::int32_t min_offset = get_offset(first);
  std::int32_t end = min_offset;
  unsigned max_access_bytes = 1;
  std::vector<Index> covered;
  for (Index index = first; index == first || (region_.members.contains(index) && !blocks_.contains(index)); ++index) {
    const DecodedInstruction& instruction = region_.code[index];
    const unsigned bytes = instruction.bytes;
    if (bytes > 0 && !instruction.has_used_bus && instruction.rs1 == first_access.rs1 &&
        (index == first || is_aligned(index))) {
      covered.push_back(index);
      min_offset = std::min(min_offset, get_offset(index));
      end = std::max(end, get_offset(index) + as<std::int32_t>(bytes));
      max_access_bytes = std::max(max_access_bytes, bytes);
    }
    if (instruction.rd == first_access.rs1 || !is_aligned(first)) break;
  }
  if (is_aligned(first)) min_offset &= -as<std::int32_t>(max_access_bytes);
  // The rotation turns a misaligned offset into an out-of-range one.
  const IrWord offset = read_register(first_access.rs1) + (as<std::uint32_t>(min_offset) - memory_map::kData);
  const auto shift = as<std::uint32_t>(std::countr_zero(max_access_bytes));
  const IrWord rotated = shift == 0 ? offset : offset >> shift | offset << (32 - shift);
  const std::int64_t slack_bytes = std::int64_t{region_.shape.memory_bytes} - (end - min_offset);
  emit_guard(rotated < (slack_bytes < 0 ? 0 : as<std::uint32_t>((slack_bytes / max_access_bytes) + 1)), first);
  for (const Index index : covered)
    offsets_.try_emplace(index, as<std::uint64_t>(offset) + as<std::uint64_t>(get_offset(index) - min_offset));
}

void RegionEmitter::wait_for_memory(Index index) {
  if (!std::exchange(is_memory_free_, true))
    wait_until(index, get_frame_field<Cycle>(offsetof(JitFrame, memory_free_cycle)).load());
}

void RegionEmitter::wait_until(Index index, IrCycle ready_cycle) {
  const IrCycle now = get_cycle();
  counters_.store(counters_.load() +
                  (as<PackedCounters>(choose(now < ready_cycle, ready_cycle - now, IrCycle(Cycle{0}))) << 32));
  log_basic_block(index);
}

IrCycle RegionEmitter::call_helper(std::size_t offset, Index index, IrWord a, IrWord b, IrCycle deadline) {
  std::array types = {get_pointer_type(), IrWord::get_type(),  IrWord::get_type(),
                      IrWord::get_type(), IrCycle::get_type(), IrCycle::get_type()};
  std::array arguments = {get_frame(), IrWord(index).ir, a.ir, b.ir, get_cycle().ir, deadline.ir};
  return IrCycle(LLVMBuildCall2(ir_builder, LLVMFunctionType(IrCycle::get_type(), types.data(), types.size(), 0),
                                load_frame_pointer(offset), arguments.data(), arguments.size(), ""));
}

IrWord RegionEmitter::emit_vector_step(Index index, IrWord a, IrWord b) {
  const IrCycle start = call_helper(offsetof(JitFrame, vector_step), index, a, b, kNever);
  if (region_.code[index].opcode == Opcode::VectorOnMemory) emit_guard(start != kNever, index);
  wait_until(index, start);
  is_memory_free_ = false;
  return get_frame_field<std::uint32_t>(offsetof(JitFrame, result)).load();
}

IrWord RegionEmitter::emit_bus_step(Index index, IrWord a, IrWord b) {
  wait_for_memory(index);
  const IrCycle deadline = IrCycle(limit_) - region_.members.at(index).max_path_cycles;
  const DecodedInstruction& instruction = region_.code[index];
  const std::size_t helper = instruction.opcode == Opcode::Lw   ? offsetof(JitFrame, load_word)
                             : instruction.opcode == Opcode::Sw ? offsetof(JitFrame, store_word)
                                                                : offsetof(JitFrame, bus_step);
  const IrCycle retired = call_helper(helper, index, a + instruction.immediate, b, deadline);
  emit_guard(retired != kNever, index);
  wait_until(index, retired);
  return get_frame_field<std::uint32_t>(offsetof(JitFrame, result)).load();
}

void RegionEmitter::emit_jump_through_register(Index index, IrWord address) {
  const DecodedInstruction& instruction = region_.code[index];
  emit_guard((address & ~(4 * region_.shape.index_mask + 1)) == 0U, index);
  if (instruction.rd != kNoRegister) registers_.at(instruction.rd).store(4 * region_.get_next_index(index));
  count_retirement(instruction);
  add_cycles(timing::kRedirectBubbles);
  flush_counters();
  dispatch_target_.store(address >> 2U);
  LLVMBuildBr(ir_builder, dispatch_);
}

void RegionEmitter::emit_instruction(Index index) {
  const DecodedInstruction& instruction = region_.code[index];
  const auto read_operand = [&](unsigned register_index) {
    return instruction.reads_register(register_index) ? read_register(register_index) : IrWord(0U);
  };
  const IrWord a = read_operand(instruction.rs1);
  const IrWord b = read_operand(instruction.rs2);
  if (instruction.opcode == Opcode::Jalr) return emit_jump_through_register(index, a + instruction.immediate);

  IrWord value = 0U;
  Index next = region_.get_next_index(index);
  bool has_branched = false;
  const auto load = [&](Opcode opcode, unsigned bytes) {
    value = extend_loaded(opcode, bytes == 1   ? as<std::uint32_t>(get_accessed_memory<std::uint8_t>(index).load())
                                  : bytes == 2 ? as<std::uint32_t>(get_accessed_memory<std::uint16_t>(index).load())
                                               : get_accessed_memory<std::uint32_t>(index).load());
  };
  const auto store = [&](unsigned bytes) {
    if (bytes == 1) get_accessed_memory<std::uint8_t>(index).store(as<std::uint8_t>(b));
    if (bytes == 2) get_accessed_memory<std::uint16_t>(index).store(as<std::uint16_t>(b));
    if (bytes == 4) get_accessed_memory<std::uint32_t>(index).store(b);
  };
  const auto branch_if = [&](IrValue<bool> is_taken) {
    emit_branch(index, is_taken);
    has_branched = true;
  };
  if (instruction.opcode == Opcode::Jal) {
    if (instruction.has_source_line) get_frame_field<std::uint32_t>(offsetof(JitFrame, caller_index)).store(index);
    value = 4 * std::exchange(next, region_.get_branch_target(index));
  } else if (instruction.has_used_bus) {
    value = emit_bus_step(index, a, b);
  } else if ((instruction.opcode == Opcode::SetShape && !decode_shape(instruction.word).dynamic) ||
             instruction.opcode == Opcode::SetBanks) {
    const bool is_shape = instruction.opcode == Opcode::SetShape;
    IrLValue<std::uint32_t>{
        load_frame_pointer(is_shape ? offsetof(JitFrame, vector_shape) : offsetof(JitFrame, vector_banks))}
        .store(instruction.word);
  } else if (!execute_scalar<IrWord>(
                 instruction.opcode, a, b, instruction.immediate, 4 * index, [&](IrWord result) { value = result; },
                 branch_if, load, store)) {
    value = emit_vector_step(index, a, b);
  }
  if (has_branched) return;

  if (region_.shape.checks_stack && instruction.rd == kStackPointer && instruction.late_result == 0)
    emit_guard(value - get_frame_field<std::uint32_t>(offsetof(JitFrame, stack_base)).load() <
                   get_frame_field<std::uint32_t>(offsetof(JitFrame, stack_bytes)).load(),
               index);
  if (instruction.rd != kNoRegister) registers_.at(instruction.rd).store(value);
  count_retirement(instruction);
  emit_edge(index, next);
}

}  // namespace kumiko::isim
