// Checks the declarations of cores and hardware processes, and drives the checking of each one.
#include "compiler/frontend/kmk/sema/checkers/process_checker.hpp"

#include <utility>

#include <fmt/format.h>

#include "compiler/frontend/kmk/sema/checkers/sema.hpp"
#include "compiler/frontend/kmk/sema/context/nodes.hpp"
#include "machine/memory_map.hpp"

namespace kumiko::compiler::sema {

using namespace diagnostics;

void ProcessChecker::resolve_cores(Symbol& symbol, const syntax::Core& source) {
  const auto first = static_cast<unsigned>(context_.core_names.size());
  const auto declared_count =
      source.count ? sema_.expressions.check_count(*source.count, "the number of cores", 0, kMaxCores) : 1;
  const unsigned count = declared_count.value_or(0);
  if (first + count > kMaxCores && !has_invalid_core_count_)
    context_.report(source.location, kBadCount, "the number of all cores", 1, kMaxCores, first + count);
  has_invalid_core_count_ = has_invalid_core_count_ || !declared_count || first + count > kMaxCores;
  if (has_invalid_core_count_) return;
  symbol.cores = {first, count, source.count.has_value()};
  for (unsigned index = 0; index < count; ++index)
    context_.core_names.push_back(source.count ? fmt::format("{}[{}]", source.name, index) : source.name);
}

bool ProcessChecker::has_invalid_core_count() const { return has_invalid_core_count_; }

bool ProcessChecker::check_endpoint(const Source& source, std::optional<unsigned>& core) {
  const auto report_failure = [&](const auto&... details) {
    context_.report(source.location, details...);
    return false;
  };
  const Source* const name = find_base_name(source);
  if (name == nullptr) return report_failure(kWrongKind, source.text, "a core or `host`");
  Symbol* const symbol = context_.scopes.find_symbol(name->text);
  const bool is_core = symbol != nullptr && symbol->get_if<syntax::Core>() != nullptr;
  if (!is_core && name == &source && name->text == "host") return true;
  if (!is_core)
    return symbol == nullptr ? report_failure(kUnknownName, name->text)
                             : report_failure(kWrongKind, name->text, "a core or `host`");

  const CoreGroup& cores = symbol->cores;
  if (name == &source) {
    core = cores.first;
    return !cores.is_array || report_failure(kNeedsIndex, name->text);
  }
  if (!cores.is_array) return report_failure(kWrongKind, name->text, "an array of cores");
  const Expression index = sema_.expressions.check_integer(source.operands[1]);
  if (index.type.is_error()) return false;
  if (!index.is_constant()) return report_failure(kNotConstant, "the index of this core");
  if (!context_.check_index(index, source.location, name->text, cores.count)) return false;
  core = cores.first + static_cast<unsigned>(index.value);
  return true;
}

void ProcessChecker::enter_core(const syntax::Core& source, unsigned core_index, unsigned array_index) {
  context_.core_source = &source;
  context_.core_index = core_index;
  context_.array_index = array_index;
  context_.core_builtins.clear();
  context_.scopes.core = {.outer = &context_.scopes.program};
  for (const auto& variable : source.variables) context_.scopes.declare_symbol(context_.scopes.core, variable);
  for (const auto& function : source.functions) context_.scopes.declare_symbol(context_.scopes.core, function);
  context_.environment = {.scope = &context_.scopes.core, .array_index = array_index};
}

void ProcessChecker::check_core(const syntax::Program& program, const syntax::Core& source,
                                const syntax::Core& runtime) {
  context_.core =
      &context_.program.cores.emplace_back(tree::Core{context_.core_names[context_.core_index], source.location});
  context_.core->is_hardware = source.is_hardware;
  if (source.verilog) return sema_.verilog.check_process(source);
  context_.core->allocated_registers = sema_.vector_registers.get_register_count(context_.core_index);
  sema_.functions.clear_instances();
  declare_runtime(runtime);

  for (const auto& variable : source.variables)
    sema_.names.resolve_symbol(context_.scopes.core.symbols.at(variable.name), variable.name, variable.location);
  if (std::vector<Statement> setup = sema_.variables.take_setup_statements(); !setup.empty())
    context_.core->prepare = &context_.core->functions.emplace_back(tree::Function{
        "first.values", source.location, Type::make_void(), {}, make_block(source.location, std::move(setup))});
  check_trigger(source);
  for (const char* name : {"clear", "copy", "copy_unrolled", "boot", "divide", "convert_to_bcd"})
    context_.core->runtime_functions[name] = &sema_.functions.get_runtime_function(name);
  for (const char* name : {"copy_in_burst", "copy_staged"})
    if (!context_.is_in_hardware())
      context_.core->runtime_functions[name] = &sema_.functions.get_runtime_function(name);
  if (source.initialize)
    context_.core->initialize =
        &sema_.functions.instantiate_function({&*source.initialize}, context_.scopes.core, true);
  if (source.iteration)
    context_.core->iteration = &sema_.functions.instantiate_function({&*source.iteration}, context_.scopes.core, true);
  sema_.functions.check_pending_bodies();
  sema_.c_interface.finalize_core();
  if (context_.core->has_dma)
    context_.core->runtime_functions["dma_prepare"] = &sema_.functions.get_runtime_function("dma_prepare");
  if (context_.core->has_coroutines)
    context_.core->runtime_functions["__kumiko_unwind"] = &sema_.functions.get_runtime_function("__kumiko_unwind");
  sema_.functions.check_pending_bodies();
  sema_.builtins.run_core_finalizers();
  sema_.functions.check_uncalled_functions(source.functions, context_.scopes.core);
  sema_.functions.check_uncalled_functions(program.functions, context_.scopes.program);
}

void ProcessChecker::declare_runtime(const syntax::Core& runtime) {
  Scope& scope = context_.scopes.runtime;
  scope = {};
  for (const auto& variable : runtime.variables) context_.scopes.declare_symbol(scope, variable);
  for (const auto& function : runtime.functions) context_.scopes.declare_symbol(scope, function);
  for (const auto& [name, address] : {std::pair("__DELAY", memory_map::kDelay),
                                      {"__BOOT", memory_map::kBoot},
                                      {"__CONSOLE", memory_map::kConsole},
                                      {"__LAST_BYTE", memory_map::kLastByte},
                                      {"__DATA", memory_map::kData},
                                      {"__SHARED", memory_map::kShared},
                                      {"__HRU_BUFFER", memory_map::kHruBuffer},
                                      {"__HTU_BUFFER", memory_map::kHtuBuffer},
                                      {"__BURST_LOCAL", memory_map::kBurstLocal},
                                      {"__BURST_REMOTE", memory_map::kBurstRemote},
                                      {"__BURST_GET", memory_map::kBurstGet},
                                      {"__BURST_PUT", memory_map::kBurstPut},
                                      {"__DMA_HEAD", memory_map::kDmaHead},
                                      {"__DMA_TAIL", memory_map::kDmaTail},
                                      {"__DMA_WAIT", memory_map::kDmaWait}})
    Scopes::define_constant(scope, name, address, Type::make_u32());
  Scopes::define_constant(scope, "__ISIM_BUFFER_BYTES", context_.options.isim_buffer_bytes, Type::make_u32());
}

void ProcessChecker::check_trigger(const syntax::Core& source) {
  Events& events = context_.core->events;
  events.interrupts = source.on_hru || source.every;
  if (source.on_hru) {
    events.trigger = Trigger::Hru;
    sema_.images.resolve_video(*source.on_hru);
  }
  if (!source.every) return;
  events.trigger = Trigger::Timer;
  const Expression length = sema_.expressions.check_numeric(source.every->length);
  if (length.type.is_error()) return;
  if (length.kind != Expression::Kind::Constant || length.type.has_format()) {
    context_.report(length.location, kNotConstant, "a period, which is an integer or a decimal,");
    return;
  }
  const std::uint32_t units_per_second = source.every->units_per_second;
  const auto exact = Fraction{length.value, length.denominator}.multiply(
      units_per_second == 0 ? Fraction{1} : Fraction{context_.options.clock_hz, units_per_second});
  const Constant cycles = exact ? exact->round_to_nearest() : 0;
  if (cycles < 1 || cycles > Constant{1} << 48)
    context_.report(length.location, kBadPeriod, cycles, context_.options.clock_hz / 1e6);
  events.timer_cycles = static_cast<std::uint64_t>(cycles);
}

}  // namespace kumiko::compiler::sema
