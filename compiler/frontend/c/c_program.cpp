// Compiles a program's C for cores, hardware processes, or both.
#include "compiler/frontend/c/c_program.hpp"

#include <algorithm>

#include "compiler/frontend/c/c_module.hpp"
#include "compiler/frontend/c/c_split.hpp"
#include "compiler/frontend/c/clang.hpp"
#include "compiler/frontend/c/object_symbols.hpp"
#include "support/error.hpp"

namespace kumiko::compiler {
namespace {

// Selects the optional libraries of firmware/ by the symbols that `program` leaves undefined.
Clang::Invocation select_optional_libraries(const CProgram& program) {
  constexpr std::string_view kSortPrefix = "_ZNSt3__16__sortIRNS_6__lessI";
  static const std::map<char, std::string> mangled_types = {{'c', "char"},
                                                            {'a', "signed char"},
                                                            {'h', "unsigned char"},
                                                            {'s', "short"},
                                                            {'t', "unsigned short"},
                                                            {'i', "int"},
                                                            {'j', "unsigned"},
                                                            {'l', "long"},
                                                            {'f', "float"},
                                                            {'d', "double"},
                                                            {'m', "unsigned long"},
                                                            {'x', "long long"},
                                                            {'y', "unsigned long long"},
                                                            {'e', "long double"}};
  bool needs_runtime = false;
  bool needs_templates = false;
  std::string sorts = "-DSORT_INSTANTIATIONS=";
  for (const std::string& symbol : program.undefined_symbols) {
    needs_runtime =
        needs_runtime || symbol.starts_with("_Z") || symbol.starts_with("__cxa_") || symbol == "__dso_handle";
    needs_templates = needs_templates || (symbol.starts_with("_Z") && symbol.find("St3__1") != std::string::npos &&
                                          symbol.find("verbose_abort") == std::string::npos);
    if (symbol.starts_with(kSortPrefix) && mangled_types.contains(symbol[kSortPrefix.size()]))
      sorts += fmt::format("INSTANTIATE_SORT({})", mangled_types.at(symbol[kSortPrefix.size()]));
  }
  Clang::Invocation invocation{.flags = {sorts}};
  if (needs_runtime) invocation.libraries.emplace_back("cxx_library.cpp");
  if (needs_templates) invocation.libraries.emplace_back("cxx_templates.cpp");
  if (program.has_long_double) invocation.libraries.emplace_back("long_double_io.c");
  return invocation;
}

}  // namespace

CProgram link_for_core(Clang& clang, std::vector<std::string> modules, const NativeCode& native,
                       bool needs_dsp_library) {
  // Machine code does not show which types it passes to printf and scanf.
  const bool has_unknown_formats = std::ranges::any_of(native.undefined_symbols, [](const std::string& symbol) {
    return symbol.ends_with("printf") || symbol.ends_with("scanf");
  });
  const auto join_modules = [&] {
    CProgram program = link_c_modules(modules);
    program.undefined_symbols.insert(native.undefined_symbols.begin(), native.undefined_symbols.end());
    program.has_long_double = program.has_long_double || has_unknown_formats;
    return program;
  };
  CProgram program = join_modules();
  if (const Clang::Invocation optional_libraries = select_optional_libraries(program);
      !optional_libraries.libraries.empty()) {
    std::ranges::move(clang.compile_modules(optional_libraries), std::back_inserter(modules));
    program = join_modules();
  }
  if (needs_dsp_library || std::ranges::any_of(program.undefined_symbols, [](const std::string& symbol) {
        return symbol.starts_with("kumiko_dsp_");
      })) {
    modules.push_back(
        clang
            .compile_modules(
                {.libraries = {"dsp_library.c"}, .flags = {"-gline-tables-only", "-gdwarf-4"}, .is_for_speed = true})
            .front());
    program = join_modules();
  }
  if (!native.main_file.empty()) program.signatures.insert({"main", {"32 bits ()", native.main_file}});
  program.native = native;
  return program;
}

NativeCode read_native_code(Clang& clang, const CCompileRequest& request) {
  NativeCode native{clang.assemble_files(request.assembly_files), request.object_files};
  const auto add_symbols = [&](const std::filesystem::path& file, const std::string& bytes) {
    ObjectSymbols symbols = read_object_symbols(file, bytes);
    if (symbols.defined.contains("main")) native.main_file = file;
    native.undefined_symbols.merge(symbols.undefined);
  };
  for (std::size_t index = 0; index < request.assembly_files.size(); ++index)
    add_symbols(request.assembly_files[index], native.assembled_objects[index]);
  for (const std::filesystem::path& file : request.object_files) add_symbols(file, read_file(file));
  return native;
}

CProgram compile_standard_c(Clang& clang, const CCompileRequest& request, const NativeCode& native,
                            const Options& options) {
  const Clang::Invocation for_logic{.with_sources = true, .libraries = {"logic_library.c"}, .is_unoptimised = true};
  if (options.hardware_functions.empty()) {
    CProgram program = link_for_core(clang, clang.compile_modules({.with_sources = true, .libraries = {"c_library.c"}}),
                                     native, request.needs_dsp_library);
    if (request.needs_logic_bitcode) program.logic_bitcode = link_c_modules(clang.compile_modules(for_logic)).bitcode;
    return program;
  }
  if (request.files.empty()) throw InputError("--hardware needs the function's source in C or C++");
  std::vector<std::string> modules = clang.compile_modules(for_logic);
  if (options.is_main_hardware()) {
    CProgram program = link_c_modules(modules);
    program.logic_bitcode = program.bitcode;
    return program;
  }
  const std::string library = std::move(modules.back());
  modules.pop_back();
  const SplitProgram split = split_c_program(modules, options, native.undefined_symbols);
  CProgram program =
      link_for_core(clang, {split.for_core, clang.compile_modules({.libraries = {"c_library.c"}}).front()}, native);
  CProgram logic = link_c_modules({split.for_logic, library});
  program.logic_bitcode = std::move(logic.bitcode);
  program.files.merge(logic.files);
  program.undefined_symbols.merge(logic.undefined_symbols);
  for (const std::string& function : options.hardware_functions)
    program.declarations += make_process_declarations(function);
  return program;
}

}  // namespace kumiko::compiler
