// ISIM's scheduler, and the start, restart and end of a run.
#include "sim/isim/simulator.hpp"

#include <algorithm>
#include <utility>

#include "machine/memory_map.hpp"

namespace kumiko::isim {

Simulator::Simulator(const Hardware& hardware, const Program& program, Host& host, const RunOptions& options,
                     std::vector<Trace>* traces)
    : hardware_(&hardware),
      program_(&program),
      host_(&host),
      event_queue_(hardware.cores.size()),
      fifo_network_(hardware, host, event_queue_),
      interconnect_(hardware, program, host, event_queue_, fifo_network_),
      traces_(traces == nullptr && hardware.counter_bits > 0 ? &counter_traces_ : traces),
      translator_(options.translation, options.exits_quickly),
      is_synchronous_(hardware.devices.restarts && hardware.cores.size() > 1),
      end_cycle_(options.max_cycles) {
  if (traces_ != nullptr) traces_->resize(hardware.cores.size(), {traces != nullptr, hardware.counter_bits > 0});
  processes_.resize(hardware.cores.size());
  for (unsigned index = 0; index < processes_.size(); ++index) {
    const Firmware& firmware = program.cores[index];
    Trace* const trace = traces_ == nullptr ? nullptr : &(*traces_)[index];
    if (firmware.logic) {
      LogicProcess& logic = processes_[index].logic.emplace(
          *firmware.logic, hardware.cores[index].endpoints, index, trace,
          firmware.logic->external_module
              ? std::make_unique<ExternalModule>(hardware, index,
                                                 options.make_external_model(index, options.mutes_external_modules))
              : nullptr);
      if (!is_synchronous_) logic.enable_translation(fifo_network_, translator_, processes_.size());
      lockstep_.add_process(logic);
    } else {
      Core& core = processes_[index].core.emplace(hardware.cores[index], firmware, trace);
      interconnect_.connect_core(index, core);
      if (!is_synchronous_) core.enable_decoupling(interconnect_, index, translator_, processes_.size());
    }
  }
  for (unsigned core = 0; core < hardware.cores.size(); ++core) {
    for (const Side side : {Lower, Upper})
      if (hardware.cores[core].neighbour_bytes.at(side) > 0)
        processes_[core].core->connect_neighbour(side, *processes_.at(get_neighbour_index(core, side)).core);
  }
  interconnect_.set_decoupled(!is_synchronous_);
  leave_reset(0, 0, 0);
}

ProcessView Simulator::get_view(unsigned index) const {
  const Process& process = processes_[index];
  return {*program_,
          interconnect_,
          fifo_network_,
          process.core ? &*process.core : nullptr,
          process.logic ? &*process.logic : nullptr,
          index};
}

void Simulator::leave_reset(unsigned index, Cycle cycle, Cycle now) {
  Process& process = processes_[index];
  if (process.logic) {
    process.logic->leave_reset(cycle);
    schedule_process(index, cycle + 1);
  } else {
    process.core->leave_reset(cycle);
    resume_core(index, now);
  }
}

bool Simulator::is_quiescent() const {
  return get_next_process_event() == kNever && status_ == RunStatus::MaxCycles &&
         interconnect_.is_idle_since(last_process_event_);
}

bool Simulator::is_idle() const {
  return is_quiescent() && (is_awaiting_input() || fifo_network_.has_stalled_output());
}

bool Simulator::is_awaiting_host(bool is_connected) const {
  const auto is_starved = [&](unsigned fifo) {
    if (program_->fifos[fifo].sender) return false;
    const InputQueue& queue = host_->get_input_queue(fifo);
    return queue.is_connected == is_connected && !queue.closes && queue.words.empty() &&
           fifo_network_.get_fifo(fifo).size() < hardware_->fifos[fifo].lanes;
  };
  for (unsigned index = 0; index < processes_.size(); ++index)
    if (get_state(index) == State::Blocked && std::ranges::any_of(get_view(index).get_awaited_fifos(), is_starved))
      return true;
  return false;
}

void Simulator::notify_host_change(unsigned fifo, Cycle now) {
  now_ = now;
  last_process_event_ = std::max(last_process_event_, now);
  fifo_network_.notify_host_change(fifo, now);
}

Cycle Simulator::get_settled_cycle() const {
  Cycle cycle = kNever;
  for (unsigned index = 0; index < processes_.size(); ++index)
    if (processes_[index].core && is_between_instructions(index))
      cycle = std::min(cycle, processes_[index].core->get_cycle() - 1);
  return cycle;
}

bool Simulator::pause(unsigned index) {
  return processes_[index].must_pause =
             !has_ended_ && (get_state(index) == State::Scheduled || get_state(index) == State::Blocked);
}

void Simulator::advance(Cycle horizon) {
  horizon_ = horizon;
  while (!has_ended_) {
    const Cycle next_process_event = get_next_process_event();
    if (next_process_event == kNever && is_quiescent() && !is_idle()) report_deadlock();
    const Cycle next = std::min(next_process_event, interconnect_.get_next_event());
    if (next >= horizon && horizon < end_cycle_) return fifo_network_.drain_outputs(horizon);
    if (next >= end_cycle_) break;
    now_ = next;
    if (next != next_process_event) {
      interconnect_.step();
    } else if (next == tohost_at_) {
      apply_control_write(0, tohost_control_value_, std::exchange(tohost_at_, kNever));
    } else if (next == reset_at_) {
      end_restart();
    } else {
      dispatch_process(event_queue_.get_next_process());
    }
  }
  if (has_ended_) return;
  has_ended_ = true;
  if (status_ == RunStatus::MaxCycles) report_max_cycles();
  interconnect_.end_run(end_cycle_);
  for (unsigned index = 0; traces_ != nullptr && index < processes_.size(); ++index) {
    close_spans(index, std::min(end_cycle_, frozen_from_));
    count_spans(index, end_cycle_, true);
  }
  for (drained_cycle_ = end_cycle_; !interconnect_.is_idle_since(end_cycle_); interconnect_.step())
    drained_cycle_ = interconnect_.get_next_event();
  drained_cycle_ = std::max(drained_cycle_, fifo_network_.get_drained_cycle());
}

void Simulator::dispatch_process(unsigned index) {
  const Process& process = processes_[index];
  if (get_state(index) == State::Blocked && process.pending_event == Core::Event::NeedsBus &&
      interconnect_.find_slot(index, process.core->get_access(), now_) != now_)
    return schedule_process(index, now_);
  fifo_network_.drain_outputs(now_);
  fifo_network_.set_horizon(std::min({horizon_, end_cycle_, frozen_from_, tohost_at_}));
  if (process.logic && !is_synchronous_ && lockstep_.can_start(*process.logic, now_)) {
    last_process_event_ = std::max(last_process_event_, lockstep_.run(now_));
    return;
  }
  event_queue_.set_state(index, State::Scheduled);
  last_process_event_ = std::max(last_process_event_, now_);
  step_process(index, now_);
  if (hardware_->counter_bits > 0) count_spans(index, now_, false);
}

// No other process can end the run of a single core, so it may use longer slices.
Cycle Simulator::get_slice_limit(const Core& core) const {
  constexpr Cycle kMaxSliceCycles = 1 << 20;
  const Cycle from = core.get_cycle();
  if (processes_.size() > 1 || traces_ != nullptr) return std::max(from + 1, std::min(from + kSliceCycles, end_cycle_));
  return std::max(
      from + 1, std::min({std::clamp(horizon_, from + kSliceCycles, from + kMaxSliceCycles), end_cycle_, tohost_at_}));
}

void Simulator::step_process(unsigned index, Cycle now) {
  Process& process = processes_[index];
  if (process.logic) return step_logic(index, now);
  if (now >= frozen_from_ && !process.core->is_reading_neighbour()) return;
  switch (process.pending_event) {
    case Core::Event::Paused:
      if (process.must_pause && !process.core->is_reading_neighbour()) {
        process.must_pause = false;
        const auto [from, until] = process.core->pause();
        if (pause_callback_) pause_callback_(index, from, until);
      } else if (is_single_stepped_) {
        process.pending_event = process.core->run_until(
            now, std::min({process.core->get_next_effect_cycle() + 1, frozen_from_, end_cycle_}));
      } else if (is_synchronous(index)) {
        const Cycle next_other_event =
            std::min({get_next_process_event(), interconnect_.get_next_event(), now + kSliceCycles});
        process.pending_event =
            process.core->run_until(now, std::min({next_other_event + timing::kHalt, frozen_from_, end_cycle_}));
      } else {
        return run_decoupled(index, now);
      }
      resume_core(index, now);
      break;
    case Core::Event::NeedsBus:
      if (is_synchronous(index) || process.must_pause || now + timing::kHalt >= fifo_network_.get_horizon() ||
          !process.core->resume_at_fifo(now))
        return perform_access(index, now);
      run_decoupled(index, now);
      break;
    default:
      process.core->close_spans(now, std::nullopt);
      raise_exception(index, process.pending_event, now);
      break;
  }
}

void Simulator::run_decoupled(unsigned index, Cycle now) {
  Core& core = *processes_[index].core;
  const Core::Event event = processes_[index].pending_event = core.run(now, get_slice_limit(core));
  if (event != Core::Event::NeedsBus || traces_ != nullptr || !fifo_network_.is_awaiting_peer(index, core.get_access()))
    return resume_core(index, now);
  event_queue_.block_from(index, core.get_cycle());
  last_process_event_ = std::max(last_process_event_, core.get_cycle());
}

void Simulator::step_logic(unsigned index, Cycle now) {
  if (now >= frozen_from_) return;
  LogicProcess& logic = *processes_[index].logic;
  const LogicProcess::Outcome outcome =
      logic.run(interconnect_, now, is_synchronous_ ? now : std::min(now + kSliceCycles, end_cycle_));
  if (outcome.has_faulted) {
    logic.close_spans(0);
    return halt_run(RunStatus::Fault, get_view(index).format_logic_fault(outcome.next_cycle), outcome.next_cycle,
                    index);
  }
  if (outcome.control) apply_control_write(index, *outcome.control, now);
  if (get_state(index) == State::Stopped) return logic.close_spans(0);
  if (outcome.is_blocked) return event_queue_.block(index, now, outcome.next_cycle);
  schedule_process(index, outcome.next_cycle);
}

void Simulator::raise_exception(unsigned index, Core::Event event, Cycle now) {
  Process& process = processes_[index];
  if (!process.core->take_trap(event, now))
    return halt_run(RunStatus::Fault, get_view(index).format_fault(event, now), now, index);
  process.pending_event = Core::Event::Paused;
  resume_core(index, now);
}

void Simulator::perform_access(unsigned index, Cycle now) {
  using Kind = Response::Kind;
  Process& process = processes_[index];
  const Response response = process.core->needs_misaligned_memory()
                                ? process.core->access_misaligned(now)
                                : interconnect_.try_access(index, process.core->get_access(), now);
  if (const ToHost* const tohost = process.core->get_written_tohost()) {
    tohost_at_ = tohost->is_awaiting_high_half() ? now + timing::kToHostTimeout : kNever;
    tohost_control_value_ = tohost->get_control_value();
  }
  if (response.kind == Kind::Blocked) return event_queue_.block(index, now, response.retry_cycle);
  if (response.kind == Kind::BadAddress) {
    close_spans(index, now);
    raise_exception(index, Core::Event::BadAddress, now);
    return;
  }
  if (response.kind == Kind::Control) apply_control_write(index, process.core->get_access().data, now);
  if (response.kind == Kind::Restart) {
    frozen_from_ = now + timing::kHalt;
    reset_at_ = now + timing::kRestart;
  }
  if (now + timing::kBusLatency >= frozen_from_) {
    process.accepted_at = now;
    return;
  }
  process.core->finish_access(
      now, response.word,
      traces_ == nullptr ? Count::StallBus : interconnect_.classify_stall(index, process.core->get_access()));
  if (get_state(index) == State::Stopped) process.core->close_spans(now, std::nullopt);
  process.pending_event = Core::Event::Paused;
  if (get_state(index) != State::Stopped) resume_core(index, now);
}

void Simulator::close_spans(unsigned index, Cycle end) {
  Process& process = processes_[index];
  if (process.logic) return process.logic->close_spans(end);
  const bool is_on_bus = process.pending_event == Core::Event::NeedsBus;
  process.core->close_spans(
      end, is_on_bus ? std::optional(interconnect_.classify_stall(index, process.core->get_access())) : std::nullopt,
      std::exchange(process.accepted_at, kNever));
}

void Simulator::end_restart() {
  for (unsigned index = 0; index < processes_.size(); ++index) close_spans(index, frozen_from_);
  for (unsigned index = 0; index < processes_.size(); ++index) {
    event_queue_.set_state(index, State::InReset);
    processes_[index].pending_event = Core::Event::Paused;
  }
  interconnect_.reset(now_);
  frozen_from_ = reset_at_ = kNever;
  leave_reset(0, now_, now_);
}

void Simulator::resume_core(unsigned index, Cycle now) {
  const Process& process = processes_[index];
  const Core& core = *process.core;
  const bool needs_exact_cycle = is_synchronous(index) && process.pending_event == Core::Event::Paused;
  // An instruction uses the memory port one cycle before it retires, and the DMA engine must see that in time.
  if (needs_exact_cycle && interconnect_.is_dma_busy(index) && !core.is_reading_neighbour())
    return schedule_process(index, std::max(now + 1, core.get_next_effect_cycle() - 1));
  schedule_process(index, std::max(now, needs_exact_cycle ? core.get_next_effect_cycle() : core.get_next_event()));
}

void Simulator::apply_control_write(unsigned index, std::uint32_t value, Cycle now) {
  if (index == 0 && (value & memory_map::kReleaseFollowers) != 0) {
    for (unsigned follower = 1; follower < processes_.size(); ++follower) {
      if (get_state(follower) == State::InReset) leave_reset(follower, now + timing::kBusLatency, now);
    }
  }
  if ((value & memory_map::kStop) != 0) event_queue_.set_state(index, State::Stopped);
  if ((value & memory_map::kFail) != 0)
    halt_run(RunStatus::Failure, get_view(index).format_failure(value, now), now, index);
  if (((index == 0 || processes_[index].logic) && (value & memory_map::kSucceed) != 0) ||
      event_queue_.have_all_stopped())
    halt_run(RunStatus::Success, "", now, index);
}

void Simulator::schedule_process(unsigned index, Cycle cycle) {
  const Process& process = processes_[index];
  event_queue_.set_state(index, State::Scheduled,
                         process.pending_event == Core::Event::NeedsBus
                             ? interconnect_.find_slot(index, process.core->get_access(), cycle)
                             : cycle);
}

// The earliest cause determines the status. Within one cycle, a failure takes precedence over a success.
void Simulator::halt_run(RunStatus status, const std::string& message, Cycle now,
                         std::optional<unsigned> terminating_process) {
  const Cycle end = now + timing::kHalt;
  if (end > end_cycle_ || (end == end_cycle_ && status_ != RunStatus::Success && status_ != RunStatus::MaxCycles))
    return;
  end_cycle_ = end;
  status_ = status;
  message_ = message;
  terminating_process_ = terminating_process;
}

}  // namespace kumiko::isim
