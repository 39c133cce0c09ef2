// Instruction selection: loops, stores, recurrences and reductions.
#include <algorithm>
#include <bit>
#include <set>
#include <span>

#include "compiler/vector/ir/selection.hpp"

namespace kumiko::compiler::vir {
namespace {

VectorOperation get_fold_operation(Op op) {
  switch (op) {
    case Op::Minimum: return VectorOperation::Minimum;
    case Op::Maximum: return VectorOperation::Maximum;
    case Op::And: return VectorOperation::And;
    case Op::Or: return VectorOperation::Or;
    default: return VectorOperation::Xor;
  }
}

// Calls visit(id) once for each node that `pending` reaches. It returns true to visit that node's operands.
void visit_reachable(const Kernel& kernel, std::vector<NodeId> pending, const auto& visit) {
  for (std::set<NodeId> visited; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (visited.insert(id).second && visit(id)) std::ranges::copy(kernel[id].operands, std::back_inserter(pending));
  }
}

void visit_stores(const Kernel& kernel, LoopId loop, const auto& visit) {
  for (const Statement& statement : kernel.loops[loop].body) {
    if (statement.loop) visit_stores(kernel, *statement.loop, visit);
    if (!statement.loop) visit(statement);
  }
}

}  // namespace

std::size_t Schedule::find_loop_end(std::size_t begin) const {
  std::size_t index = begin + 1;
  for (; steps[index].kind != Step::Kind::End; ++index)
    if (steps[index].is_loop()) index = find_loop_end(index);
  return index;
}

Schedule select_instructions(Kernel& kernel, const NodeUses& uses, const Target& target) {
  Schedule schedule;
  Selector(kernel, uses, target, schedule, kRootLoop).select_root_loop();
  return schedule;
}

// Evaluates the vectors that `roots` use and that vary in none of `varying_loops`, in the form that operand B needs.
void Selector::hoist_invariants(std::vector<NodeId> roots, LoopSet varying_loops) {
  visit_reachable(kernel_, std::move(roots), [&](NodeId id) {
    if (is_scalar(id)) return false;
    if ((kernel_[id].loops & varying_loops) != 0) return kernel_[id].op != Op::RowSum;
    Source source = read_as_b(id, std::min(4U, uses_[id].demanded_bytes));
    source.is_owned = false;
    source.is_signed = kernel_[id].range.is_signed();
    evaluated_[id] = source;
    converted_.erase({id, source.bytes});
    return false;
  });
}

// Reads the loads that precede `order` and are still needed, if a store may overwrite them.
void Selector::load_before_store(unsigned order) {
  std::vector<NodeId> roots;
  visit_stores(kernel_, kRootLoop, [&](const Statement& store) {
    if (kernel_.accesses[store.access].order >= completed_order_) roots.push_back(store.value);
  });
  for (const Reduction& reduction : kernel_.reductions) std::ranges::copy(reduction.terms, std::back_inserter(roots));
  for (NodeId id = 0; id < uses_.size(); ++id) {
    if (uses_[id].user_count == 0 || kernel_[id].op != Op::Carried) continue;
    const Recurrence& recurrence = kernel_.recurrences[kernel_[id].get_index()];
    roots.insert(roots.end(), {recurrence.initial, recurrence.next});
  }
  visit_reachable(kernel_, roots, [&](NodeId id) {
    const Node& node = kernel_[id];
    if (evaluated_.contains(id)) return false;
    if (node.op != Op::Load) return true;
    const Access& access = kernel_.accesses[node.get_index()];
    if (access.pinned_loops != 0 && (access.pinned_loops & ~open_loops_) == 0 && access.order < order) {
      const Source source = read_as_b(id, std::min(4U, uses_[id].demanded_bytes));
      evaluated_[id] = source;
    }
    return false;
  });
}

void Selector::select_store(const Statement& store) {
  const Access access = kernel_.accesses[store.access];
  const Operand destination{Operand::Kind::Access, store.access};
  if (access.space == Access::Space::Registers) {
    const std::size_t first_step = schedule_.steps.size();
    const Source source = read_as_a(store.value, access.bytes);
    const bool is_fresh = schedule_.steps.size() > first_step && source.is_owned && source.bytes == access.bytes &&
                          schedule_.steps.back().d.names(source.operand.index) &&
                          !schedule_.steps.back().command.modifiers.accumulate;
    if (is_fresh) schedule_.steps.back().d = destination;
    if (!is_fresh) emit_copy(destination, source, access.bytes);
    return;
  }
  const Source source = read_into_registers(store.value, access.bytes);
  completed_order_ = access.order + 1;
  load_before_store(access.order);
  Step step{.loop = dimension_,
            .command = {VectorOperation::Store, {.size = static_cast<unsigned>(std::countr_zero(access.bytes))}},
            .a = source.operand,
            .d = destination};
  if (const std::optional<Constant> stride = kernel_.find_stride(access, dimension_); stride != access.bytes) {
    if (get_strided_lane_bytes(kernel_, access, dimension_) > 0) step.command.modifiers.stride = *stride / access.bytes;
    if (step.command.modifiers.stride == 1 || !target_.usable.supports_command(step.command)) {
      step.command = {VectorOperation::Scatter, step.command.shape};
      step.b = {Operand::Kind::Scalar, access.strides.at(dimension_)};
    }
  }
  schedule_.steps.push_back(step);
}

void Selector::select_body(LoopId loop) {
  for (const Statement& statement : kernel_.loops[loop].body) {
    if (statement.loop) select_serial_loop(*statement.loop);
    if (!statement.loop) select_store(statement);
  }
}

// Copies each source in `updates` to the temporary that is its key, as if all at once. A source that the steps from
// `first_step` on compute is instead computed there directly, if the old value is no longer needed by then.
void Selector::update_recurrences(std::map<unsigned, Source> updates, std::size_t first_step) {
  std::set<unsigned> variables;
  for (const auto& [variable, source] : updates) variables.insert(variable);
  while (!updates.empty()) {
    const auto count_readers = [&](unsigned temporary) {
      return std::ranges::count_if(updates, [&](const auto& other) {
        return other.first != temporary && other.second.operand.names(temporary);
      });
    };
    const auto update =
        std::ranges::find_if(updates, [&](const auto& entry) { return count_readers(entry.first) == 0; });
    if (update == updates.end()) {
      for (auto& [variable, source] : updates) source = emit_move(source, source.bytes, {});
      continue;
    }
    const auto [variable, source] = *update;
    updates.erase(update);
    if (source.operand.names(variable)) continue;
    const std::span body = std::span(schedule_.steps).subspan(first_step);
    const unsigned next = source.operand.index;
    const auto definition = std::ranges::find_if(body, [&](const Step& step) { return step.d.names(next); });
    const auto reads_variable = [&, index = variable](const Step& step) {
      return step.a.names(index) || step.b.names(index) || step.d.names(index);
    };
    if (!source.operand.is_temporary() || variables.contains(next) || definition == body.end() ||
        (definition->command.shape.widen > 0 && definition->a.names(variable)) ||
        schedule_.temporaries[next].element_bytes != source.bytes ||
        std::any_of(definition + 1, body.end(), reads_variable) || std::ranges::any_of(body, &Step::is_loop)) {
      emit_copy({Operand::Kind::Temporary, variable}, source, source.bytes);
      continue;
    }
    const auto rename = [&, index = variable](Operand& operand) {
      operand.index = operand.names(next) ? index : operand.index;
    };
    for (Step& step : body)
      for (Operand* operand : {&step.a, &step.b, &step.d}) rename(*operand);
    for (auto& [id, other] : evaluated_) rename(other.operand);
    for (auto& [key, other] : updates) rename(other.operand);
  }
}

void Selector::select_serial_loop(LoopId loop) {
  const auto is_within = [&](LoopId inner) {
    return inner == loop || (kernel_.loops[inner].ancestors & make_loop_set(loop)) != 0;
  };
  LoopSet varying_loops = 0;
  for (LoopId inner = 0; inner < kernel_.loops.size(); ++inner)
    varying_loops |= is_within(inner) ? make_loop_set(inner) : 0;
  std::vector<NodeId> roots;
  std::optional<unsigned> first_store_order;
  visit_stores(kernel_, loop, [&](const Statement& store) {
    roots.push_back(store.value);
    if (!first_store_order) first_store_order = kernel_.accesses[store.access].order;
  });
  std::vector<NodeId> variables;
  std::vector<NodeId> exits;
  for (NodeId id = 0; id < uses_.size(); ++id) {
    const Node& node = kernel_[id];
    if (uses_[id].user_count == 0) continue;
    if (node.op == Op::Exit && is_within(node.get_index())) roots.push_back(node.operands[0]);
    if (node.op == Op::Exit && node.get_index() == loop) exits.push_back(id);
    if (node.op != Op::Carried || !is_within(kernel_.recurrences[node.get_index()].loop)) continue;
    const Recurrence& recurrence = kernel_.recurrences[node.get_index()];
    roots.push_back(recurrence.next);
    (recurrence.loop == loop ? variables : roots).push_back(recurrence.loop == loop ? id : recurrence.initial);
  }
  if (roots.empty()) return;

  const auto get_recurrence = [&](NodeId variable) { return kernel_.recurrences[kernel_[variable].get_index()]; };
  for (const NodeId variable : variables) {
    const Recurrence recurrence = get_recurrence(variable);
    Source initial = read_as_b(recurrence.initial, recurrence.bytes);
    if (!initial.is_owned || !initial.operand.is_temporary()) {
      const Operand temporary = create_temporary(recurrence.bytes);
      emit_copy(temporary, initial, recurrence.bytes);
      initial.operand = temporary;
    }
    evaluated_[variable] = {initial.operand, recurrence.bytes, kernel_[variable].range.is_signed(), true};
  }
  hoist_invariants(roots, varying_loops);
  if (first_store_order) load_before_store(*first_store_order);

  add_step(Step::Kind::SerialLoop, loop);
  const std::size_t first_step = schedule_.steps.size();
  open_loops_ |= make_loop_set(loop);
  select_body(loop);
  open_loops_ &= ~make_loop_set(loop);
  std::map<unsigned, Source> updates;
  for (const NodeId variable : variables)
    updates[evaluated_.at(variable).operand.index] =
        read_as_b(get_recurrence(variable).next, get_recurrence(variable).bytes);
  for (const NodeId exit_node : exits) {
    const NodeId operand = kernel_[exit_node].operands[0];
    const auto variable = std::ranges::find_if(variables, [&](NodeId candidate) {
      const Recurrence recurrence = get_recurrence(candidate);
      return uses_[exit_node].lane_bytes <= recurrence.bytes &&
             kernel_.skip_wraps(recurrence.next, recurrence.bytes) == kernel_.skip_wraps(operand, recurrence.bytes);
    });
    Source source = variable != variables.end() ? evaluated_.at(*variable)
                                                : read_into_registers(operand, uses_[exit_node].lane_bytes);
    if (variable == variables.end() && updates.contains(source.operand.index))
      source = emit_move(source, source.bytes, {});
    evaluated_[exit_node] = {source.operand, source.bytes, kernel_[exit_node].range.is_signed()};
  }
  update_recurrences(updates, first_step);
  add_step(Step::Kind::End);
}

Selector::Source Selector::select_delay(const Node& carried) {
  const Recurrence recurrence = kernel_.recurrences[carried.get_index()];
  Source source = read_as_b(recurrence.next, recurrence.bytes);
  if (!source.operand.is_temporary() || schedule_.temporaries[source.operand.index].has_prefix) {
    const Operand temporary = create_temporary(recurrence.bytes);
    emit_copy(temporary, source, recurrence.bytes);
    source.operand = temporary;
  }
  schedule_.temporaries[source.operand.index].has_prefix = true;
  delays_.push_back({source, recurrence.initial});
  return {{Operand::Kind::Temporary, source.operand.index, -static_cast<int>(recurrence.bytes)}, recurrence.bytes};
}

// The inner loop takes the lanes, and each iteration of the root loop collects its sum into one element of the result.
Selector::Source Selector::select_row_sum(const Node& row_sum) {
  const LoopId loop = row_sum.get_index();
  std::vector<Step>& steps = schedule_.steps;
  const auto first_step = static_cast<std::ptrdiff_t>(steps.size());
  const Source sums{create_temporary(4), 4, false, true};
  Selector inner(kernel_, uses_, target_, schedule_, loop);
  add_step(Step::Kind::StripLoop, loop);
  std::vector<NodeId> varying_operands;
  for (const NodeId term : row_sum.operands)
    std::ranges::copy(kernel_[term].op == Op::Dot ? kernel_[term].operands : std::vector{term},
                      std::back_inserter(varying_operands));
  inner.hoist_invariants(varying_operands, make_loop_set(kRootLoop));
  steps.push_back({.kind = Step::Kind::Drain, .d = sums.operand});
  add_step(Step::Kind::LaneLoop);
  for (const NodeId term : row_sum.operands) inner.select_summand(term);
  if (steps.back().command.modifiers.accumulate) {
    steps.back().command.shape.reduce = false;
    inner.emit_move({steps.back().d, steps.back().get_lane_bytes()}, steps.back().get_lane_bytes(),
                    {.reduce = true, .is_signed = steps.back().command.shape.is_signed});
  }
  steps.back().command.modifiers.collect = true;
  steps.back().d = sums.operand;
  add_step(Step::Kind::End);
  add_step(Step::Kind::Drain);

  const unsigned max_lane_bytes =
      std::max_element(steps.begin() + first_step, steps.end(), [](const Step& a, const Step& b) {
        return a.get_lane_bytes() < b.get_lane_bytes();
      })->get_lane_bytes();
  if (kernel_[kernel_.loops[loop].trip_count].range.max * max_lane_bytes <=
      kBankBytes / (row_sum.operands.size() > 1 ? 4 : 2)) {
    schedule_.single_strip_loops |= make_loop_set(loop);
    add_step(Step::Kind::End);
    return sums;
  }
  const Source total = emit_operation(VectorOperation::Splat, 4, {}, read_as_b(kernel_.make_constant(0), 4), {});
  std::rotate(steps.begin() + first_step, steps.end() - 1, steps.end());
  emit_operation(VectorOperation::Add, 4, sums, total, {});
  steps.back().d = total.operand;
  add_step(Step::Kind::End);
  return total;
}

void Selector::select_reductions(std::vector<Step>& prologue, std::vector<Step>& epilogue) {
  std::vector<Step>& steps = schedule_.steps;
  // A RowSum needs the accumulator, so none may start while a sum is in it.
  for (NodeId id = 0; id < uses_.size(); ++id)
    if (uses_[id].user_count > 0 && kernel_[id].op == Op::RowSum) evaluate_node(id);
  const bool shares_accumulator = std::ranges::count(kernel_.reductions, Op::Sum, &Reduction::op) > 1 ||
                                  std::ranges::count(steps, Step::Kind::Drain, &Step::kind) > 0;
  for (unsigned index = 0; index < kernel_.reductions.size(); ++index) {
    const Reduction& reduction = kernel_.reductions[index];
    if (reduction.op == Op::Sum) {
      for (const NodeId term : reduction.terms) select_summand(term);
      (shares_accumulator || reduction.bytes > 4 ? steps : epilogue)
          .push_back({.kind = Step::Kind::ReadSum, .reduction = index});
      continue;
    }
    const Range range = kernel_[reduction.terms[0]].range;
    const unsigned lanes = std::min(range.get_exact_bytes(), reduction.bytes);
    const Range type = Range::make_for_type(lanes, range.is_signed());
    const Constant identity = reduction.op == Op::Minimum   ? type.max
                              : reduction.op == Op::Maximum ? type.min
                              : reduction.op == Op::And     ? -1
                                                            : 0;
    const Source running =
        emit_operation(VectorOperation::Splat, lanes, {}, read_as_b(kernel_.make_constant(identity), lanes), {});
    prologue.push_back(steps.back());
    prologue.back().extent = Step::Extent::LongestStrip;
    steps.pop_back();
    emit_operation(get_fold_operation(reduction.op), lanes, read_as_a(reduction.terms[0], lanes), running,
                   {.is_signed = range.is_signed()});
    steps.back().d = running.operand;
    const VectorShape shape{.size = steps.back().command.shape.size, .is_signed = range.is_signed()};
    epilogue.push_back({.kind = Step::Kind::Fold,
                        .command = {get_fold_operation(reduction.op), shape},
                        .a = running.operand,
                        .reduction = index});
  }
}

void Selector::select_root_loop() {
  std::vector<Step>& steps = schedule_.steps;
  std::vector<Step> prologue;
  std::vector<Step> epilogue;
  add_step(Step::Kind::StripLoop);
  select_body(kRootLoop);
  select_reductions(prologue, epilogue);
  for (const auto& [source, initial] : delays_) {
    emit_copy(source.operand, read_as_b(initial, source.bytes), source.bytes);
    steps.back().extent = Step::Extent::Prefix;
    prologue.push_back(steps.back());
    steps.pop_back();
    emit_copy(source.operand, source, source.bytes);
    steps.back().extent = Step::Extent::Prefix;
  }
  add_step(Step::Kind::End);
  steps.insert(steps.begin(), prologue.begin(), prologue.end());
  steps.insert(steps.end(), epilogue.begin(), epilogue.end());
}

}  // namespace kumiko::compiler::vir
