// Collects a design's Verilog and memory images.
#include "hdl/generator/generator.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "hdl/generator/external_module.hpp"
#include "hdl/generator/external_sources.hpp"
#include "hdl/generator/logic_module.hpp"
#include "hdl/generator/standalone.hpp"
#include "hdl/generator/top_module.hpp"
#include "hdl/generator/verilog_text.hpp"

namespace kumiko {
namespace {

// From kSparseMemoryBytes on, kumiko_ram clears the memory itself, so pages of zeros are skipped.
std::string format_memory_image(const std::string& bytes, unsigned word_bytes) {
  constexpr std::size_t kSparseMemoryBytes = 1 << 20;
  constexpr std::size_t kPageBytes = 4096;
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (std::size_t word = 0; word < bytes.size(); word += word_bytes) {
    if (bytes.size() >= kSparseMemoryBytes && word % kPageBytes == 0) {
      word = std::min(bytes.find_first_not_of('\0', word), bytes.size() - 1) / kPageBytes * kPageBytes;
      text += fmt::format("@{:x}\n", word / word_bytes);
    }
    for (std::size_t index = word + word_bytes; index-- > word;) {
      const auto byte = static_cast<unsigned char>(bytes[index]);
      text += kDigits[byte >> 4];
      text += kDigits[byte & 15];
    }
    text += '\n';
  }
  return text;
}

// Adds the modules that `text` instantiates, recursively.
void add_instantiated_modules(const std::string& text, const FileSet& library, FileSet& files) {
  for (const auto& [file, contents] : library) {
    const std::string start_of_instance = "  " + file.substr(0, file.find('.')) + " ";
    if (text.find(start_of_instance) != std::string::npos && files.emplace(file, contents).second)
      add_instantiated_modules(contents, library, files);
  }
}

}  // namespace

FileSet generate_verilog(const Hardware& hardware) {
  const std::string top = generate_top_module(hardware).text;
  FileSet files = {{"kumiko_top.v", top}};
  const FileSet library = get_rtl_library();
  add_instantiated_modules(top, library, files);
  const InstanceNames names(hardware);
  for (unsigned index = 0; index < hardware.cores.size(); ++index) {
    if (!hardware.cores[index].logic) continue;
    const std::string& text = files[fmt::format("{}{}.v", kLogicModulePrefix, names.cores[index])] =
        generate_logic_module(hardware, index);
    add_instantiated_modules(text, library, files);
  }
  files.merge(merge_external_sources(hardware));
  return files;
}

FileSet generate_external_bench_files(const Hardware& hardware, unsigned process) {
  FileSet files = hardware.cores[process].netlist->external_module->files;
  files["kumiko_bench.sv"] = generate_external_bench(hardware, process);
  add_instantiated_modules(files["kumiko_process.v"] = generate_external_wrapper(hardware, process), get_rtl_library(),
                           files);
  return files;
}

FileSet generate_exported_verilog(const Hardware& hardware) {
  FileSet files = generate_verilog(hardware);
  if (!hardware.standalone) return files;
  files[fmt::format("{}.v", kInnerTop)] = generate_top_module(hardware, kInnerTop).text;
  add_instantiated_modules(files["kumiko_top.v"] = generate_standalone_module(hardware), get_rtl_library(), files);
  return files;
}

FileSet generate_memory_images(const Hardware& hardware, const Program& program) {
  const InstanceNames names(hardware);
  FileSet files;
  for (unsigned index = 0; index < hardware.cores.size(); ++index) {
    const CoreHardware& core = hardware.cores[index];
    const Firmware& firmware = program.cores.at(index);
    if (core.logic) continue;
    if (!core.flat)
      files[names.get_image_name(index, "code")] = format_memory_image(make_code_contents(core, firmware), 4);
    if (core.data.is_preloaded())
      files[names.get_image_name(index, "data")] =
          format_memory_image(make_data_contents(core, firmware), core.get_memory_word_bytes());
    if (core.boot_bytes > 0)
      files[names.get_image_name(index, "boot")] = format_memory_image(make_boot_contents(core, firmware), 1);
  }
  if (hardware.shared.bytes == 0 || !hardware.shared.is_preloaded()) return files;
  const std::string contents = make_shared_contents(hardware, program);
  const std::size_t word_bytes = hardware.shared_word_bytes;
  for (unsigned bank = 0; bank < hardware.shared_banks; ++bank) {
    std::string words;
    for (std::size_t offset = bank * word_bytes; offset < contents.size(); offset += hardware.shared_banks * word_bytes)
      words.append(contents, offset, word_bytes);
    files[get_shared_image_name(hardware, bank)] = format_memory_image(words, hardware.shared_word_bytes);
  }
  return files;
}

}  // namespace kumiko
