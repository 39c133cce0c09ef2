// Writes kumiko_top's FIFOs, and connects the cores to them.
#include <algorithm>
#include <bit>

#include "hdl/generator/top_writer.hpp"

namespace kumiko::top {

using fmt::format;
using std::to_string;

namespace {

// Returns a wire of the sending or of the receiving side of a FIFO, such as fifo0_push_mask.
std::string get_side_wire(const FifoEndpoint& endpoint, std::string_view signal) {
  return get_fifo_wire(endpoint.fifo, format("{}_{}", endpoint.sends ? "push" : "pop", signal));
}

std::string get_move_wire(const FifoEndpoint& endpoint) {
  return get_fifo_wire(endpoint.fifo, endpoint.sends ? "push" : "pop");
}

unsigned get_lane_bits(const FifoHardware& fifo) { return static_cast<unsigned>(std::countr_zero(fifo.lanes)); }

}  // namespace

void TopWriter::add_fifo(const std::string& prefix, const std::string& name, const FifoHardware& fifo,
                         const std::string& data) {
  const FifoDeclaration& declaration = fifo.declaration;
  const unsigned width = fifo.width;
  Bindings parameters = {{"WIDTH", to_string(width)}, {"DEPTH", to_string(fifo.words)}};
  Bindings ports = {{"push_i", add_wire(prefix + "push")},
                    {"data_i", data},
                    {"close_i", add_wire(prefix + "close")},
                    {"full_o", add_optional_wire(prefix + "full")},
                    {"closed_o", add_optional_wire(prefix + "closed")},
                    {"pop_i", add_wire(prefix + "pop")},
                    {"data_o", add_wire(prefix + "item", width)},
                    {"empty_o", add_optional_wire(prefix + "empty")}};
  if (declaration.kind == FifoDeclaration::Kind::Signal) {
    add_instance("kumiko_signal", parameters, name, ports, "warm_reset");
    return;
  }
  parameters.emplace_back("STYLE", format_ram_style(fifo.storage));
  ports.emplace_back("level_o", add_optional_wire(prefix + "level", std::bit_width(fifo.words)));
  if (declaration.has_marks) {
    ports.emplace_back("skip_i", prefix + "skip");
    add_instance("kumiko_marked_fifo", parameters, name, ports, "warm_reset");
    return;
  }
  if (declaration.has_host_endpoint() && hardware_.has_link()) {
    parameters.emplace_back("TO_HOST", format_flag(!declaration.receiver));
    ports.insert(ports.end(), {{"link_i", add_wire(prefix + "link", 3)},
                               {"link_address_i", "link_address"},
                               {"link_lane_i", "link_lane"},
                               {"link_byte_i", "link_byte"},
                               {"positions_o", add_wire(prefix + "positions", 32)}});
    add_instance("kumiko_ring", parameters, name, ports);
    return;
  }
  if (declaration.initial > 0)
    parameters.emplace_back("INITIAL", to_string(declaration.initial * declaration.get_words_per_item()));
  if (fifo.lanes > 1) {
    parameters.emplace_back("LANES", to_string(fifo.lanes));
    ports.insert(ports.end(), {{"push_mask_i", add_wire(prefix + "push_mask", fifo.lanes)},
                               {"push_lane_o", add_optional_wire(prefix + "push_lane", get_lane_bits(fifo))},
                               {"free_lanes_o", add_optional_wire(prefix + "push_available", fifo.lanes)},
                               {"pop_mask_i", add_wire(prefix + "pop_mask", fifo.lanes)},
                               {"word_o", add_optional_wire(prefix + "word", width * fifo.lanes)},
                               {"pop_lane_o", add_optional_wire(prefix + "pop_lane", get_lane_bits(fifo))},
                               {"filled_lanes_o", add_optional_wire(prefix + "pop_available", fifo.lanes)}});
  }
  add_instance(fifo.lanes > 1 ? "kumiko_wide_fifo" : "kumiko_fifo", parameters, name, ports,
               declaration.has_host_endpoint() ? "reset" : "warm_reset");
}

bool TopWriter::has_converter(unsigned fifo, bool sends) const {
  const FifoDeclaration& declaration = hardware_.fifos[fifo].declaration;
  const std::optional<unsigned> process = sends ? declaration.sender : declaration.receiver;
  return process && std::ranges::any_of(hardware_.cores[*process].endpoints, [&](const FifoEndpoint& endpoint) {
           return endpoint.fifo == fifo && endpoint.sends == sends && endpoint.bursts;
         });
}

void TopWriter::write_fifo(unsigned index) {
  const FifoHardware& fifo = hardware_.fifos[index];
  if (hardware_.is_video_port(index)) return;
  const FifoDeclaration& declaration = fifo.declaration;
  const bool from_core = declaration.sender && declaration.kind != FifoDeclaration::Kind::Video &&
                         !hardware_.cores[*declaration.sender].logic;
  std::string data =
      from_core ? get_core_wire(*declaration.sender, "data") : add_optional_wire(get_fifo_wire(index, "data"), 32);
  data = format("{}[{}:0]", data, fifo.width - 1);
  if (fifo.lanes > 1) data = format("{{{}{{{}}}}}", fifo.lanes, data);
  if (has_converter(index, true)) data = get_fifo_wire(index, "push_word");
  add_fifo(get_fifo_wire(index, ""), names_.get_fifo_name(index), fifo, data);
  for (const bool sends : {true, false})
    if (fifo.lanes > 1 && !has_converter(index, sends))
      add_assignment(get_side_wire({index, sends}, "mask"), format("{}'d0", fifo.lanes));
}

void TopWriter::write_converter(unsigned core, const FifoEndpoint& endpoint, const BurstFormat& burst_format) {
  const FifoHardware& fifo = hardware_.fifos[endpoint.fifo];
  const unsigned bytes = hardware_.cores[core].transfer_bytes;
  const bool is_wide = fifo.lanes > 1;
  const auto get_wire = [&](std::string_view signal) { return get_side_wire(endpoint, signal); };
  const auto get_common_wire = [&](std::string_view signal) { return get_fifo_wire(endpoint.fifo, signal); };
  add_instance(
      "kumiko_width_converter",
      {{"BYTES", to_string(bytes)},
       {"ITEM_BYTES", to_string(burst_format.element_bytes)},
       {"WIDTH", to_string(fifo.width)},
       {"SIGNED", format_flag(burst_format.extends_sign)},
       {"LANES", to_string(fifo.lanes)},
       {"SENDS", format_flag(endpoint.sends)}},
      get_wire("converter"),
      {{"select_i", get_wire("select")},
       {"addressed_i", get_wire("addressed")},
       {"request_i", get_core_wire(core, "burst_request")},
       {"mask_i", get_core_wire(core, "burst_mask")},
       {"data_i", get_core_wire(core, "burst_data")},
       {"status_o", add_wire(get_wire("status"), bytes + 8)},
       {"data_o", add_optional_wire(get_wire("burst_data"), 8 * bytes)},
       {"item_move_i", add_wire(get_wire("item_move"))},
       {"item_i", format("{}[{}:0]", get_core_wire(core, "data"), fifo.width - 1)},
       {"move_o", get_move_wire(endpoint)},
       {"mask_o", is_wide ? get_wire("mask") : add_optional_wire(get_wire("mask"))},
       {"word_o", add_optional_wire(get_wire("word"), fifo.width * fifo.lanes)},
       {"word_i", get_common_wire(is_wide ? "word" : "item")},
       {"available_i", is_wide ? get_wire("available") : "!" + get_common_wire(endpoint.sends ? "full" : "empty")},
       {"lane_i", is_wide ? format_zero_extension(get_wire("lane"), get_lane_bits(fifo), 5) : "5'd0"},
       {"closed_i", get_common_wire("closed")}});
}

std::string TopWriter::format_item_word(unsigned fifo) const {
  return format_zero_extension(get_fifo_wire(fifo, "item"), hardware_.fifos[fifo].width, 32);
}

std::string TopWriter::get_closed_wire(const FifoEndpoint& endpoint) const {
  return endpoint.sends && hardware_.fifos[endpoint.fifo].declaration.has_marks
             ? "1'b0"
             : get_fifo_wire(endpoint.fifo, "closed");
}

Bindings TopWriter::connect_fifo_ports(unsigned index) {
  const std::vector<FifoEndpoint>& endpoints = hardware_.cores[index].endpoints;
  if (endpoints.empty())
    return {{"fifo_move_o", add_optional_wire(get_core_wire(index, "move"))},
            {"fifo_close_o", add_optional_wire(get_core_wire(index, "close"))},
            {"fifo_blocked_i", "1'b0"},
            {"fifo_closed_i", "1'b0"},
            {"fifo_items_i", "32'd0"}};
  const auto concatenate_endpoint_wires = [&](const char* sending, const char* receiving) {
    return concatenate_items(endpoints, [&](const FifoEndpoint& endpoint) {
      return get_fifo_wire(endpoint.fifo, endpoint.sends ? sending : receiving);
    });
  };
  for (const FifoEndpoint& endpoint : endpoints)
    if (!endpoint.sends) add_optional_wire(get_fifo_wire(endpoint.fifo, "skip"));
  const auto get_item_move_wire = [](const FifoEndpoint& endpoint) {
    return endpoint.bursts ? get_side_wire(endpoint, "item_move") : get_move_wire(endpoint);
  };
  return {{"fifo_move_o", concatenate_items(endpoints, get_item_move_wire)},
          {"fifo_close_o", concatenate_endpoint_wires("close", "skip")},
          {"fifo_blocked_i", concatenate_endpoint_wires("full", "empty")},
          {"fifo_closed_i",
           concatenate_items(endpoints, [&](const FifoEndpoint& endpoint) { return get_closed_wire(endpoint); })},
          {"fifo_items_i", concatenate_items(endpoints, [&](const FifoEndpoint& endpoint) {
             return endpoint.sends ? "32'd0" : format_item_word(endpoint.fifo);
           })}};
}

// Also writes the core's width converters.
Bindings TopWriter::connect_burst_ports(unsigned index) {
  const CoreHardware& core = hardware_.cores[index];
  const unsigned bytes = core.transfer_bytes;
  std::vector<std::string> statuses;
  std::vector<std::string> received_data;
  for (const FifoEndpoint& endpoint : core.endpoints) {
    if (!endpoint.bursts) continue;
    write_converter(index, endpoint, *endpoint.bursts);
    statuses.push_back(get_side_wire(endpoint, "status"));
    if (!endpoint.sends) received_data.push_back(get_side_wire(endpoint, "burst_data"));
  }
  const auto add_endpoint_wires = [&](const char* signal) {
    if (core.endpoints.empty()) return add_optional_wire(get_core_wire(index, signal));
    return concatenate_items(core.endpoints, [&](const FifoEndpoint& endpoint) {
      return add_optional_wire(get_side_wire(endpoint, signal));
    });
  };
  return {{"burst_select_o", add_endpoint_wires("select")},
          {"burst_addressed_o", add_endpoint_wires("addressed")},
          {"burst_request_o", add_optional_wire(get_core_wire(index, "burst_request"))},
          {"burst_mask_o", add_optional_wire(get_core_wire(index, "burst_mask"), bytes)},
          {"burst_data_o", add_optional_wire(get_core_wire(index, "burst_data"), 8 * bytes)},
          {"burst_status_i", join_wires(statuses, " | ", bytes + 8)},
          {"burst_data_i", join_wires(received_data, " | ", 8 * bytes)}};
}

}  // namespace kumiko::top
