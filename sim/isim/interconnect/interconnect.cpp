// Decodes addresses, and arbitrates each port on shared memory between its process and its DMA engine.
#include "sim/isim/interconnect/interconnect.hpp"

#include "machine/devices/registry.hpp"
#include "machine/isa/timing.hpp"
#include "sim/isim/devices/registry.hpp"

namespace kumiko::isim {
namespace {

constexpr bool is_in_shared_memory_window(std::uint32_t address) {
  return address - memory_map::kShared < memory_map::kHruBuffer - memory_map::kShared;
}

}  // namespace

Interconnect::Interconnect(const Hardware& hardware, const Program& program, Host& host, EventQueue& event_queue,
                           FifoNetwork& fifo_network)
    : context_{hardware, program, host, event_queue, fifo_network},
      address_map_(hardware),
      models_(make_device_models(context_)),
      masters_(hardware.cores.size()),
      shared_memory_(context_) {
  for (const DeviceRegion& region : address_map_.get_regions()) {
    region_models_.push_back(get_model(*region.spec));
    if (region.is_buffer) shared_memory_.attach_buffer(region.range.base, *region_models_.back());
  }
  for (const std::unique_ptr<Device>& model : models_)
    if (auto* const device = dynamic_cast<ClockedDevice*>(model.get())) clocked_devices_.push_back(device);
  for (unsigned process = 0; process < masters_.size(); ++process) {
    masters_[process].boot_rom = make_boot_contents(hardware.cores[process], program.cores.at(process));
    map_private_registers(process);
    burst_engines_.emplace_back(context_, shared_memory_, process);
  }
}

Device* Interconnect::get_model(const DeviceSpec& spec) const {
  return models_[static_cast<std::size_t>(&spec - get_device_specs().data())].get();
}

// Caches the AddressMap's decoding, which is too slow to repeat for each access.
void Interconnect::map_private_registers(unsigned process) {
  const CoreHardware& core = context_.hardware.cores[process];
  for (const DeviceSpec& spec : get_device_specs()) {
    if (spec.bus != DeviceBus::Private) continue;
    for (std::uint32_t address = spec.range.base; spec.range.contains(address); address += 4) {
      for (const bool is_write : {false, true})
        if (address_map_.find_private_device(core, address, is_write) == &spec)
          masters_[process].private_registers.push_back({address, is_write, get_model(spec)});
    }
  }
}

Device* Interconnect::find_private_device(unsigned process, const BusAccess& access) const {
  for (const Route& route : masters_[process].private_registers)
    if (route.matches_access(access)) return route.device;
  return nullptr;
}

// The route's device is null for an address that reads as zero, such as that of another process's own device.
const Interconnect::Route& Interconnect::find_route(unsigned process, const BusAccess& access) const {
  Route& route = masters_[process].last_route;
  if (route.matches_access(access)) return route;
  route = {.address = access.get_word_address(),
           .is_write = access.is_write,
           .path = address_map_.find_path(context_.hardware.cores[process], access.address, access.is_write)};
  const DeviceRegion* const region = address_map_.find_region(access.address);
  if (region == nullptr || (route.path == BusPath::Direct ? region->owner != process : region->owner.has_value()))
    return route;
  route.device = get_model(*region);
  route.instance_index = region->instance_index;
  return route;
}

// Shared memory and the FIFO endpoints are decoded inline, since almost all accesses are to them.
inline BusPath Interconnect::find_path(unsigned process, const BusAccess& access) const {
  if (access.address >= memory_map::kBurstLocal) return BusPath::None;
  if (!is_in_shared_memory_window(access.address)) return find_route(process, access).path;
  const bool is_valid = context_.hardware.cores[process].memory_port &&
                        access.address - memory_map::kShared < context_.hardware.shared.bytes;
  return is_valid ? BusPath::Memory : BusPath::None;
}

Cycle Interconnect::find_slot(unsigned process, const BusAccess& access, Cycle cycle) const {
  const Hardware& hardware = context_.hardware;
  switch (find_path(process, access)) {
    case BusPath::Memory: return shared_memory_.find_slot(process, access.address, cycle);
    case BusPath::DeviceBus:
      return timing::get_next_slot(cycle, hardware.cores[process].device_port.value_or(0), hardware.device_ports);
    default: return std::max(cycle, burst_engines_[process].get_cycle());
  }
}

Response Interconnect::try_access(unsigned process, const BusAccess& access, Cycle now) {
  if (burst_engines_[process].accepts_access(access)) return access_burst_engine(process, access, now);
  Response response = route_access(process, access, now);
  if (response.kind == Response::Kind::Blocked)
    response.retry_cycle =
        std::min(response.retry_cycle, context_.fifo_network.find_retry_cycle(process, access.address, now));
  return response;
}

Response Interconnect::route_access(unsigned process, const BusAccess& access, Cycle now) {
  if (const auto endpoint = context_.fifo_network.find_endpoint(process, access.address))
    return context_.fifo_network.access_endpoint(process, *endpoint, access, now);
  const BusPath path = find_path(process, access);
  if (path == BusPath::Memory) return access_shared_memory(process, access, now);
  if (path != BusPath::None) return access_device(process, access, now);
  if (Device* const device = find_private_device(process, access))
    return device->serve_request({process, 0, access}, now);
  const std::string& boot_rom = masters_[process].boot_rom;
  if (const std::uint32_t offset = access.address - memory_map::kBoot; offset < boot_rom.size() && !access.is_write)
    return {.word = replicate_byte_lanes(static_cast<std::uint8_t>(boot_rom[offset]), 1)};
  return {Response::Kind::BadAddress};
}

// Returns true if the process's DMA engine needs the bank that their port meets in cycle `now`.
bool Interconnect::is_dma_slot(unsigned process, Cycle now) const {
  const Mover& mover = context_.dma_engines[process].get_mover();
  return mover.needs_remote() && shared_memory_.find_slot(process, mover.get_remote_address(), now) == now;
}

// While its DMA engine is busy, a blocked process retries in every slot, since that can deny the engine the slot.
Response Interconnect::access_shared_memory(unsigned process, const BusAccess& access, Cycle now) {
  Master& master = masters_[process];
  const Response retry{.kind = Response::Kind::Blocked, .retry_cycle = now + 1};
  if (master.was_dma_denied && is_dma_slot(process, now)) return retry;
  master.last_process_slot = now;
  std::uint32_t word = access.data;
  const std::span bytes =
      std::span(reinterpret_cast<std::uint8_t*>(&word), 4).subspan(access.address % 4, access.bytes);
  if (shared_memory_.try_transfer(access.address, bytes, access.is_write, now)) return {.word = word};
  return is_dma_busy(process) ? retry : context_.wait_list.block_process(process);
}

Response Interconnect::access_device(unsigned process, const BusAccess& access, Cycle now) {
  const Route& route = find_route(process, access);
  if (route.device == nullptr) return {};
  const Response response = route.device->serve_request({process, route.instance_index, access}, now);
  if (response.kind == Response::Kind::Restart) dma_halt_cycle_ = now + timing::kHalt;
  return response;
}

Response Interconnect::access_burst_engine(unsigned process, const BusAccess& access, Cycle now) {
  BurstEngine& engine = burst_engines_[process];
  // A callback can end the run or change the design's inputs.
  const Cycle horizon = shared_memory_.has_callback() ? now : context_.fifo_network.get_horizon();
  const Response response = engine.advance(access, now, {horizon, get_next_event(), now, is_decoupled_});
  if (response.kind == Response::Kind::Blocked) return response;
  if (engine.get_cycle() > now) return {.kind = Response::Kind::Blocked, .retry_cycle = engine.get_cycle()};
  context_.cores[process]->trace_stall(now, engine.classify_stall(access));
  engine.finish_access();
  return response;
}

Cycle Interconnect::try_decoupled_burst(unsigned process, const BusAccess& access, Cycle limit) {
  BurstEngine& engine = burst_engines_[process];
  limit = std::min(limit, context_.fifo_network.get_horizon());
  if (access.issue_cycle >= limit || shared_memory_.has_callback()) return kNever;
  const Response response = engine.advance(access, access.issue_cycle, {limit, get_next_event(), kNever, true});
  if (response.kind != Response::Kind::Accepted || engine.get_cycle() >= limit) return kNever;
  const Cycle accept_cycle = engine.get_cycle();
  engine.finish_access();
  return accept_cycle;
}

Cycle Interconnect::try_decoupled_access(unsigned process, const BusAccess& access, Cycle limit, std::uint32_t& word) {
  if (burst_engines_[process].accepts_access(access)) return try_decoupled_burst(process, access, limit);
  FifoNetwork& network = context_.fifo_network;
  if (const auto endpoint_index = network.find_decoupled_endpoint(process, access.address))
    return network.try_decoupled_access(process, *endpoint_index, access, limit, word);
  return try_earliest_access(process, access, std::min(limit, network.get_horizon()), word);
}

// If no other event precedes the access, the scheduler would make it next. This shortcut is limited to frequent
// accesses that have no effect on the scheduler's state.
Cycle Interconnect::try_earliest_access(unsigned process, const BusAccess& access, Cycle limit, std::uint32_t& word) {
  limit = std::min(limit, context_.event_queue.get_next_cycle());
  if (access.issue_cycle >= limit) return kNever;
  const bool is_eligible = access.address == memory_map::kConsole || access.address == memory_map::kCounter ||
                           context_.fifo_network.find_endpoint(process, access.address) ||
                           (is_in_shared_memory_window(access.address) && !shared_memory_.has_callback());
  if (!is_eligible) return kNever;
  const Cycle now = find_slot(process, access, access.issue_cycle);
  if (now >= std::min(limit, get_next_event())) return kNever;
  const Response response = try_access(process, access, now);
  word = response.word;
  return response.kind == Response::Kind::Accepted ? now : kNever;
}

Count Interconnect::classify_stall(unsigned process, const BusAccess& access) const {
  using namespace memory_map;
  if (access.address % access.bytes != 0) return Count::StallBus;
  if (burst_engines_[process].accepts_access(access)) return burst_engines_[process].classify_stall(access);
  if (access.address - kDmaHead < kDmaBytes) return Count::WaitDma;
  if (const auto endpoint = context_.fifo_network.find_endpoint(process, access.address))
    return endpoint->sends ? Count::WaitOutput : Count::WaitInput;
  if (access.address >= kEvents) return Count::Sleep;
  if (access.get_word_address() == kConsole) return Count::WaitConsole;
  return access.address >= kSyncPrimitives && access.address < kBoot ? Count::WaitSemaphore : Count::StallBus;
}

std::string Interconnect::format_wait_reason(unsigned process, const BusAccess& access) const {
  if (const Device* const device = find_private_device(process, access))
    return device->format_wait_reason({process, 0, access});
  const DeviceRegion* const region =
      address_map_.find_region(burst_engines_[process].find_memory_address().value_or(access.address));
  if (region == nullptr) return kBusWaitReason;
  return get_model(*region)->format_wait_reason({process, region->instance_index, access});
}

std::span<std::uint8_t> Interconnect::find_memory(std::uint32_t address) {
  const DeviceRegion* const region = address_map_.find_region(address);
  const bool is_memory = is_in_shared_memory_window(address) || (region != nullptr && region->is_buffer);
  return is_memory ? shared_memory_.find_memory(address) : std::span<std::uint8_t>();
}

void Interconnect::step_dma_engines(Cycle now) {
  context_.next_dma_cycle = kNever;
  for (unsigned process = 0; process < masters_.size(); ++process) {
    DmaEngine& engine = context_.dma_engines[process];
    if (!engine.is_busy()) continue;
    Master& master = masters_[process];
    const bool is_slot = is_dma_slot(process, now);
    if (is_slot) master.was_dma_denied = master.last_process_slot == now;
    const auto transfer_remote = [&](std::uint32_t address, std::span<std::uint8_t> bytes) {
      const bool is_accepted = is_slot && !master.was_dma_denied &&
                               shared_memory_.try_transfer(address, bytes, engine.get_mover().is_put(), now);
      return is_accepted ? static_cast<unsigned>(bytes.size()) : 0;
    };
    context_.next_dma_cycle = now + 1;
    if (engine.was_busy_at(now) && now < get_counting_limit(context_.hardware)) ++master.dma_cycles;
    CorePort& core = *context_.cores[process];
    const bool is_memory_free =
        context_.hardware.cores[process].dma == Dma::DedicatedPort || core.is_memory_port_free(now);
    if (engine.step(now, core.get_memory(), is_memory_free, transfer_remote)) context_.event_queue.notify(process, now);
  }
}

void Interconnect::step() {
  const Cycle now = get_next_event();
  if (get_next_dma_cycle() == now) return step_dma_engines(now);
  if (context_.fifo_network.get_next_event() == now) return context_.fifo_network.step(now);
  for (ClockedDevice* const device : clocked_devices_)
    if (device->get_next_event() == now) return device->step();
}

bool Interconnect::is_idle_since(Cycle cycle) const {
  for (const ClockedDevice* const device : clocked_devices_) {
    if (device->get_next_event() != kNever) return false;
    cycle = std::max(cycle, device->get_last_event());
  }
  return get_next_dma_cycle() == kNever && context_.fifo_network.is_idle_since(cycle);
}

void Interconnect::reset(Cycle now) {
  context_.fifo_network.reset(now);
  for (const std::unique_ptr<Device>& model : models_)
    if (model) model->reset();
  for (Master& master : masters_) {
    master.last_process_slot = kNever;
    master.was_dma_denied = false;
  }
  for (BurstEngine& engine : burst_engines_) engine.reset();
  dma_halt_cycle_ = kNever;
}

void Interconnect::end_run(Cycle end_cycle) {
  dma_halt_cycle_ = 0;
  context_.event_units.end_run(end_cycle);
  context_.fifo_network.end_run(end_cycle);
}

}  // namespace kumiko::isim
