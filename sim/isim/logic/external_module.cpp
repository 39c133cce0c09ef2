// Runs a user-supplied Verilog module inside ISIM.
#include "sim/isim/logic/external_module.hpp"

#include "machine/bench_ports.hpp"
#include "machine/memory_map.hpp"
#include "sim/isim/interconnect/interconnect.hpp"
#include "support/error.hpp"

namespace kumiko::isim {

ExternalModule::ExternalModule(const Hardware& hardware, unsigned process_index,
                               std::unique_ptr<rtl::ModelInterface> model)
    : process_(&hardware.cores[process_index]),
      process_index_(process_index),
      model_(std::move(model)),
      drives_(model_->get_drives()),
      probes_(model_->get_probes()) {
  for (unsigned endpoint = 0; endpoint < process_->endpoints.size(); ++endpoint) {
    const FifoDeclaration& fifo = hardware.fifos[process_->endpoints[endpoint].fifo].declaration;
    if (const unsigned bits = probes_[bench::get_first_endpoint_word(endpoint)] >> 2; bits != fifo.item_bits)
      throw InputError("the port {} of {} has {} bits, but the items of {} have {}",
                       process_->netlist->external_module->endpoints[endpoint].data, process_->name, bits, fifo.name,
                       fifo.item_bits);
  }
}

void ExternalModule::leave_reset(Cycle cycle) {
  constexpr unsigned kResetCycles = 16;
  drives_[0] = bench::kExternalClear;
  for (unsigned count = 0; count < kResetCycles; ++count) model_->tick();
  drives_[0] = bench::kExternalStart;
  model_->tick();
  drives_[0] = 0;
  last_activity_ = cycle_ = cycle + 1;
}

void ExternalModule::run_idle_cycles(Cycle cycles, std::uint32_t forbidden_status, const char* event) {
  for (Cycle count = 0; count < cycles; ++count, model_->tick()) {
    if ((probes_[0] & forbidden_status) != 0)
      throw Failure("the Verilog process {} was active {} cycles after {}; its latency is more than {}", process_->name,
                    count + 1, event, process_->netlist->external_module->latency);
  }
}

ExternalModule::Activity ExternalModule::step(Interconnect& interconnect, Cycle now) {
  using namespace bench;
  using memory_map::FifoRegister;
  // The wrapper needs a few more cycles to detect that the module is idle, and to stop.
  constexpr Cycle kMarginCycles = 4;
  constexpr Cycle kCheckedCyclesAfterStop = 1 << 16;
  const logic::ExternalModule& description = *process_->netlist->external_module;
  run_idle_cycles(now - std::exchange(cycle_, now + 1), kExternalTransfers, "it had become idle");

  for (unsigned endpoint = 0; endpoint < process_->endpoints.size(); ++endpoint) {
    const auto& [fifo_index, is_sender, bursts] = process_->endpoints[endpoint];
    const Fifo& fifo = interconnect.get_fifo_network().get_fifo(fifo_index);
    const std::uint32_t flags =
        ((is_sender ? fifo.is_full(now) : fifo.is_empty(now)) ? 1 : 0) | (fifo.is_closed(now) ? 2 : 0);
    if (std::exchange(drives_[get_first_endpoint_word(endpoint)], flags) != flags) last_activity_ = now;
  }
  model_->evaluate();
  const std::uint32_t status = probes_[0];
  Activity activity{(status & kExternalTransfers) != 0, (status & kExternalWaitsForOutput) != 0 ? Count::WaitOutput
                                                        : (status & kExternalWaitsForInput) != 0
                                                            ? Count::WaitInput
                                                            : Count::StallPipeline};
  const auto access_register = [&](std::uint32_t address, std::uint32_t word, bool is_write) {
    return interconnect.try_access(process_index_, {address, word, 4, is_write, now}, now).word;
  };
  popped_words_.clear();
  for (unsigned endpoint = 0; endpoint < process_->endpoints.size(); ++endpoint) {
    const std::uint32_t* const port = probes_ + get_first_endpoint_word(endpoint);
    const bool is_sender = process_->endpoints[endpoint].sends;
    if ((port[0] & 1) != 0) {
      const std::uint32_t word = access_register(get_fifo_register(endpoint, FifoRegister::Item), port[1], is_sender);
      if (!is_sender) popped_words_.emplace_back(get_first_endpoint_word(endpoint) + 1, word);
    }
    if ((port[0] & 2) != 0) access_register(get_fifo_register(endpoint, FifoRegister::Close), 0, true);
  }
  model_->tick();
  for (const auto& [drive, word] : popped_words_) drives_[drive] = word;

  if (const std::uint32_t control = status >> kExternalControlShift; control != 0) {
    access_register(memory_map::kControl, control, true);
    activity.control = control;
    if ((control & memory_map::kStop) != 0 && description.done.empty())
      run_idle_cycles(kCheckedCyclesAfterStop, kExternalOutputValid, "its FIFOs were closed");
  }
  if (activity.has_transfer) last_activity_ = now;
  activity.is_idle = now - last_activity_ > description.latency + kMarginCycles;
  return activity;
}

}  // namespace kumiko::isim
