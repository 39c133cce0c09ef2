// Side-effect analysis: what a statement sequence can modify, and hence which expressions are invariant in it.
#pragma once

#include <map>
#include <set>
#include <span>

#include "compiler/basic/tree.hpp"
#include "compiler/vector/register_promotion.hpp"

namespace kumiko::compiler {

class Effects {
 public:
  using Expression = tree::Expression;

  Effects(std::span<const tree::Statement> statements, RegisterPromotionAnalysis& promotion);

  [[nodiscard]] bool may_change(const tree::Variable& variable) const;
  // Returns true if `expression` can be hoisted or delayed: it has no side effects, can fault only in its slices, and
  // reads only unmodified variables.
  [[nodiscard]] bool is_invariant(const Expression& expression) const;

 private:
  // Returns the initializer of a scalar that the statements declare and never assign, or null.
  [[nodiscard]] const Expression* find_definition(const tree::Variable* variable) const;
  void add_effects(const tree::Statement& statement, bool is_in_callee);
  void add_effects(const Expression& node, bool is_in_callee);
  void add_write(const Expression& lvalue, bool is_in_callee);

  RegisterPromotionAnalysis* promotion_;
  std::set<const tree::Variable*> assigned_;
  std::map<const tree::Variable*, const Expression*> declared_;
  std::set<const tree::Function*> called_;
  bool is_opaque_ = false;  // The statements may access any memory or vector register, or read the cycle counter.
  bool writes_by_name_ = false;
  bool writes_private_ = false;
};

}  // namespace kumiko::compiler
