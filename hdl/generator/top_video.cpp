// Writes kumiko_top's video units.
#include "hdl/generator/top_writer.hpp"
#include "machine/memory_map.hpp"

namespace kumiko::top {
namespace {

using fmt::format;
using std::to_string;

Bindings make_frame_parameters(const Hardware& hardware) {
  const Video& video = hardware.devices.video;
  return {{"WIDTH", to_string(video.width)},
          {"HEIGHT", to_string(video.height)},
          {"CHANNELS", to_string(video.channels)},
          {"ROWS", to_string(video.rows)},
          {"BYTES", to_string(video.get_buffer_bytes())},
          {"BANKS", to_string(hardware.shared_banks)},
          {"WORD_BYTES", to_string(hardware.shared_word_bytes)}};
}

}  // namespace

// With a UART, pixels arrive through a FIFO of the serial link, in complete frames.
void TopWriter::write_hru(unsigned fifo) {
  const Video& video = hardware_.devices.video;
  Bindings ports;
  if (hardware_.is_video_port(fifo)) {
    ports = {{"tdata_i", add_port("hru_tdata_i", 8 * video.channels)},
             {"tvalid_i", add_port("hru_tvalid_i")},
             {"tready_o", add_port("hru_tready_o")},
             {"tuser_i", add_port("hru_tuser_i")},
             {"input_ended_i", add_port("hru_ended_i")}};
    unused_.push_back(add_port("hru_tlast_i"));
  } else {
    add_instance("kumiko_stream_out", {}, "hru_stream",
                 {{"empty_i", get_fifo_wire(fifo, "empty")},
                  {"closed_i", get_fifo_wire(fifo, "closed")},
                  {"pop_o", get_fifo_wire(fifo, "pop")},
                  {"valid_o", add_wire("hru_valid")},
                  {"ready_i", add_wire("hru_ready")},
                  {"ended_o", add_wire("hru_input_ended")}});
    ports = {{"tdata_i", get_fifo_wire(fifo, "item")},
             {"tvalid_i", "hru_valid"},
             {"tready_o", "hru_ready"},
             {"tuser_i", "1'b1"},
             {"input_ended_i", "hru_input_ended"}};
  }

  std::vector<unsigned> cores;
  for (unsigned core = 0; core < hardware_.cores.size(); ++core)
    if (hardware_.cores[core].events.trigger == Trigger::Hru) cores.push_back(core);
  add_assignment(add_wire("hru_asleep", static_cast<unsigned>(cores.size())), concatenate_core_wires(cores, "asleep"));
  add_assignment(add_wire("hru_stopped", static_cast<unsigned>(cores.size())),
                 concatenate_core_wires(cores, "stopped"));
  ports.insert(ports.end(), {{"bank_requests_i", "bank_requests"},
                             {"bank_data_o", add_optional_wire("hru_bank_data", 8 * video.stripe_bytes)},
                             {"select_i", get_select_wire(memory_map::kVideo)},
                             {"running_i", "running"},
                             {"data_o", device_outputs_[std::nullopt].data.emplace_back(add_wire("hru_word", 32))},
                             {"pending_i", format("|({} & ~hru_stopped)", concatenate_core_wires(cores, "pending"))},
                             {"finished_i",
                              format("&(hru_asleep | hru_stopped) && |hru_asleep{}", video.htu ? " && !htu_busy" : "")},
                             {"block_o", add_wire("hru_block")},
                             {"ended_o", add_wire("hru_ended")},
                             {"update_o", add_optional_wire("hru_update")},
                             {"delayed_o", add_optional_wire("hru_lagging")}});
  Bindings parameters = make_frame_parameters(hardware_);
  parameters.insert(parameters.end(), {{"DELAY", to_string(video.delay)}, {"AUTOMATIC", format_flag(video.automatic)}});
  add_instance("kumiko_hru", parameters, "hru", append_bus_ports(ports));
}

void TopWriter::write_htu(unsigned fifo) {
  const Video& video = hardware_.devices.video;
  const unsigned width = 8 * video.channels;
  Bindings ports;
  if (hardware_.is_video_port(fifo)) {
    ports = {{"tdata_o", add_port("htu_tdata_o", width)},
             {"tvalid_o", add_port("htu_tvalid_o")},
             {"tready_i", add_port("htu_tready_i")},
             {"tuser_o", add_port("htu_tuser_o")},
             {"tlast_o", add_port("htu_tlast_o")}};
  } else {
    ports = {{"tdata_o", add_wire("htu_pixel", width)},
             {"tvalid_o", add_wire("htu_valid")},
             {"tready_i", "!" + get_fifo_wire(fifo, "full")},
             {"tuser_o", add_optional_wire("htu_first")},
             {"tlast_o", add_optional_wire("htu_last")}};
    add_assignment(get_fifo_wire(fifo, "push"), "htu_valid && !" + get_fifo_wire(fifo, "full"));
    add_assignment(get_fifo_wire(fifo, "data"), format_zero_extension("htu_pixel", width, 32));
    add_assignment(get_fifo_wire(fifo, "close"), "1'b0");
  }
  ports.insert(ports.end(), {{"bank_requests_i", "bank_requests"},
                             {"bank_wait_o", add_optional_wire("htu_bank_wait", hardware_.shared_banks)},
                             {"bank_data_o", add_optional_wire("htu_bank_data", 8 * video.stripe_bytes)},
                             {"select_i", get_select_wire(memory_map::kVideo)},
                             {"wait_o", device_outputs_[std::nullopt].waits.emplace_back(add_wire("htu_wait"))},
                             {"update_i", video.hru ? "hru_update" : "1'b0"},
                             {"delayed_i", video.hru ? "hru_lagging" : "1'b0"},
                             {"busy_o", add_optional_wire("htu_busy")}});
  add_instance("kumiko_htu", make_frame_parameters(hardware_), "htu", append_bus_ports(ports));
}

}  // namespace kumiko::top
