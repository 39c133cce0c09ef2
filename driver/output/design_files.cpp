// The files of a design in an output directory: generates them, and reads them back.
#include "driver/output/design_files.hpp"

#include "boards/board_file.hpp"
#include "boards/families/registry.hpp"
#include "boards/tool_files.hpp"
#include "compiler/compiler.hpp"
#include "hdl/generator/generator.hpp"
#include "hdl/generator/top_module.hpp"
#include "hdl/generator/verilog_text.hpp"
#include "machine/json/hardware_json.hpp"
#include "support/error.hpp"

namespace kumiko::driver {
namespace fs = std::filesystem;

HdlFiles make_hdl_files(const Design& design) {
  HdlFiles files{generate_verilog(design.hardware), generate_memory_images(design.hardware, design.program)};
  const InstanceNames names(design.hardware);
  for (unsigned core_index = 0; core_index < design.hardware.cores.size(); ++core_index)
    if (design.hardware.cores[core_index].data.init_source == InitSource::Loader)
      files.images.erase(names.get_image_name(core_index, "data"));
  for (unsigned bank = 0; bank < design.hardware.shared_banks; ++bank)
    if (design.hardware.shared.init_source == InitSource::Loader)
      files.images.erase(get_shared_image_name(design.hardware, bank));
  return files;
}

FileSet make_firmware_files(const Design& design) {
  FileSet files;
  for (auto& [name, contents] : generate_memory_images(design.hardware, design.program))
    files["hdl/" + name] = std::move(contents);
  const InstanceNames names(design.hardware);
  for (unsigned core_index = 0; core_index < design.program.cores.size(); ++core_index) {
    if (design.program.cores[core_index].logic) {
      files["firmware/" + names.cores[core_index] + ".txt"] = design.program.cores[core_index].report;
      continue;
    }
    files["firmware/" + names.cores[core_index] + ".elf"] = design.program.cores[core_index].elf;
    files["firmware/" + names.cores[core_index] + ".lst"] = compiler::format_listing(design.program, core_index);
  }
  return files;
}

FileSet make_hardware_files(const Design& design) {
  FileSet files = {{"board.toml", design.hardware.board.file}};
  const FileSet verilog = generate_exported_verilog(design.hardware);
  for (const auto& [name, contents] : verilog) files["hdl/" + name] = contents;
  if (design.hardware.board.chip) files.merge(make_tool_files(design.hardware, verilog));
  return files;
}

FileSet make_design_files(const Design& design) {
  FileSet files = make_hardware_files(design);
  files.merge(make_firmware_files(design));
  files["hardware.json"] = serialize_hardware(design.hardware);
  return files;
}

Hardware read_hardware(const fs::path& path) {
  const fs::path file = path / "hardware.json";
  if (!fs::is_regular_file(file))
    throw InputError("{} has no hardware.json; name the directory that `kumiko synth` wrote", path.string());
  const Board board = load_board(path / "board.toml");
  const std::string text = read_text_file(file, 16 << 20);
  try {
    return parse_hardware(text, board);
  } catch (const std::exception& error) {
    throw InputError("{}: {}", file.string(), error.what());
  }
}

Hardware read_hardware(const OutputDirectory& directory) {
  const fs::path& path = directory.get_path();
  if (!directory.get_manifest().is_complete)
    throw InputError("{} is incomplete, because a command was killed while it wrote there; build or synthesise again",
                     path.string());
  Hardware hardware = read_hardware(path);
  if (directory.get_manifest().lists_file("hardware.json") && !directory.owns_file("hardware.json"))
    throw InputError("{} has changed since the design was built; delete it, and build or synthesise again",
                     (path / "hardware.json").string());
  return hardware;
}

Hardware read_board_design(const fs::path& path, CommandFiles command_files, const Reporter& reporter) {
  const OutputDirectory directory(path, OutputDirectory::Access::Read, reporter);
  directory.add_as_inputs(command_files);
  return read_hardware(directory);
}

Design make_stub_design(const Hardware& hardware) {
  Design design{{.devices = hardware.devices}, hardware};
  for (const FifoHardware& fifo : hardware.fifos) design.program.fifos.push_back(fifo.declaration);
  if (const Video& video = hardware.devices.video; video.is_used())
    design.program.parameters = {
        {"__IMAGE_WIDTH", video.width}, {"__IMAGE_HEIGHT", video.height}, {"__IMAGE_CHANNELS", video.channels}};
  return design;
}

std::string get_bitstream_name(const Hardware& hardware) {
  return get_bitstream_name(hardware.board.chip.value_or(Chip{}));
}

std::string format_stamp(const Hardware& hardware) { return fmt::format("{}\n", hardware.id); }

void check_synthesis(const OutputDirectory& directory, const Hardware& hardware) {
  const fs::path& path = directory.get_path();
  if (!hardware.board.chip)
    throw InputError("{} is for the board `{}`, which has no chip", path.string(), hardware.board.name);
  if (directory.has_contents(kBitstreamStamp, format_stamp(hardware))) return;
  const fs::path bitstream = path / get_bitstream_name(hardware);
  if (!fs::exists(bitstream)) throw InputError("there is no {}; `kumiko synth` makes it", bitstream.string());
  throw InputError("{} is of an earlier design than hardware.json; `kumiko synth` makes it anew", bitstream.string());
}

fs::path find_bitstream(const OutputDirectory& directory, const Hardware& hardware) {
  check_synthesis(directory, hardware);
  const std::string name = get_bitstream_name(hardware);
  fs::path bitstream = directory.get_path() / name;
  const bool can_update = get_fpga_family(hardware.board.chip.value_or(Chip{})).can_patch_bitstream();
  if (!fs::exists(bitstream))
    throw InputError("there is no {} of the latest firmware; `kumiko synth` makes it{}", bitstream.string(),
                     can_update ? ", and so does `kumiko update`" : "");
  if (!directory.owns_file(name))
    throw InputError("{} was not made from this design by Kumiko or build.sh; delete it, and run `kumiko synth`",
                     bitstream.string());
  return bitstream;
}

}  // namespace kumiko::driver
