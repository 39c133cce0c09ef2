// Decides whether a core needs a vector unit, and which of its vectors can be promoted to registers.
#include "compiler/vector/register_promotion.hpp"

#include <algorithm>
#include <set>

#include "compiler/vector/legalisation.hpp"

namespace kumiko::compiler {
namespace {

using Kind = tree::Expression::Kind;

// Statements on registers cannot be loops, so the code grows with each strip.
constexpr std::uint32_t kMaxPromotedBytes = 2 * kBankBytes;

bool declares_vector(const tree::Statement& statement) {
  return statement.kind == tree::Statement::Kind::Declare && statement.variable->type.is_aggregate();
}

bool declares_vector_within(const tree::Statement& statement) {
  return declares_vector(statement) || std::ranges::any_of(statement.body, declares_vector_within);
}

// Assembly may use any register that is not an alloc_vector's.
bool has_assembly(const tree::Statement& statement) {
  return (statement.kind == tree::Statement::Kind::Assembly && statement.expressions.size() > 1) ||
         std::ranges::any_of(statement.body, has_assembly);
}

// Returns the lvalues that `node` itself, excluding its descendants, needs in memory.
std::vector<const tree::Expression*> find_memory_operands(const tree::Expression& node) {
  std::vector<const tree::Expression*> memory_operands;
  if (node.kind == Kind::Element || (node.kind == Kind::Field && !node.type.is_vector()) ||
      node.kind == Kind::Address || (node.kind == Kind::Slice && !node.operands[1].is_constant()) ||
      (node.kind == Kind::Assign && !is_register_aligned(node.operands[0])))
    memory_operands.push_back(node.operands.data());
  if (node.kind == Kind::Fifo) memory_operands.push_back(&node.operands.back());
  for (std::size_t index = 0; node.kind == Kind::Call && index < node.operands.size(); ++index)
    if (node.function->parameters[index]->storage == tree::Variable::Storage::ByName)
      memory_operands.push_back(&node.operands[index]);
  return memory_operands;
}

bool computes_in_lanes(const tree::Expression& node) {
  const bool computes = node.kind == Kind::Operation || node.kind == Kind::Convert || node.kind == Kind::Saturate ||
                        node.kind == Kind::Select || node.kind == Kind::Reduce;
  if (node.kind == Kind::Product || node.kind == Kind::Neighbour) return true;
  if (!computes || !node.operands[0].type.is_aggregate()) return false;
  return is_vector_legal(node.operands.back().type.get_scalar()) && is_vector_legal(node.type.get_scalar()) &&
         is_vector_legal(node.op);
}

}  // namespace

bool is_register_aligned(const tree::Expression& lvalue) {
  const auto offset = tree::get_constant_offset(lvalue);
  return lvalue.type.is_aggregate() && offset && *offset % kVectorRegisterBytes == 0;
}

bool has_vector_assembly(const tree::Core& core) {
  return std::ranges::any_of(tree::find_reachable_functions({core.initialize, core.iteration}),
                             [](const tree::Function* function) { return has_assembly(function->body); });
}

bool needs_vector_unit(const tree::Core& core) {
  bool found = core.allocated_registers > 0 || has_vector_assembly(core);
  for (const tree::Function* function : tree::find_reachable_functions({core.initialize, core.iteration})) {
    visit_expressions(function->body, [&](const tree::Expression& node) { found = found || computes_in_lanes(node); });
  }
  return found;
}

bool RegisterPromotionAnalysis::uses_vectors(const tree::Function& function) {
  // Any code may run during a longjmp or coroutine switch. Vectors that are live across one therefore stay in memory.
  if (function.is_external) return true;
  if (function.location.file == Sources::kRuntimeFile) return false;
  // A recursive call of a function that is still being analysed counts as using vectors.
  const auto [entry, is_new] = uses_vectors_.try_emplace(&function, true);
  if (!is_new) return entry->second;
  bool uses = function.result.is_aggregate() || declares_vector_within(function.body) || has_assembly(function.body);
  visit_expressions(function.body, [&](const tree::Expression& node) {
    const bool is_reference = node.kind == Kind::Variable || node.kind == Kind::Slice || node.kind == Kind::Element ||
                              node.kind == Kind::Field;
    const auto is_vector = [](const tree::Expression& operand) { return operand.type.is_aggregate(); };
    uses = uses ||
           (!is_reference && node.kind != Kind::Address &&
            (node.type.is_aggregate() || std::ranges::any_of(node.operands, is_vector))) ||
           (node.kind == Kind::Call && uses_vectors(*node.function));
  });
  return entry->second = uses;
}

std::map<const tree::Variable*, std::size_t> RegisterPromotionAnalysis::find_candidates(
    const std::vector<tree::Statement>& block) {
  std::map<const tree::Variable*, std::size_t> last_use;
  if (std::ranges::none_of(block, declares_vector)) return last_use;

  std::map<const tree::Variable*, std::size_t> declared_at;
  std::set<std::size_t> calls;
  for (std::size_t index = 0; index < block.size(); ++index) {
    if (declares_vector(block[index]) && block[index].variable->type.size() <= kMaxPromotedBytes)
      declared_at[block[index].variable] = last_use[block[index].variable] = index;
    if (has_assembly(block[index])) calls.insert(index);
    visit_expressions(block[index], [&](const tree::Expression& node) {
      if (const auto found = last_use.find(node.variable); found != last_use.end()) found->second = index;
      if (node.kind == Kind::Call && uses_vectors(*node.function)) calls.insert(index);
    });
  }
  for (const tree::Statement& statement : block) {
    visit_expressions(statement, [&](const tree::Expression& node) {
      for (const tree::Expression* lvalue : find_memory_operands(node))
        last_use.erase(tree::get_root_variable(*lvalue));
    });
  }
  std::erase_if(last_use, [&](const auto& entry) {
    const auto call = calls.lower_bound(declared_at[entry.first]);
    return call != calls.end() && *call <= entry.second;
  });
  return last_use;
}

}  // namespace kumiko::compiler
