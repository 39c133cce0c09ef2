// The declaration of a type of device, from which its address decoding, C names, JSON keys and checks are derived.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "machine/device_instance.hpp"
#include "machine/devices/device_output.hpp"
#include "machine/hardware.hpp"

namespace kumiko {

class CompatibilityReport;
class JsonArchive;

struct AddressRange {
  std::uint32_t base = 0;
  std::uint32_t bytes = 0;

  bool operator==(const AddressRange&) const = default;
  [[nodiscard]] constexpr bool contains(std::uint32_t address) const { return address - base < bytes; }
};

enum class RegisterAccess : std::uint8_t { Read, Write, ReadWrite };

// A 32-bit register.
struct RegisterSpec {
  std::string_view name;
  std::uint32_t address = 0;  // In instance 0.
  RegisterAccess access = RegisterAccess::ReadWrite;
  // C reaches it as __kumiko_<c_name>, or __kumiko_<instance>_<c_name> if there can be several. Empty if C cannot.
  std::string_view c_name;
  std::string_view parameter;  // The parameter, if any, that use_register() sets to 1.
  // Records what a process needs in order to access the register, apart from a port on the device bus.
  void (*add_needs)(CoreNeeds& needs) = nullptr;
  // For a device that is private to each process: returns true if `core` has the register. Null if all have it.
  bool (*is_present)(const Hardware& hardware, const CoreHardware& core) = nullptr;
};

// A signal on a pin that the program chooses. The top-level port is <instance>_<name>_i or <instance>_<name>_o.
struct PinSpec {
  std::string_view name;
  bool is_input = false;
  unsigned width = 1;
};

struct ParameterSpec {
  std::string_view name;  // The key in hardware.json.
  std::string_view verilog_name;
  std::uint32_t max_value = ~0U;
};

// A key of --set, for --help.
struct SettingInfo {
  std::string_view key;  // NAME stands for the name of a process or a FIFO.
  std::string_view description;
};

// The wires of kumiko_top that wake a process whose trigger is `trigger`.
struct InterruptSpec {
  Trigger trigger = Trigger::None;
  std::string_view request_wire;
  std::string_view ended_wire;  // High once no more requests will come.
};

// A port of a device's module that is connected to a port of kumiko_top.
struct DevicePort {
  std::string name;  // In kumiko_top; ends in _i or _o.
  std::string module_port;
  unsigned width = 1;         // In kumiko_top; at most 64, and 0 if it has no such port.
  std::vector<Pin> pins;      // Lowest bit first. The module's port is active high, whatever their polarity.
  unsigned unused_width = 0;  // Upper bits of the module's output that reach no pin.
  unsigned bench_word = 0;    // The first of its words in kumiko_bench's `drives` or `probes`.

  [[nodiscard]] bool is_input() const { return name.ends_with("_i"); }
  [[nodiscard]] unsigned get_word_count() const { return divide_up(width, 32); }
  [[nodiscard]] std::uint64_t get_inversion_mask() const {
    std::uint64_t mask = 0;
    for (std::size_t bit = 0; bit < pins.size(); ++bit) mask |= std::uint64_t{pins[bit].active_low ? 1U : 0U} << bit;
    return mask;
  }
  // Returns the levels of an output.
  [[nodiscard]] std::uint64_t read_probes(const std::uint32_t* probes) const {
    return (width > 0 ? probes[bench_word] : 0) | (width > 32 ? std::uint64_t{probes[bench_word + 1]} << 32 : 0);
  }
};

// The instantiation of a device's Verilog module. Apart from `ports` and `connections`, every such module has
//
//   clock_i, reset_i
//   select_i        The address on the bus is one of this instance's.
//   request_i       The access is valid. The device acts if select_i is high and wait_o is low.
//   register_i[7:0] The index of the addressed word.
//   write_i[3:0]    Byte enables; 0 for a read.
//   data_i[31:0]
//   data_o[31:0]    The read data in the cycle after the access, and 0 if select_i was low.
//   wait_o          Rejects a selected request, which the process then repeats.
struct DeviceModule {
  using Bindings = std::vector<std::pair<std::string, std::string>>;

  std::string module_name;
  std::string instance_name;
  Bindings parameters;
  std::vector<DevicePort> ports;
  Bindings connections;  // Other ports, with expressions of kumiko_top's wires.
};

// Returns the value of `--set <section>.<field>`, or `default_value` if there is none.
using FlagReader = std::function<bool(const std::string& section, const std::string& field, bool default_value)>;

enum class DeviceBus : std::uint8_t {
  Private,   // Each process has its own, behind its bus interface.
  Shared,    // In the device window, from memory_map::kDevices.
  Standard,  // A write-only register that every port of the device bus can reach.
};

struct DeviceSpec {
  std::string_view name;
  DeviceBus bus = DeviceBus::Shared;
  // The addresses of instance 0. In the device window, `bytes` is a power of two and `base` is a multiple of it.
  AddressRange range;
  // An instance that only one process uses is wired to that process, with no arbitration. Its module must have no
  // `connections` to the device bus.
  bool can_be_direct = false;
  unsigned max_instances = 1;
  std::uint32_t stride = 0;  // Between the base addresses of consecutive instances.
  std::vector<RegisterSpec> registers;
  std::vector<PinSpec> pins;
  std::vector<ParameterSpec> parameters;
  std::vector<SettingInfo> settings;  // Those that `configure` reads.
  std::optional<InterruptSpec> interrupt;
  // In hdl/rtl/devices/. Empty if the device is part of another module, or if the generator wires it by itself.
  std::string_view module_name;

  // The remaining members are optional. Each replaces or extends the default that its comment states.

  // Default: the elements of Devices::instances whose type is `name`.
  std::vector<DeviceInstance> (*list_instances)(const Devices& devices) = nullptr;
  // Returns the distance by which all instances are moved up from `range`. Default: 0.
  std::uint32_t (*get_base_offset)(const Devices& devices) = nullptr;
  // Returns the named memories that the device maps besides its registers. Default: none.
  std::vector<std::pair<std::string, AddressRange>> (*list_buffers)(const Devices& devices) = nullptr;
  // Adapts the device to the board, after pins have been resolved. Default: it is built as the program uses it.
  void (*configure)(Hardware& hardware, const FlagReader& read_flag) = nullptr;
  // Edits the default, which is `module_name` with `parameters` and `pins`.
  void (*configure_module)(const Hardware& hardware, unsigned instance_index, DeviceModule& module) = nullptr;
  // Returns the value that the engines record for a built instance. Default: none.
  DeviceOutput (*make_output)(const Hardware& hardware, const DeviceInstance& instance) = nullptr;
  // Reads or writes top-level keys of hardware.json. Default: an entry for each instance in the list `devices`.
  void (*serialize)(JsonArchive& archive, Hardware& hardware) = nullptr;
  // Reports why `hardware` cannot run a program that needs `required`, whose pins are resolved.
  // Default: each required instance must exist, at the same index, with the same parameters and pins.
  void (*check_compatibility)(const Devices& required, const Hardware& hardware, CompatibilityReport& report) = nullptr;
};

}  // namespace kumiko
