// Resolves type names and struct declarations.
#pragma once

#include <cstdint>

#include "compiler/frontend/kmk/sema/context/context.hpp"

namespace kumiko::compiler::sema {

// A dma_list has a summary, which firmware/runtime.kmk documents, and then its elements.
constexpr std::uint32_t kDmaListSummaryBytes = 16;
constexpr std::uint32_t kDmaListElementBytes = 8;

struct Sema;

// Where a type name appears, which determines whether void, opaque types and alloc_vector are legal.
enum class TypeUse : std::uint8_t { Value, Result, Variable, CoreVariable };

class TypeResolver {
 public:
  TypeResolver(Sema& sema, Context& context) : sema_(sema), context_(context) {}

  Type resolve_type(const Source& source, TypeUse use = TypeUse::Value);
  Type resolve_struct(const syntax::Struct& source);
  // Without operands in `source`, uses __Q8LP_SCALE and __Q8LP_ZEROPOINT.
  Type resolve_quantised_type(const Source& source);

 private:
  Type resolve_opaque_type(const Source& source, TypeUse use);

  Sema& sema_;
  Context& context_;
};

}  // namespace kumiko::compiler::sema
