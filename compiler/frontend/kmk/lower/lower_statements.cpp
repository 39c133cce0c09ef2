// Lowers statements.
#include <algorithm>
#include <tuple>
#include <utility>

#include "compiler/basic/hls_markers.hpp"
#include "compiler/frontend/kmk/lower/lowerer.hpp"
#include "compiler/vector/fusion.hpp"

namespace kumiko::compiler {

namespace {

using StatementKind = tree::Statement::Kind;

// If `statement` came from inline_asm or bank_set, appends its lines to `lines` and returns true.
bool collect_assembly(const tree::Statement& statement, std::vector<const tree::Statement*>& lines) {
  if (statement.kind != StatementKind::Block || statement.body.empty() ||
      statement.body[0].kind != StatementKind::Assembly)
    return false;
  for (const tree::Statement& line : statement.body) lines.push_back(&line);
  return true;
}

}  // namespace

// Temporaries are released at the end of the full expression.
Value Lowerer::lower_full_expression(const Expression& expression) {
  const std::size_t mark = ir_.get_temporary_mark();
  Value result = expression.type.is_aggregate() ? lower_lvalue(expression).address : lower_scalar(expression);
  ir_.release_temporaries(mark);
  return result;
}

void Lowerer::emit_if_else(Value condition, const std::function<void()>& emit_then,
                           const std::function<void()>& emit_else) {
  Block then_block = ir_.create_block();
  Block else_block = ir_.create_block();
  Block join_block = ir_.create_block();
  ir_.emit_branch(condition, then_block, else_block);
  for (const auto& [block, action] : {std::pair(then_block, &emit_then), std::pair(else_block, &emit_else)}) {
    ir_.enter_block(block);
    const std::size_t mark = ir_.get_temporary_mark();
    (*action)();
    ir_.release_temporaries(mark);
    ir_.emit_jump(join_block);
  }
  ir_.enter_block(join_block);
}

void Lowerer::lower_statement(const Statement& statement) {
  ir_.set_location(statement.location);
  switch (statement.kind) {
    case StatementKind::Block:
      if (std::vector<const Statement*> lines; collect_assembly(statement, lines)) {
        lower_assembly(lines);
      } else {
        const bool is_scope = std::ranges::any_of(statement.body, [&](const Statement& child) {
          return child.kind == StatementKind::Declare && has_debug_info(*child.variable);
        });
        if (is_scope) ir_.get_debug_info().open_scope(statement.location);
        lower_block(statement.body);
        if (is_scope) ir_.get_debug_info().close_scope();
      }
      break;
    case StatementKind::Evaluate: lower_full_expression(statement.expressions[0]); break;
    case StatementKind::Declare: lower_declaration(statement, false); break;
    case StatementKind::If:
      emit_if_else(
          lower_full_expression(statement.expressions[0]), [&] { lower_statement(statement.body[0]); },
          [&] { lower_statement(statement.body[1]); });
      break;
    case StatementKind::Loop:
    case StatementKind::DoLoop: lower_loop(statement); break;
    case StatementKind::Switch: lower_switch(statement); break;
    case StatementKind::Assembly:
    case StatementKind::Case: break;
    case StatementKind::ReturnToWaitLoop: return_to_wait_loop(); break;
    case StatementKind::Break: ir_.emit_jump(break_target_, true); break;
    case StatementKind::Continue: ir_.emit_jump(continue_target_, true); break;
    case StatementKind::Return: lower_return(statement); break;
    case StatementKind::Stop:
      ir_.emit_call(stop_function_, {});
      ir_.emit_unreachable();
      break;
    case StatementKind::Exit:
      lower_full_expression(statement.expressions[0]);
      ir_.emit_unreachable();
      break;
    case StatementKind::Fault:
      emit_fault(statement.location, statement.expressions[0].text,
                 statement.expressions.size() > 1 ? lower_scalar(statement.expressions[1]) : nullptr);
      break;
  }
}

void Lowerer::lower_block(const std::vector<Statement>& statements) {
  const std::size_t mark = ir_.get_temporary_mark();
  const std::size_t outer_variables = in_scope_.size();
  const bool uses_registers = vector_unit_ && context_.options.optimises;
  auto candidates =
      uses_registers ? promotion_.find_candidates(statements) : std::map<const tree::Variable*, std::size_t>();
  const auto fused =
      uses_registers ? find_fusible_vectors(statements, promotion_, candidates) : std::set<const tree::Variable*>();
  std::multimap<std::size_t, const tree::Variable*> live_range_ends;
  for (const auto& [variable, last_use] : candidates) live_range_ends.emplace(last_use, variable);

  // LLVM's time is quadratic in a function's length, so long runs of vector statements are outlined. Their scalar
  // variables then stay in memory, so runs of scalar code are not.
  constexpr std::size_t kChunkStatements = 200;
  const bool has_chunks = uses_registers && !core_.has_jumps && statements.size() > 3 * kChunkStatements;
  Block chunk_start = nullptr;
  std::size_t chunk_index = 0;
  std::uint64_t operations_before_chunk = 0;
  for (std::size_t index = 0; index < statements.size(); ++index) {
    if (has_chunks && (index == 0 || index >= chunk_index + kChunkStatements)) {
      Block boundary = ir_.start_block();
      const std::uint64_t operation_count = vector_unit_->get_operation_count();
      if (chunk_start != nullptr && operation_count - operations_before_chunk >= kChunkStatements / 2)
        ir_.outline_blocks(chunk_start, boundary);
      std::tie(chunk_start, chunk_index, operations_before_chunk) = std::tuple(boundary, index, operation_count);
    }
    const Statement& statement = statements[index];
    if (statement.kind == StatementKind::Declare && fused.contains(statement.variable) &&
        is_core_local(statement.expressions[0])) {
      fused_vectors_[statement.variable] = build_vector_expr(statement.expressions[0]);
    } else if (statement.kind == StatementKind::Declare) {
      ir_.set_location(statement.location);
      lower_declaration(statement, candidates.contains(statement.variable));
    } else if (std::vector<const Statement*> lines; collect_assembly(statement, lines)) {
      while (index + 1 < statements.size() && collect_assembly(statements[index + 1], lines)) ++index;
      lower_assembly(lines);
    } else {
      lower_statement(statement);
    }
    for (auto [range_end, end] = live_range_ends.equal_range(index); vector_unit_ && range_end != end; ++range_end) {
      const LValue& local = locals_.at(range_end->second);
      if (local.space == LValue::Space::Registers)
        vector_unit_->get_registers().release(local.position, local.type.size());
    }
  }
  for (const tree::Variable* variable : fused) fused_vectors_.erase(variable);
  in_scope_.resize(outer_variables);
  ir_.release_temporaries(mark);
}

void Lowerer::lower_declaration(const Statement& statement, bool may_use_registers) {
  const Type& type = statement.variable->type;
  const auto position =
      may_use_registers && vector_unit_ ? vector_unit_->get_registers().allocate(type.size(), true) : std::nullopt;
  LValue& local = locals_[statement.variable];
  local = position ? LValue{.space = LValue::Space::Registers, .type = type, .position = *position}
                   : create_temporary(type);
  local.root = statement.variable;
  if (!position) Ir::set_name(local.address, statement.variable->name);
  if (!position && has_debug_info(*statement.variable))
    ir_.add_local_debug_info(statement.variable->name, type, local.address, 0, statement.location);

  const std::size_t mark = ir_.get_temporary_mark();
  if (type.is_scalar()) {
    store_scalar(local, statement.expressions.empty() ? ir_.get_constant(0, type.get_bit_width())
                                                      : lower_scalar(statement.expressions[0]));
  } else if (statement.expressions.empty()) {
    clear_vector(local);
  } else {
    assign_vector(local, statement.expressions[0]);
  }
  in_scope_.push_back(statement.variable);
  ir_.release_temporaries(mark);
}

void Lowerer::lower_loop(const Statement& statement) {
  Block condition_block = ir_.create_block();
  Block body = ir_.create_block();
  Block outer_continue = std::exchange(continue_target_, ir_.create_block());
  Block outer_break = std::exchange(break_target_, ir_.create_block());
  Block entry_block = statement.kind == Statement::Kind::Loop ? condition_block : body;
  ir_.emit_jump(entry_block);
  ir_.enter_block(entry_block);
  if (core_.is_hardware)
    ir_.emit_marker_call(logic::kLoopCall, {ir_.get_constant(statement.hint), ir_.get_constant(1)});
  ir_.enter_block(condition_block);
  if (!context_.options.optimises) ir_.set_location(statement.expressions[0].location);
  ir_.emit_branch(lower_full_expression(statement.expressions[0]), body, break_target_);
  ir_.enter_block(body);
  ++loop_depth_;
  lower_statement(statement.body[0]);
  --loop_depth_;
  ir_.emit_jump(continue_target_);
  ir_.enter_block(continue_target_);
  lower_statement(statement.body[1]);
  ir_.emit_back_edge(condition_block, statement.location);

  ir_.enter_block(std::exchange(break_target_, outer_break));
  continue_target_ = outer_continue;
}

void Lowerer::lower_switch(const Statement& statement) {
  Value selector = lower_full_expression(statement.expressions[0]);
  Block outer_break = std::exchange(break_target_, ir_.create_block());
  std::map<const Statement*, Block> labels;
  std::vector<std::pair<Constant, Block>> cases;
  Block default_block = break_target_;
  for (const Statement& child : statement.body) {
    if (child.kind != StatementKind::Case) continue;
    Block label = labels[&child] = ir_.create_block();
    if (child.expressions.empty()) default_block = label;
    if (!child.expressions.empty()) cases.emplace_back(child.expressions[0].value, label);
  }

  ir_.emit_switch(selector, cases, default_block);
  for (const Statement& child : statement.body) {
    if (child.kind == StatementKind::Case) {
      ir_.emit_jump(labels[&child]);
      ir_.enter_block(labels[&child]);
    }
    lower_statement(child);
  }
  ir_.emit_jump(break_target_);
  ir_.enter_block(std::exchange(break_target_, outer_break));
}

// Without a value, the result is zero.
void Lowerer::lower_return(const Statement& statement) {
  const Type& type = function_->result;
  const bool has_value = !statement.expressions.empty();
  if (type.is_scalar()) {
    ir_.emit_return(has_value ? lower_full_expression(statement.expressions[0])
                              : ir_.get_constant(0, type.get_bit_width()));
    return;
  }
  if (type.is_aggregate()) {
    const std::size_t mark = ir_.get_temporary_mark();
    const LValue result{.type = type, .address = result_address_};
    if (!has_value || statement.expressions[0].type.size() < type.size()) clear_vector(result);
    if (has_value) assign_vector(result, statement.expressions[0]);
    ir_.release_temporaries(mark);
  }
  ir_.emit_return(nullptr);
}

}  // namespace kumiko::compiler
