// Writes kumiko_top's interfaces to the host: the console, stream ports and the serial link.
#include <algorithm>
#include <bit>

#include "hdl/generator/top_writer.hpp"
#include "machine/serial_link.hpp"

namespace kumiko::top {

using fmt::format;
using std::to_string;

void TopWriter::write_console() {
  if (hardware_.console_depth == 0) return;
  add_fifo("console_", "console",
           {.width = 8, .words = hardware_.console_depth, .storage = choose_fifo_storage(8, hardware_.console_depth)},
           add_wire("console_byte", 8));
  add_assignment("console_close", "1'b0");
}

void TopWriter::add_stream_out(const std::string& prefix, const std::string& port_prefix, unsigned width,
                               const std::string& ended) {
  add_instance("kumiko_stream_out", {}, prefix + "stream",
               {{"empty_i", prefix + "empty"},
                {"closed_i", prefix + "closed"},
                {"pop_o", prefix + "pop"},
                {"valid_o", add_port(port_prefix + "valid_o")},
                {"ready_i", add_port(port_prefix + "ready_i")},
                {"ended_o", ended}});
  add_assignment(add_port(port_prefix + "data_o", width), prefix + "item");
}

void TopWriter::write_streams() {
  if (hardware_.board.uart_baud != 0) add_assignment(add_port("uart_tx_o"), "1'b1");
  if (hardware_.console_depth > 0) add_stream_out("console_", "console_", 8, add_optional_wire("console_ended"));
  for (const unsigned fifo : hardware_.list_host_outputs()) {
    if (hardware_.is_video_port(fifo)) continue;
    add_stream_out(get_fifo_wire(fifo, ""), names_.get_host_port_name(fifo, ""), hardware_.fifos[fifo].width,
                   add_port(names_.get_host_port_name(fifo, "ended_o")));
    if (hardware_.fifos[fifo].declaration.has_marks)
      add_assignment(
          add_wire(get_fifo_wire(fifo, "skip")),
          format("{} && {}", names_.get_host_port_name(fifo, "ended_o"), names_.get_host_port_name(fifo, "ready_i")));
  }
  for (const unsigned fifo : hardware_.list_host_inputs()) {
    if (hardware_.is_video_port(fifo)) continue;
    const unsigned width = hardware_.fifos[fifo].width;
    const std::string ready = add_port(names_.get_host_port_name(fifo, "ready_o"));
    body_ += "\n";
    add_assignment(ready, format("!reset && !{}", get_fifo_wire(fifo, "full")));
    add_assignment(get_fifo_wire(fifo, "push"),
                   format("{} && {}", add_port(names_.get_host_port_name(fifo, "valid_i")), ready));
    add_assignment(get_fifo_wire(fifo, "data"),
                   format_zero_extension(add_port(names_.get_host_port_name(fifo, "data_i"), width), width, 32));
    add_assignment(get_fifo_wire(fifo, "close"), add_port(names_.get_host_port_name(fifo, "close_i")));
  }
}

void TopWriter::write_text_transmitter() {
  add_instance("kumiko_uart_transmitter", {{"DIVISOR", to_string(hardware_.get_uart_divisor())}}, "transmitter",
               {{"slot_o", add_wire("slot")},
                {"send_i", "!console_empty"},
                {"byte_i", "console_item"},
                {"tx_o", add_port("uart_tx_o")}});
  add_assignment("console_pop", "slot && !console_empty && !reset");
}

std::string TopWriter::format_load_enable(unsigned memory) const {
  return hardware_.loader ? format("load_write && load_memory == 8'd{}", memory) : "1'b0";
}

void TopWriter::write_link() {
  using serial_link::Channel;
  const std::vector<Channel> channels = serial_link::list_channels(hardware_);
  const auto get_ring_wire = [](const Channel& channel, const char* signal) {
    return channel.fifo ? get_fifo_wire(*channel.fifo, signal) : format("console_{}", signal);
  };
  const auto concatenate_signal = [&](const char* signal) {
    return concatenate_items(channels, [&](const Channel& channel) { return get_ring_wire(channel, signal); });
  };
  if (hardware_.console_depth == 0) {
    for (const auto& [signal, width] : {std::pair("item", 8U), {"positions", 32U}, {"closed", 1U}})
      add_assignment(add_wire(get_ring_wire(channels[0], signal), width), format("{}'d0", width));
    add_assignment(add_wire("console_empty"), "1'b1");
    add_optional_wire("console_link", 3);
    add_optional_wire("console_pop");
  }
  // The serial link accesses a ring buffer directly, so its FIFO ports on the host's side are tied off.
  for (const Channel& channel : channels) {
    if (!channel.fifo) continue;
    for (const char* signal : channel.to_host ? std::vector{"pop"} : std::vector{"push", "close"})
      add_assignment(get_ring_wire(channel, signal), "1'b0");
    if (!channel.to_host) add_assignment(get_ring_wire(channel, "data"), "32'd0");
  }
  const auto format_word = [&](const Channel& channel) -> std::string {
    if (!channel.to_host) return "32'd0";
    return channel.fifo ? format_item_word(*channel.fifo) : "{24'd0, console_item}";
  };
  const auto get_position_bits = [](const Channel& channel) { return std::bit_width(channel.depth); };
  constexpr unsigned kMinGapSlots = 16;
  constexpr unsigned kBaudPerGapSlot = 2500;  // So a gap is at least 4 ms.
  const bool has_counters = hardware_.counter_bits > 0;
  const bool sends_video = hardware_.devices.video.htu.has_value();
  add_instance(
      "kumiko_link",
      {{"DIVISOR", to_string(hardware_.get_uart_divisor())},
       {"GAP_BITS", to_string(std::bit_width(std::max(kMinGapSlots, hardware_.uart_baud / kBaudPerGapSlot)))},
       {"CHANNELS", to_string(channels.size())},
       {"TO_HOST", concatenate_items(channels, [](const Channel& channel) { return format_flag(channel.to_host); })},
       {"LAST_LANES",
        concatenate_items(channels, [](const Channel& channel) { return format("2'd{}", channel.word_bytes - 1); })},
       {"POSITION_BITS", to_string(std::max(1U, get_position_bits(std::ranges::max(channels, {}, get_position_bits))))},
       {"UNFRAMED_TEXT", format_flag(!hardware_.has_host_fifos())},
       {"COUNTERS", format_flag(has_counters)},
       {"LOADER", format_flag(hardware_.loader)},
       {"STARTS_HELD", format_flag(hardware_.waits_for_loader())},
       {"DESIGN_ID", format_hex_literal(32, hardware_.id)}},
      "link",
      {{"rx_i", add_port("uart_rx_i")},
       {"tx_o", add_port("uart_tx_o")},
       {"rings_o", concatenate_signal("link")},
       {"address_o", add_optional_wire("link_address", 16)},
       {"lane_o", add_optional_wire("link_lane", 2)},
       {"byte_o", add_optional_wire("link_byte", 8)},
       {"positions_i", concatenate_signal("positions")},
       {"closed_i", concatenate_signal("closed")},
       {"words_i", concatenate_items(channels, format_word)},
       {"text_empty_i", "console_empty"},
       {"text_pop_o", "console_pop"},
       {"done_i", sends_video ? "done && !htu_busy && !htu_valid" : "done"},
       {"failed_i", "failed"},
       {"counter_byte_i", has_counters ? "counter_byte" : "8'd0"},
       {"halt_o", add_wire("halt")},
       {"hold_o", add_optional_wire("hold")},
       {"load_write_o", add_optional_wire("load_write")},
       {"load_memory_o", add_optional_wire("load_memory", 8)},
       {"load_o", add_optional_wire("load", 30)}},
      "board_reset");
}

}  // namespace kumiko::top
