// Runs clang on a program's C, C++ and assembly files, and on the libraries of firmware/.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/frontend/c/c_program.hpp"

namespace kumiko::compiler {

class Clang {
 public:
  struct Invocation {
    bool with_sources = false;
    std::vector<std::string> libraries;
    std::vector<std::string> flags;
    bool is_unoptimised = false;  // Runs no LLVM passes, and keeps value names.
    bool is_for_speed = false;    // The libraries are otherwise optimised for size.
  };

  struct ExtraFlags {
    std::vector<std::string> common;        // For every file.
    std::vector<std::string> c_only;        // For C, but not C++ or assembly.
    std::vector<std::string> user_sources;  // For the user's files, but not the libraries of firmware/.
  };

  Clang(const CCompileRequest& request, const Options& options, const FileSet& firmware_sources);

  // Returns the path at which add_file writes `name`.
  [[nodiscard]] std::filesystem::path get_file_path(const std::string& name) const {
    return directory_.get_path() / name;
  }
  // Writes a file that later runs of clang can compile or include.
  void add_file(const std::string& name, const std::string& contents) const {
    write_file(get_file_path(name), contents);
  }
  // Appends `flags` to the command lines of all later runs of clang.
  void add_flags(const ExtraFlags& flags);

  // Returns a module for each C or C++ source, and then for each library. Throws CompileError with clang's diagnostics.
  std::vector<std::string> compile_modules(const Invocation& invocation);
  // Returns a relocatable object for each of `files`.
  std::vector<std::string> assemble_files(const std::vector<std::filesystem::path>& files);

  [[nodiscard]] std::string get_warnings() const { return assembler_warnings_ + warnings_.value_or(""); }

 private:
  using Command = std::vector<std::string>;

  [[nodiscard]] Command make_command(const std::filesystem::path& file, const Command& flags) const;
  bool add_input_file(const std::string& path);
  std::vector<std::string> run_commands(const std::vector<Command>& commands, std::string& messages);

  const CCompileRequest& request_;
  bool optimises_;
  TemporaryDirectory directory_;
  Command common_flags_;
  Command c_flags_;
  Command source_flags_;
  std::optional<std::string> warnings_;
  std::string assembler_warnings_;
  std::set<std::string> input_files_;               // The user's sources and headers that have been read.
  std::map<std::string, std::string> substitutes_;  // By an input file's path, the file that clang reads instead.
};

}  // namespace kumiko::compiler
