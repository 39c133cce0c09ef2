// Lowers a core's function frames, variables and run-time checks.
#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "compiler/basic/hls_markers.hpp"
#include "compiler/frontend/kmk/lower/lowerer.hpp"
#include "machine/isa/scalar_isa.hpp"
#include "machine/memory_map.hpp"
#include "support/error.hpp"

namespace kumiko::compiler {

using Storage = tree::Variable::Storage;

Lowerer::Lowerer(const CompilationContext& context, unsigned core_index, Firmware& firmware, Ir& ir)
    : context_(context),
      core_(context.program.cores[core_index]),
      core_index_(core_index),
      firmware_(firmware),
      ir_(ir),
      emits_debug_info_(context.options.emits_variable_info && !core_.is_hardware) {
  // Expression temporaries need a few registers in addition to the alloc_vectors.
  constexpr unsigned kTemporaryRegisters = 8;
  CoreNeeds& needs = firmware.needs;
  needs.events = core_.events;
  needs.stack_limit = core_.has_coroutines;
  needs.dma = needs.shared_memory = core_.has_dma;
  needs.dma_strides = core_.has_strided_dma;
  needs.min_banks = std::bit_ceil(divide_up(core_.allocated_registers + kTemporaryRegisters, kBankRegisters));
  if (core_.is_hardware || firmware.target.vector_bytes == 0 || !needs_vector_unit(core_)) return;
  CoreTarget target = firmware.target;
  target.vector_banks = std::max(target.vector_banks, needs.min_banks);
  // Hand-written code may assume that the modifiers are off.
  if (has_vector_assembly_) target.usable_features.remove_modifiers();
  vector_unit_.emplace(ir, target, needs.vector, [this](const LValue& to, const LValue& from, std::uint32_t bytes) {
    copy_bytes(to, from, bytes);
  });
  vector_unit_->get_registers().reserve_registers(core_.allocated_registers);
}

void Lowerer::lower_core() {
  assign_fifo_endpoints();
  lower_lifecycle();
  for (const tree::Function* function : core_.exported) get_function({function, {}});
  while (!pending_functions_.empty() || !pending_coroutines_.empty()) {
    for (; !pending_functions_.empty(); pending_functions_.pop_front()) lower_function(pending_functions_.front());
    for (const auto& [coroutine, instance] : std::exchange(pending_coroutines_, {}))
      lower_coroutine(coroutine, instance);
  }
  if (emits_debug_info_) emit_static_debug_info();
  for (const auto& [variable, data] : statics_)
    if ((firmware_.needs.counter || core_.has_jumps) && !variable->is_const && !core_.is_hardware)
      ir_.mark_escaped(data.address);
  record_assembly_features();
  if (vector_unit_)
    firmware_.needs.vector_registers =
        std::max(firmware_.needs.vector_registers, vector_unit_->count_required_registers());
}

std::optional<unsigned> Lowerer::count_variable_registers() {
  return vector_unit_ ? std::optional(vector_unit_->get_registers().get_peak_variable_count()) : std::nullopt;
}

void Lowerer::emit_static_debug_info() {
  const bool keeps_unused = !context_.options.optimises;
  for (const auto* variables : {&context_.program.globals, &core_.variables}) {
    for (const tree::Variable& variable : *variables) {
      const bool is_private = variable.storage == Storage::Private || variable.storage == Storage::Registers;
      if (!variable.is_user_declared || !is_private) continue;
      if (variable.storage == Storage::Registers && vector_unit_) {
        ir_.get_debug_info().add_fixed_address(variable.name, variable.type,
                                               memory_map::kVectorRegisters + variable.offset);
      } else if (statics_.contains(&variable) ||
                 (keeps_unused && (variables == &core_.variables || variable.constant))) {
        Value data = get_variable_lvalue(variable).address;
        ir_.get_debug_info().add_static(variable.name, variable.type, data);
        if (keeps_unused) ir_.mark_escaped(data);
      }
    }
  }
  for (const auto& [name, type, address, stride] : context_.program.names)
    if (!name.ends_with(']')) ir_.get_debug_info().add_fixed_address(name, type, address, stride);
}

llvm::Function* Lowerer::get_function(const Instance& instance) {
  llvm::Function*& function = functions_[instance];
  if (function != nullptr) return function;
  const tree::Function& source = *instance.first;
  const bool is_runtime = source.location.file == Sources::kRuntimeFile;
  // The prefixes keep user names, runtime names and linker symbols distinct.
  Ir::Signature signature{.name = fmt::format("{}.{}", is_runtime ? "kumiko" : "user", source.name),
                          .is_entry = std::ranges::count(core_.exported, &source) > 0,
                          .is_runtime = is_runtime};
  if (!is_runtime) signature.location = source.location;
  if (!is_runtime && !core_.is_hardware) signature.debug_name = source.name;
  if (emits_debug_info_ && source.result.is_scalar()) signature.debug_result = source.result;
  if (source.result.is_scalar()) signature.result_bits = source.result.get_bit_width();
  for (const tree::Variable* parameter : source.parameters)
    signature.parameter_bits.push_back(parameter->is_passed_by_address() ? Ir::kPointer
                                                                         : parameter->type.get_bit_width());
  if (source.result.is_aggregate()) signature.parameter_bits.push_back(Ir::kPointer);
  pending_functions_.push_back(instance);
  return function = ir_.declare_function(signature);
}

void Lowerer::lower_function(const Instance& instance) {
  const auto& [source, address_spaces] = instance;
  function_ = source;
  locals_.clear();
  in_scope_ = source->parameters;
  ir_.begin_function(functions_.at(instance));
  // Code without a line is the prologue, which a debugger skips.
  if (context_.options.optimises) ir_.set_location(source->location);
  unsigned index = 0;
  for (const tree::Variable* parameter : source->parameters) {
    LValue& local =
        locals_[parameter] = {.type = parameter->type, .address = ir_.get_argument(index), .root = parameter};
    const AddressSpace address_space = index < address_spaces.size() ? address_spaces[index] : AddressSpace::Local;
    if (address_space != AddressSpace::Local) local.space = LValue::Space::Shared;
    local.is_indirect = address_space == AddressSpace::Any;
    if (parameter->storage != Storage::ByName && parameter->type.is_scalar()) {
      local.address = ir_.allocate_slot(parameter->type);
      Ir::set_name(local.address, parameter->name);
      store_scalar(local, ir_.get_argument(index));
    }
    ++index;
    if (has_debug_info(*parameter))
      ir_.add_local_debug_info(parameter->name, parameter->type, local.address, index, source->location);
  }
  result_address_ = source->result.is_aggregate() ? ir_.get_argument(index) : nullptr;
  ir_.set_location(source->location);
  lower_block(source->body.body);
  lower_return({Statement::Kind::Return, source->location});
}

Value Lowerer::call_runtime(std::string_view name, const std::vector<Value>& arguments) {
  return call_instance({core_.runtime_functions.find(name)->second, {}}, arguments);
}

LValue Lowerer::get_variable_lvalue(const tree::Variable& variable) {
  if (variable.storage == Storage::Local || variable.storage == Storage::ByName || variable.storage == Storage::Scratch)
    return locals_.at(&variable);
  if (variable.storage == Storage::Registers && vector_unit_)
    return {.space = LValue::Space::Registers, .type = variable.type, .position = variable.offset, .root = &variable};
  if (variable.storage == Storage::Shared) {
    firmware_.needs.add_shared_access(memory_map::kShared + variable.offset);
    return {.space = LValue::Space::Shared,
            .type = variable.type,
            .address = get_pointer(memory_map::kShared + variable.offset),
            .root = &variable};
  }
  LValue& data = statics_[&variable];
  const bool is_fixed =
      variable.is_const && variable.storage == Storage::Private && !variable.type.get_leaf().is_pointer();
  if (data.root == nullptr)
    data = {.type = variable.type,
            .address = ir_.create_global("user." + variable.name, variable.type.size(), variable.initial, is_fixed),
            .root = &variable};
  return data;
}

LValue Lowerer::create_temporary(const Type& type) {
  return {.type = type, .address = type.is_aggregate() ? ir_.allocate_temporary(type.size()) : ir_.allocate_slot(type)};
}

Value Lowerer::read_register(std::uint32_t address) {
  return ir_.emit_load(Type::make_u32(), get_pointer(address), true);
}

void Lowerer::write_register(std::uint32_t address, std::uint32_t value) {
  ir_.emit_store(Type::make_u32(), ir_.get_constant(value), get_pointer(address), true);
}

void Lowerer::emit_fault(Location location, std::string message, Value faulting_value, bool is_signed) {
  if (firmware_.faults.size() == kMaxFaultSites)
    throw InputError("{} has more than the limit of {} run-time checks; --unchecked removes most of them", core_.name,
                     kMaxFaultSites);
  const auto site = static_cast<std::uint32_t>(firmware_.faults.size());
  if (core_.is_hardware) {
    ir_.emit_marker_call(logic::kFaultCall,
                         {ir_.get_constant(site), faulting_value == nullptr ? ir_.get_constant(0) : faulting_value});
  } else {
    emit_custom_instruction(ir_.get_builder(), {.word = encode_fault(site), .rs1 = faulting_value});
  }
  firmware_.faults.push_back({location.file == Sources::kRuntimeFile ? "" : context_.sources.format_location(location),
                              std::move(message), is_signed});
  ir_.emit_unreachable();
}

void Lowerer::emit_range_check(Value index, const Type& type, std::uint32_t limit, Location location,
                               const std::string& message) {
  if (!context_.options.range_checks || location.file == Sources::kRuntimeFile) return;
  ir_.emit_guard(ir_.emit_operation(Operator::Less, false, index, ir_.get_constant(limit, type.get_bit_width())), [&] {
    const Type reported_type = Type::make_integer(32, type.is_signed());
    emit_fault(location, message, emit_saturation(index, type, reported_type), reported_type.is_signed());
  });
}

}  // namespace kumiko::compiler
