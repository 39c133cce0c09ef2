// Checks the declarations of FIFOs and signals, their methods, and `with`.
#include "compiler/frontend/kmk/sema/checkers/fifo_checker.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "compiler/frontend/kmk/sema/checkers/sema.hpp"
#include "compiler/frontend/kmk/sema/context/nodes.hpp"
#include "compiler/frontend/kmk/sema/operations/assignments.hpp"
#include "compiler/frontend/kmk/sema/operations/conversions.hpp"
#include "compiler/frontend/kmk/sema/operations/temporaries.hpp"

namespace kumiko::compiler::sema {
namespace {

using namespace diagnostics;

using tree::FifoAction;

constexpr std::uint32_t kMaxFifosInArray = 1024;
constexpr std::uint32_t kMaxFifoWords = 1 << 20;
constexpr std::uint32_t kMaxItemBytes = 1 << 20;
constexpr unsigned kDefaultDepth = 2;

void collect_item_scalars(const Type& type, std::uint32_t offset, std::vector<ItemScalar>& scalars,
                          const std::string& name = "") {
  if (type.is_struct() && !type.is_pointer()) {
    for (const Field& field : type.get_fields())
      collect_item_scalars(field.type, offset + field.offset, scalars,
                           name.empty() ? field.name : name + "." + field.name);
  } else if (type.is_aggregate()) {
    for (std::uint32_t index = 0; index < type.get_length(); ++index)
      collect_item_scalars(type.get_element(), offset + (index * type.get_element().size()), scalars);
  } else if (type.is_void()) {
    scalars.push_back({"u1", offset, 1});
  } else {
    scalars.emplace_back(type.make_item_scalar()).offset = offset;
    scalars.back().name = name;
  }
}

}  // namespace

void FifoChecker::resolve_fifo(Symbol& symbol, const syntax::Fifo& source) {
  tree::FifoGroup group{source.name, source.count.has_value(),
                        source.item ? sema_.types.resolve_type(*source.item) : Type::make_void(), source.is_signal};
  if (group.item.is_vector())
    group.item =
        context_.report(source.location, kWrongType, "a scalar or a struct as the item", group.item.get_name()).type;
  if (group.item.size() > kMaxItemBytes)
    group.item = context_.report(source.location, kTooLarge, "an item", kMaxItemBytes >> 20).type;
  const auto count =
      source.count ? sema_.expressions.check_count(*source.count, "the number of FIFOs", 0, kMaxFifosInArray) : 1;
  if (!count || group.item.is_error()) return;

  for (unsigned index = 0; index < *count; ++index) {
    context_.environment.array_index = index;
    FifoDeclaration member{.name = group.is_array ? fmt::format("{}[{}]", source.name, index) : source.name,
                           .item_bits = group.item.is_struct() ? 8 * group.item.size() : group.item.get_bit_width(),
                           .item_signed = group.item.is_signed()};
    member.kind = source.is_signal ? FifoDeclaration::Kind::Signal : FifoDeclaration::Kind::Fifo;
    const auto depth = source.depth ? sema_.expressions.check_count(*source.depth, "this FIFO's depth", 1,
                                                                    kMaxFifoWords / member.get_words_per_item())
                                    : kDefaultDepth;
    const bool is_sender_valid = sema_.processes.check_endpoint(source.sender, member.sender);
    if (!sema_.processes.check_endpoint(source.receiver, member.receiver) || !is_sender_valid || !depth) return;
    if (!member.sender && !member.receiver) {
      context_.report(source.location, kHostToHost);
      return;
    }
    if (member.has_host_endpoint() && (source.is_signal || source.initial)) {
      context_.report((member.sender ? source.receiver : source.sender).location, kHostEndpoint,
                      source.is_signal ? "a signal" : "a FIFO with `initial` tokens");
      return;
    }
    member.depth = *depth;
    member.has_stated_depth = source.depth.has_value();
    if (source.initial)
      member.initial =
          sema_.expressions.check_count(*source.initial, "the number of initial tokens", 0, *depth).value_or(0);
    member.item_bytes = group.item.size();
    if (member.has_host_endpoint()) collect_item_scalars(group.item, 0, member.scalars);
    group.is_used = group.is_used || member.has_host_endpoint();
    group.members.push_back(std::move(member));
  }
  symbol.fifo = &context_.program.fifos.emplace_back(std::move(group));
}

std::optional<FifoUse> FifoChecker::check_fifo(const Source& source) {
  const auto report_failure = [&](const auto&... details) {
    context_.report(source.location, details...);
    return std::nullopt;
  };
  const Source* const name = find_base_name(source);
  if (name == nullptr) return report_failure(kWrongKind, source.text, "a FIFO");
  const Local* const local = context_.scopes.find_local(name->text);
  const Symbol* const symbol = context_.scopes.find_symbol(name->text);
  if (local == nullptr && symbol == nullptr) return report_failure(kUnknownName, name->text);
  // The enclosing `with` has already reported this name.
  if (symbol == nullptr && local->variable == nullptr) return std::nullopt;
  if ((local != nullptr && local->variable != nullptr) || symbol->get_if<syntax::Fifo>() == nullptr)
    return report_failure(kWrongKind, name->text, "a FIFO");
  if (context_.environment.function == nullptr) return report_failure(kNotConstant, "a value outside functions");
  if (symbol->fifo == nullptr) return std::nullopt;

  tree::FifoGroup& group = *symbol->fifo;
  if (group.is_array == (name == &source))
    return group.is_array ? report_failure(kNeedsIndex, group.name)
                          : report_failure(kWrongKind, group.name, "an array");
  Expression index = group.is_array ? sema_.expressions.check_integer(source.operands[1])
                                    : make_constant(0, Type::make_i32(), source.location);
  if (index.type.is_error() || !context_.check_index(index, source.location, group.name, group.members.size()))
    return std::nullopt;
  group.is_used = group.is_used || context_.is_live_code();
  const Type promoted = index.type.get_promoted_type();
  return FifoUse{&group, make_conversion(std::move(index), promoted), &source};
}

const FifoDeclaration* FifoChecker::find_foreign_fifo(const FifoUse& use, bool sends) const {
  std::span<const FifoDeclaration> members = use.group->members;
  if (use.index.is_constant()) members = members.subspan(static_cast<std::size_t>(use.index.value), 1);
  const auto other = std::ranges::find_if(
      members, [&](const auto& member) { return (sends ? member.sender : member.receiver) != context_.core_index; });
  return other == members.end() ? nullptr : &*other;
}

Expression FifoChecker::make_fifo_action(const FifoUse& use, tree::FifoAction action, bool sends,
                                         std::optional<Expression> operand) {
  const Location location = find_base_name(*use.source)->location;
  if (const FifoDeclaration* other = find_foreign_fifo(use, sends)) {
    const auto get_process_name = [&](std::optional<unsigned> core) {
      return core ? context_.core_names[*core] : "host";
    };
    context_.report(location, kWrongEndpoint, context_.core->name, sends ? "send on" : "receive from", other->name,
                    get_process_name(other->sender), get_process_name(other->receiver));
  }
  const bool returns_bool = action == FifoAction::TryPut || action == FifoAction::TryGet ||
                            action == FifoAction::Wait || action == FifoAction::Poll;
  Type type = returns_bool ? Type::make_bool() : Type::make_void();
  if (action == FifoAction::Get && !operand) type = use.group->item;
  auto operands = make_list(use.index);
  if (operand) operands.push_back(std::move(*operand));
  Expression expression = make_node(Expression::Kind::Fifo, type, location, std::move(operands));
  expression.fifo = use.group;
  expression.action = action;
  expression.sends = sends;
  return expression;
}

Expression FifoChecker::check_fifo_method(const Source& member, Arguments arguments) {
  struct Method {
    std::string_view name;
    FifoAction action;
    bool sends;
    std::size_t min_arguments;  // A FIFO of tokens takes no arguments, whatever these limits are.
    std::size_t max_arguments;
    bool is_signal_method = false;
  };
  static constexpr auto kMethods = std::to_array<Method>({
      {"put", FifoAction::Put, true, 1, 1},
      {"get", FifoAction::Get, false, 0, 1},
      {"try_put", FifoAction::TryPut, true, 1, 1},
      {"try_get", FifoAction::TryGet, false, 1, 1},
      {"close", FifoAction::Close, true, 0, 0},
      {"more", FifoAction::Wait, false, 0, 0},
      {"post", FifoAction::Put, true, 1, 1, true},
      {"wait", FifoAction::Get, false, 0, 1, true},
  });
  const auto use = check_fifo(member.operands[0]);
  if (!use) return {};
  const auto* const method = std::ranges::find(kMethods, member.text, &Method::name);
  const bool is_signal = use->group->is_signal;
  if (method == kMethods.end() || method->is_signal_method != is_signal)
    return context_.report(member.location, kUnknownMember, is_signal ? "a signal" : "a FIFO", member.text);
  const Type& item = use->group->item;
  if (!context_.check_argument_count(member, arguments.size(), item.is_void() ? 0 : method->min_arguments,
                                     item.is_void() ? 0 : method->max_arguments))
    return {};
  if (arguments.empty()) return make_fifo_action(*use, method->action, method->sends);

  Expression operand = method->sends ? sema_.expressions.check_data(arguments[0])
                                     : sema_.expressions.check_lvalue(arguments[0], "the destination of the item");
  const bool is_vector_transfer = operand.type.is_vector() && !is_signal &&
                                  (method->action == FifoAction::Put || method->action == FifoAction::Get);
  const Type& transferred_type = is_vector_transfer ? operand.type.get_leaf() : operand.type;
  if (transferred_type.is_aggregate() || item.is_struct() ? transferred_type != item : transferred_type.is_error())
    return context_.report_wrong_type(operand, item.get_name());
  if (!is_vector_transfer && method->action == FifoAction::Get)
    return assign_value(context_, std::move(operand), make_fifo_action(*use, FifoAction::Get, false));
  if (!is_vector_transfer && method->sends) operand = convert_implicitly(context_, std::move(operand), item);
  if (method->action == FifoAction::TryGet && operand.type != item && (item.has_format() || operand.type.has_format()))
    return context_.report_wrong_type(operand, item.get_name());
  return make_fifo_action(*use, method->action, method->sends, std::move(operand));
}

Statement FifoChecker::expand_vector_transfer(Expression transfer) {
  const Location location = transfer.location;
  const Type type = transfer.operands[1].type;
  const Type& leaf = type.get_leaf();
  const Type& item = transfer.fifo->item;
  Statement block = make_block(location);
  transfer.operands[0] = emit_temporary(context_, std::move(transfer.operands[0]), block.body);
  // Items for vector registers are staged in memory.
  const Expression vector = std::move(transfer.operands[1]);
  const bool is_staged = !transfer.sends && tree::is_in_registers(vector);
  const Expression in_memory =
      is_staged ? emit_temporary(context_, make_constant(0, type, location), block.body) : vector;
  transfer.operands.pop_back();
  if (!context_.is_in_hardware() && tree::find_burst_format(*transfer.fifo, type, transfer.sends)) {
    const bool is_addressable = tree::get_root_variable(in_memory) != nullptr && !tree::is_in_registers(in_memory);
    transfer.operands.push_back(is_addressable ? in_memory : emit_temporary(context_, in_memory, block.body));
    block.body.push_back(make_evaluation(std::move(transfer)));
  } else {
    Expression address = emit_address(context_, in_memory, false, block.body);
    block.body.push_back(
        make_scalar_loop(context_, std::move(address), leaf, type.size() / leaf.size(), [&](const Expression& cursor) {
          if (transfer.sends) {
            transfer.operands.push_back(convert_implicitly(
                context_, make_node(Expression::Kind::Read, leaf, location, make_list(cursor)), item));
            return make_evaluation(transfer);
          }
          transfer.type = item;
          return make_evaluation(make_node(Expression::Kind::Write, Type::make_void(), location,
                                           make_list(cursor, convert_implicitly(context_, transfer, leaf))));
        }));
  }
  if (is_staged) block.body.push_back(make_evaluation(make_assignment(vector, in_memory)));
  return block;
}

Statement FifoChecker::check_with(const syntax::Statement& source) {
  Statement block = make_block(source.location);
  std::vector<WithItem> incoming;
  std::vector<WithItem> outgoing;
  std::map<std::string, Local, std::less<>> names;
  for (const Source& operand : source.expressions) {
    auto use = check_fifo(operand);
    if (!use) {
      // Declare the name with the error type, which suppresses follow-on errors in the block.
      if (const Source* name = find_base_name(operand))
        names[name->text].items.push_back({{.source = &operand}, &context_.create_variable(name->text, {})});
      continue;
    }
    const tree::FifoGroup& group = *use->group;
    const bool sends = find_foreign_fifo(*use, true) == nullptr;
    std::vector<WithItem>& group_items = names[group.name].items;
    if (group.is_signal) context_.report(operand.location, kBadWith, group.name, "it is a signal");
    if (sends && find_foreign_fifo(*use, false) == nullptr && !group.members.empty())
      context_.report(operand.location, kBadWith, group.name, "this core is both its sender and its receiver");
    if (std::ranges::any_of(group_items, [&](const WithItem& other) {
          return use->index.is_constant() ? other.use.index.is_constant() && other.use.index.value == use->index.value
                                          : *other.use.source == operand;
        }))
      context_.report(operand.location, kBadWith, group.name, "it is named twice");
    use->index = emit_temporary(context_, std::move(use->index), block.body);
    tree::Variable* const item = group.item.is_void() ? nullptr : &context_.create_variable(group.name, group.item);
    if (item != nullptr) item->is_user_declared = true;
    group_items.push_back({*use, item});
    (sends ? outgoing : incoming).push_back(group_items.back());
  }

  // While blocked on one FIFO, the process must also detect the end of stream of the later ones.
  for (std::size_t index = 1; index < incoming.size(); ++index)
    block.body.push_back(make_evaluation(make_fifo_action(incoming[index].use, FifoAction::Watch, false)));
  for (const bool sends : {false, true}) {
    for (const WithItem& item : sends ? outgoing : incoming)
      block.body.push_back(
          make_if(make_binary_with_constant(Operator::Equal, make_fifo_action(item.use, FifoAction::Wait, sends), 0),
                  {Statement::Kind::Stop, source.location}));
  }
  for (const WithItem& item : incoming) {
    Expression get = make_fifo_action(item.use, FifoAction::Get, false);
    block.body.push_back(item.variable == nullptr ? make_evaluation(std::move(get))
                                                  : make_declaration(*item.variable, std::move(get)));
  }
  for (const WithItem& item : outgoing)
    if (item.variable != nullptr)
      block.body.push_back({.kind = Statement::Kind::Declare, .location = source.location, .variable = item.variable});

  context_.environment.locals.push_back(std::move(names));
  block.body.push_back(sema_.statements.check_control_body(source.body[0], ControlScope::With));
  context_.environment.locals.pop_back();

  for (const WithItem& item : outgoing) {
    auto value =
        item.variable == nullptr ? std::nullopt : std::optional(make_reference(*item.variable, source.location));
    block.body.push_back(make_evaluation(make_fifo_action(item.use, FifoAction::Put, true, std::move(value))));
  }
  return block;
}

std::optional<Expression> FifoChecker::check_with_item(const Source& source) {
  const Source* const name = find_base_name(source);
  const Local* const innermost = name == nullptr ? nullptr : context_.scopes.find_local(name->text);
  if (innermost == nullptr || innermost->variable != nullptr) return std::nullopt;

  const Expression index = name == &source ? Expression{} : sema_.expressions.check_integer(source.operands[1]);
  for (auto scope = context_.environment.locals.rbegin(); scope != context_.environment.locals.rend(); ++scope) {
    const auto local = scope->find(name->text);
    if (local == scope->end()) continue;
    for (const WithItem& item : local->second.items) {
      const bool is_match =
          *item.use.source == source || (name == &source && local->second.items.size() == 1) ||
          (index.is_constant() && item.use.index.is_constant() && index.value == item.use.index.value);
      if (!is_match) continue;
      if (item.variable == nullptr)
        return context_.report(source.location, kWrongKind, name->text,
                               "a value: the FIFO carries tokens without data");
      return make_reference(*item.variable, name->location);
    }
  }
  return context_.report(source.location, kWrongKind, name->text, "named with this index in the `with`");
}

}  // namespace kumiko::compiler::sema
