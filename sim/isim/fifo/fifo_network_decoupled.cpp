// The FIFO accesses that a process can make without the scheduler, because no other process can change their outcome.
#include <algorithm>

#include "machine/memory_map.hpp"
#include "sim/isim/fifo/fifo_network.hpp"

namespace kumiko::isim {

using memory_map::FifoRegister;

// Performance counters, the serial link and external modules must see a FIFO's transfers in cycle order.
void FifoNetwork::link_endpoints() {
  for (unsigned process = 0; process < links_.size(); ++process) {
    links_[process].clear();
    for (const FifoEndpoint& endpoint : hardware_->cores[process].endpoints) {
      const FifoHardware& fifo = hardware_->fifos[endpoint.fifo];
      const std::optional<unsigned> peer = endpoint.sends ? fifo.declaration.receiver : fifo.declaration.sender;
      const bool can_decouple_peer = peer ? *peer != process && !hardware_->cores[*peer].is_external_module()
                                          : !serial_link_ && !ports_.is_flow_controlled(endpoint.fifo);
      const bool is_decoupled =
          fifo.declaration.kind == FifoDeclaration::Kind::Fifo && !fifo.counters && can_decouple_peer;
      links_[process].push_back({endpoint, is_decoupled ? &fifos_[endpoint.fifo] : nullptr, peer});
    }
  }
}

bool FifoNetwork::is_awaiting_peer(unsigned process, const BusAccess& access) const {
  const auto endpoint_index = find_decoupled_endpoint(process, access.address);
  if (!endpoint_index || access.issue_cycle >= horizon_) return false;
  const auto& [endpoint, fifo, peer] = links_[process][*endpoint_index];
  const FifoRegister fifo_register = get_fifo_register(access.address);
  return peer && fifo->get_ready_cycle(endpoint.sends) == kNever && fifo->is_open(endpoint.sends) &&
         (fifo_register == FifoRegister::Item
              ? access.is_write == endpoint.sends
              : fifo_register == FifoRegister::Wait && !access.is_write && watched_[process].empty());
}

Cycle FifoNetwork::try_decoupled_access(unsigned process, unsigned endpoint_index, const BusAccess& access, Cycle limit,
                                        std::uint32_t& word) {
  const EndpointLink& link = links_[process][endpoint_index];
  const auto& [endpoint, fifo, peer] = link;
  const FifoRegister fifo_register = get_fifo_register(access.address);
  if (fifo_register == FifoRegister::Item) {
    if (access.is_write != endpoint.sends) return kNever;
    word = access.data;
    return try_decoupled_transfer(process, link, endpoint.sends, access.issue_cycle, limit, word);
  }

  const Cycle ready_cycle = std::max(access.issue_cycle, fifo->get_ready_cycle(endpoint.sends));
  if (ready_cycle >= std::min(limit, horizon_) || !fifo->is_open(endpoint.sends)) return kNever;
  if (fifo_register == FifoRegister::Wait && (ready_cycle == access.issue_cycle || watched_[process].empty())) {
    word = 1;
    return ready_cycle;
  }
  if (fifo_register == FifoRegister::Wait || (fifo_register == FifoRegister::Close && access.is_write)) return kNever;
  word = access_endpoint(process, endpoint, access, access.issue_cycle).word;
  return access.issue_cycle;
}

}  // namespace kumiko::isim
