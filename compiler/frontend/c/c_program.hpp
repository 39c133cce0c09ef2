// A program's C files, compiled by clang and linked into one LLVM module.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/basic/options.hpp"
#include "machine/program.hpp"
#include "support/files.hpp"

namespace kumiko::compiler {

namespace tree {
struct Program;
}

class Clang;

// The precompiled components of a program, which are combined with the C only by the linker.
struct NativeCode {
  std::vector<std::string> assembled_objects;
  std::vector<std::filesystem::path> object_files;  // Includes archives.
  std::set<std::string> undefined_symbols;
  std::string main_file;  // The file that defines `main`, if any does.
};

struct CProgram {
  struct Signature {
    std::string type_description;  // Such as `32 bits (pointer, 8 bits)`.
    std::string location;
  };
  struct Shared {
    std::string name;
    std::uint32_t size = 0;
    std::uint32_t alignment = 1;
    std::string initial;
  };

  std::string bitcode;        // Empty if there is no C.
  std::string logic_bitcode;  // The bitcode for hardware processes: unoptimised, and linked with their library.
  std::string warnings;
  std::map<std::string, Signature> signatures;  // Of the defined functions that have external linkage.
  std::set<std::string> undefined_symbols;      // Referenced but not defined.
  std::vector<Shared> shared;
  std::set<std::string> files;      // The user's sources, and the headers that contain code.
  bool passes_wide_values = false;  // It passes a value wider than 32 bits to a variadic function such as printf.
  bool has_long_double = false;     // It may pass a long double to printf or scanf.
  NativeCode native;

  // `declarations` declares the required processes and channels in Kumiko source. `finalize_tree` runs after they are
  // checked.
  std::string declarations;
  std::function<void(tree::Program&)> finalize_tree;
};

struct CTools {
  std::string compiler;
  std::string headers;
  std::string cxx_headers;
  std::vector<std::string> libraries;
};
CTools get_c_tools();

// Runs the C on ISIM without modifying the host's files, and returns its firmware and its output.
using Elaborator = std::function<std::pair<Firmware, std::string>(const CProgram&)>;

struct CCompileRequest {
  std::vector<std::filesystem::path> files;  // C and C++.
  std::vector<std::filesystem::path> assembly_files;
  std::vector<std::filesystem::path> object_files;
  std::vector<std::filesystem::path> include_directories;
  Defines defines;
  bool needs_logic_bitcode = false;  // Also compile for hardware processes.
  bool needs_dsp_library = false;    // Link it even if the C does not call it.
  Elaborator elaborate;              // Used for Impulse C.

  [[nodiscard]] bool has_sources() const { return !files.empty() || !assembly_files.empty() || !object_files.empty(); }
};

// Links the `modules` of a core with the optional libraries that they or `native` need.
CProgram link_for_core(Clang& clang, std::vector<std::string> modules, const NativeCode& native,
                       bool needs_dsp_library = false);

// Assembles the assembly files of `request`, and reads the symbols of those and of its object files.
NativeCode read_native_code(Clang& clang, const CCompileRequest& request);

// Compiles C and C++ that is not Impulse C. Throws CompileError with clang's diagnostics.
CProgram compile_standard_c(Clang& clang, const CCompileRequest& request, const NativeCode& native,
                            const Options& options);

}  // namespace kumiko::compiler
