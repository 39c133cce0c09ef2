// ISIM: a temporally decoupled simulator. Each core runs ahead, and accesses to the interconnect are ordered by cycle.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "sim/api/run.hpp"
#include "sim/isim/cpu/core.hpp"
#include "sim/isim/fault_report.hpp"
#include "sim/isim/interconnect/interconnect.hpp"
#include "sim/isim/logic/lockstep.hpp"
#include "sim/isim/logic/logic_process.hpp"

namespace kumiko::isim {

class Simulator {
 public:
  using State = ProcessState;

  // Uses only the cycle limit, the external modules and the JIT settings of `options`. If `traces` is not null, it
  // receives one Trace per process.
  Simulator(const Hardware& hardware, const Program& program, Host& host, const RunOptions& options,
            std::vector<Trace>* traces = nullptr);

  // Simulates all cycles before `horizon`. If the run ends, it also delivers the output that is in flight.
  void advance(Cycle horizon);

  [[nodiscard]] bool has_ended() const { return has_ended_; }
  // Returns the first cycle in which no process runs, or an upper bound on it until has_ended().
  [[nodiscard]] Cycle get_end_cycle() const { return end_cycle_; }
  // Returns the cycle by which the serial link and the HTU have delivered all output.
  [[nodiscard]] Cycle get_drained_cycle() const { return drained_cycle_; }
  // The result omits the observed outputs.
  [[nodiscard]] RunResult make_result() const;

  // ---------------------------------------------------------------- External access, between two calls of advance()
  // Like FifoNetwork::notify_host_change; `now` is the latest horizon.
  void notify_host_change(unsigned fifo, Cycle now);
  [[nodiscard]] bool is_awaiting_input() const { return is_awaiting_host(true); }
  [[nodiscard]] bool is_idle() const;
  [[nodiscard]] Cycle get_next_event() const {
    return std::min({get_next_process_event(), interconnect_.get_next_event(), end_cycle_});
  }
  // Returns the cycle before which no pause can start and, up to the horizon, the traces are complete.
  [[nodiscard]] Cycle get_settled_cycle() const;

  // From now on, each core executes one instruction at a time, in the cycle in which it takes effect.
  void enable_single_stepping() {
    is_synchronous_ = is_single_stepped_ = true;
    interconnect_.set_decoupled(false);
  }
  // Requests Core::pause before the core's next instruction. Returns false if the core is not running.
  bool pause(unsigned index);
  void set_pause_callback(std::function<void(unsigned index, Cycle from, Cycle until)> callback) {
    pause_callback_ = std::move(callback);
  }

  [[nodiscard]] State get_state(unsigned index) const { return event_queue_.get_state(index); }
  [[nodiscard]] bool is_between_instructions(unsigned index) const {
    return get_state(index) == State::Scheduled && processes_[index].pending_event == Core::Event::Paused;
  }
  // Returns the index of the process that ended the run, if any.
  [[nodiscard]] std::optional<unsigned> get_terminating_process() const { return terminating_process_; }
  [[nodiscard]] ProcessView get_view(unsigned index) const;
  // Returns null for a hardware process.
  Core* get_core(unsigned index) { return processes_[index].core ? &*processes_[index].core : nullptr; }
  Interconnect& get_interconnect() { return interconnect_; }
  [[nodiscard]] const Interconnect& get_interconnect() const { return interconnect_; }
  FifoNetwork& get_fifo_network() { return fifo_network_; }
  [[nodiscard]] const FifoNetwork& get_fifo_network() const { return fifo_network_; }

 private:
  struct Process {
    std::optional<Core> core;  // Exactly one of `core` and `logic` is set.
    std::optional<LogicProcess> logic;
    Core::Event pending_event = Core::Event::Paused;
    Cycle accepted_at = kNever;  // Of an access that a restart prevents from retiring.
    std::array<Cycle, kCoreCounts> counts{};
    bool must_pause = false;
  };

  [[nodiscard]] Cycle get_next_process_event() const {
    return std::min({event_queue_.get_next_cycle(), reset_at_, tohost_at_});
  }
  [[nodiscard]] Cycle get_slice_limit(const Core& core) const;
  void dispatch_process(unsigned index);
  void step_process(unsigned index, Cycle now);
  void run_decoupled(unsigned index, Cycle now);
  void step_logic(unsigned index, Cycle now);
  void leave_reset(unsigned index, Cycle cycle, Cycle now);
  void perform_access(unsigned index, Cycle now);
  void apply_control_write(unsigned index, std::uint32_t value, Cycle now);
  void raise_exception(unsigned index, Core::Event event, Cycle now);
  [[nodiscard]] bool is_synchronous(unsigned index) const {
    return is_synchronous_ || interconnect_.is_dma_busy(index);
  }
  void end_restart();
  void close_spans(unsigned index, Cycle end);
  void count_spans(unsigned index, Cycle until, bool is_final);
  void resume_core(unsigned index, Cycle now);
  void schedule_process(unsigned index, Cycle cycle);
  void halt_run(RunStatus status, const std::string& message, Cycle now, std::optional<unsigned> terminating_process);
  void report_deadlock();
  void report_max_cycles();
  // Returns true if a blocked process waits for an empty host input whose connection state equals `is_connected`.
  [[nodiscard]] bool is_awaiting_host(bool is_connected) const;
  // Returns true if the run has not ended and the design cannot progress without the host.
  [[nodiscard]] bool is_quiescent() const;

  const Hardware* hardware_;
  const Program* program_;
  Host* host_;
  EventQueue event_queue_;
  FifoNetwork fifo_network_;
  Interconnect interconnect_;
  Lockstep lockstep_{interconnect_, event_queue_};
  std::vector<Trace> counter_traces_;  // Used for the performance counters if the caller passes no traces.
  std::vector<Trace>* traces_;
  Translator translator_;
  std::vector<Process> processes_;
  bool is_synchronous_;  // No core may run ahead, because one core can restart another or a debugger is stepping.
  bool is_single_stepped_ = false;
  std::function<void(unsigned, Cycle, Cycle)> pause_callback_;
  std::optional<unsigned> terminating_process_;
  Cycle frozen_from_ = kNever;  // During a restart: the cycle from which the processes are halted.
  Cycle reset_at_ = kNever;
  Cycle tohost_at_ = kNever;                // The cycle in which a write of only the low half of `tohost` takes effect.
  std::uint32_t tohost_control_value_ = 0;  // The control register value that this write stands for.
  Cycle horizon_ = 0;
  Cycle now_ = 0;
  Cycle last_process_event_ = 0;
  Cycle end_cycle_;
  Cycle drained_cycle_ = 0;
  bool has_ended_ = false;
  RunStatus status_ = RunStatus::MaxCycles;
  std::string message_;
};

}  // namespace kumiko::isim
