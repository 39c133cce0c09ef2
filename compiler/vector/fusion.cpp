// Finds the local vectors of a block that need not be materialised, because they can be fused into their users.
#include "compiler/vector/fusion.hpp"

#include <algorithm>

#include "compiler/vector/effects.hpp"
#include "compiler/vector/legalisation.hpp"

namespace kumiko::compiler {
namespace {

using Kind = tree::Expression::Kind;
using tree::Expression;
using tree::Statement;

const tree::Expression& strip_conversions(const tree::Expression& operand) {
  return operand.kind == tree::Expression::Kind::Convert ? strip_conversions(operand.operands[0]) : operand;
}

struct Use {
  std::size_t statement;
  const Expression* user;     // Null if the operand is a declaration's entire initializer.
  const Expression* operand;  // The variable, or a constant slice of it.
};

struct Candidate {
  std::size_t declaration_index;
  const Expression* value;
  std::vector<Use> uses;
  bool is_legal = true;

  // Returns true if `value` is at most a widening load, which operand A performs at no cost.
  [[nodiscard]] bool is_load() const {
    const Expression& inner = strip_conversions(*value);
    return tree::get_base(inner).kind == Kind::Variable &&
           (&inner == value || (value->operands.data() == &inner && inner.type.size() <= value->type.size()));
  }
};

const tree::Variable* get_referenced_variable(const Expression& operand) {
  const bool is_slice = operand.kind == Kind::Slice && operand.operands[1].is_constant();
  const Expression& aggregate = is_slice ? operand.operands[0] : operand;
  return aggregate.kind == Kind::Variable ? aggregate.variable : nullptr;
}

bool is_doubling(const Expression& node) {
  const auto is_constant_operand = [&](std::size_t index, Constant value) {
    const Expression& factor = node.operands[index];
    return factor.kind == Kind::Repeat && factor.operands[0].is_constant() && factor.operands[0].value == value;
  };
  return node.kind == Kind::Operation && find_doubled_operand(node.op, is_constant_operand);
}

// Returns true if the pipeline stages after the lanes implement `user`, or if `user` would only copy a register.
bool is_free_consumer(const Expression* user) {
  if (user == nullptr || user->kind == Kind::Assign || user->kind == Kind::Saturate) return true;
  if (user->kind == Kind::Convert) return user->type.size() <= user->operands[0].type.size();
  return user->kind == Kind::Reduce ? user->op == Operator::Add
                                    : user->op == Operator::Absolute || user->op == Operator::Negate;
}

class FusionAnalysis {
 public:
  FusionAnalysis(const std::vector<Statement>& block, RegisterPromotionAnalysis& promotion)
      : block_(block), promotion_(promotion) {
    for (std::size_t index = 0; index < block.size(); ++index) {
      const Statement& statement = block[index];
      const bool is_simple_statement =
          statement.kind == Statement::Kind::Declare || statement.kind == Statement::Kind::Evaluate;
      if (is_simple_statement && !statement.expressions.empty()) {
        record_uses(index, nullptr, statement.expressions[0], statement.kind == Statement::Kind::Declare);
      } else {
        visit_expressions(statement, [&](const Expression& node) { exclude_variable(node.variable); });
      }
      const Type* const type = statement.kind == Statement::Kind::Declare && !statement.expressions.empty()
                                   ? &statement.variable->type
                                   : nullptr;
      if (type != nullptr && type->is_vector() && type->get_element().is_scalar() &&
          !type->get_element().has_format() && !type->get_element().is_bool() && statement.expressions[0].type == *type)
        order_.push_back(
            candidates_.emplace(statement.variable, Candidate{index, statement.expressions.data()}).first->first);
    }
  }

  std::set<const tree::Variable*> select_fused(std::map<const tree::Variable*, std::size_t>& last_uses) {
    // Visits in reverse, since fusing a vector keeps its operands live until its last use.
    std::map<const tree::Variable*, std::size_t> needed_until;
    for (auto variable = order_.rbegin(); variable != order_.rend(); ++variable) {
      const Candidate& candidate = candidates_.at(*variable);
      if (!candidate.is_legal || candidate.uses.empty() || !is_profitable(**variable, candidate)) continue;
      const std::size_t last = std::max(candidate.uses.back().statement, needed_until[*variable]);
      if (!is_unchanged_until(candidate, last)) continue;
      fused_.insert(*variable);
      last_uses.erase(*variable);
      visit_expressions(*candidate.value, [&](const Expression& node) {
        needed_until[node.variable] = std::max(needed_until[node.variable], last);
        if (const auto found = last_uses.find(node.variable); found != last_uses.end())
          found->second = std::max(found->second, last);
      });
    }
    return fused_;
  }

 private:
  void exclude_variable(const tree::Variable* variable) {
    if (const auto found = candidates_.find(variable); found != candidates_.end()) found->second.is_legal = false;
  }

  // `is_vector_expr` is true if lowering turns `node` into a VectorExpr, and needs no lvalue for it.
  void record_uses(std::size_t statement, const Expression* user, const Expression& node, bool is_vector_expr) {
    if (const auto found = candidates_.find(get_referenced_variable(node)); found != candidates_.end()) {
      found->second.uses.push_back({statement, user, &node});
      found->second.is_legal = found->second.is_legal && is_vector_expr;
      return;
    }
    const bool has_vector_expr_operands = node.kind == Kind::Operation || node.kind == Kind::Convert ||
                                          node.kind == Kind::Saturate || node.kind == Kind::Select ||
                                          node.kind == Kind::Reduce;
    for (const Expression& operand : node.operands)
      record_uses(statement, &node, operand,
                  has_vector_expr_operands || (node.kind == Kind::Assign && &operand == &node.operands[1]));
  }

  // Returns true if, given the fusions so far, `operand` must be operand A.
  [[nodiscard]] bool needs_operand_a(const Expression& operand) const {
    const tree::Variable* const variable = get_referenced_variable(operand);
    if (is_doubling(operand) || fused_.contains(variable)) return true;
    if (candidates_.contains(variable))
      return operand.kind == Kind::Slice &&
             operand.operands[1].value * operand.type.get_element().size() % kVectorRegisterBytes != 0;
    return tree::get_root_variable(strip_conversions(operand)) != nullptr;
  }

  [[nodiscard]] bool is_profitable(const tree::Variable& variable, const Candidate& candidate) const {
    const bool is_in_memory = variable.type.size() > kBankBytes;
    if (!candidate.is_load())
      return candidate.uses.size() == 1 && candidate.uses[0].operand->kind == Kind::Variable &&
             (is_in_memory || is_free_consumer(candidate.uses[0].user));
    // Each use that cannot be operand A would need another load.
    const auto costs_a_load = [&](const Use& use) {
      if (use.user == nullptr || use.user->kind == Kind::Assign || use.user->operands.size() < 2) return false;
      const auto conflicts = [&](const Expression& other) { return &other != use.operand && needs_operand_a(other); };
      return use.user->kind == Kind::Select || std::ranges::any_of(use.user->operands, conflicts);
    };
    return is_in_memory || std::ranges::none_of(candidate.uses, costs_a_load);
  }

  // Returns true if the candidate's value is still the same in statement `last`.
  [[nodiscard]] bool is_unchanged_until(const Candidate& candidate, std::size_t last) const {
    constexpr std::size_t kMaxDistance = 32;
    if (last - candidate.declaration_index > kMaxDistance) return false;
    return Effects(std::span(block_).subspan(candidate.declaration_index + 1, last - candidate.declaration_index),
                   promotion_)
        .is_invariant(*candidate.value);
  }

  const std::vector<Statement>& block_;
  RegisterPromotionAnalysis& promotion_;
  std::map<const tree::Variable*, Candidate> candidates_;
  std::vector<const tree::Variable*> order_;
  std::set<const tree::Variable*> fused_;
};

}  // namespace

std::set<const tree::Variable*> find_fusible_vectors(const std::vector<Statement>& block,
                                                     RegisterPromotionAnalysis& promotion,
                                                     std::map<const tree::Variable*, std::size_t>& last_uses) {
  const auto is_vector_declaration = [](const Statement& statement) {
    return statement.kind == Statement::Kind::Declare && statement.variable->type.is_vector();
  };
  return std::ranges::any_of(block, is_vector_declaration) ? FusionAnalysis(block, promotion).select_fused(last_uses)
                                                           : std::set<const tree::Variable*>();
}

}  // namespace kumiko::compiler
