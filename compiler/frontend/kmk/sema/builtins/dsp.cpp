// The built-ins that call the DSP library, with the sizes of their vectors.
#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "compiler/frontend/kmk/sema/builtins/builtins.hpp"
#include "compiler/frontend/kmk/sema/checkers/sema.hpp"
#include "compiler/frontend/kmk/sema/context/nodes.hpp"

namespace kumiko::compiler::sema {
namespace {

using namespace diagnostics;

// The checked arguments of one call.
class DspCall {
 public:
  // The arguments whose bits are set in `written_mask` must be writable.
  DspCall(Sema& sema, const Source& callee, Arguments arguments, unsigned written_mask) : sema_(sema), callee_(callee) {
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const bool is_written = (written_mask >> index & 1) != 0;
      vectors_.push_back(check_samples(arguments[index], is_written));
      const tree::Variable* const root = tree::get_root_variable(vectors_.back());
      for (std::size_t other = 0; other < index && root != nullptr; ++other)
        if ((is_written || (written_mask >> other & 1) != 0) && overlaps(vectors_[other], vectors_.back()))
          vectors_.back() =
              sema.context.report_wrong_type(vectors_.back(), "a vector that does not overlap another argument");
    }
  }

  [[nodiscard]] std::uint32_t get_count(std::size_t index) const {
    return vectors_[index].type.is_error() ? 1 : vectors_[index].type.get_scalar_count();
  }
  [[nodiscard]] std::uint32_t get_row_length(std::size_t index) const {
    return vectors_[index].type.is_error() ? 1 : vectors_[index].type.get_element().get_scalar_count();
  }

  // Reports argument `index` as not being `expected`, unless `is_valid`.
  void require(std::size_t index, bool is_valid, const std::string& expected) {
    if (!is_valid && !has_errors()) vectors_[index] = sema_.context.report_wrong_type(vectors_[index], expected);
  }
  void require_count(std::size_t index, std::uint64_t count) {
    require(index, get_count(index) == count, fmt::format("a vector of {} samples", count));
  }

  // Passes the addresses of the vectors, then `counts`, and then the address of `workspace` if that is not null.
  Statement make_statement(const std::vector<std::uint32_t>& counts, const tree::Variable* workspace = nullptr) {
    const Location location = callee_.location;
    if (has_errors() || !sema_.context.is_live_code()) return make_block(location);
    std::vector<Expression> values;
    values.reserve(vectors_.size() + counts.size() + 1);
    for (Expression& vector : vectors_) values.push_back(make_address(std::move(vector)));
    for (const std::uint32_t count : counts) values.push_back(make_constant(count, Type::make_u32(), location));
    if (workspace != nullptr) values.push_back(make_address(make_reference(*workspace, location)));
    sema_.context.core->links_c = sema_.context.core->links_dsp_library = true;
    return make_evaluation(sema_.functions.call_runtime("kumiko_" + callee_.text, location, std::move(values)));
  }

 private:
  [[nodiscard]] bool has_errors() const {
    return std::ranges::any_of(vectors_, [](const Expression& vector) { return vector.type.is_error(); });
  }

  static bool overlaps(const Expression& a, const Expression& b) {
    if (tree::get_root_variable(a) != tree::get_root_variable(b)) return false;
    const auto a_offset = tree::get_constant_offset(a);
    const auto b_offset = tree::get_constant_offset(b);
    return a_offset && b_offset && *a_offset < *b_offset + b.type.size() && *b_offset < *a_offset + a.type.size();
  }

  Expression check_samples(const Source& source, bool is_written) {
    Expression vector = sema_.expressions.check_vector(source);
    if (is_written)
      vector = sema_.expressions.require_writable(std::move(vector), source, "a result of the DSP library");
    if (vector.type.is_error()) return vector;
    const tree::Variable* const root = tree::get_root_variable(vector);
    if (vector.type.get_scalar().get_raw_type() != Type::make_integer(16, true))
      return sema_.context.report_wrong_type(vector, "a vector of i16, or of signed 16-bit fixed point");
    if (root == nullptr) return sema_.context.report(source.location, kNotAssignable, "an argument of the DSP library");
    const bool is_shared =
        tree::get_base(vector).kind == Expression::Kind::Variable && root->storage == tree::Variable::Storage::Shared;
    if (is_shared) return sema_.context.report_wrong_type(vector, "a vector in the core's local memory");
    return tree::is_in_registers(vector) ? sema_.context.report(source.location, kInRegisters, root->name) : vector;
  }

  Sema& sema_;
  const Source& callee_;
  std::vector<Expression> vectors_;
};

// By core and number of points.
using FftWorkspaces = std::map<std::pair<const tree::Core*, std::uint32_t>, const tree::Variable*>;

// dsp_fft(real, imaginary).
Statement expand_fft(Sema& sema, const Source& callee, Arguments arguments, FftWorkspaces& workspaces) {
  DspCall call(sema, callee, arguments, 0b11);
  const std::uint32_t count = call.get_count(0);
  call.require(0, std::has_single_bit(count) && count >= 8 && count <= 4096,
               "a vector whose length is a power of two from 8 to 4096");
  call.require_count(1, count);
  if (!sema.context.is_live_code()) return make_block(callee.location);
  const tree::Variable*& workspace = workspaces[{sema.context.core, count}];
  // The length is DSP_FFT_WORDS of firmware/kumiko_dsp.h.
  if (workspace == nullptr)
    workspace = &sema.context.create_variable(
        "fft_workspace", Type::make_vector(Type::make_u32(), 1 + (count * 25 / 4)), tree::Variable::Storage::Private);
  return call.make_statement({count}, workspace);
}

// dsp_fir(output, input, taps).
Statement expand_fir(Sema& sema, const Source& callee, Arguments arguments) {
  DspCall call(sema, callee, arguments, 0b1);
  call.require_count(1, call.get_count(0) + call.get_count(2) - 1);
  return call.make_statement({call.get_count(0), call.get_count(2)});
}

// dsp_biquads(output, input, coefficients, state).
Statement expand_biquads(Sema& sema, const Source& callee, Arguments arguments) {
  DspCall call(sema, callee, arguments, 0b1001);
  const std::uint32_t channel_count = std::max(1U, call.get_count(2) / 5);
  call.require(2, call.get_count(2) % 5 == 0, "five coefficients for each channel");
  call.require_count(3, std::uint64_t{4} * channel_count);
  call.require(0, call.get_count(0) % channel_count == 0,
               fmt::format("a vector of frames of {} channels", channel_count));
  call.require_count(1, call.get_count(0));
  return call.make_statement({call.get_count(0) / channel_count, channel_count});
}

// dsp_matrix_product(product, left, right), each of which is a vector of rows.
Statement expand_matrix_product(Sema& sema, const Source& callee, Arguments arguments) {
  DspCall call(sema, callee, arguments, 0b1);
  const std::uint32_t inner_count = call.get_row_length(1);
  const std::uint32_t row_count = call.get_count(1) / inner_count;
  const std::uint32_t column_count = call.get_row_length(2);
  call.require(2, call.get_count(2) / column_count == inner_count, fmt::format("a vector of {} rows", inner_count));
  call.require(0, call.get_row_length(0) == column_count && call.get_count(0) / column_count == row_count,
               fmt::format("a vector of {} rows of {} elements", row_count, column_count));
  return call.make_statement({row_count, inner_count, column_count});
}

}  // namespace

void register_dsp(BuiltinRegistry& registry) {
  const auto add_procedure = [&](std::string_view name, std::size_t argument_count, BuiltinHandler<Statement> handler) {
    registry.add_procedure(
        {.name = name, .min_arguments = argument_count, .max_arguments = argument_count, .needs_core = true},
        std::move(handler));
  };
  add_procedure(
      "dsp_fft", 2,
      [workspaces = std::make_shared<FftWorkspaces>()](Sema& sema, const Source& callee, Arguments arguments) {
        return expand_fft(sema, callee, arguments, *workspaces);
      });
  add_procedure("dsp_fir", 3, expand_fir);
  add_procedure("dsp_biquads", 4, expand_biquads);
  add_procedure("dsp_matrix_product", 3, expand_matrix_product);
}

}  // namespace kumiko::compiler::sema
