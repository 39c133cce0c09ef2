// Writes kumiko_top's shared memory, and connects the processes and the video buffers to it.
#include "hdl/generator/top_writer.hpp"
#include "machine/serial_link.hpp"

namespace kumiko::top {

using fmt::format;
using std::to_string;

Bindings TopWriter::connect_memory_port(unsigned index) {
  constexpr unsigned kSlotBits = 7;
  const unsigned word_bits = 8 * hardware_.shared_word_bytes;
  const auto connect_input = [&](const char* signal, unsigned width) {
    return hardware_.cores[index].memory_port ? add_wire(get_core_wire(index, signal), width) : format("{}'d0", width);
  };
  return {{"memory_slot_i", connect_input("memory_slot", kSlotBits)},
          {"memory_request_o", add_optional_wire(get_core_wire(index, "memory_request"), get_request_bits(hardware_))},
          {"memory_ready_i", connect_input("memory_ready", 1)},
          {"memory_data_i", connect_input("memory_data", word_bits)}};
}

void TopWriter::write_shared_memory() {
  const Video& video = hardware_.devices.video;
  if (hardware_.memory_ports == 0 && !video.is_used()) return;
  const unsigned banks = hardware_.shared_banks;
  const unsigned request_bits = banks * get_request_bits(hardware_);
  add_optional_wire("bank_requests", request_bits);
  if (hardware_.memory_ports == 0) return add_assignment("bank_requests", format("{}'d0", request_bits));

  std::vector<unsigned> processes;
  for (unsigned process = 0; process < hardware_.cores.size(); ++process)
    if (hardware_.cores[process].memory_port) processes.push_back(process);
  std::vector<std::string> video_data;
  if (video.hru) video_data.emplace_back("hru_bank_data");
  if (video.htu) video_data.emplace_back("htu_bank_data");
  const Memory& memory = hardware_.shared;
  add_instance(
      "kumiko_shared_memory",
      {{"PORTS", to_string(processes.size())},
       {"BANKS", to_string(banks)},
       {"WORD_BYTES", to_string(hardware_.shared_word_bytes)},
       {"BYTES", to_string(memory.bytes)},
       {"STYLE", format_ram_style(memory.storage)},
       {"HAS_IMAGE", format_flag(memory.is_preloaded())},
       {"AWAITS_LOAD", format_flag(memory.init_source == InitSource::Loader)},
       {"LOADER", format_flag(hardware_.loader && memory.is_preloaded())},
       {"VIDEO", format_flag(video.is_used())}},
      "shared",
      {{"slots_o", concatenate_core_wires(processes, "memory_slot")},
       {"requests_i", concatenate_core_wires(processes, "memory_request")},
       {"ready_o", concatenate_core_wires(processes, "memory_ready")},
       {"data_o", concatenate_core_wires(processes, "memory_data")},
       {"load_i", hardware_.loader ? format("{{{}, load}}", format_load_enable(serial_link::kSharedMemory)) : "31'd0"},
       {"bank_requests_o", "bank_requests"},
       {"video_wait_i", video.htu ? "htu_bank_wait" : format("{}'d0", banks)},
       {"video_data_i", join_wires(video_data, " | ", 8 * video.stripe_bytes)}});
}

}  // namespace kumiko::top
