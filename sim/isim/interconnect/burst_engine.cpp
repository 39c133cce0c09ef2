// Runs a core's bursts.
#include "sim/isim/interconnect/burst_engine.hpp"

#include <algorithm>

namespace kumiko::isim {
namespace {

unsigned get_element_bytes(const FifoEndpoint& endpoint) {
  return endpoint.bursts ? endpoint.bursts->element_bytes : 1;
}

}  // namespace

BurstEngine::BurstEngine(DeviceContext& context, SharedMemory& shared_memory, unsigned process)
    : context_(&context),
      shared_memory_(&shared_memory),
      process_(process),
      hardware_(&context.hardware.cores[process]),
      mover_(hardware_->transfer_bytes) {}

bool BurstEngine::accepts_access(const BusAccess& access) const {
  if (!access.is_write) return false;
  if (access.address - memory_map::kBurstLocal < memory_map::kBurstBytes)
    return hardware_->memory_bursts ||
           (access.get_word_address() == memory_map::kBurstLocal && hardware_->has_bursts());
  const std::uint32_t index = get_endpoint_index(access.address);
  return index < hardware_->endpoints.size() && hardware_->endpoints[index].bursts &&
         get_fifo_register(access.address) == memory_map::FifoRegister::Wait;
}

Count BurstEngine::classify_stall(const BusAccess& access) const {
  if (is_waiting_) return mover_.is_put() ? Count::WaitOutput : Count::WaitInput;
  const bool starts_burst = access.address >= memory_map::kBurstGet;
  return starts_burst && !is_active_ && hardware_->dma != Dma::None ? Count::WaitDma : Count::StallBus;
}

std::optional<std::uint32_t> BurstEngine::find_memory_address() const {
  return is_active_ && !endpoint_index_ ? std::optional(mover_.get_remote_address()) : std::nullopt;
}

void BurstEngine::reset() {
  finish_access();
  mover_ = Mover(hardware_->transfer_bytes);
}

void BurstEngine::start_burst(const BusAccess& access) {
  CorePort& core = *context_->cores[process_];
  core.trace_stall(cycle_, Count::WaitDma);
  memory_ = core.get_memory();
  Mover::Transfer transfer{access.get_word_address() == memory_map::kBurstPut, local_address_, remote_address_,
                           get_local_offset(memory_, access.data) + 1};
  endpoint_index_.reset();
  if (access.address >= memory_map::kFifoEndpoints) {
    endpoint_index_ = get_endpoint_index(access.address);
    const FifoEndpoint& endpoint = hardware_->endpoints[*endpoint_index_];
    transfer.is_put = endpoint.sends;
    transfer.remote_address =
        get_element_bytes(endpoint) * context_->fifo_network.get_fifo(endpoint.fifo).get_lane(endpoint.sends);
  }
  mover_.start(transfer);
  ++cycle_;
}

// Returns true if no other process or device has yet to act before `cycle_`, or in it.
bool BurstEngine::is_in_order(const Limits& limits) const {
  return cycle_ == limits.current_cycle ||
         cycle_ < std::min({limits.horizon, limits.next_event, context_->event_queue.get_next_cycle(),
                            context_->fifo_network.get_next_event()});
}

void BurstEngine::set_waiting(bool is_waiting) {
  if (is_waiting == is_waiting_) return;
  context_->cores[process_]->trace_stall(cycle_, is_waiting_ ? classify_stall({}) : Count::StallBus);
  is_waiting_ = is_waiting;
}

// The burst is accepted in the cycle of its last write, so `cycle_` then stays there.
void BurstEngine::step_mover(const auto& transfer_remote) {
  mover_.step(memory_, true, transfer_remote);
  if (mover_.is_busy()) ++cycle_;
}

std::optional<Response> BurstEngine::step_memory(const Limits& limits) {
  const Cycle slot =
      mover_.needs_remote() ? shared_memory_->find_slot(process_, mover_.get_remote_address(), cycle_) : kNever;
  if (mover_.is_awaiting_remote()) cycle_ = slot;
  const bool meets_bank = cycle_ == slot;
  if (!is_in_order(limits) && (meets_bank || !limits.is_decoupled || cycle_ >= limits.horizon))
    return Response{.kind = Response::Kind::Blocked, .retry_cycle = cycle_};
  bool is_blocked = false;
  step_mover([&](std::uint32_t address, std::span<std::uint8_t> bytes) {
    is_blocked = meets_bank && !shared_memory_->try_transfer(address, bytes, mover_.is_put(), cycle_);
    return meets_bank && !is_blocked ? static_cast<unsigned>(bytes.size()) : 0;
  });
  if (!is_blocked) return std::nullopt;
  // A core that has run ahead blocks once the scheduler retries the access.
  if (limits.current_cycle == kNever) return Response{Response::Kind::Blocked};
  return context_->wait_list.block_process(process_);
}

std::optional<Response> BurstEngine::step_fifo(const EndpointLink& link, const Limits& limits) {
  FifoNetwork& network = context_->fifo_network;
  const bool sends = link.endpoint.sends;
  const Fifo& fifo = network.get_fifo(link.endpoint.fifo);
  const unsigned stride = get_element_bytes(link.endpoint);
  const unsigned word_count = mover_.needs_remote() ? std::min(divide_up(mover_.get_remote_bytes(), stride),
                                                               fifo.get_lane_count() - fifo.get_lane(sends))
                                                    : 0;
  // The ring of an output port only buffers the words that the host has yet to be given.
  const bool is_ordered = is_in_order(limits);
  if (is_ordered && sends && !link.peer) network.drain_outputs(cycle_);
  const bool is_put_on_closed = sends && fifo.get_closed_cycle() != kNever;
  const Cycle ready_cycle = word_count == 0    ? cycle_
                            : is_put_on_closed ? kNever
                                               : fifo.get_burst_ready_cycle(sends, word_count);

  const bool may_overtake = limits.is_decoupled && link.decoupled_fifo != nullptr && cycle_ < limits.horizon;
  const bool is_outcome_known = (may_overtake && ready_cycle != kNever) || is_ordered;
  if (!is_outcome_known) return Response{.kind = Response::Kind::Blocked, .retry_cycle = cycle_};

  set_waiting(ready_cycle > cycle_);
  if (is_waiting_ && (mover_.is_awaiting_remote() || fifo.is_closed(cycle_))) {
    const Cycle change_cycle = std::min(ready_cycle, fifo.get_closed_cycle());
    if (change_cycle > cycle_ && change_cycle != kNever) {
      cycle_ = change_cycle;
      return std::nullopt;
    }
    // The scheduler must reach this cycle first, since it becomes that of a fault or of a deadlock.
    if (cycle_ != limits.current_cycle) return Response{.kind = Response::Kind::Blocked, .retry_cycle = cycle_};
    return Response{change_cycle == kNever ? Response::Kind::Blocked : Response::Kind::BadAddress};
  }
  step_mover([&](std::uint32_t /*address*/, std::span<std::uint8_t> bytes) {
    if (is_waiting_) return 0U;
    bytes = bytes.first(std::min<std::size_t>(bytes.size(), std::size_t{word_count} * stride));
    network.transfer_words(link, bytes, cycle_);
    return static_cast<unsigned>(bytes.size());
  });
  return std::nullopt;
}

Response BurstEngine::advance(const BusAccess& access, Cycle from, const Limits& limits) {
  if (!is_active_) {
    const std::uint32_t address = access.get_word_address();
    if (address >= memory_map::kBurstGet && context_->dma_engines[process_].is_busy()) return {Response::Kind::Blocked};
    is_active_ = true;
    cycle_ = from;
    if (address == memory_map::kBurstLocal) local_address_ = access.data;
    if (address == memory_map::kBurstRemote) remote_address_ = access.data;
    if (address >= memory_map::kBurstGet) start_burst(access);
  }
  cycle_ = std::max(cycle_, from);
  const EndpointLink* const link =
      endpoint_index_ ? &context_->fifo_network.get_links(process_)[*endpoint_index_] : nullptr;
  while (mover_.is_busy()) {
    const std::optional<Response> response = link == nullptr ? step_memory(limits) : step_fifo(*link, limits);
    if (!response) continue;
    if (response->kind == Response::Kind::BadAddress) mover_ = Mover(hardware_->transfer_bytes);
    return *response;
  }
  return {};
}

}  // namespace kumiko::isim
