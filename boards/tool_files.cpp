// Generates the constraints and scripts that the FPGA tools read.
#include "boards/tool_files.hpp"

#include <fmt/core.h>

#include "boards/families/registry.hpp"
#include "machine/devices/top_ports.hpp"
#include "support/verilog_sources.hpp"

namespace kumiko {
namespace {

std::string make_constraints(const Hardware& hardware, const FpgaFamily& family) {
  const Board& board = hardware.board;
  std::string text = fmt::format("# The pins of kumiko_top on {}. Its clock runs at {:g} MHz.\n", board.name,
                                 hardware.clock.get_mhz());
  for (const auto& [port, pin] : list_port_pins(hardware)) text += family.format_pin_constraint(*board.chip, port, pin);
  return text + family.format_clock_constraint(board.oscillator_hz);
}

std::string make_build_script(const Hardware& hardware, const FpgaFamily& family) {
  return fmt::format(R"(#!/bin/sh
# Makes {0} with {1}. It fails, and leaves no bitstream, unless timing is met.
set -eu
cd "$(dirname "$0")/hdl"
mkdir -p ../synthesis
rm -f ../{0} ../{2}
# Yosys's ABC fails if the path of its temporary directory has a space or a quote.
unset TMPDIR
{3}echo {4} >../{2}
)",
                     family.get_spec().bitstream_file, family.get_spec().toolchain, kBitstreamStamp,
                     family.make_build_steps(hardware), hardware.id);
}

}  // namespace

std::string get_bitstream_name(const Chip& chip) {
  return std::string(get_fpga_family(chip).get_spec().bitstream_file);
}

std::string make_yosys_read_commands(const FileSet& verilog_files) {
  std::string commands;
  for (const std::string& name : verilog::list_sources(verilog_files))
    commands += fmt::format("read_verilog -defer {}{}\n", verilog::is_systemverilog_name(name) ? "-sv " : "", name);
  return commands;
}

std::string make_yosys_synthesis_commands(const Chip& chip, const FileSet& verilog_files) {
  // The module's own file says why it stays a black box until the rest is mapped.
  constexpr const char* kSplitDspFile = "kumiko_byte_products.v";
  FileSet inferred_files = verilog_files;
  const bool splits_dsp = chip.architecture.has_split_dsp && inferred_files.erase(kSplitDspFile) > 0;
  return fmt::format(
      "{}{}{} -top kumiko_top\n{}{}", splits_dsp ? fmt::format("read_verilog -lib {}\n", kSplitDspFile) : "",
      make_yosys_read_commands(inferred_files), get_fpga_family(chip).make_yosys_mapping_commands(chip),
      splits_dsp ? fmt::format("techmap -D KUMIKO_SB_MAC16 -map {}\n", kSplitDspFile) : "", kDeleteNonPhysicalCells);
}

FileSet make_tool_files(const Hardware& hardware, const FileSet& verilog_files) {
  const Chip& chip = *hardware.board.chip;
  const FpgaFamily& family = get_fpga_family(chip);
  const FamilySpec& spec = family.get_spec();
  FileSet files = family.make_tool_scripts(chip, verilog_files);
  files[std::string(spec.constraints_file)] = make_constraints(hardware, family);
  files["synthesis.ys"] = fmt::format(
      "{}tee -q -o ../synthesis/cells.txt stat -top kumiko_top\n"
      "tee -q -o ../synthesis/cells.json stat -json -top kumiko_top\n{} {}\n",
      make_yosys_synthesis_commands(chip, verilog_files), spec.netlist_writer, make_result_path(spec.netlist_file));
  files["build.sh"] = make_build_script(hardware, family);
  return files;
}

}  // namespace kumiko
