// Side-effect analysis: what a statement sequence can modify, and hence which expressions are invariant in it.
#include "compiler/vector/effects.hpp"

#include <algorithm>

#include "compiler/vector/legalisation.hpp"

namespace kumiko::compiler {
namespace {

using Kind = tree::Expression::Kind;
using Storage = tree::Variable::Storage;

bool can_fault(const tree::Expression& node) {
  return node.kind == Kind::Operation && (node.op == Operator::Divide || node.op == Operator::Remainder) &&
         (!node.operands[1].is_constant() || node.operands[1].value == 0);
}

}  // namespace

Effects::Effects(std::span<const tree::Statement> statements, RegisterPromotionAnalysis& promotion)
    : promotion_(&promotion) {
  for (const tree::Statement& statement : statements) add_effects(statement, false);
}

void Effects::add_effects(const tree::Statement& statement, bool is_in_callee) {
  using enum tree::Statement::Kind;
  is_opaque_ = is_opaque_ || statement.kind == Assembly;
  if (statement.kind == Declare && !is_in_callee)
    declared_[statement.variable] = statement.expressions.empty() ? nullptr : statement.expressions.data();
  for (const Expression& expression : statement.expressions)
    visit_expressions(expression, [&](const Expression& node) { add_effects(node, is_in_callee); });
  for (const tree::Statement& inner : statement.body) add_effects(inner, is_in_callee);
}

// A callee's writes through its parameters are recorded at the call.
void Effects::add_write(const Expression& lvalue, bool is_in_callee) {
  const tree::Variable* const root =
      tree::get_base(lvalue).kind == Kind::Variable ? tree::get_root_variable(lvalue) : nullptr;
  is_opaque_ = is_opaque_ || root == nullptr;
  if (root == nullptr || (is_in_callee && root->storage == Storage::ByName)) return;
  assigned_.insert(root);
  writes_by_name_ = writes_by_name_ || root->storage == Storage::ByName;
  writes_private_ = writes_private_ || root->storage == Storage::Private;
}

void Effects::add_effects(const Expression& node, bool is_in_callee) {
  switch (node.kind) {
    case Kind::Assign: add_write(node.operands[0], is_in_callee); break;
    case Kind::Fifo:
      if (!node.sends && node.operands.size() > 1) add_write(node.operands[1], is_in_callee);
      break;
    case Kind::Call:
      is_opaque_ = is_opaque_ || promotion_->uses_vectors(*node.function);
      for (std::size_t index = 0; index < node.operands.size(); ++index)
        if (node.function->parameters[index]->storage == Storage::ByName) add_write(node.operands[index], is_in_callee);
      if (!is_opaque_ && called_.insert(node.function).second) add_effects(node.function->body, true);
      break;
    case Kind::Read:
    case Kind::Write:
    case Kind::CallRecord:
    case Kind::Elapsed:
    case Kind::Neighbour: is_opaque_ = true; break;
    default: break;
  }
}

bool Effects::may_change(const tree::Variable& variable) const {
  if (is_opaque_ || variable.storage == Storage::Shared || assigned_.contains(&variable) ||
      declared_.contains(&variable))
    return true;
  if (variable.storage == Storage::ByName) return writes_by_name_ || writes_private_ || !variable.type.is_aggregate();
  return variable.storage == Storage::Private && !variable.is_const && writes_by_name_;
}

const tree::Expression* Effects::find_definition(const tree::Variable* variable) const {
  const auto found = declared_.find(variable);
  return found == declared_.end() || assigned_.contains(variable) || !variable->type.is_scalar() ? nullptr
                                                                                                 : found->second;
}

bool Effects::is_invariant(const Expression& expression) const {
  // Bounds the search, which is exponential in a chain of definitions that are each used twice.
  constexpr unsigned kMaxSteps = 200;
  unsigned steps = 0;
  const auto check = [&](const Expression& node, const auto& recurse) -> bool {
    const auto check_operands = [&] {
      return std::ranges::all_of(node.operands, [&](const Expression& operand) { return recurse(operand, recurse); });
    };
    if (++steps > kMaxSteps || (node.type.is_aggregate() && node.kind != Kind::Variable && node.kind != Kind::Element &&
                                node.kind != Kind::Field && !is_vector_legal(node.type.get_scalar())))
      return false;
    switch (node.kind) {
      case Kind::Constant: return node.type.is_scalar();
      case Kind::Variable: {
        const Expression* const definition = find_definition(node.variable);
        return definition != nullptr ? recurse(*definition, recurse) : !may_change(*node.variable);
      }
      case Kind::Element:
      case Kind::Slice:
      case Kind::Field:
        return check_operands() &&
               (!tree::is_in_registers(node) || (node.kind == Kind::Slice && node.operands[1].is_constant()));
      case Kind::Operation:
        return !can_fault(node) && check_operands() &&
               (!node.type.is_aggregate() || (node.op != Operator::RoundShift && is_vector_legal(node.op)));
      case Kind::Convert:
      case Kind::Saturate:
      case Kind::Repeat:
      case Kind::Select: return check_operands();
      default: return false;
    }
  };
  return check(expression, check);
}

}  // namespace kumiko::compiler
