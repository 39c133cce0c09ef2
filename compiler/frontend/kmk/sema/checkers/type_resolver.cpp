// Resolves type names and struct declarations.
#include "compiler/frontend/kmk/sema/checkers/type_resolver.hpp"

#include <utility>

#include <fmt/format.h>

#include "compiler/frontend/kmk/sema/checkers/sema.hpp"
#include "compiler/frontend/kmk/syntax/parser.hpp"

namespace kumiko::compiler::sema {

using namespace diagnostics;

Type TypeResolver::resolve_type(const Source& source, TypeUse use) {
  if (source.kind == Source::Kind::ScalarType) {
    Type type = parse_scalar_type_name(source.text).value_or(Type());
    if (type.is_void() && use != TypeUse::Result)
      return context_.report(source.location, kWrongType, "a type with values", "void").type;
    return type;
  }
  if (source.kind == Source::Kind::NamedType) {
    Symbol* const symbol = context_.scopes.find_symbol(source.text);
    if (symbol == nullptr) return context_.report(source.location, kUnknownName, source.text).type;
    if (symbol->get_if<syntax::Struct>() == nullptr)
      return context_.report(source.location, kWrongKind, source.text, "a type").type;
    return sema_.names.resolve_symbol(*symbol, source.text, source.location).value.type;
  }
  if (source.kind == Source::Kind::OpaqueType) return resolve_opaque_type(source, use);
  if (source.kind == Source::Kind::QuantisedType) return resolve_quantised_type(source);
  const bool is_pointer = source.kind == Source::Kind::PointerType;
  const bool is_variable = use == TypeUse::Variable || use == TypeUse::CoreVariable;
  if (source.operands.empty())
    return is_variable ? Type::make_sync_primitive() : context_.report(source.location, kSyncPrimitiveValue).type;
  if (source.text == "alloc_vector" && use != TypeUse::CoreVariable)
    return context_.report(source.location, kAllocScope).type;
  if (source.text == "alloc_vector") context_.require_core(source.location, source.text);
  const Type element =
      resolve_type(source.operands[0], is_variable && source.text == "vector" ? TypeUse::Variable : TypeUse::Value);
  const auto length = sema_.expressions.check_count(source.operands[1], "a vector's length", 1, kMaxMemoryBytes);
  if (element.is_error() || !length) return {};
  if (std::uint64_t{*length} * element.size() > kMaxMemoryBytes)
    return context_.report(source.location, kTooLarge, "this vector", kMaxMemoryBytes >> 20).type;
  return is_pointer ? Type::make_pointer(Type::make_vector(element, *length)) : Type::make_vector(element, *length);
}

Type TypeResolver::resolve_struct(const syntax::Struct& source) {
  std::vector<Field> fields;
  std::map<std::string, Location> field_locations;
  std::uint64_t bytes = 0;
  for (const syntax::Variable& field : source.fields) {
    const auto [first, is_new] = field_locations.emplace(field.name, field.location);
    if (!is_new)
      return context_.report(field.location, kRedeclared, field.name, context_.sources.format_location(first->second))
          .type;
    if (field.initial || field.is_const)
      return context_.report(field.location, kUnsupported, "`const` or an initializer on a field").type;
    fields.push_back({field.name, resolve_type(field.type)});
    if (fields.back().type.is_error()) return {};
    bytes += fields.back().type.size();
  }
  if (fields.empty())
    return context_.report(source.location, kBadCount, "the number of fields", 1, kMaxMemoryBytes, 0).type;
  if (bytes > kMaxMemoryBytes)
    return context_.report(source.location, kTooLarge, "this struct", kMaxMemoryBytes >> 20).type;
  return Type::make_struct(source.name, std::move(fields));
}

Type TypeResolver::resolve_quantised_type(const Source& source) {
  const auto get_argument = [&](std::size_t index, const std::string& parameter) {
    return source.operands.empty() ? Source{Source::Kind::Name, source.location, parameter} : source.operands[index];
  };
  const Expression text = sema_.expressions.check_expression(get_argument(0, "__Q8LP_SCALE"));
  const auto zero_point =
      sema_.expressions.check_count(get_argument(1, "__Q8LP_ZEROPOINT"), "a q8lp's zero point", 0, 255);
  if (text.type.is_error() || !zero_point) return {};

  // These bounds keep the runtime's arithmetic within 64 bits.
  constexpr Constant kBillion = 1'000'000'000;
  const auto scale = Fraction::parse(text.text);
  if (!scale || scale->numerator > 10'000'000 * kBillion || scale->denominator > kBillion * kBillion ||
      scale->numerator * kBillion < scale->denominator || scale->numerator > 1'000'000 * scale->denominator)
    return context_.report(text.location, kBadScale).type;
  return Type::make_quantised(*scale, static_cast<std::uint8_t>(*zero_point));
}

Type TypeResolver::resolve_opaque_type(const Source& source, TypeUse use) {
  constexpr std::uint32_t kJumpBufferBytes = 60;
  constexpr std::uint32_t kStackHeaderBytes = 16;
  if (use != TypeUse::Variable && use != TypeUse::CoreVariable)
    return context_.report(source.location, kOpaqueValue, source.text).type;
  context_.require_core(source.location, source.text);
  if (source.operands.empty()) return Type::make_opaque(source.text, kJumpBufferBytes);
  const bool is_stack = source.text == "stack";
  const auto count = is_stack
                         ? sema_.expressions.check_count(source.operands[0], "a stack's bytes", 16, kMaxMemoryBytes)
                         : sema_.expressions.check_count(source.operands[0], "a list's length", 1,
                                                         kMaxMemoryBytes / kDmaListElementBytes);
  if (!count) return {};
  return Type::make_opaque(
      fmt::format("{}<{}>", source.text, *count),
      is_stack ? kStackHeaderBytes + round_up(*count, 16) : kDmaListSummaryBytes + (kDmaListElementBytes * *count));
}

}  // namespace kumiko::compiler::sema
