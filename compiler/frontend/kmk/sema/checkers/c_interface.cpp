// Checks `extern` functions against the C files, and provides the symbols that the C references.
#include "compiler/frontend/kmk/sema/checkers/c_interface.hpp"

#include <fmt/format.h>

#include "compiler/basic/hls_markers.hpp"
#include "compiler/frontend/kmk/sema/checkers/sema.hpp"
#include "machine/devices/registry.hpp"
#include "machine/memory_map.hpp"

namespace kumiko::compiler::sema {
namespace {

using namespace diagnostics;

constexpr std::string_view kSymbolPrefix = "__kumiko_";

std::string format_c_type(const Type& type) {
  return type.is_void() ? "void" : type.is_bool() ? "bool" : fmt::format("{} bits", 8 * type.size());
}

}  // namespace

void CInterface::check_external_function(const tree::Function& function, bool is_needed) {
  const bool is_runtime = function.location.file == Sources::kRuntimeFile;
  context_.core->links_c = context_.core->links_c || (is_needed && (!is_runtime || function.name == "__kumiko_main" ||
                                                                    function.name.starts_with(logic::kServerPrefix)));
  if (is_runtime) return;
  const auto report_error = [&](const std::string& reason) {
    context_.diagnostics.report(function.location, kExternal, function.name, reason);
  };
  if (function.result.is_aggregate())
    return report_error("cannot return a vector or a struct; use a `byName` parameter");
  if (is_needed && c_program_.bitcode.empty()) return report_error("is `extern`, but no .c file is named");

  // A function that no C file defines may still be in the C library.
  const auto definition = c_program_.signatures.find(function.name);
  std::vector<std::string> parameters;
  for (const tree::Variable* parameter : function.parameters) {
    if (parameter->type.is_error()) return;
    parameters.push_back(parameter->is_passed_by_address() ? "pointer" : format_c_type(parameter->type));
  }
  const std::string declared_signature =
      fmt::format("{} ({})", format_c_type(function.result), fmt::join(parameters, ", "));
  if (definition != c_program_.signatures.end() && !function.result.is_error() &&
      definition->second.type_description != declared_signature)
    report_error(fmt::format("is {} here, but {} at {}", declared_signature, definition->second.type_description,
                             definition->second.location));
}

void CInterface::finalize_core() {
  const auto is_referenced = [&](const char* name) {
    return context_.core->links_c && !context_.is_in_hardware() && c_program_.undefined_symbols.contains(name);
  };
  if (context_.core->links_c)
    context_.core->runtime_functions["__kumiko_construct"] =
        &sema_.functions.get_runtime_function("__kumiko_construct");
  context_.core->has_coroutines = context_.core->has_coroutines || is_referenced("__kumiko_start");
  for (const char* name : {"setjmp", "longjmp", "__kumiko_start", "__kumiko_resume", "__kumiko_yield"})
    context_.core->has_jumps = context_.core->has_jumps || is_referenced(name);
  for (const char* name : {"dma_transfer_block", "dma_transfer_list", "dma_transfer_rows", "dma_finish", "dma_pause"}) {
    if (!is_referenced(fmt::format("kumiko.{}", name).c_str())) continue;
    context_.core->exported.push_back(&sema_.functions.get_runtime_function(name));
    context_.core->has_dma = true;
  }
  context_.core->has_strided_dma = context_.core->has_strided_dma || is_referenced("kumiko.dma_transfer_rows");
}

void CInterface::finalize_program() {
  const auto is_referenced = [&](const std::string& name) {
    return c_program_.undefined_symbols.contains(std::string(kSymbolPrefix) + name);
  };
  for (tree::FifoGroup& group : context_.program.fifos)
    group.is_used = group.is_used || is_referenced("send_" + group.name) || is_referenced("receive_" + group.name);
  Devices& devices = context_.program.devices;
  for (const std::string_view name : c_program_.undefined_symbols)
    if (name.starts_with(kSymbolPrefix)) use_register(devices, name.substr(kSymbolPrefix.size()));

  for (const auto& [name, symbol] : context_.scopes.program.symbols) {
    const tree::Variable* const global = symbol.get_if<syntax::Variable>() == nullptr ? nullptr : symbol.variable;
    if (global != nullptr && global->storage == tree::Variable::Storage::Shared &&
        !global->type.get_leaf().is_sync_primitive())
      context_.program.addresses["__kumiko_global_" + name] = memory_map::kShared + global->offset;
  }
  if (devices.video.hru) context_.program.addresses["__kumiko_global_HRU_BUFFER"] = memory_map::kHruBuffer;
  if (devices.video.htu) context_.program.addresses["__kumiko_global_HTU_BUFFER"] = memory_map::kHtuBuffer;
  for (const CProgram::Shared& shared : c_program_.shared) {
    tree::Variable variable{shared.name, Type::make_vector(Type::make_u8(), shared.size),
                            tree::Variable::Storage::Shared};
    variable.initial = shared.initial;
    context_.program.shared.size = round_up(context_.program.shared.size, shared.alignment);
    sema_.shared_memory.allocate_variable(variable, context_.program.cores[0].location);
    context_.program.addresses[shared.name] = memory_map::kShared + variable.offset;
    context_.program.names.push_back({shared.name, variable.type, memory_map::kShared + variable.offset});
  }
}

}  // namespace kumiko::compiler::sema
