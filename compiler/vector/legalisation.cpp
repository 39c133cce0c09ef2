// Tests which vector expressions of the language the vector unit supports.
#include "compiler/vector/legalisation.hpp"

namespace kumiko::compiler {

bool is_vector_legal(const Type& element) {
  return element.is_bool() || (element.get_bit_width() == 8 * element.size() && element.get_bit_width() <= 32);
}

bool is_vector_legal(Operator op) { return op != Operator::Divide && op != Operator::Remainder && op != Operator::Bcd; }

bool is_vector_legal(const VectorExpr& expr) {
  return !expr.has_node([](const VectorExpr& node) {
    return !is_vector_legal(node.type) || (node.kind == VectorExpr::Kind::Operation && !is_vector_legal(node.op)) ||
           (node.is_operation(Operator::RoundShift) && node.operands[1].kind != VectorExpr::Kind::Scalar);
  });
}

}  // namespace kumiko::compiler
