// The accesses to FIFO endpoints that the scheduler orders by cycle, and the host's side of the FIFOs.
#include "sim/isim/fifo/fifo_network.hpp"

#include <cstring>

#include "machine/counters.hpp"

namespace kumiko::isim {
namespace {

std::vector<Fifo> make_fifos(const Hardware& hardware) {
  std::vector<Fifo> fifos;
  fifos.reserve(hardware.fifos.size() + 1);
  for (const FifoHardware& fifo : hardware.fifos) fifos.emplace_back(fifo);
  fifos.emplace_back(FifoHardware{.width = 8, .words = std::max(1U, hardware.console_depth)});
  return fifos;
}

std::uint64_t count_initial_words(const FifoDeclaration& declaration) {
  return std::uint64_t{declaration.initial} * declaration.get_words_per_item();
}

}  // namespace

FifoNetwork::FifoNetwork(const Hardware& hardware, Host& host, EventQueue& event_queue)
    : hardware_(&hardware),
      host_(&host),
      event_queue_(&event_queue),
      fifos_(make_fifos(hardware)),
      counters_(hardware.fifos.size()),
      clients_(hardware.fifos.size()),
      links_(hardware.cores.size()),
      watched_(hardware.cores.size()),
      ports_(hardware, fifos_, counters_, host) {
  if (hardware.uart_baud != 0) serial_link_.emplace(hardware, fifos_, host);
  for (unsigned index = 0; index < hardware.fifos.size(); ++index) {
    const FifoHardware& fifo = hardware.fifos[index];
    counters_[index] = {fifo.words, count_initial_words(fifo.declaration), get_counting_limit(hardware)};
    counters_[index].drains_to_port = !serial_link_ && !fifo.declaration.receiver;
    if (fifo.counters) fifos_[index].attach_counters(&counters_[index]);
  }
  link_endpoints();
}

bool FifoNetwork::has_ended(const FifoEndpoint& endpoint, Cycle now) const {
  const Fifo& fifo = fifos_[endpoint.fifo];
  return endpoint.sends ? fifo.is_closed(now) : (fifo.is_closed(now) && fifo.is_empty(now)) || fifo.is_at_mark(now);
}

bool FifoNetwork::is_drained(const FifoEndpoint& endpoint, Cycle now) const {
  return !endpoint.sends && has_ended(endpoint, now);
}

bool FifoNetwork::is_ready(const FifoEndpoint& endpoint, Cycle now) const {
  const Fifo& fifo = fifos_[endpoint.fifo];
  return endpoint.sends ? !fifo.is_closed(now) && !fifo.is_full(now) : !fifo.is_empty(now) && !fifo.is_at_mark(now);
}

Response FifoNetwork::access_endpoint(unsigned process, FifoEndpoint endpoint, const BusAccess& access, Cycle now) {
  using Kind = Response::Kind;
  using memory_map::FifoRegister;
  Fifo& fifo = fifos_[endpoint.fifo];
  std::vector<FifoEndpoint>& watched = watched_[process];
  const auto is_drained_now = [&](const FifoEndpoint& other) { return is_drained(other, now); };
  const bool is_ended = has_ended(endpoint, now);
  const bool can_transfer = is_ready(endpoint, now);
  Response response{.word = can_transfer ? 1U : 0U};

  switch (get_fifo_register(access.address)) {
    case FifoRegister::Item:
      if (access.is_write != endpoint.sends) return {Kind::BadAddress};
      if (!can_transfer) return {is_ended ? Kind::BadAddress : Kind::Blocked};
      if (endpoint.sends) put_word(endpoint.fifo, access.data, now);
      if (!endpoint.sends) response.word = fifo.pop(now);
      std::erase(watched, endpoint);
      notify_users(endpoint.fifo, now);
      break;
    case FifoRegister::Wait:
      if (!can_transfer && !is_ended && std::ranges::none_of(watched, is_drained_now)) return {Kind::Blocked};
      break;
    case FifoRegister::Poll:
      if (access.is_write && hardware_->cores[process].watches) watched.push_back(endpoint);
      break;
    case FifoRegister::Close:
      if (!access.is_write) return {.word = is_ended ? 1U : 0U};
      if (endpoint.sends) fifo.close(now);
      if (endpoint.sends && !serial_link_ && !hardware_->fifos[endpoint.fifo].declaration.receiver)
        ports_.record_close(endpoint.fifo, now);
      if (!endpoint.sends) fifo.skip_mark(now);
      notify_users(endpoint.fifo, now);
      break;
  }
  return response;
}

Cycle FifoNetwork::find_retry_cycle(unsigned process, std::uint32_t address, Cycle now) const {
  Cycle retry_cycle = kNever;
  const auto include_endpoint = [&](const FifoEndpoint& endpoint) {
    if (const Cycle ready_cycle = fifos_[endpoint.fifo].get_ready_cycle(endpoint.sends); ready_cycle > now)
      retry_cycle = std::min(retry_cycle, ready_cycle);
  };
  if (const auto endpoint = find_endpoint(process, address)) include_endpoint(*endpoint);
  std::ranges::for_each(watched_[process], include_endpoint);
  return retry_cycle;
}

void FifoNetwork::put_word(unsigned fifo_index, std::uint32_t word, Cycle now) {
  if (serial_link_ || hardware_->fifos[fifo_index].declaration.receiver) return fifos_[fifo_index].push(now, word);
  ports_.put_word(fifo_index, word, now);
}

void FifoNetwork::transfer_words(const EndpointLink& link, std::span<std::uint8_t> bytes, Cycle now) {
  const unsigned fifo_index = link.endpoint.fifo;
  const BurstFormat format = link.endpoint.bursts.value_or(BurstFormat{});
  const unsigned source_bits = link.endpoint.sends ? 8 * format.element_bytes : hardware_->fifos[fifo_index].width;
  const auto extend_word = [shift = format.extends_sign ? 32 - source_bits : 0](std::uint32_t word) {
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(word << shift) >> shift);
  };
  Fifo& fifo = fifos_[fifo_index];
  const auto transfer_as = [&]<typename Element>(Element element) {
    for (std::size_t offset = 0; offset + sizeof element <= bytes.size(); offset += sizeof element) {
      if (!link.endpoint.sends) {
        element = static_cast<Element>(extend_word(fifo.pop(now)));
        std::memcpy(&bytes[offset], &element, sizeof element);
        continue;
      }
      std::memcpy(&element, &bytes[offset], sizeof element);
      if (link.decoupled_fifo != nullptr) fifo.push(now, extend_word(element));
      if (link.decoupled_fifo == nullptr) put_word(fifo_index, extend_word(element), now);
    }
  };
  switch (format.element_bytes) {
    case 1: transfer_as(std::uint8_t{}); break;
    case 2: transfer_as(std::uint16_t{}); break;
    default: transfer_as(std::uint32_t{}); break;
  }
  if (link.decoupled_fifo == nullptr) return notify_users(fifo_index, now);
  if (link.peer) event_queue_->wake(*link.peer, now + 1);
}

Cycle FifoNetwork::get_drained_cycle() const {
  Cycle cycle = 0;
  for (const unsigned fifo_index : hardware_->list_host_outputs())
    cycle = std::max(cycle, fifos_[fifo_index].get_next_port_cycle());
  return cycle;
}

void FifoNetwork::put_console_byte(std::uint8_t byte, Cycle now) {
  if (serial_link_) return fifos_.back().push(now, byte);
  host_->print_character(static_cast<char>(byte));
}

void FifoNetwork::notify_users(unsigned fifo_index, Cycle now) {
  const bool is_console = fifo_index == hardware_->fifos.size();
  if (is_console) return event_queue_->notify_all(now);
  const FifoDeclaration& declaration = hardware_->fifos[fifo_index].declaration;
  if (clients_[fifo_index] != nullptr) clients_[fifo_index]->wake(now);
  if (declaration.sender) event_queue_->notify(*declaration.sender, now);
  if (declaration.receiver) event_queue_->notify(*declaration.receiver, now);
}

void FifoNetwork::notify_host_change(unsigned fifo_index, Cycle now) {
  if (serial_link_) return serial_link_->notify_host_change();
  const bool is_output = hardware_->fifos[fifo_index].declaration.sender.has_value();
  // Without a UART, a client drives its output port directly.
  if (is_output && clients_[fifo_index] != nullptr) return clients_[fifo_index]->wake(now);
  const bool was_flow_controlled = ports_.is_flow_controlled(fifo_index);
  ports_.notify_host_change(fifo_index, now);
  if (!is_output) notify_users(fifo_index, now);
  if (is_output && !was_flow_controlled) link_endpoints();
}

bool FifoNetwork::has_stalled_output() const {
  const auto is_stalled = [&](unsigned fifo_index) {
    const FifoClient* const client = serial_link_ ? nullptr : clients_[fifo_index];
    return host_->get_output_credits(fifo_index).get_free_slots() == 0 &&
           (fifos_[fifo_index].size() > 0 || (client != nullptr && client->has_valid_output()));
  };
  return ports_.has_stalled_output() || std::ranges::any_of(hardware_->list_host_outputs(), is_stalled);
}

void FifoNetwork::replace_contents(unsigned fifo_index, const std::vector<std::uint32_t>& words, Cycle now) {
  fifos_[fifo_index].replace_contents(words);
  counters_[fifo_index].count_until(now);
  counters_[fifo_index].level = words.size();
  if (now > 0) notify_users(fifo_index, now - 1);
}

void FifoNetwork::step(Cycle now) {
  if (serial_link_ && serial_link_->get_next_event() == now) {
    if (const auto fifo_index = serial_link_->step()) notify_users(*fifo_index, now);
    return;
  }
  ports_.step([&](unsigned fifo_index) { notify_users(fifo_index, now); });
}

// The reset was asserted two cycles before `now`, so the counters see it from the previous cycle.
void FifoNetwork::reset(Cycle now) {
  for (std::size_t index = 0; index < hardware_->fifos.size(); ++index) {
    const FifoHardware& fifo = hardware_->fifos[index];
    if (fifo.declaration.has_host_endpoint()) continue;
    fifos_[index] = Fifo(fifo);
    if (fifo.counters) fifos_[index].attach_counters(&counters_[index]);
    counters_[index].count_until(now - 1);
    counters_[index].level = count_initial_words(fifo.declaration);
  }
  for (std::vector<FifoEndpoint>& endpoints : watched_) endpoints.clear();
}

void FifoNetwork::end_run(Cycle end_cycle) {
  drain_outputs(end_cycle);
  if (has_stalled_output()) {
    for (const unsigned fifo_index : hardware_->list_host_outputs())
      if (host_->get_output_credits(fifo_index).limit != OutputCredits::kNoLimit)
        notify_host_change(fifo_index, end_cycle);
  }
  host_->remove_output_limits();
  for (FifoCounters& counters : counters_) {
    counters.count_until(end_cycle);
    counters.limit = counters.counted_until;
  }
}

}  // namespace kumiko::isim
