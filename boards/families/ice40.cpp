// Lattice iCE40, with nextpnr and IceStorm.
#include "boards/families/ice40.hpp"

#include <algorithm>
#include <array>
#include <regex>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "boards/families/ice40_bitstream.hpp"
#include "support/process.hpp"

namespace kumiko {

namespace {

bool is_ice40_ultra(const Chip& chip) { return chip.device.starts_with('u'); }

}  // namespace

Ice40Family::Ice40Family()
    : NextpnrFamily(
          {.name = "ice40",
           .chip_noun = "an iCE40",
           .toolchain = "nextpnr-ice40 and IceStorm (Debian: nextpnr-ice40, fpga-icestorm)",
           .constraints_file = "pins.pcf",
           .bitstream_file = "design.bin",
           .primitive_library = "+/ice40/cells_sim.v",
           .can_simulate_mapped_netlist = true,
           .requires_speed_grade = false,
           .max_spram_blocks = 4,
           .has_pull_downs = false,
           .can_program_sram_by_default = false,
           // An iCE40 has no JTAG port, and only --board selects SPI.
           .default_programmer_board = "ice40_generic",
           .sram_programming_hint = "; set the board's jumpers for SRAM, or write its flash memory with --permanent"},
          {.output_option = "--asc", .logic_cell_pattern = "ICESTORM_LC"}) {}

// The delays are fitted to nextpnr's results.
ChipArchitecture Ice40Family::make_architecture(const Chip& chip) const {
  Fabric fabric = is_ice40_ultra(chip) ? Fabric{.lut = 3.3, .carry = 0.3, .flip_flop = 3.5, .ram = 2.0}
                                       : Fabric{.lut = 1.3, .carry = 0.14, .flip_flop = 1.5, .ram = 2.0};
  fabric.lut_inputs = 4;
  fabric.has_dsp = chip.dsp_blocks > 0;
  fabric.ram_is_scarce = true;
  return {.fabric = fabric,
          .has_exact_ram_model = true,
          .has_dual_port_ram = false,
          .has_distributed_ram = false,
          .has_split_dsp = fabric.has_dsp,
          .clock_module = {.fabric_pll_type = 1, .pad_pll_type = 2}};
}

std::vector<PllOutput> Ice40Family::list_pll_outputs(double input_mhz) const {
  // The phase detector frequencies at which FILTER_RANGE increases.
  constexpr std::array kFilterThresholdsMhz = {17, 26, 44, 66, 101};
  std::vector<PllOutput> outputs;
  for (unsigned divide_in = 1; divide_in <= 16; ++divide_in) {
    const double phase_detector_mhz = input_mhz / divide_in;
    if (!is_within_range(phase_detector_mhz, 10, 133)) continue;
    const auto filter_range = static_cast<unsigned>(1 + std::ranges::count_if(kFilterThresholdsMhz, [&](int threshold) {
                                                      return phase_detector_mhz >= threshold;
                                                    }));
    for (unsigned multiply = 1; multiply <= 128; ++multiply) {
      const double vco_mhz = phase_detector_mhz * multiply;
      if (!is_within_range(vco_mhz, 533, 1066)) continue;
      for (unsigned divide_out = 2; divide_out <= 64; divide_out *= 2)
        if (is_within_range(vco_mhz / divide_out, 16, 275))
          outputs.push_back({vco_mhz / divide_out, {divide_in, multiply, divide_out, filter_range}});
    }
  }
  return outputs;
}

std::string Ice40Family::format_pin_constraint(const Chip& /*chip*/, const std::string& port, const Pin& pin) const {
  return fmt::format("set_io {}{} {}\n", select_pull_text(pin.pull, "-pullup yes ", ""), port, pin.name);
}

// nextpnr gets the frequency on its command line.
std::string Ice40Family::format_clock_constraint(double /*oscillator_hz*/) const { return ""; }

// ABC9 models the delay of carry chains, which raises Fmax by about 10%.
std::string Ice40Family::make_yosys_mapping_commands(const Chip& chip) const {
  return fmt::format("synth_ice40 -abc9 -device {}{}{}", is_ice40_ultra(chip) ? "u" : chip.device.substr(0, 2),
                     chip.dsp_blocks > 0 ? " -dsp" : "", chip.spram_blocks > 0 ? " -spram" : "");
}

// An unconnected clock enable is high. Verilator 5.006 has no default port values, but has pull-ups.
std::string Ice40Family::adapt_primitive_models(const std::string& library) const {
  return "`define NO_ICE40_DEFAULT_ASSIGNMENTS\n" +
         std::regex_replace(library, std::regex(R"(input +(\w+) `ICE40_DEFAULT_ASSIGNMENT_1)"), "input tri1 $1");
}

Command Ice40Family::make_nextpnr_command(const Chip& chip) const {
  return {"nextpnr-ice40", "--" + chip.device, "--package", chip.package, "--json", make_result_path("netlist.json"),
          "--pcf",         "../pins.pcf"};
}

Command Ice40Family::make_pack_command() const { return {"icepack", make_result_path("nextpnr.asc"), "../design.bin"}; }

std::vector<Command> Ice40Family::list_tool_probes() const {
  std::vector<Command> probes = NextpnrFamily::list_tool_probes();
  probes.push_back({"iceunpack"});
  return probes;
}

FileSet Ice40Family::make_synthesis_images(const FileSet& images) const {
  return ice40::make_placeholder_images(images);
}

// A logic cell holds a LUT, a carry and a flip-flop, so only nextpnr's packer can count them.
void Ice40Family::count_resources(SynthesisRun& run) const {
  Command command = make_timed_command(run.get_hardware());
  command.insert(command.end(), {"--pack-only", "--quiet", "--report", make_result_path("packed.json")});
  run_tool(command, run.get_hdl_directory());
  const nlohmann::json utilisation = nlohmann::json::parse(run.read_result_file("packed.json")).at("utilization");
  const auto count_cells = [&](const char* cell_type, const char* resource_name) {
    const nlohmann::json entry = utilisation.value(cell_type, nlohmann::json{{"used", 0}, {"available", 0}});
    return run.check_resource({entry.at("used"), entry.at("available")}, resource_name);
  };
  Implementation& result = run.get_result();
  result.dsp = count_cells("ICESTORM_DSP", "DSP blocks");
  result.spram = count_cells("ICESTORM_SPRAM", "SPRAM blocks");
  result.ram = count_cells("ICESTORM_RAM", "RAM blocks");
  result.logic = count_cells("ICESTORM_LC", "logic cells");
}

// count_resources() already requires nextpnr, so a missing tool is an error rather than the outcome ToolsMissing.
void Ice40Family::place_and_route(SynthesisRun& run) const { search_seeds(run); }

std::string Ice40Family::pack_bitstream(SynthesisRun& run, const std::string& routed_design) const {
  run.get_result().artifacts[kRoutedDesign] = routed_design;
  return patch_bitstream(routed_design, run.get_files().images, run.get_hardware());
}

std::string Ice40Family::patch_bitstream(const std::string& routed_design, const FileSet& images,
                                         const Hardware& hardware) const {
  return ice40::pack_with_images(routed_design, images, hardware);
}

}  // namespace kumiko
