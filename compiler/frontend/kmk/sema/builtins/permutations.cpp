// The built-ins that rearrange elements. Each becomes a scalar loop of a form that the vectoriser maps to one
// instruction.
#include <utility>

#include "compiler/frontend/kmk/sema/builtins/builtins.hpp"
#include "compiler/frontend/kmk/sema/checkers/sema.hpp"
#include "compiler/frontend/kmk/sema/context/nodes.hpp"
#include "compiler/frontend/kmk/sema/operations/temporaries.hpp"

namespace kumiko::compiler::sema {
namespace {

using namespace diagnostics;

// The destination and the sources of one call. The sources are read before the destination is written.
class Permutation {
 public:
  Permutation(Sema& sema, const Source& callee, const Source& destination)
      : sema_(sema), block_(make_block(callee.location)) {
    destination_ =
        sema.expressions.require_writable(sema.expressions.check_vector(destination), destination, "the destination");
    // The loop evaluates the destination in every iteration.
    if (tree::get_base(destination_).kind != Expression::Kind::Variable || !tree::get_constant_offset(destination_))
      destination_ = sema.context.report_wrong_type(destination_, "a variable, or a slice of one at a constant offset");
  }

  [[nodiscard]] const Expression& get_destination() const { return destination_; }

  // Copies `source` unless it is a whole variable in memory that cannot be the destination.
  Expression check_source(const Source& source) {
    Expression vector = sema_.expressions.check_vector(source);
    if (vector.type.is_error() || destination_.type.is_error()) return {};
    const tree::Variable* const target = tree::get_root_variable(destination_);
    const auto is_reference = [](const tree::Variable* variable) {
      return variable->storage == tree::Variable::Storage::ByName;
    };
    const bool is_separate = vector.kind == Expression::Kind::Variable && !tree::is_in_registers(vector) &&
                             vector.variable != target && !is_reference(vector.variable) && !is_reference(target);
    return is_separate ? vector : emit_temporary(sema_.context, std::move(vector), block_.body);
  }

  Expression check_elements(const Source& source) {
    Expression vector = check_source(source);
    return vector.type.is_error() || vector.type.get_element() == destination_.type.get_element()
               ? vector
               : sema_.context.report_wrong_type(vector, "a vector of " + destination_.type.get_element().get_name());
  }

  Expression check_offset(const Source& source) {
    return emit_temporary(sema_.context, make_conversion(sema_.expressions.check_word(source), Type::make_i32()),
                          block_.body);
  }

  void add_statement(Statement statement) { block_.body.push_back(std::move(statement)); }

  // Returns the call: a loop over `count` indices that evaluates make_body(index).
  Statement make_loop(std::uint32_t count, const auto& make_body) {
    const Location location = block_.location;
    const Expression index = make_reference(sema_.context.create_variable("index", Type::make_i32()), location);
    add_statement({.kind = Statement::Kind::Declare, .location = location, .variable = index.variable});
    add_statement(
        {Statement::Kind::Loop, location, make_list(make_binary_with_constant(Operator::Less, index, count)),
         make_list(make_evaluation(make_body(index)),
                   make_evaluation(make_assignment(index, make_binary_with_constant(Operator::Add, index, 1))))});
    return std::move(block_);
  }

 private:
  Sema& sema_;
  Statement block_;
  Expression destination_;
};

// gather(destination, source, start, stride) and scatter(destination, source, start, stride).
Statement expand_strided_copy(Sema& sema, const Source& callee, Arguments arguments) {
  const bool gathers = callee.text == "gather";
  Permutation call(sema, callee, arguments[0]);
  const Expression source = call.check_elements(arguments[1]);
  const Expression start = call.check_offset(arguments[2]);
  const Expression stride = call.check_offset(arguments[3]);
  if (source.type.is_error() || start.type.is_error() || stride.type.is_error()) return make_block(callee.location);
  return call.make_loop((gathers ? call.get_destination() : source).type.get_length(), [&](const Expression& index) {
    const Expression strided = make_binary(Operator::Add, start, make_binary(Operator::Multiply, index, stride));
    return make_assignment(make_element(call.get_destination(), gathers ? index : strided),
                           make_element(source, gathers ? strided : index));
  });
}

// lookup(destination, table, indices). All indices are checked first, so the loop needs no checks.
Statement expand_lookup(Sema& sema, const Source& callee, Arguments arguments) {
  Permutation call(sema, callee, arguments[0]);
  const Expression table = call.check_elements(arguments[1]);
  const Expression indices = call.check_source(arguments[2]);
  if (table.type.is_error() || indices.type.is_error()) return make_block(callee.location);
  const Type& index_type = indices.type.get_element();
  if (index_type != Type::make_u8() && index_type != Type::make_integer(16, false))
    return make_evaluation(sema.context.report_wrong_type(indices, "a vector of u8 or u16"));
  if (indices.type.get_length() != call.get_destination().type.get_length())
    return make_evaluation(sema.context.report(callee.location, kLengths, call.get_destination().type.get_name(),
                                               indices.type.get_name()));

  const Constant last_index = std::min<Constant>(table.type.get_length() - 1, get_max_value(index_type));
  if (last_index < get_max_value(index_type)) {
    const Expression highest = make_conversion(
        make_reduction(Operator::Maximum, index_type, callee.location, make_list(indices)), Type::make_i32());
    call.add_statement(
        make_evaluation(make_check(make_binary_with_constant(Operator::LessEqual, highest, last_index), highest,
                                   "the index {} is out of range for a " + table.type.get_name())));
  }
  return call.make_loop(indices.type.get_length(), [&](const Expression& index) {
    Expression position = make_binary_with_constant(Operator::Minimum, make_element(indices, index), last_index);
    return make_assignment(make_element(call.get_destination(), index),
                           make_element(table, make_conversion(std::move(position), Type::make_i32())));
  });
}

}  // namespace

void register_permutations(BuiltinRegistry& registry) {
  for (const char* name : {"gather", "scatter"}) registry.add_procedure({name, 4, 4}, expand_strided_copy);
  registry.add_procedure({"lookup", 3, 3}, expand_lookup);
}

}  // namespace kumiko::compiler::sema
