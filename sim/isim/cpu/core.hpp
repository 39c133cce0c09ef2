// ISIM's model of one core and its local memories. It runs ahead of the other processes until it needs the
// interconnect.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "machine/hardware.hpp"
#include "machine/isa/scalar_isa.hpp"
#include "sim/api/trace.hpp"
#include "sim/isim/common/access.hpp"
#include "sim/isim/common/core_port.hpp"
#include "sim/isim/common/decoded.hpp"
#include "sim/isim/common/retirements.hpp"
#include "sim/isim/cpu/csrs.hpp"
#include "sim/isim/cpu/tohost.hpp"
#include "sim/isim/cpu/vector_unit.hpp"
#include "sim/isim/jit/basic_block_log.hpp"
#include "sim/isim/jit/hot_code.hpp"

namespace kumiko::isim {

class FifoNetwork;
class Interconnect;

class Core final : public CorePort {
 public:
  // The reason why run() returned. Except for Paused, the instruction at get_pc() has not executed and is due at
  // get_cycle().
  enum class Event : std::uint8_t { Paused, NeedsBus, IllegalInstruction, BadAddress, BadJump, StackOverflow };

  Core(const CoreHardware& hardware, const Firmware& firmware, Trace* trace);

  // Memories and registers keep their values.
  void leave_reset(Cycle cycle);
  void connect_neighbour(Side side, Core& neighbour) { vector_.connect_neighbour(side, neighbour.vector_); }

  // Lets run() use JIT-compiled code and make the accesses that Interconnect::try_decoupled_access allows. Only if
  // `process_count` is 1 can the core rely on the run lasting until the limit of run().
  void enable_decoupling(Interconnect& interconnect, unsigned core_index, Translator& translator,
                         std::size_t process_count);

  // Continues from `now`, which is get_next_event() or later, and starts no instruction at or after `limit`. Unless the
  // run is certain to last until `limit`, that must be at most kSliceCycles after get_cycle().
  Event run(Cycle now, Cycle limit);
  // Like run(), for a core that must not run ahead: it executes nothing that takes effect at or after `horizon`.
  Event run_until(Cycle now, Cycle horizon);
  [[nodiscard]] Cycle get_next_event() const { return vector_.get_next_neighbour_read().value_or(cycle_); }
  // Returns the cycle in which the next instruction, or the next read of a neighbour's registers, takes effect.
  [[nodiscard]] Cycle get_next_effect_cycle() const;
  // A read of a neighbour's registers continues even if the core is halted.
  [[nodiscard]] bool is_reading_neighbour() const { return vector_.get_next_neighbour_read().has_value(); }
  // Retires the instruction that needed the bus. `word` is the aligned word that a load reads.
  void finish_access(Cycle accept_cycle, std::uint32_t word, Count wait_count);
  // Performs and retires the pending access, if it is to a decoupled FIFO endpoint and is accepted in cycle `now`.
  bool resume_at_fifo(Cycle now);
  // Traces the cycles before `end_cycle` of an instruction that will never retire. For a bus access, the cycles until
  // `accept_cycle` count as `wait_count`.
  void close_spans(Cycle end_cycle, std::optional<Count> wait_count, Cycle accept_cycle = kNever);
  void trace_stall(Cycle end_cycle, Count count) override;
  // Enters the trap handler for an exception in cycle `now`. Returns false if there is none. Call close_spans() first.
  bool take_trap(Event event, Cycle now);
  void set_stack_limit(std::uint32_t limit) override { stack_limit_ = limit; }
  // A flat memory serves a misaligned access itself, with the latency of a device.
  [[nodiscard]] bool needs_misaligned_memory() const { return (access_.address & (access_.bytes - 1)) != 0; }
  Response access_misaligned(Cycle now);

  // For debuggers, between two instructions.
  void write_register(unsigned index, std::uint32_t value) { registers_.at(index) = value; }
  bool set_pc(std::uint32_t address);
  [[nodiscard]] std::span<std::uint8_t> get_vector_registers() { return vector_.get_registers(); }
  // Flushes the pipeline and drains the vector unit. Returns the first cycle of the pause and the cycle of the next
  // fetch.
  std::pair<Cycle, Cycle> pause();
  [[nodiscard]] Instruction get_next_instruction() const {
    const DecodedInstruction next = get_current_instruction();
    return {next.opcode, next.rd, next.rs1, next.rs2, static_cast<std::int32_t>(next.immediate)};
  }
  [[nodiscard]] std::uint64_t get_executed_count() const { return retirements_.get_total_count(); }

  [[nodiscard]] bool is_memory_port_free(Cycle now) const override {
    return memory_port_cycle_ != now && !vector_.is_using_memory(now);
  }
  [[nodiscard]] std::span<std::uint8_t> get_memory() override { return memory_; }

  [[nodiscard]] Cycle get_cycle() const { return cycle_; }
  [[nodiscard]] std::uint32_t get_pc() const { return 4 * index_; }
  // Returns the address of the latest jump in user code. Inside the runtime, that is the call site.
  [[nodiscard]] std::uint32_t get_caller_pc() const { return 4 * caller_index_; }
  [[nodiscard]] std::uint32_t get_instruction_word() const { return get_current_instruction().word; }
  [[nodiscard]] bool has_code_at(std::uint32_t address) const;
  // Returns null unless the pending access was translated from a write to `tohost`.
  [[nodiscard]] const ToHost* get_written_tohost() const { return tohost_store_value_ ? &tohost_ : nullptr; }
  [[nodiscard]] const ToHost& get_tohost() const { return tohost_; }
  // Returns the address of the latest illegal instruction, other than a CSR access, that entered the trap handler.
  [[nodiscard]] std::optional<std::uint32_t> get_trapped_illegal_pc() const { return trapped_illegal_pc_; }
  [[nodiscard]] std::uint32_t read_register(unsigned index) const { return registers_.at(index); }
  // Returns the access that caused Event::NeedsBus or Event::BadAddress.
  [[nodiscard]] const BusAccess& get_access() const { return access_; }
  [[nodiscard]] std::uint64_t count_retired_before(Cycle end_cycle) const {
    return retirements_.count_before(end_cycle) - (block_log_ ? block_log_->count_retired_since(end_cycle, code_) : 0);
  }

 private:
  [[nodiscard]] DecodedInstruction predecode(std::uint32_t word) const;
  [[nodiscard]] std::uint32_t read_flat_word(std::uint32_t address) const;
  [[nodiscard]] DecodedInstruction get_current_instruction() const;
  DecodedInstruction& fetch_instruction(std::uint32_t index);
  [[nodiscard]] bool has_monitor() const { return hardware_->flat && hardware_->flat->monitor; }
  [[nodiscard]] bool is_proxy_request() const;
  std::optional<std::uint32_t> switch_monitor(Event event);
  Event classify_external_access();
  [[nodiscard]] std::uint32_t extract_loaded_value(std::uint32_t word, Opcode opcode) const;
  // Returns the base and the size of the range of valid stack pointer values.
  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> get_stack_range() const;
  bool try_decoupled_access(Cycle limit);
  template <bool kIsStore>
  static Cycle step_word(JitFrame* frame, std::uint32_t index, std::uint32_t address, std::uint32_t data, Cycle cycle,
                         Cycle deadline);
  Cycle step_bus(const DecodedInstruction& instruction, std::uint32_t address, std::uint32_t data, Cycle cycle,
                 Cycle deadline);
  Event interpret(Cycle limit);
  // Returns true if `code` stopped at an access that needs the scheduler.
  bool run_translated(TranslatedCode code, Cycle limit);
  Cycle step_vector(const DecodedInstruction& instruction, const VectorUnit::Issue& issue, std::uint32_t& value);
  // Pauses at an entry of JIT-compiled code. kIsGeneral enables the rare features: machine mode, a flat memory, a stack
  // limit and DMA.
  template <bool kIsTracing, bool kIsGeneral>
  Event run_slice(Cycle limit);
  void add_span(Cycle end_cycle, Count count);
  void add_stall_spans(const DecodedInstruction& instruction, Cycle due, Cycle end_cycle);
  void record_retirement(const DecodedInstruction& instruction, std::uint32_t index, Cycle cycle, std::uint32_t value);

  const CoreHardware* hardware_;
  // Its size is a power of two, since the program counter wraps. With a flat memory, it is a cache.
  std::vector<DecodedInstruction> code_;
  std::uint32_t index_mask_;
  std::vector<std::uint8_t> memory_;
  std::array<std::uint32_t, 33> registers_{};
  VectorUnit vector_;
  Trace* trace_;
  Interconnect* interconnect_ = nullptr;  // Both are null unless the core is decoupled.
  FifoNetwork* fifo_network_ = nullptr;
  unsigned core_index_ = 0;
  // The latest access by JIT-compiled code could not be made without the scheduler.
  bool was_access_deferred_ = false;
  std::unique_ptr<HotCode> hot_code_;
  std::optional<BasicBlockLog> block_log_;
  JitFrame frame_;

  std::uint32_t index_ = 0;
  std::uint32_t caller_index_ = 0;
  Cycle cycle_ = 0;
  // The cycle in which the instruction that run() stopped at reached the last stage, or would have.
  Cycle due_cycle_ = 0;
  Cycle spans_until_ = kNever;
  std::uint32_t span_pc_ = 0;
  std::uint32_t late_result_ = 0;
  BusAccess access_;
  // The original data, if access_ was translated from a write to `tohost`.
  std::optional<std::uint32_t> tohost_store_value_;
  Csrs csrs_;
  ToHost tohost_;
  std::optional<std::uint32_t> trapped_illegal_pc_;
  std::uint32_t stack_limit_ = 0;
  Cycle memory_port_cycle_ = kNever;

  RetirementLog retirements_;
};

}  // namespace kumiko::isim
