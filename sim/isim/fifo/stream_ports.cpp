// ISIM's model of the stream ports.
#include "sim/isim/fifo/stream_ports.hpp"

#include <algorithm>
#include <utility>

#include "sim/isim/common/retirements.hpp"

namespace kumiko::isim {
namespace {

bool has_bursts(const Hardware& hardware, unsigned fifo_index) {
  const FifoDeclaration& declaration = hardware.fifos[fifo_index].declaration;
  const CoreHardware& core = hardware.cores[declaration.sender.value_or(declaration.receiver.value_or(0))];
  return std::ranges::any_of(
      core.endpoints, [&](const FifoEndpoint& endpoint) { return endpoint.fifo == fifo_index && endpoint.bursts; });
}

}  // namespace

StreamPorts::StreamPorts(const Hardware& hardware, std::vector<Fifo>& fifos, std::vector<FifoCounters>& counters,
                         Host& host)
    : hardware_(&hardware), fifos_(&fifos), counters_(&counters), host_(&host) {
  if (hardware.uart_baud != 0) return;
  for (const unsigned fifo_index : hardware.list_host_inputs()) {
    if (has_bursts(hardware, fifo_index)) {
      fifos[fifo_index].set_pacing(Fifo::Pacing::Input);
    } else {
      fifos[fifo_index].set_slot_count(kSliceCycles);
    }
  }
  for (const unsigned fifo_index : hardware.list_host_outputs()) {
    if (hardware.fifos[fifo_index].declaration.kind != FifoDeclaration::Kind::Fifo) continue;
    fifos[fifo_index].set_slot_count(kSliceCycles);
    if (has_bursts(hardware, fifo_index)) fifos[fifo_index].set_pacing(Fifo::Pacing::Output);
    unlimited_outputs_.push_back(fifo_index);
  }
}

void StreamPorts::notify_host_change(unsigned fifo_index, Cycle now) {
  Fifo& fifo = (*fifos_)[fifo_index];
  FifoCounters& counters = (*counters_)[fifo_index];
  if (hardware_->fifos[fifo_index].declaration.sender) {
    if (std::erase(unlimited_outputs_, fifo_index) > 0) fifo.set_slot_count(fifo.get_depth());
    flow_controlled_[fifo_index].credits = &host_->get_output_credits(fifo_index);
    fifo.set_pacing(Fifo::Pacing::None);
    counters.drains_to_port = false;
    next_event_ = std::min(next_event_, now);
    return;
  }
  InputQueue& queue = host_->get_input_queue(fifo_index);
  if (hardware_->fifos[fifo_index].counters) counters.count_until(now);
  counters.words_from_port += queue.words.size();
  fifo.push_from_port(now, std::exchange(queue.words, {}));
  if (queue.closes) fifo.close(hardware_->is_video_port(fifo_index) ? now + 1 : now);
}

void StreamPorts::put_word(unsigned fifo_index, std::uint32_t word, Cycle now) {
  const FifoHardware& fifo_hardware = hardware_->fifos[fifo_index];
  Fifo& fifo = (*fifos_)[fifo_index];
  if (fifo_hardware.declaration.kind == FifoDeclaration::Kind::Files) {
    // The firmware waits long enough for the RTL's port to deliver the response too.
    if (const HostFiles::Words* const response = host_->push_request_word(fifo_index, word))
      for (const std::uint32_t element : *response) (*fifos_)[fifo_index + 1].push(now, element);
    return;
  }
  const auto port = flow_controlled_.find(fifo_index);
  if (port != flow_controlled_.end() &&
      (fifo_hardware.counters || has_bursts(*hardware_, fifo_index) || port->second.pending_word || fifo.size() > 0 ||
       port->second.credits->get_free_slots() == 0)) {
    fifo.push(now, word);
    next_event_ = std::min(next_event_, now + 1);
    return;
  }
  if (fifo_hardware.counters) (*counters_)[fifo_index].record_change(now, 1);
  fifo.record_bypass(now);
  host_->deliver_word(fifo_index, word & fifo.get_ring().mask);
}

void StreamPorts::record_close(unsigned fifo_index, Cycle now) {
  if (flow_controlled_.contains(fifo_index)) next_event_ = std::min(next_event_, now + 1);
  if (!flow_controlled_.contains(fifo_index))
    host_->get_output_credits(fifo_index).has_closed = (*fifos_)[fifo_index].is_closed(now + 1);
}

void StreamPorts::step(const std::function<void(unsigned)>& on_change) {
  const Cycle now = std::exchange(next_event_, kNever);
  for (auto& [fifo_index, port] : flow_controlled_) {
    Fifo& fifo = (*fifos_)[fifo_index];
    if (port.pending_word && port.credits->get_free_slots() > 0)
      host_->deliver_word(fifo_index, *std::exchange(port.pending_word, std::nullopt));
    if (!port.pending_word && !fifo.is_empty(now)) {
      port.pending_word = fifo.pop(now);
      on_change(fifo_index);
    }
    if (port.pending_word ? port.credits->get_free_slots() > 0 : fifo.size() > 0) next_event_ = now + 1;
    port.credits->has_closed = !port.pending_word && fifo.size() == 0 && fifo.is_closed(now + 1);
  }
}

bool StreamPorts::has_stalled_output() const {
  return std::ranges::any_of(flow_controlled_,
                             [](const auto& element) { return element.second.pending_word.has_value(); });
}

}  // namespace kumiko::isim
