// Writes kumiko_top's processes: the cores' tiles, and logic with its tile.
#include <algorithm>
#include <iterator>

#include "hdl/generator/logic_module.hpp"
#include "hdl/generator/top_writer.hpp"
#include "machine/core_features.hpp"
#include "machine/counters.hpp"
#include "machine/devices/registry.hpp"
#include "machine/serial_link.hpp"

namespace kumiko::top {

using fmt::format;
using serial_link::CoreMemory;
using serial_link::get_memory_index;
using std::to_string;

namespace {

// With `is_bus_interface`, those that both kinds of tile take; otherwise those that only kumiko_tile takes.
Bindings make_feature_parameters(const CoreHardware& core, bool is_bus_interface) {
  Bindings parameters;
  for (const CoreFeature& feature : kCoreFeatures)
    if (!feature.verilog_parameter.empty() && (feature.scope == CoreFeature::Scope::BusInterface) == is_bus_interface)
      parameters.emplace_back(feature.verilog_parameter, format_flag(core.*feature.is_built));
  return parameters;
}

// Returns constant zeros for a trigger that no device raises.
InterruptSpec get_interrupt_wires(Trigger trigger) {
  for (const DeviceSpec& spec : get_device_specs())
    if (spec.interrupt && spec.interrupt->trigger == trigger) return *spec.interrupt;
  return {trigger, "1'b0", "1'b0"};
}

}  // namespace

Bindings TopWriter::make_bus_interface_parameters(unsigned index) const {
  const CoreHardware& core = hardware_.cores[index];
  Bindings parameters = {{"SHARED_BYTES", to_string(core.shared_memory ? hardware_.shared.bytes : 0)},
                         {"SHARED_BANKS", to_string(hardware_.shared_banks)},
                         {"SHARED_WORD_BYTES", to_string(hardware_.shared_word_bytes)},
                         {"DEVICE_PORT", format_flag(core.device_port.has_value())}};
  const auto append_parameters = [&](const Bindings& bindings) {
    parameters.insert(parameters.end(), bindings.begin(), bindings.end());
  };
  append_parameters(make_feature_parameters(core, true));
  if (core.shared_memory && hardware_.devices.video.is_used())
    append_parameters(
        {{"HRU_BYTES", to_string(hardware_.get_hru_bytes())}, {"HTU_BYTES", to_string(hardware_.get_htu_bytes())}});
  if (core.devices) append_parameters({{"DEVICE_BYTES", to_string(address_map_.get_device_window_bytes())}});
  if (hardware_.devices.restarts) append_parameters({{"RESTARTS", format_flag(true)}});
  if (core.events.is_used())
    append_parameters({{"EVENTS", format_flag(true)},
                       {"TRIGGER", to_string(static_cast<int>(core.events.trigger))},
                       {"PERIOD", format("64'd{}", std::max<std::uint64_t>(core.events.timer_cycles, 1))},
                       {"TIMEOUTS", format_flag(core.events.timeouts)}});
  return parameters;
}

Bindings TopWriter::make_tile_parameters(unsigned index) const {
  const CoreHardware& core = hardware_.cores[index];
  Bindings parameters = {
      {"CODE_WORDS", to_string(core.code_bytes / 4)},
      {"CODE_IMAGE", quote_string(names_.get_image_name(index, "code"))},
      {"DATA_BYTES", to_string(core.data.bytes)},
      {"DATA_STYLE", format_ram_style(core.data.storage)},
      {"DATA_IMAGE", quote_string(core.data.is_preloaded() ? names_.get_image_name(index, "data") : "")},
      {"MULTIPLIER", to_string(static_cast<int>(core.multiplier))}};
  const auto append_parameters = [&](const Bindings& bindings) {
    parameters.insert(parameters.end(), bindings.begin(), bindings.end());
  };
  append_parameters(make_feature_parameters(core, false));
  append_parameters(make_bus_interface_parameters(index));
  if (hardware_.loader)
    append_parameters({{"LOADER", format_flag(true)},
                       {"DATA_AWAITS_LOAD", format_flag(core.data.init_source == InitSource::Loader)}});
  append_parameters({{"TRANSFER_BYTES", to_string(core.transfer_bytes)}});
  if (core.dma != Dma::None) append_parameters({{"DMA", to_string(static_cast<int>(core.dma))}});
  if (const auto& flat = core.flat)
    append_parameters(
        {{"ENTRY", format_hex_literal(32, flat->entry)},
         {"WINDOWS", to_string(flat->windows.size())},
         {"WINDOW_STARTS",
          concatenate_items(flat->windows,
                            [](const FlatMap::Window& window) { return format_hex_literal(32, window.start); })},
         {"WINDOW_SIZES",
          concatenate_items(flat->windows,
                            [](const FlatMap::Window& window) { return format_hex_literal(32, window.bytes); })},
         {"HAS_TOHOST", format_flag(flat->tohost.has_value())},
         {"TOHOST", format_hex_literal(32, flat->tohost.value_or(0))},
         {"MONITOR", format_hex_literal(32, flat->monitor.value_or(0))}});
  if (core.boot_bytes > 0)
    append_parameters({{"BOOT_BYTES", to_string(core.boot_bytes)},
                       {"BOOT_IMAGE", quote_string(names_.get_image_name(index, "boot"))}});
  if (core.lanes > 0)
    append_parameters({{"VECTOR_BYTES", to_string(core.get_vector_bytes())},
                       {"VECTOR_BANKS", to_string(core.banks)},
                       {"VECTOR_OPERATIONS_8", format_hex_literal(32, core.vector.operations[0])},
                       {"VECTOR_OPERATIONS_16", format_hex_literal(32, core.vector.operations[1])},
                       {"VECTOR_OPERATIONS_32", format_hex_literal(32, core.vector.operations[2])},
                       {"VECTOR_WIDENS", format_hex_literal(9, core.vector.widens)},
                       {"VECTOR_NARROWS", format_hex_literal(9, core.vector.narrows)},
                       {"VECTOR_SATURATES", format_hex_literal(9, core.vector.saturates)},
                       {"VECTOR_DOUBLES", format_hex_literal(3, core.vector.doubles)},
                       {"VECTOR_NEGATES", format_hex_literal(3, core.vector.negates)},
                       {"VECTOR_SUMS", format_hex_literal(3, core.vector.sums)},
                       {"VECTOR_SHIFTS_8", format_hex_literal(32, core.vector.shifts[0])},
                       {"VECTOR_SHIFTS_16", format_hex_literal(32, core.vector.shifts[1])},
                       {"VECTOR_SHIFTS_32", format_hex_literal(32, core.vector.shifts[2])},
                       {"VECTOR_PRODUCT_SHIFTS", format_hex_literal(32, core.vector.product_shifts)},
                       {"VECTOR_EXTENSIONS", format_hex_literal(17, core.vector.extensions)},
                       {"VECTOR_LOWER_BYTES", to_string(core.neighbour_bytes[Lower])},
                       {"VECTOR_UPPER_BYTES", to_string(core.neighbour_bytes[Upper])}});
  const auto format_sends = [](const FifoEndpoint& endpoint) { return format_flag(endpoint.sends); };
  const auto format_bursts = [](const FifoEndpoint& endpoint) { return format_flag(endpoint.bursts.has_value()); };
  if (!core.endpoints.empty())
    append_parameters({{"ENDPOINTS", to_string(core.endpoints.size())},
                       {"SENDS", concatenate_items(core.endpoints, format_sends)},
                       {"BURSTS", concatenate_items(core.endpoints, format_bursts)}});
  return parameters;
}

std::string TopWriter::format_followers_idle() const {
  std::vector<std::string> idle = {"1'b1"};
  for (unsigned core = 1; core < hardware_.cores.size(); ++core)
    idle.push_back(format("{} || {}", get_core_wire(core, "stopped"), get_core_wire(core, "asleep")));
  return "&" + format_concatenation(idle);
}

// Returns the ports that kumiko_tile and kumiko_logic_tile have in common.
Bindings TopWriter::connect_process_ports(unsigned index) {
  const CoreHardware& core = hardware_.cores[index];
  const InterruptSpec interrupt = get_interrupt_wires(core.events.trigger);
  const auto add_core_wire = [&](const char* signal, unsigned width = 1) {
    return add_optional_wire(get_core_wire(index, signal), width);
  };
  Bindings ports = {{"cold_reset_i", "reset"},
                    {"halting_i", "halting"},
                    {"running_i", "running"},
                    {"skip_initialize_i", "skip_initialize"},
                    {"cycle_i", "cycle"},
                    {"releases_o", add_core_wire("releases")},
                    {"stopped_o", add_wire(get_core_wire(index, "stopped"))},
                    {"succeeded_o", add_core_wire("succeeded")},
                    {"failed_o", add_wire(get_core_wire(index, "failed"))},
                    {"activity_o", add_core_wire("activity", kCoreCounts)},
                    {"block_i", std::string(interrupt.request_wire)},
                    {"blocks_ended_i", std::string(interrupt.ended_wire)},
                    {"followers_idle_i", index == 0 && core.events.timeouts ? format_followers_idle() : "1'b0"},
                    {"asleep_o", add_core_wire("asleep")},
                    {"pending_o", add_core_wire("pending")},
                    {"device_request_o", add_core_wire("request")},
                    {"device_address_o", add_core_wire("address", 32)},
                    {"device_write_o", add_core_wire("write", 4)},
                    {"device_accept_i", add_core_wire("accept")},
                    {"device_data_i", add_core_wire("device_data", 32)}};
  std::ranges::move(connect_memory_port(index), std::back_inserter(ports));
  return ports;
}

void TopWriter::write_tile(unsigned index) {
  const CoreHardware& core = hardware_.cores[index];
  const unsigned written_bits = core.lanes > 0 ? (9 * core.get_vector_bytes()) + 13 : 1;
  const auto get_written_wire = [&](Side side) {
    return core.neighbour_bytes.at(side) > 0 ? get_core_wire(get_neighbour_index(index, side), "written")
                                             : format("{}'d0", written_bits);
  };
  Bindings ports = connect_process_ports(index);
  ports.insert(ports.end(), {{"load_writes_i",
                              format_concatenation({format_load_enable(get_memory_index(index, CoreMemory::Code)),
                                                    format_load_enable(get_memory_index(index, CoreMemory::Data)),
                                                    format_load_enable(get_memory_index(index, CoreMemory::Boot))})},
                             {"load_i", hardware_.loader ? "load" : "30'd0"},
                             {"written_o", add_optional_wire(get_core_wire(index, "written"), written_bits)},
                             {"lower_written_i", get_written_wire(Lower)},
                             {"upper_written_i", get_written_wire(Upper)},
                             {"data_o", add_optional_wire(get_core_wire(index, "data"), 32)}});
  std::ranges::move(connect_fifo_ports(index), std::back_inserter(ports));
  std::ranges::move(connect_burst_ports(index), std::back_inserter(ports));
  add_instance("kumiko_tile", make_tile_parameters(index), names_.get_tile_name(index), ports,
               format_core_reset(index));
}

void TopWriter::write_logic(unsigned index) {
  Bindings tile = connect_process_ports(index);
  Bindings process = {{"clock_i", "clock"}};
  const auto connect_signal = [&](const std::string& signal, bool from_tile, unsigned width = 1) {
    const std::string name =
        add_wire(get_core_wire(index, format("{}_{}", from_tile ? "tile" : "logic", signal)), width);
    tile.emplace_back(signal + (from_tile ? "_o" : "_i"), name);
    process.emplace_back(signal + (from_tile ? "_i" : "_o"), name);
  };
  for (const char* signal : {"clear", "start", "done", "unwatch"}) connect_signal(signal, true);
  for (const char* signal : {"moves", "fault", "access", "write", "watched_ready"}) connect_signal(signal, false);
  for (const auto& [signal, width] : {std::pair("waits", 3U), {"last_byte", 2U}, {"address", 32U}, {"data", 32U}})
    connect_signal(signal, false, width);
  connect_signal("data", true, 32);
  add_assignment(add_optional_wire(get_core_wire(index, "data"), 32), get_core_wire(index, "logic_data"));
  add_instance("kumiko_logic_tile", make_bus_interface_parameters(index), names_.get_tile_name(index), tile,
               format_core_reset(index));

  for (const FifoEndpoint& endpoint : hardware_.cores[index].endpoints) {
    const std::string prefix = get_endpoint_prefix(names_, endpoint);
    const auto select_fifo_wire = [&](const char* sending, const char* receiving) {
      return get_fifo_wire(endpoint.fifo, endpoint.sends ? sending : receiving);
    };
    const unsigned width = hardware_.fifos[endpoint.fifo].width;
    if (!endpoint.sends) add_optional_wire(get_fifo_wire(endpoint.fifo, "skip"));
    if (endpoint.sends)
      add_assignment(get_fifo_wire(endpoint.fifo, "data"),
                     format_zero_extension(add_wire(get_fifo_wire(endpoint.fifo, "sent"), width), width, 32));
    process.insert(process.end(),
                   {{prefix + "move_o", select_fifo_wire("push", "pop")},
                    {prefix + "close_o", select_fifo_wire("close", "skip")},
                    {prefix + "blocked_i", select_fifo_wire("full", "empty")},
                    {prefix + "closed_i", get_closed_wire(endpoint)},
                    {prefix + (endpoint.sends ? "data_o" : "data_i"), select_fifo_wire("sent", "item")}});
  }
  body_ += "\n" + format_instance(format("{}{}", kLogicModulePrefix, names_.cores[index]), {},
                                  format("logic{}_{}", index, names_.cores[index]), process);
}

}  // namespace kumiko::top
