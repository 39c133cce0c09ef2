// Emits vector instructions, with only the `vlen`, `vset` and `bs` that change a setting, and `overlap` where it is
// safe.
#include "compiler/vector/codegen/vector_assembler.hpp"

#include <llvm/IR/IRBuilder.h>

#include "compiler/codegen/ir.hpp"
#include "machine/isa/timing.hpp"

namespace kumiko::compiler {

void VectorAssembler::emit_command(const VectorCommand& command, Value address, Value scalar, Value lane_count) {
  const auto encode_register = [](unsigned position, unsigned& bank) {
    bank = position / kBankBytes;
    return position % kBankBytes / kVectorRegisterBytes;
  };
  VectorBanks& banks = latest_banks_;
  banks.modifiers = command.modifiers;
  VectorInstruction instruction{
      .operation = command.operation, .on_memory = address != nullptr, .scalar_b = scalar != nullptr};
  if (!command.a_in_memory && command.operation != VectorOperation::Splat) {
    (command.is_store() ? instruction.d : instruction.a) = encode_register(command.a, banks.a);
    instruction.offset = command.a % kVectorRegisterBytes;
  }
  if (command.b) instruction.b = encode_register(*command.b, banks.b);
  if (!command.is_store() && (!command.shape.reduce || command.modifiers.accumulate || command.modifiers.collect))
    instruction.d = encode_register(command.d, banks.d);

  Value call = emit_custom_instruction(
      builder_,
      {.word = encode_instruction(instruction), .rs1 = address, .rs2 = scalar, .accesses_memory = address != nullptr});
  Event& event = events_.emplace_back(Event{Event::Kind::Operation, llvm::cast<llvm::Instruction>(call), command});
  event.command.shape.dynamic = lane_count != nullptr;
  event.setting = {event.command.shape, banks, lane_count};
  ++operation_count_;
}

Value VectorAssembler::read_sum() {
  events_.push_back({Event::Kind::Idle});
  return emit_custom_instruction(builder_, {.word = get_instruction_row(Opcode::VectorRead).match, .has_result = true});
}

void VectorAssembler::begin_loop(llvm::Instruction* entry, bool changes_length) {
  events_.push_back({.kind = Event::Kind::LoopStart, .instruction = entry, .changes_length = changes_length});
}

std::size_t VectorAssembler::find_loop_end(std::size_t start) const {
  std::size_t index = start + 1;
  for (; events_[index].kind != Event::Kind::LoopEnd; ++index)
    if (events_[index].kind == Event::Kind::LoopStart) index = find_loop_end(index);
  return index;
}

// Returns the last event before `end` that is not the start or the end of a loop.
const VectorAssembler::Event& VectorAssembler::find_last_action(std::size_t end) const {
  while (events_[--end].kind >= Event::Kind::LoopStart) continue;
  return events_[end];
}

bool VectorAssembler::can_follow(const Event& previous, const Event& next) const {
  if (previous.kind != Event::Kind::Operation) return previous.kind == Event::Kind::Idle;
  if (!previous.command.shape.dynamic || previous.command.shape.reduce)
    return timing::can_overlap(previous.command, next.command, target_.width);
  if (previous.setting.lane_count != next.setting.lane_count) return false;
  VectorCommand first = previous.command;
  VectorCommand second = next.command;
  VectorShape requested = second.shape;
  requested.overlap = true;
  for (unsigned count = 1; count <= requested.bytes >> requested.size; ++count) {
    first.shape = resolve_length(first.shape, count, target_.width);
    second.shape = resolve_length(requested, count, target_.width);
    if (second.shape.overlap && !timing::can_overlap(first, second, target_.width)) return false;
  }
  return true;
}

// The first operation of a loop also follows the last one, in the iteration before.
bool VectorAssembler::should_overlap(std::size_t index) const {
  const Event& event = events_[index];
  if (event.command.has_scalar() && !target_.usable.has_extension(VectorExtension::ScalarOverlap)) return false;
  const Event& previous = find_last_action(index);
  bool follows_operation = previous.kind == Event::Kind::Operation;
  for (std::size_t start = index - 1; events_[start].kind >= Event::Kind::LoopStart; --start) {
    if (events_[start].kind == Event::Kind::LoopEnd) continue;
    const Event& last = find_last_action(find_loop_end(start));
    const bool has_other_length =
        events_[start].changes_length && !last.command.shape.reduce && last.kind == Event::Kind::Operation;
    if (has_other_length || !can_follow(last, event)) return false;
    follows_operation = true;
  }
  return follows_operation && can_follow(previous, event);
}

// Returns the setting at the end of the loop that starts at event `start`, if its first operation can use some of it.
std::optional<VectorAssembler::Setting> VectorAssembler::find_loop_setting(std::size_t start) const {
  std::vector<Setting> settings;
  for (std::size_t index = start, end = find_loop_end(start); index < end; ++index) {
    if (events_[index].kind == Event::Kind::Unknown || events_[index].changes_length) return std::nullopt;
    if (events_[index].kind == Event::Kind::Operation) settings.push_back(events_[index].setting);
  }
  if (settings.empty() ||
      (settings.front().shape != settings.back().shape && settings.front().banks != settings.back().banks))
    return std::nullopt;
  return settings.back();
}

void VectorAssembler::apply_setting(const Setting& setting, llvm::Instruction* before) {
  llvm::IRBuilder<> builder(before);
  const bool has_new_length =
      setting.lane_count != nullptr && (!setting_ || setting_->lane_count != setting.lane_count);
  if (has_new_length) emit_custom_instruction(builder, {.word = encode_set_length(0), .rs1 = setting.lane_count});
  if (has_new_length || !setting_ || setting_->shape != setting.shape)
    emit_custom_instruction(builder, {encode_instruction(setting.shape)});
  if (!setting_ || setting_->banks != setting.banks)
    emit_custom_instruction(builder, {encode_instruction(setting.banks)});
  setting_ = setting;
}

void VectorAssembler::finish() {
  for (std::size_t index = 1; index < events_.size(); ++index) {
    Event& event = events_[index];
    if (event.kind != Event::Kind::Operation) continue;
    event.setting.shape.overlap = event.command.shape.overlap = should_overlap(index);
    features_.add_command(event.command);
  }
  for (std::size_t index = 1; index < events_.size(); ++index) {
    const Event& event = events_[index];
    const std::optional<Setting> setting = event.kind == Event::Kind::LoopStart   ? find_loop_setting(index)
                                           : event.kind == Event::Kind::Operation ? std::optional(event.setting)
                                                                                  : std::nullopt;
    if (setting) apply_setting(*setting, event.instruction);
    if (!setting && (event.kind == Event::Kind::Unknown || event.kind == Event::Kind::LoopStart)) setting_.reset();
  }
  events_ = {find_last_action(events_.size())};
}

}  // namespace kumiko::compiler
