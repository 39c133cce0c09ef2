// The writer of kumiko_top, which is implemented in the top_*.cpp files.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "hdl/generator/top_module.hpp"
#include "hdl/generator/verilog_text.hpp"
#include "machine/devices/address_map.hpp"
#include "machine/devices/top_ports.hpp"

namespace kumiko::top {

inline std::string format_flag(bool value) { return value ? "1'b1" : "1'b0"; }
inline std::string quote_string(std::string_view text) { return fmt::format("\"{}\"", text); }
inline std::string format_hex_literal(unsigned width, std::uint32_t value) {
  return fmt::format("{}'h{:X}", width, value);
}
inline std::string get_core_wire(unsigned core, std::string_view signal) {
  return fmt::format("core{}_{}", core, signal);
}
inline std::string get_fifo_wire(unsigned fifo, std::string_view signal) {
  return fmt::format("fifo{}_{}", fifo, signal);
}

inline std::string format_core_reset(unsigned core) {
  return core == 0 ? "warm_reset" : "warm_reset || !" + get_core_wire(0, "releases");
}

inline std::string format_ram_style(Storage storage) {
  return quote_string(storage == Storage::Spram ? "huge" : kStorageNames.at(static_cast<std::size_t>(storage)));
}

template <typename Items, typename Text>
std::string concatenate_items(const Items& items, const Text& format_item) {
  std::vector<std::string> operands;
  operands.reserve(items.size());
  for (const auto& item : items) operands.push_back(format_item(item));
  return format_concatenation(operands);
}

inline std::string concatenate_core_wires(const std::vector<unsigned>& cores, std::string_view signal) {
  return concatenate_items(cores, [&](unsigned core) { return get_core_wire(core, signal); });
}

// Adds the inputs that every device takes from the device bus, or from the direct port of `owner`.
inline Bindings append_bus_ports(Bindings ports, std::optional<unsigned> owner = std::nullopt) {
  for (const char* signal : {"request", "write", "data"})
    ports.emplace_back(fmt::format("{}_i", signal),
                       owner ? get_core_wire(*owner, signal) : fmt::format("device_{}", signal));
  return ports;
}

// Returns `wires` joined by `separator`, or a constant zero of `width` bits if there are none.
inline std::string join_wires(const std::vector<std::string>& wires, const char* separator, unsigned width) {
  return wires.empty() ? fmt::format("{}'d0", width) : fmt::format("{}", fmt::join(wires, separator));
}

// The width of kumiko_memory_port's memory_request_o.
inline unsigned get_request_bits(const Hardware& hardware) { return (9 * hardware.shared_word_bytes) + 29; }

class TopWriter {
 public:
  explicit TopWriter(const Hardware& hardware) : hardware_(hardware), names_(hardware), address_map_(hardware) {}

  TopModule write_module(std::string_view name);

 private:
  // top_module.cpp
  std::string add_port(const std::string& name, unsigned width = 1);
  std::string add_wire(const std::string& name, unsigned width = 1);
  // Declares a wire that the design may use only in part, or not at all, without a lint warning.
  std::string add_optional_wire(const std::string& name, unsigned width = 1);
  void add_assignment(const std::string& name, const std::string& value);
  void add_instance(const std::string& module, const Bindings& parameters, const std::string& name, Bindings ports,
                    const std::string& reset = "reset");
  void write_control();

  // top_fifos.cpp
  void add_fifo(const std::string& prefix, const std::string& name, const FifoHardware& fifo, const std::string& data);
  void write_fifo(unsigned index);
  void write_converter(unsigned core, const FifoEndpoint& endpoint, const BurstFormat& burst_format);
  [[nodiscard]] bool has_converter(unsigned fifo, bool sends) const;
  [[nodiscard]] std::string format_item_word(unsigned fifo) const;
  [[nodiscard]] std::string get_closed_wire(const FifoEndpoint& endpoint) const;
  Bindings connect_fifo_ports(unsigned index);
  Bindings connect_burst_ports(unsigned index);

  // top_processes.cpp
  [[nodiscard]] Bindings make_bus_interface_parameters(unsigned index) const;
  [[nodiscard]] Bindings make_tile_parameters(unsigned index) const;
  [[nodiscard]] std::string format_followers_idle() const;
  Bindings connect_process_ports(unsigned index);
  void write_tile(unsigned index);
  void write_logic(unsigned index);

  // top_host.cpp
  void write_console();
  void add_stream_out(const std::string& prefix, const std::string& port_prefix, unsigned width,
                      const std::string& ended);
  void write_streams();
  void write_text_transmitter();
  [[nodiscard]] std::string format_load_enable(unsigned memory) const;
  void write_link();

  // top_board.cpp
  void write_clock();
  void write_leds();
  void write_tied_pins();

  // top_counters.cpp
  void write_counters();

  // top_devices.cpp
  void write_address_decoder();
  // Returns the wire that selects the region of `address`, or a constant 0 if it is not mapped.
  [[nodiscard]] std::string get_select_wire(std::uint32_t address) const;
  void write_devices();
  void write_device(const BuiltDevice& device);
  void write_semaphores();
  void write_direct_port(unsigned process);
  void write_device_bus();
  void write_idle_device_bus();

  // top_memory.cpp
  Bindings connect_memory_port(unsigned index);
  void write_shared_memory();

  // top_video.cpp
  void write_hru(unsigned fifo);
  void write_htu(unsigned fifo);

  const Hardware& hardware_;
  InstanceNames names_;
  AddressMap address_map_;
  std::vector<TopPort> ports_;
  std::vector<std::string> unused_;
  // The outputs of the devices, by DeviceRegion::owner.
  struct DeviceOutputs {
    std::vector<std::string> data;
    std::vector<std::string> waits;
  };
  std::map<std::optional<unsigned>, DeviceOutputs> device_outputs_;
  std::string wires_;
  std::string body_;
};

}  // namespace kumiko::top
