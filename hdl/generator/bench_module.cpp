// Writes kumiko_bench, which wraps every design in the same ports for the RTL engine.
#include <algorithm>
#include <bit>
#include <iterator>
#include <map>

#include <fmt/format.h>

#include "hdl/generator/generator.hpp"
#include "hdl/generator/top_module.hpp"
#include "hdl/generator/verilog_text.hpp"
#include "machine/bench_ports.hpp"
#include "machine/counters.hpp"
#include "machine/devices/leds.hpp"
#include "machine/devices/top_ports.hpp"

namespace kumiko {
namespace {

using fmt::format;

std::vector<DevicePort> list_device_ports(const Hardware& hardware) {
  std::vector<DevicePort> ports;
  for (const BuiltDevice& device : list_built_devices(hardware))
    std::ranges::copy_if(device.module.ports, std::back_inserter(ports),
                         [](const DevicePort& port) { return port.width > 0; });
  return ports;
}

std::string concatenate_bench_words(const char* array, const DevicePort& port) {
  std::vector<std::string> words(port.get_word_count());
  for (unsigned word = 0; word < words.size(); ++word) words[word] = format("{}[{}]", array, port.bench_word + word);
  return format_concatenation(words);
}

// Connects each input of kumiko_top. Its outputs are read by their hierarchical names.
Bindings connect_top_inputs(const Hardware& hardware, const InstanceNames& names, const std::vector<TopPort>& ports) {
  std::map<std::string, std::string> drives = {{"clock_i", "clock"},
                                               {"reset_i", format("drives[0][{}]", bench::kResetDrive)},
                                               {"uart_rx_i", format("drives[0][{}]", bench::kUartRxDrive)}};
  const Board& board = hardware.board;
  if (board.reset) drives["reset_i"] = board.reset->active_low ? "1'b1" : "1'b0";
  for (const DevicePort& port : list_device_ports(hardware))
    if (port.is_input()) drives[port.name] = format("{}'({})", port.width, concatenate_bench_words("drives", port));
  for (const unsigned fifo : hardware.list_host_inputs()) {
    const unsigned first = bench::get_first_fifo_drive(fifo);
    if (hardware.is_video_port(fifo)) {
      const auto format_drive_bit = [&](unsigned flag) {
        return format("drives[{}][{}]", first, std::countr_zero(flag));
      };
      drives.insert({{"hru_tvalid_i", format_drive_bit(1)},
                     {"hru_ended_i", format_drive_bit(2)},
                     {"hru_tuser_i", format_drive_bit(bench::kStartOfFrame)},
                     {"hru_tlast_i", format_drive_bit(bench::kEndOfRow)},
                     {"hru_tdata_i", format("drives[{}][{}:0]", first + 1, hardware.fifos[fifo].width - 1)}});
    }
    drives[names.get_host_port_name(fifo, "valid_i")] = format("drives[{}][0]", first);
    drives[names.get_host_port_name(fifo, "close_i")] = format("drives[{}][1]", first);
    drives[names.get_host_port_name(fifo, "data_i")] =
        format("drives[{}][{}:0]", first + 1, hardware.fifos[fifo].width - 1);
  }
  for (const unsigned fifo : hardware.list_host_outputs())
    drives[hardware.is_video_port(fifo) ? "htu_tready_i" : names.get_host_port_name(fifo, "ready_i")] =
        format("!drives[{}][0]", bench::get_first_fifo_drive(fifo));
  Bindings bindings;
  for (const TopPort& port : ports) {
    const bool is_ready = port.name.ends_with("ready_i") && !drives.contains(port.name);
    bindings.emplace_back(port.name, is_ready ? "1'b1" : drives[port.name]);
  }
  return bindings;
}

// Dispatches each poke to a task of the target module. Those tasks exist only if KUMIKO_POKES is defined.
std::string write_poke_dispatch(const Hardware& hardware, const InstanceNames& names) {
  using bench::Poke;
  const unsigned first = bench::get_first_poke_drive(hardware);
  std::string cases;
  const auto add_case = [&](Poke kind, unsigned target_index, const std::string& task) {
    cases += format("      32'h{:X}: top.{}(drives[{}], drives[{}]);\n",
                    static_cast<unsigned>(kind) << 16 | target_index, task, first + 1, first + 2);
  };
  for (unsigned core = 0; core < hardware.cores.size(); ++core) {
    if (hardware.cores[core].logic) continue;
    const std::string tile = names.get_tile_name(core);
    add_case(Poke::Hold, core, tile + ".core.hold");
    add_case(Poke::Register, core, tile + ".core.poke");
    add_case(Poke::DataByte, core, tile + ".data.poke");
    if (hardware.cores[core].lanes > 0) add_case(Poke::VectorByte, core, tile + ".vector.unit.poke");
  }
  if (hardware.memory_ports > 0) add_case(Poke::SharedByte, 0, "shared.poke");
  for (unsigned fifo = 0; fifo < hardware.fifos.size(); ++fifo) {
    if (!hardware.fifos[fifo].declaration.is_internal_queue()) continue;
    add_case(Poke::FifoWord, fifo, names.get_fifo_name(fifo) + ".poke");
    add_case(Poke::FifoLevel, fifo, names.get_fifo_name(fifo) + ".refill");
  }
  return format("  always @(posedge drives[0][{}])\n    case (drives[{}])\n{}      default: ;\n    endcase\n",
                bench::kPokeDrive, first, cases);
}

}  // namespace

std::string generate_bench_module(const Hardware& hardware, BenchKind kind) {
  const bool is_netlist = kind == BenchKind::Netlist;
  const InstanceNames names(hardware);
  std::string body = format_instance("kumiko_top", {}, "top",
                                     connect_top_inputs(hardware, names, generate_top_module(hardware).ports));
  const auto add_probe = [&](unsigned index, const std::string& value) {
    body += format("  assign probes[{}] = {};\n", index, value);
  };
  const auto format_shifted = [](const std::string& signal, unsigned format_drive_bit) {
    return format("32'(top.{}) << {}", signal, format_drive_bit);
  };

  const bool has_stream_ports = hardware.uart_baud == 0;
  std::vector<std::string> status;
  if (!is_netlist) {
    status = {format_shifted("board_reset", bench::kResetProbe), format_shifted("done", bench::kDoneProbe),
              format_shifted("failed", bench::kFailedProbe), format_shifted("led", bench::kLedProbe)};
  } else if (hardware.board.chip) {
    body += format(
        "  int ticks = 0;\n  wire in_reset = ticks < {};\n"
        "  always @(posedge clock) if (in_reset) ticks <= ticks + 1;\n",
        2 + (1U << hardware.get_reset_bits()));
    status = {format("32'(in_reset) << {}", bench::kResetProbe)};
  } else {
    status = {format_shifted("reset_i", bench::kResetProbe), format_shifted("done_o", bench::kDoneProbe),
              format_shifted("failed_o", bench::kFailedProbe)};
  }
  if (!has_stream_ports) status.push_back(format_shifted("uart_tx_o", bench::kUartTxProbe));
  if (has_stream_ports && hardware.console_depth > 0) {
    status.push_back(format_shifted("console_valid_o", bench::kConsoleValidProbe));
    status.push_back(format_shifted("console_data_o", bench::kConsoleByteProbe));
  }
  add_probe(0, format("{}", fmt::join(status, " | ")));

  for (unsigned core = 0; !is_netlist && core < hardware.cores.size(); ++core) {
    const unsigned first = bench::get_first_core_probe(core);
    const std::string tile = "top." + names.get_tile_name(core);
    if (hardware.cores[core].logic) {
      add_probe(first + bench::kRetirement,
                format("{{29'd0, {0}.trace_lost_tick, {0}.core_fault, {0}.trace_valid}}", tile));
      continue;
    }
    add_probe(first + bench::kRetirement,
              format("{{19'd0, {0}.trace_rd, 5'd0, {0}.trace_lost_tick, {0}.core_fault, {0}.trace_valid}}", tile));
    add_probe(first + bench::kPc, tile + ".trace_pc");
    add_probe(first + bench::kValue, tile + ".trace_value");
    add_probe(first + bench::kVectorMask, format("32'({}.trace_vector_mask)", tile));
    add_probe(first + bench::kVectorAddress, tile + ".trace_vector_address");
    for (unsigned lane = 0; lane < hardware.cores[core].lanes; ++lane)
      add_probe(first + bench::kVectorData + lane, format("{}.trace_vector_data[{}+:32]", tile, 32 * lane));
  }

  const auto fifo_count = static_cast<unsigned>(hardware.fifos.size());
  for (unsigned fifo = 0; has_stream_ports && fifo < fifo_count; ++fifo) {
    const FifoDeclaration& declaration = hardware.fifos[fifo].declaration;
    const unsigned first = bench::get_first_fifo_probe(hardware, fifo);
    if (hardware.is_video_port(fifo)) {
      add_probe(first, declaration.sender ? "32'({top.htu_tlast_o, top.htu_tuser_o, 1'b0, top.htu_tvalid_o})"
                                          : format_shifted("hru_tready_o", 0));
      if (declaration.sender) add_probe(first + 1, format_shifted("htu_tdata_o", 0));
      continue;
    }
    if (declaration.has_host_endpoint())
      add_probe(first, format_shifted(names.get_host_port_name(fifo, declaration.sender ? "valid_o" : "ready_o"), 0));
    if (!declaration.receiver) add_probe(first + 1, format_shifted(names.get_host_port_name(fifo, "data_o"), 0));
  }

  if (!leds::list_leds(hardware).empty()) add_probe(bench::get_led_probe(hardware), format_shifted("led_o", 0));
  const auto counter_words = static_cast<unsigned>(2 * list_counters(hardware).size());
  for (unsigned word = 0; word < counter_words && !(is_netlist && hardware.has_link()); ++word)
    add_probe(bench::get_first_counter_probe(hardware) + word,
              format("top.{}[{}+:32]", is_netlist ? "counters_o" : "counters", 32 * word));

  unsigned drive_count = bench::get_first_device_drive(hardware);
  unsigned probe_count = bench::get_first_device_probe(hardware);
  for (const DevicePort& port : list_device_ports(hardware)) {
    (port.is_input() ? drive_count : probe_count) += port.get_word_count();
    if (!port.is_input())
      body += format("  assign {} = {}'(top.{});\n", concatenate_bench_words("probes", port),
                     32 * port.get_word_count(), port.name);
  }

  if (kind == BenchKind::DebugAccess) body += write_poke_dispatch(hardware, names);
  return format_bench_module(body, drive_count, probe_count);
}

}  // namespace kumiko
