// Writes kumiko_top's device bus, its direct ports, their address decoders, and the devices that a DeviceSpec
// describes.
#include <algorithm>
#include <bit>

#include "hdl/generator/top_writer.hpp"
#include "machine/devices/leds.hpp"
#include "machine/devices/registry.hpp"
#include "machine/memory_map.hpp"

namespace kumiko::top {
namespace {

using fmt::format;
using std::to_string;

// Returns the indices of the processes, in the order of their ports.
std::vector<unsigned> list_device_bus_processes(const Hardware& hardware) {
  std::vector<unsigned> processes;
  for (unsigned process = 0; process < hardware.cores.size(); ++process)
    if (hardware.cores[process].device_port) processes.push_back(process);
  return processes;
}

std::string get_address_wire(const DeviceRegion& region) {
  return region.owner ? get_core_wire(*region.owner, "address") : "device_address";
}

// Each process has checked the address against the size of its window, so bit 27 distinguishes the device window from
// the console and the LED port, and the bits above kMaxDeviceWindowBytes are zero.
std::string format_address_match(const DeviceRegion& region) {
  constexpr int kOffsetBits = std::countr_zero(memory_map::kMaxDeviceWindowBytes);
  const int low_bit = std::countr_zero(region.range.bytes);
  return format("{0}[27] && {0}[{1}:{2}] == {3}'d{4}", get_address_wire(region), kOffsetBits - 1, low_bit,
                kOffsetBits - low_bit, (region.range.base - memory_map::kDevices) >> low_bit);
}

std::string format_register_index(const AddressRange& range, const std::string& address_wire) {
  const auto index_bits = static_cast<unsigned>(std::countr_zero(range.bytes / 4));
  return index_bits == 0 ? "8'd0"
                         : format_zero_extension(format("{}[{}:2]", address_wire, index_bits + 1), index_bits, 8);
}

std::string format_select_wire(const DeviceRegion& region) {
  return format("{}{}_select", region.spec->name,
                region.spec->max_instances == 1 ? "" : to_string(region.instance_index));
}

std::string apply_polarity(const std::string& value, const DevicePort& port) {
  const std::uint64_t mask = port.get_inversion_mask();
  return mask == 0 ? value : format("{} ^ {}'b{:0{}b}", value, port.width, mask, port.width);
}

}  // namespace

void TopWriter::write_address_decoder() {
  if (address_map_.get_device_window_bytes() == 0) return;
  body_ += "\n  // The address decoder of the devices.\n";
  for (const DeviceRegion& region : address_map_.get_regions())
    if (region.spec->bus == DeviceBus::Shared && !region.is_buffer)
      add_assignment(add_optional_wire(format_select_wire(region)), format_address_match(region));
}

std::string TopWriter::get_select_wire(std::uint32_t address) const {
  const DeviceRegion* const region = address_map_.find_region(address);
  return region == nullptr ? "1'b0" : format_select_wire(*region);
}

void TopWriter::write_devices() {
  write_address_decoder();
  write_semaphores();
  const Video& video = hardware_.devices.video;
  if (video.hru) write_hru(*video.hru);
  if (video.htu) write_htu(*video.htu);
  std::vector<BuiltDevice> devices = list_built_devices(hardware_);
  std::ranges::sort(devices, {}, [](const BuiltDevice& device) { return device.range.base; });
  for (const BuiltDevice& device : devices) write_device(device);
}

void TopWriter::write_device(const BuiltDevice& device) {
  const DeviceModule& module = device.module;
  const std::string& name = module.instance_name;
  const DeviceRegion* const region = address_map_.find_region(device.range.base);
  const std::optional<unsigned> owner = region == nullptr ? std::nullopt : region->owner;
  DeviceOutputs& outputs = device_outputs_[owner];
  Bindings ports = append_bus_ports(
      {{"select_i", get_select_wire(device.range.base)},
       {"register_i", format_register_index(device.range, owner ? get_address_wire(*region) : "device_address")},
       {"data_o", outputs.data.emplace_back(add_wire(name + "_word", 32))},
       {"wait_o", outputs.waits.emplace_back(add_wire(name + "_wait"))}},
      owner);
  ports.insert(ports.end(), module.connections.begin(), module.connections.end());
  for (const DevicePort& device_port : module.ports) {
    if (device_port.width > 0) add_port(device_port.name, device_port.width);
    if (device_port.is_input()) {
      ports.emplace_back(device_port.module_port, apply_polarity(device_port.name, device_port));
      continue;
    }
    const std::string output =
        add_optional_wire(format("{}_{}", name, device_port.module_port), device_port.width + device_port.unused_width);
    ports.emplace_back(device_port.module_port, output);
    if (device_port.width == 0) continue;
    const std::string used_bits =
        device_port.unused_width == 0 ? output : format("{}[{}:0]", output, device_port.width - 1);
    add_assignment(device_port.name, apply_polarity(used_bits, device_port));
  }
  add_instance(module.module_name, module.parameters, name, ports);
}

void TopWriter::write_semaphores() {
  const std::vector<SyncPrimitive>& primitives = hardware_.devices.sync_primitives;
  if (primitives.empty()) return;
  const DeviceSpec& spec = get_device_spec("semaphores");
  std::vector<std::string> selects;
  selects.reserve(primitives.size());
  for (unsigned index = 0; index < primitives.size(); ++index)
    selects.push_back(get_select_wire(get_instance_range(spec, hardware_.devices, index).base));
  add_instance(
      "kumiko_semaphores",
      {{"PORTS", to_string(std::max(1U, hardware_.device_ports))},
       {"PRIMITIVES", to_string(primitives.size())},
       {"BARRIERS", concatenate_items(
                        primitives, [](const SyncPrimitive& primitive) { return format_flag(primitive.is_barrier); })}},
      "semaphores",
      append_bus_ports({{"port_i", hardware_.device_ports == 0 ? "1'b0" : "device_grant"},
                        {"select_i", format_concatenation(selects)},
                        {"register_i", format_register_index(spec.range, "device_address")},
                        {"wait_o", device_outputs_[std::nullopt].waits.emplace_back(add_wire("semaphores_wait"))}}));
}

// Connects the process's device port to its own devices, if it has any, and to the wires bus_* of the device bus.
void TopWriter::write_direct_port(unsigned process) {
  const CoreHardware& core = hardware_.cores[process];
  const auto get_wire = [&](const char* signal) { return get_core_wire(process, signal); };
  const std::string request = add_optional_wire(get_wire("bus_request"));
  // A process without a slot reads zeros from the addresses of devices that it does not use.
  const std::string accept = core.device_port ? add_wire(get_wire("bus_accept")) : request;
  const std::string data = core.device_port ? "device_read_data" : "32'd0";
  if (core.direct_devices.empty()) {
    add_assignment(request, get_wire("request"));
    add_assignment(get_wire("accept"), accept);
    add_assignment(get_wire("device_data"), data);
    return;
  }
  std::vector<std::string> selects;
  selects.reserve(core.direct_devices.size());
  for (const std::uint32_t address : core.direct_devices) selects.push_back(get_select_wire(address));
  const DeviceOutputs& outputs = device_outputs_[process];
  add_instance("kumiko_direct_port", {}, get_wire("direct_port"),
               {{"request_i", get_wire("request")},
                {"accept_o", get_wire("accept")},
                {"data_o", get_wire("device_data")},
                {"select_i", join_wires(selects, " || ", 1)},
                {"wait_i", join_wires(outputs.waits, " || ", 1)},
                {"data_i", join_wires(outputs.data, " | ", 32)},
                {"bus_request_o", request},
                {"bus_accept_i", accept},
                {"bus_data_i", data}});
}

void TopWriter::write_device_bus() {
  body_ += "\n";
  for (unsigned process = 0; process < hardware_.cores.size(); ++process) write_direct_port(process);
  add_optional_wire("led", leds::kMaxWidth);
  const std::vector<unsigned> cores = list_device_bus_processes(hardware_);
  const bool has_devices = address_map_.get_device_window_bytes() > 0;
  if (cores.empty()) {
    add_assignment("led", "8'd0");
    if (has_devices) write_idle_device_bus();
    return;
  }
  const DeviceOutputs& outputs = device_outputs_[std::nullopt];
  const bool has_console = hardware_.console_depth > 0;
  add_instance("kumiko_device_bus",
               {{"PORTS", to_string(cores.size())},
                {"CONSOLE", format_flag(has_console)},
                {"LED_WIDTH", to_string(hardware_.led_width)},
                {"DEVICES", format_flag(has_devices)},
                {"RESTARTS", format_flag(hardware_.devices.restarts)}},
               "device_bus",
               {{"warm_reset_i", "warm_reset"},
                {"request_i", concatenate_core_wires(cores, "bus_request")},
                {"address_i", concatenate_core_wires(cores, "address")},
                {"write_i", concatenate_core_wires(cores, "write")},
                {"data_i", concatenate_core_wires(cores, "data")},
                {"grant_o", add_optional_wire("device_grant", hardware_.device_ports)},
                {"accept_o", concatenate_core_wires(cores, "bus_accept")},
                {"data_o", add_wire("device_read_data", 32)},
                {"console_push_o", has_console ? "console_push" : add_optional_wire("console_push")},
                {"console_byte_o", has_console ? "console_byte" : add_optional_wire("console_byte", 8)},
                {"console_full_i", has_console ? "console_full" : "1'b0"},
                {"led_o", "led"},
                {"led_write_o", add_optional_wire("led_write")},
                {"device_request_o", add_optional_wire("device_request")},
                {"device_address_o", add_optional_wire("device_address", 28)},
                {"device_write_o", add_optional_wire("device_write", 4)},
                {"device_data_o", add_optional_wire("device_data", 32)},
                {"device_wait_i", join_wires(outputs.waits, " || ", 1)},
                {"device_data_i", join_wires(outputs.data, " | ", 32)},
                {"restart_o", add_optional_wire("restart")}});
}

// For a program that declares a device, but has no process that accesses the device bus.
void TopWriter::write_idle_device_bus() {
  for (const auto& [name, width] :
       {std::pair("device_request", 1U), {"device_address", 28U}, {"device_write", 4U}, {"device_data", 32U}})
    add_assignment(add_optional_wire(name, width), format("{}'d0", width));
  const DeviceOutputs& outputs = device_outputs_[std::nullopt];
  unused_.insert(unused_.end(), outputs.waits.begin(), outputs.waits.end());
  unused_.insert(unused_.end(), outputs.data.begin(), outputs.data.end());
}

}  // namespace kumiko::top
