// Interprets a core's instructions, and computes and traces their timing.
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "machine/memory_map.hpp"
#include "sim/isim/common/scalar_semantics.hpp"
#include "sim/isim/cpu/core.hpp"

namespace kumiko::isim {

using Word = std::uint32_t;

Core::Event Core::interpret(Cycle limit) {
  if (hardware_->machine_mode || hardware_->stack_limit || hardware_->dma == Dma::SharedPort)
    return trace_ == nullptr ? run_slice<false, true>(limit) : run_slice<true, true>(limit);
  return trace_ == nullptr ? run_slice<false, false>(limit) : run_slice<true, false>(limit);
}

// Returns the cycle in which the instruction retires, or kNever if its address is invalid.
Cycle Core::step_vector(const DecodedInstruction& instruction, const VectorUnit::Issue& issue, Word& value) {
  switch (instruction.opcode) {
    case Opcode::SetShape: vector_.set_shape(issue.word); return issue.cycle;
    case Opcode::SetLength: vector_.set_length(issue.word, issue.address); return issue.cycle;
    case Opcode::SetBanks: vector_.configuration.banks = issue.word; return issue.cycle;
    case Opcode::VectorRead: value = vector_.take_sum(); return std::max(issue.cycle, vector_.get_sum_ready_cycle());
    default: access_ = {.address = issue.address, .bytes = 1}; return vector_.start_operation(issue, memory_, trace_);
  }
}

// This is the simulator's hottest loop, so it is a single function with its state in local variables.
template <bool kIsTracing, bool kIsGeneral>
Core::Event Core::run_slice(Cycle limit) {
  DecodedInstruction* const code = code_.data();
  const Word index_mask = index_mask_;
  const FlatMap* const flat = kIsGeneral && hardware_->flat ? &*hardware_->flat : nullptr;
  std::uint8_t* const memory = memory_.data();
  const auto memory_size = static_cast<Word>(memory_.size());
  Word* const registers = registers_.data();
  Cycle* retired = retirements_.get_next_entry();
  Word index = index_;
  Word late_result = late_result_;
  Cycle cycle = cycle_;

  Cycle due = 0;
  // A call that is not inlined would force the captured variables into memory.
  const auto exit_slice = [&](Event event) __attribute__((always_inline)) {
    if constexpr (kIsTracing) due_cycle_ = event == Event::Paused ? kNever : due;
    index_ = index;
    cycle_ = cycle;
    late_result_ = late_result;
    retirements_.slice_count = static_cast<std::size_t>(retired - retirements_.cycles.data());
    return event;
  };

  for (const Cycle first_cycle = cycle; cycle < limit;) {
    DecodedInstruction& instruction = kIsGeneral ? fetch_instruction(index) : code[index];
    if constexpr (!kIsTracing) {
      if (instruction.translation_id != 0 && cycle != first_cycle) break;
      ++instruction.execution_count;
    }
    cycle += instruction.get_interlock_cycles(late_result);
    late_result = instruction.late_result;
    if constexpr (kIsTracing) due = cycle;

    const Word a = registers[instruction.rs1];
    const Word b = registers[instruction.rs2];
    const Word immediate = instruction.immediate;
    Word value = 0;
    Word next = index + 1;
    Cycle bubbles = 0;

    bool has_misaligned_target = false;
    const auto branch = [&](bool taken) {
      if (taken) next = get_jump_target(index, immediate);
      has_misaligned_target = taken && immediate % 4 != 0;
      bubbles = get_branch_bubbles(taken, immediate);
    };
    // Sets `offset`. Returns false, and sets access_, if the address is misaligned or outside local memory.
    Word offset = 0;
    const auto resolve_local_address = [&](unsigned bytes, bool is_write) {
      cycle = std::max(cycle, vector_.get_memory_free_cycle());
      offset = a + immediate - memory_map::kData;
      if constexpr (kIsGeneral) {
        memory_port_cycle_ = cycle - 1;
        if (flat != nullptr)
          offset =
              is_write && flat->tohost && a + immediate - *flat->tohost < 8 ? ~0U : flat->get_offset(a + immediate);
      }
      if (offset < memory_size && offset % bytes == 0) return true;
      access_ = {a + immediate, replicate_byte_lanes(b, bytes), bytes, is_write, cycle};
      return false;
    };
    bool is_local = true;
    const auto load = [&](Opcode opcode, unsigned bytes) {
      is_local = resolve_local_address(bytes, false);
      if (is_local) std::memcpy(&value, memory + offset, bytes);
      value = extend_loaded(opcode, value);
    };
    const auto store = [&](unsigned bytes) {
      is_local = resolve_local_address(bytes, true);
      if (is_local) std::memcpy(memory + offset, &b, bytes);
      value = replicate_byte_lanes(b, bytes);
    };

    using enum Opcode;
    if (!execute_scalar(
            instruction.opcode, a, b, immediate, 4 * index, [&](Word result) { value = result; }, branch, load, store))
      switch (instruction.opcode) {
        case Jal:
          if (instruction.has_source_line) caller_index_ = index;
          value = 4 * (next & index_mask);
          next = get_jump_target(index, immediate);
          has_misaligned_target = immediate % 4 != 0;
          break;
        case Jalr:
          access_.address = (a + immediate) & ~1U;
          if (access_.address % 4 != 0 || access_.address / 4 > index_mask) return exit_slice(Event::BadJump);
          value = 4 * (next & index_mask);
          next = access_.address / 4;
          bubbles = timing::kRedirectBubbles;
          late_result = 0;
          break;
        case Fence:
          if (kIsGeneral && hardware_->machine_mode && extract_bits(instruction.word, 12, 1) != 0)
            bubbles = timing::kFlushBubbles;
          break;
        case Csrrw:
        case Csrrs:
        case Csrrc:
        case Csrrwi:
        case Csrrsi:
        case Csrrci: {
          const auto retired_count =
              retirements_.committed_count + static_cast<std::uint64_t>(retired - retirements_.cycles.data());
          const auto old_value = kIsGeneral ? csrs_.access(instruction.word, a, cycle, retired_count) : std::nullopt;
          if (!old_value) return exit_slice(Event::IllegalInstruction);
          value = *old_value;
          break;
        }
        case Mret:
          if constexpr (kIsGeneral) next = csrs_.return_from_trap() / 4;
          bubbles = timing::kFlushBubbles;
          break;
        case Wfi: break;
        case SetShape:
        case SetBanks:
        case SetLength:
        case VectorOnRegisters:
        case VectorOnMemory:
        case VectorRead: {
          Word sum = 0;
          const Cycle start = step_vector(instruction, {instruction.word, 4 * index, a, b, cycle}, sum);
          if (start == kNever) return exit_slice(Event::BadAddress);
          value = sum;
          cycle = start;
          if (is_reading_neighbour()) limit = 0;
          break;
        }
        default:
          if (instruction.needs_memory_port)
            memory_port_cycle_ = (cycle = std::max(cycle, vector_.get_memory_free_cycle())) - 1;
          return exit_slice(Event::IllegalInstruction);
      }
    if (kIsGeneral && has_misaligned_target) {
      access_.address = (4 * index) + immediate;
      return exit_slice(Event::BadJump);
    }
    if (!is_local) {
      instruction.has_used_bus = true;
      return exit_slice(classify_external_access());
    }
    if (kIsGeneral && instruction.rd == kStackPointer && late_result == 0 && (stack_limit_ & memory_map::kData) != 0) {
      const Word offset_mask = std::bit_ceil(memory_size) - 1;
      if ((value & memory_map::kData) == 0 || (value & offset_mask) < (stack_limit_ & offset_mask))
        return exit_slice(Event::StackOverflow);
    }

    registers[instruction.rd] = value;
    cycle += instruction.extra_cycles;
    *retired++ = cycle;
    if constexpr (kIsTracing) {
      span_pc_ = 4 * index;
      add_stall_spans(instruction, due, cycle);
      record_retirement(instruction, index, cycle, value);
    }
    cycle += 1 + bubbles;
    index = next & index_mask;
  }
  return exit_slice(Event::Paused);
}

inline void Core::add_span(Cycle end_cycle, Count count) {
  if (end_cycle <= spans_until_ || !trace_->has_spans) return;
  trace_->add_span(spans_until_, end_cycle, span_pc_, count);
  spans_until_ = end_cycle;
}

inline void Core::add_stall_spans(const DecodedInstruction& instruction, Cycle due, Cycle end_cycle) {
  add_span(std::min(due, end_cycle), Count::StallPipeline);
  add_span(end_cycle, instruction.extra_cycles > 0 ? Count::StallArithmetic : Count::StallVector);
}

void Core::close_spans(Cycle end_cycle, std::optional<Count> wait_count, Cycle accept_cycle) {
  if (trace_ == nullptr) return;
  const DecodedInstruction instruction = get_current_instruction();
  span_pc_ = get_pc();
  if (due_cycle_ == kNever) due_cycle_ = cycle_ + instruction.get_interlock_cycles(late_result_);
  add_stall_spans(instruction, due_cycle_, wait_count ? std::min(access_.issue_cycle, end_cycle) : end_cycle);
  if (wait_count) add_span(std::min(accept_cycle, end_cycle), *wait_count);
  add_span(end_cycle, Count::StallPipeline);
  spans_until_ = kNever;
}

void Core::trace_stall(Cycle end_cycle, Count count) {
  if (trace_ == nullptr) return;
  span_pc_ = get_pc();
  add_stall_spans(fetch_instruction(index_), due_cycle_, access_.issue_cycle);
  add_span(end_cycle, count);
}

Word Core::extract_loaded_value(Word word, Opcode opcode) const {
  return extend_loaded(opcode, word >> (needs_misaligned_memory() ? 0 : 8 * (access_.address % 4)));
}

void Core::finish_access(Cycle accept_cycle, Word word, Count wait_count) {
  const DecodedInstruction& instruction = fetch_instruction(index_);
  const Word value = access_.is_write ? std::exchange(tohost_store_value_, std::nullopt).value_or(access_.data)
                                      : extract_loaded_value(word, instruction.opcode);
  const Cycle retired = accept_cycle + timing::kBusLatency;
  registers_[instruction.rd] = value;
  retirements_.record_retirement(retired);
  if (trace_ != nullptr) {
    span_pc_ = get_pc();
    add_stall_spans(instruction, std::exchange(due_cycle_, kNever), access_.issue_cycle);
    add_span(accept_cycle, wait_count);
    add_span(retired, Count::StallPipeline);
    record_retirement(instruction, index_, retired, value);
  }
  cycle_ = retired + 1;
  index_ = (index_ + 1) & index_mask_;
}

inline void Core::record_retirement(const DecodedInstruction& instruction, Word index, Cycle cycle, Word value) {
  add_span(cycle + 1, Count::Instructions);
  if (!trace_->has_results) return;
  const bool has_result = instruction.rd != kNoRegister || instruction.is_store();
  Retirement& retirement = trace_->retirements.emplace_back();
  retirement.cycle = cycle;
  retirement.pc = 4 * index;
  retirement.rd = instruction.rd % 32U;
  retirement.value = has_result ? value : 0;
}

}  // namespace kumiko::isim
