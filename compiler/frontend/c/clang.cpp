// Runs clang on a program's C, C++ and assembly files, and on the libraries of firmware/.
#include "compiler/frontend/c/clang.hpp"

#include <fstream>

#include <fmt/format.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "compiler/basic/compile_error.hpp"
#include "compiler/basic/source_kind.hpp"
#include "compiler/codegen/unroll_heuristics.hpp"
#include "compiler/frontend/c/c_bindings.hpp"
#include "compiler/frontend/c/c_module.hpp"
#include "compiler/frontend/c/shift_jis.hpp"
#include "machine/memory_map.hpp"
#include "support/parallel.hpp"
#include "support/process.hpp"

namespace kumiko::compiler {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kMaxCSourceBytes = 64 << 20;

std::string make_macro(std::string_view name, const auto& value) { return fmt::format("-D{}={}", name, value); }

void append_arguments(std::vector<std::string>& command, const std::vector<std::string>& arguments) {
  command.insert(command.end(), arguments.begin(), arguments.end());
}

// clang writes one path per line, and escapes backslashes and quotes.
std::vector<std::string> read_header_list(const fs::path& list) {
  std::vector<std::string> headers;
  std::ifstream lines(list);
  for (std::string line; std::getline(lines, line);) {
    std::string& header = headers.emplace_back();
    for (std::size_t index = 0; index < line.size(); ++index) header += line[line[index] == '\\' ? ++index : index];
  }
  return headers;
}

std::string format_overlay(const std::map<std::string, std::string>& substitutes) {
  llvm::vfs::YAMLVFSWriter overlay;
  overlay.setUseExternalNames(false);
  for (const auto& [path, substitute] : substitutes)
    overlay.addFileMapping(fs::absolute(path).lexically_normal().string(), substitute);
  std::string text;
  llvm::raw_string_ostream stream(text);
  overlay.write(stream);
  return text;
}

}  // namespace

CTools get_c_tools() {
  return {"clang-19",
          KUMIKO_PICOLIBC "/include",
          KUMIKO_LIBCXX_HEADERS,
          {KUMIKO_PICOLIBC "/lib/release/rv32im/ilp32/libc.a", KUMIKO_LIBGCC}};
}

Clang::Clang(const CCompileRequest& request, const Options& options, const FileSet& firmware_sources)
    : request_(request), optimises_(options.optimises) {
  for (const auto& [name, text] : add_register_header(firmware_sources))
    if (name.ends_with(".h") || name.ends_with(".c") || name.ends_with(".cpp")) add_file(name, text);
  // clang-format off
  common_flags_ = {
      "--target=riscv32-unknown-elf", "-march=rv32im", "-mabi=ilp32", "-mtune=rocket", "-O2",
      "-mllvm", fmt::format("-unroll-full-max-count={}", kMaxEarlyUnrollCount),
      "-ftls-model=local-exec", "-nostdlibinc", "-isystem", get_c_tools().headers, "-isystem", directory_.get_path(),
      "-fdebug-compilation-dir=" + (options.source_directory.empty() ? "." : options.source_directory),
      fmt::format("-ffile-prefix-map={}={}", directory_.get_path().string(), kFirmwareHeaderDirectory),
      make_macro("__KUMIKO__", 1), make_macro("__FPGA", options.target == Target::Fpga ? 1 : 0),
      make_macro("__CLOCK_HZ", options.clock_hz), make_macro("__LEDS", options.led_count),
      make_macro("__SWITCHES", options.switch_count), make_macro("__DIGITS", options.digit_count), "-c", "-o", "-"};
  // clang-format on
  for (const fs::path& directory : request.include_directories) append_arguments(source_flags_, {"-I", directory});
  for (const auto& [name, value] : request.defines) source_flags_.push_back(make_macro(name, value));
  source_flags_.emplace_back("-gdwarf-4");
}

void Clang::add_flags(const ExtraFlags& flags) {
  append_arguments(common_flags_, flags.common);
  append_arguments(c_flags_, flags.c_only);
  append_arguments(source_flags_, flags.user_sources);
}

// The command's last argument is the file.
Clang::Command Clang::make_command(const fs::path& file, const Command& flags) const {
  Command command = {get_c_tools().compiler};
  switch (get_source_kind(file)) {
    case SourceKind::Cxx:
      for (const char* header : {"iostream", "fstream", "sstream", "iomanip"})
        add_file(fmt::format("cxx/{}", header), "#error \"a core has no C++ I/O streams; use <cstdio>\"\n");
      append_arguments(command, {"-isystem", directory_.get_path() / "cxx"});
      // libc++'s headers wrap the C library's, so they come first.
      append_arguments(command,
                       {"-xc++", "-std=gnu++20", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-isystem",
                        get_c_tools().cxx_headers, "-include", directory_.get_path() / "cxx_config.h"});
      break;
    case SourceKind::Assembly:
      append_arguments(command,
                       {file.extension() == ".s" ? "-xassembler" : "-xassembler-with-cpp", "-Qunused-arguments"});
      break;
    default: command.emplace_back("-xc"); append_arguments(command, c_flags_);
  }
  append_arguments(command, common_flags_);
  append_arguments(command, flags);
  command.push_back(file.string().starts_with('-') || file.string().starts_with('@') ? "." / file : file);
  return command;
}

// Returns true if `path` needs a substitute file that clang has not been given yet.
bool Clang::add_input_file(const std::string& path) {
  const CTools tools = get_c_tools();
  const bool is_system_header = path.starts_with(tools.headers) || path.starts_with(tools.cxx_headers) ||
                                path.starts_with(directory_.get_path().string()) ||
                                path.find("/lib/clang/") != std::string::npos;
  if (is_system_header || !input_files_.insert(path).second) return false;
  const std::string text = protect_shift_jis(path, read_text_file(path, kMaxCSourceBytes));
  if (read_file(path).ends_with(text)) return false;
  const std::string substitute = fmt::format("substitute_{}", substitutes_.size());
  add_file(substitute, text);
  substitutes_[path] = directory_.get_path() / substitute;
  add_file("overlay.yaml", format_overlay(substitutes_));
  return true;
}

// Only clang knows which headers a source includes, so it runs again if one of them turns out to need a substitute.
std::vector<std::string> Clang::run_commands(const std::vector<Command>& commands, std::string& messages) {
  std::vector<ProcessResult> results(commands.size());
  const fs::path header_list = directory_.get_path() / "headers.txt";
  for (bool has_new_substitutes = true; std::exchange(has_new_substitutes, false);) {
    for_each_in_parallel(commands.size(), [&](std::size_t index) {
      Command command = commands[index];
      append_arguments(
          command, {"-Xclang", "-header-include-file", "-Xclang", fmt::format("{}{}", header_list.string(), index)});
      if (!substitutes_.empty()) append_arguments(command, {"-ivfsoverlay", directory_.get_path() / "overlay.yaml"});
      results[index] = run_process(command);
    });
    for (std::size_t index = 0; index < commands.size(); ++index)
      for (const std::string& header : read_header_list(fmt::format("{}{}", header_list.string(), index)))
        has_new_substitutes = add_input_file(header) || has_new_substitutes;
  }
  std::vector<std::string> outputs;
  for (ProcessResult& result : results) {
    if (result.status > kSignalStatusBase) throw_tool_failure(get_c_tools().compiler, result);
    messages += result.errors;
    if (result.status == 0) outputs.push_back(std::move(result.output));
  }
  if (outputs.size() < results.size()) throw CompileError(messages);
  return outputs;
}

std::vector<std::string> Clang::compile_modules(const Invocation& invocation) {
  using namespace memory_map;
  Command flags = invocation.flags;
  flags.emplace_back("-emit-llvm");
  // Hardware adders wrap, so the optimiser must not assume that signed overflow is impossible.
  if (invocation.is_unoptimised)
    append_arguments(flags, {"-Xclang", "-disable-llvm-passes", "-fwrapv", "-fno-discard-value-names"});
  Command source_flags = flags;
  append_arguments(source_flags, source_flags_);
  if (!optimises_ && !invocation.is_unoptimised) source_flags.emplace_back("-O0");
  append_arguments(flags,
                   {make_macro("CONTROL_SUCCEED", kSucceed | kStop), make_macro("CONTROL_FAIL", kFail),
                    make_macro("CONTROL_RELEASE", kReleaseFollowers), make_macro("EXIT_STATUS_SHIFT", kExitStatusShift),
                    make_macro("CONSOLE_LAST_BYTE", kLastByte), make_macro("DATA_START", kData),
                    invocation.is_for_speed ? "-O2" : "-Os"});

  std::vector<Command> commands;
  for (const fs::path& file : invocation.with_sources ? request_.files : std::vector<fs::path>()) {
    add_input_file(file);
    commands.push_back(make_command(file, source_flags));
  }
  for (const std::string& library : invocation.libraries)
    commands.push_back(make_command(directory_.get_path() / library, flags));
  std::string messages;
  std::vector<std::string> modules = run_commands(commands, messages);
  if (invocation.with_sources && !warnings_) warnings_ = messages;
  return modules;
}

std::vector<std::string> Clang::assemble_files(const std::vector<fs::path>& files) {
  std::vector<Command> commands;
  for (const fs::path& file : files) {
    add_input_file(file);
    Command flags = source_flags_;
    append_arguments(flags,
                     {"-I", file.has_parent_path() ? file.parent_path() : "."});  // For `.include` and `.incbin`.
    commands.push_back(make_command(file, flags));
  }
  return run_commands(commands, assembler_warnings_);
}

}  // namespace kumiko::compiler
