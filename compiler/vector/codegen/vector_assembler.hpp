// Emits vector instructions, with only the `vlen`, `vset` and `bs` that change a setting, and `overlap` where it is
// safe.
#pragma once

#include <optional>
#include <vector>

#include "compiler/vector/ir/lane_analysis.hpp"

namespace llvm {
class Instruction;
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace kumiko::compiler {

// The settings depend on the back edges of loops, so finish() inserts them once the operations are known.
class VectorAssembler {
 public:
  // Records the features of each operation in `features`.
  VectorAssembler(llvm::IRBuilderBase& builder, const vir::Target& target, VectorFeatures& features)
      : builder_(builder), target_(target), features_(features) {}

  [[nodiscard]] llvm::IRBuilderBase& get_builder() const { return builder_; }
  [[nodiscard]] std::uint64_t get_operation_count() const { return operation_count_; }

  // `address` is that of operand A if it is in memory, or of a store. `scalar` is operand B if that is not in
  // registers. If `lane_count` is not null, it replaces the length of the shape, which is then its upper limit.
  void emit_command(const VectorCommand& command, llvm::Value* address, llvm::Value* scalar,
                    llvm::Value* lane_count = nullptr);
  llvm::Value* read_sum();
  // Declares that other code may have used the unit since the last operation.
  void forget_state() { events_.push_back({Event::Kind::Unknown}); }
  // `entry` is the branch into the loop. With `changes_length`, each iteration computes a new lane count.
  void begin_loop(llvm::Instruction* entry, bool changes_length);
  void end_loop() { events_.push_back({Event::Kind::LoopEnd}); }
  // Must be called outside any loop, before other code uses the unit.
  void finish();

 private:
  struct Setting {
    VectorShape shape;
    VectorBanks banks;
    llvm::Value* lane_count = nullptr;
  };
  struct Event {
    enum class Kind : std::uint8_t { Unknown, Idle, Operation, LoopStart, LoopEnd };

    Kind kind = Kind::Unknown;
    llvm::Instruction* instruction = nullptr;
    VectorCommand command;
    Setting setting;
    bool changes_length = false;
  };

  [[nodiscard]] std::size_t find_loop_end(std::size_t start) const;
  [[nodiscard]] const Event& find_last_action(std::size_t end) const;
  [[nodiscard]] bool can_follow(const Event& previous, const Event& next) const;
  [[nodiscard]] bool should_overlap(std::size_t index) const;
  [[nodiscard]] std::optional<Setting> find_loop_setting(std::size_t start) const;
  void apply_setting(const Setting& setting, llvm::Instruction* before);

  llvm::IRBuilderBase& builder_;
  vir::Target target_;
  VectorFeatures& features_;
  std::vector<Event> events_ = {Event{}};  // The first is the last action before the latest finish().
  VectorBanks latest_banks_;
  std::optional<Setting> setting_;
  std::uint64_t operation_count_ = 0;
};

}  // namespace kumiko::compiler
