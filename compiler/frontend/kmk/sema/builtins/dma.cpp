// The DMA procedures. The runtime performs the transfers and checks their ranges.
#include <memory>
#include <utility>

#include <fmt/format.h>

#include "compiler/frontend/kmk/sema/builtins/builtins.hpp"
#include "compiler/frontend/kmk/sema/checkers/sema.hpp"
#include "compiler/frontend/kmk/sema/context/nodes.hpp"
#include "compiler/frontend/kmk/sema/operations/assignments.hpp"
#include "compiler/frontend/kmk/sema/operations/temporaries.hpp"

namespace kumiko::compiler::sema {
namespace {

using namespace diagnostics;

// The runtime's variables that bound a transfer, of all cores, by name.
using DmaLimits = std::multimap<std::string, tree::Variable*>;

Expression call_dma_runtime(Sema& sema, std::string_view name, Location location, std::vector<Expression> arguments) {
  sema.context.core->has_dma = sema.context.core->has_dma || sema.context.is_live_code();
  return sema.functions.call_runtime(name, location, std::move(arguments));
}

std::uint32_t get_list_length(const Expression& list) {
  return (list.type.size() - kDmaListSummaryBytes) / kDmaListElementBytes;
}

// list.set(index, address, size[, notify]) fills one element of a dma_list, and updates the list's summary.
Expression expand_list_set(Sema& sema, const Source& member, Arguments arguments) {
  const Location location = member.location;
  Expression list = sema.expressions.check_opaque(member.operands[0], "dma_list");
  if (list.type.is_error() || !sema.context.check_argument_count(member, arguments.size(), 3, 4)) return {};
  const Type element = Type::make_vector(Type::make_u32(), kDmaListElementBytes / 4);
  const Field elements{"", Type::make_vector(element, get_list_length(list)), kDmaListSummaryBytes};

  Steps steps;
  Expression index = emit_scratch(sema.context, sema.expressions.check_word(arguments[0]), steps);
  if (index.is_constant() && index.value >= elements.type.get_length())
    return sema.context.report(arguments[0].location, kOutOfRange, fmt::format("the index {}", index.value),
                               list.type.get_name());
  list = stabilize_lvalue(sema.context, std::move(list), steps);
  const auto get_word = [&](unsigned word_index) {
    return make_element(make_element(make_field(list, elements), index),
                        make_constant(word_index, Type::make_u32(), location));
  };
  const Expression address = emit_scratch(sema.context, sema.expressions.check_word(arguments[1]), steps);
  Expression size =
      make_binary_with_constant(Operator::Minimum, sema.expressions.check_word(arguments[2]), 0x7FFF'FFFF);
  if (arguments.size() == 4)
    size = make_binary(Operator::Or, std::move(size),
                       make_binary_with_constant(
                           Operator::ShiftLeft,
                           make_conversion(sema.expressions.check_condition(arguments[3]), Type::make_u32()), 31));
  size = emit_scratch(sema.context, std::move(size), steps);

  const auto get_summary_word = [&](unsigned word_index) {
    return make_field(list, {"", Type::make_u32(), 4 * word_index});
  };
  const auto update_summary = [&](unsigned word_index, Operator op, Expression operand) {
    steps.push_back(make_assignment(get_summary_word(word_index),
                                    make_binary(op, get_summary_word(word_index), std::move(operand))));
  };
  update_summary(0, Operator::Add, make_binary(Operator::Subtract, size, get_word(1)));
  update_summary(1, Operator::Or, make_binary(Operator::Or, size, get_summary_word(0)));
  update_summary(2, Operator::Maximum, make_binary_with_constant(Operator::Xor, address, 0xFFFF'FFFF));
  update_summary(3, Operator::Maximum, make_binary(Operator::AddSaturating, address, size));
  steps.push_back(make_assignment(get_word(0), address));
  steps.push_back(make_assignment(get_word(1), size));
  return make_sequence(std::move(steps));
}

// dma_get and dma_put, and their forms with _list and _2d. The first argument must be in core-local memory.
Statement expand_dma_transfer(Sema& sema, const Source& callee, Arguments arguments) {
  const Location location = callee.location;
  const bool is_put = callee.text.starts_with("dma_put");
  const auto make_u32 = [&](std::uint32_t value) { return make_constant(value, Type::make_u32(), location); };
  Expression local = is_put ? sema.expressions.check_data(arguments[0])
                            : sema.expressions.check_lvalue(arguments[0], "the local side of a transfer");
  const tree::Variable* const root = tree::get_root_variable(local);
  if (local.type.is_error()) return make_block(location);
  if (root == nullptr)
    return make_evaluation(sema.context.report(arguments[0].location, kNotAssignable, "the local side of a transfer"));
  if (tree::get_base(local).kind == Expression::Kind::Variable &&
      (root->storage == tree::Variable::Storage::Shared || root->storage == tree::Variable::Storage::Registers))
    return make_evaluation(sema.context.report(arguments[0].location, kNotLocal, root->name));

  Expression capacity = make_u32(local.type.size());
  auto values = make_list(make_address(std::move(local)), std::move(capacity));
  const bool has_list = callee.text.ends_with("list");
  if (has_list) {
    Expression list = sema.expressions.check_opaque(arguments[1], "dma_list");
    if (list.type.is_error()) return make_block(location);
    Expression length = make_u32(get_list_length(list));
    values.insert(values.end(), {make_address(std::move(list)), std::move(length)});
  }
  for (const Source& argument : arguments.subspan(has_list ? 2 : 1))
    values.push_back(sema.expressions.check_word(argument));
  values.push_back(make_u32(is_put ? 1 : 0));
  const bool has_stride = callee.text.ends_with("2d");
  if (has_stride && sema.context.is_live_code()) sema.context.core->has_strided_dma = true;
  const char* const name = has_list     ? "dma_transfer_summarised"
                           : has_stride ? "dma_transfer_rows"
                                        : "dma_transfer_block";
  return make_evaluation(call_dma_runtime(sema, name, location, std::move(values)));
}

// dma_wait(mask) and dma_wait_any(mask) store the completed tags in `_emb_result_`.
Statement expand_dma_wait(Sema& sema, const Source& callee, Arguments arguments) {
  const Location location = callee.location;
  Expression completed_tags =
      call_dma_runtime(sema, "dma_finish", location,
                       make_list(sema.expressions.check_word(arguments[0]),
                                 make_constant(callee.text.ends_with("any") ? 1 : 0, Type::make_u32(), location)));
  return make_evaluation(
      assign_value(sema.context, sema.names.get_result_variable(location), std::move(completed_tags)));
}

// dma_wait_stall(tag) and dma_resume(tag).
Statement expand_dma_pause(Sema& sema, const Source& callee, Arguments arguments) {
  const Location location = callee.location;
  return make_evaluation(
      call_dma_runtime(sema, "dma_pause", location,
                       make_list(sema.expressions.check_word(arguments[0]),
                                 make_constant(callee.text == "dma_resume" ? 1 : 0, Type::make_u32(), location))));
}

void collect_dma_limits(Sema& sema, DmaLimits& limits) {
  for (const char* name : {"shared_bytes", "hru_bytes", "htu_bytes"})
    if (tree::Variable* const size = sema.context.scopes.runtime.symbols.at(name).variable) limits.emplace(name, size);
}

// The sizes are known only after shared memory is laid out.
void initialize_dma_limits(Sema& sema, const DmaLimits& limits) {
  const Video& video = sema.context.program.devices.video;
  const std::map<std::string, std::uint32_t> sizes = {{"shared_bytes", sema.context.program.shared.size},
                                                      {"hru_bytes", video.hru ? video.get_block_bytes() : 0},
                                                      {"htu_bytes", video.htu ? video.get_block_bytes() : 0}};
  for (const auto& [name, variable] : limits) {
    variable->initial.assign(reinterpret_cast<const char*>(&sizes.at(name)), 4);
    variable->is_const = true;
  }
}

}  // namespace

void register_dma(BuiltinRegistry& registry) {
  for (const char* name : {"dma_get", "dma_put", "dma_get_list", "dma_put_list"})
    registry.add_procedure({.name = name, .min_arguments = 4, .max_arguments = 4, .needs_core = true},
                           expand_dma_transfer);
  for (const char* name : {"dma_get_2d", "dma_put_2d"})
    registry.add_procedure({.name = name, .min_arguments = 6, .max_arguments = 6, .needs_core = true},
                           expand_dma_transfer);
  for (const char* name : {"dma_wait", "dma_wait_any"})
    registry.add_procedure({.name = name, .min_arguments = 1, .max_arguments = 1, .needs_core = true}, expand_dma_wait);
  for (const char* name : {"dma_wait_stall", "dma_resume"})
    registry.add_procedure({.name = name, .min_arguments = 1, .max_arguments = 1, .needs_core = true},
                           expand_dma_pause);
  registry.add_method("set", expand_list_set);

  const auto limits = std::make_shared<DmaLimits>();
  registry.add_core_finalizer([=](Sema& sema) { collect_dma_limits(sema, *limits); });
  registry.add_program_finalizer([=](Sema& sema) { initialize_dma_limits(sema, *limits); });
}

}  // namespace kumiko::compiler::sema
