// Generates C programs of random loops, free of undefined behaviour, for comparison with the host's compiler.
#include "tests/e2e/random/c_loops.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <utility>
#include <vector>

#include <fmt/core.h>

namespace kumiko::test {
namespace {

struct CType {
  const char* name;
  const char* arena;  // The array that pointers of this type point into.
  std::int64_t min;
  std::int64_t max;
};
constexpr auto kCTypes = std::to_array<CType>({{"uint8_t", "bytes", 0, 255},
                                               {"int8_t", "bytes", -128, 127},
                                               {"int16_t", "halves", -32768, 32767},
                                               {"uint16_t", "halves", 0, 65535},
                                               {"int32_t", "words", INT32_MIN, INT32_MAX},
                                               {"uint32_t", "words", 0, UINT32_MAX}});

// Every access lies within 1,700 elements after a pointer, or 100 before it.
constexpr std::string_view kCPrologue = R"(#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
enum { SIZE = 3600 };
uint8_t bytes[SIZE];
uint16_t halves[SIZE];
uint32_t words[SIZE];
static uint32_t state = 1, hash;
static __attribute__((noinline)) void mix_in(uint64_t result) { hash = (hash * 31 + (uint32_t)(result >> 32)) * 31 + (uint32_t)result; }
static __attribute__((noinline)) void refill(void) {
  for (int i = 0; i < SIZE; i++) {
    state = state * 1664525 + 1013904223;
    words[i] = state >> 29 == 0 ? 0x7FFF7F7Fu + (state >> 28) * 0x8081 : state ^ state >> 13;
    halves[i] = (uint16_t)(words[i] >> (state >> 27 & 16));
    bytes[i] = (uint8_t)words[i];
  }
}
static __attribute__((noinline)) void report(int index) {
  for (int i = 0; i < SIZE; i++) hash = hash * 31 + (bytes[i] ^ (uint32_t)halves[i] << 8) + words[i];
  printf("%d %08x\n", index, (unsigned)hash);
  hash = 0;
  if (index % 4 == 3) refill();
}
)";

// An expression of type int, with limits of its value.
struct CExpression {
  std::string text;
  std::int64_t min = INT32_MIN;
  std::int64_t max = INT32_MAX;
};

class CLoopGenerator {
 public:
  explicit CLoopGenerator(std::uint32_t seed) : random_(seed) {}

  std::string generate_program(unsigned loop_count) {
    std::string functions(kCPrologue);
    std::string calls;
    for (unsigned index = 0; index < loop_count; ++index) {
      functions += generate_function(index);
      for (unsigned call = 0; call < 3; ++call) calls += generate_call(index, call);
      calls += fmt::format("  report({});\n", index);
    }
    return fmt::format("{}int main(void) {{\n  refill();\n{}}}\n", functions, calls);
  }

 private:
  static constexpr unsigned kPointerCount = 3;

  int draw_integer(int min, int max) { return min + static_cast<int>(random_() % (max - min + 1)); }
  bool draw_chance(int percent) { return draw_integer(1, 100) <= percent; }
  template <typename Item>
  Item draw_item(std::initializer_list<Item> items) {
    return items.begin()[random_() % items.size()];
  }
  const CType& draw_type() { return kCTypes.at(draw_item({0, 0, 0, 1, 1, 2, 2, 2, 3, 4, 5})); }
  int draw_count() { return draw_item({draw_integer(0, 9), draw_integer(10, 70), draw_integer(60, 300), 64, 256}); }

  std::string format_element(unsigned pointer, int offset) {
    const int stride = strides_.at(pointer);
    if (walks_pointers_) return fmt::format("p{}[{}{}]", pointer, offset, inner_offsets_.at(pointer));
    return fmt::format("p{}[{} * i + {}{}]", pointer, stride, offset + (stride < 0 ? 300 : 0),
                       inner_offsets_.at(pointer));
  }

  static CExpression convert_to(const CType& type, const std::string& text) {
    if (type.max > INT32_MAX) return {fmt::format("(int){}", text)};
    return {fmt::format("({}){}", type.name, text), type.min, type.max};
  }

  CExpression generate_leaf() {
    const unsigned pointer = draw_integer(0, kPointerCount - 1);
    const int constant = draw_item({1, 2, 3, -1, 7, 77, 128, 255, -300, 1000, 16384, 40000});
    switch (draw_integer(0, 13)) {
      case 0: return {fmt::format("({})", constant), constant, constant};
      case 1: return convert_to(draw_type(), "scalar");
      case 2: return variables_.empty() ? CExpression{"i", 0, 300} : variables_.at(random_() % variables_.size());
      case 3:
        return convert_to(*types_.at(pointer), draw_chance(40)
                                                   ? fmt::format("p{}[(uint8_t){}]", pointer, generate_leaf().text)
                                                   : format_element(pointer, 0));
      default: return convert_to(*types_.at(pointer), format_element(pointer, draw_item({0, 0, 0, 0, 1, 1, 2, -1})));
    }
  }

  static CExpression combine(const CExpression& a, char op, const CExpression& b) {
    const auto [min, max] = op == '*'   ? std::minmax({a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max})
                            : op == '+' ? std::pair(a.min + b.min, a.max + b.max)
                                        : std::pair(a.min - b.max, a.max - b.min);
    if (min < INT32_MIN || max > INT32_MAX)
      return {fmt::format("(int)((unsigned){} {} (unsigned){})", a.text, op, b.text)};
    return {fmt::format("({} {} {})", a.text, op, b.text), min, max};
  }

  std::string generate_condition(int depth) {
    const CExpression a = generate_expression(depth);
    const char* const relation = draw_item({"<", "<=", ">", ">=", "==", "!="});
    const CExpression b = generate_expression(0);
    const char* const cast = draw_chance(15) ? "(unsigned)" : "";
    const std::string comparison = fmt::format("{0}{1} {2} {0}{3}", cast, a.text, relation, b.text);
    const char* const connective = draw_item({"&&", "||"});
    return draw_chance(15) ? fmt::format("({} {} {})", comparison, connective, generate_condition(0)) : comparison;
  }

  CExpression generate_expression(int depth) {
    if (depth <= 0) return generate_leaf();
    const CExpression a = generate_expression(depth - 1);
    const CExpression b = generate_expression(draw_integer(0, depth - 1));
    const CExpression either{"", std::min(a.min, b.min), std::max(a.max, b.max)};
    const int shift = draw_item({1, 2, 4, 7, 8, 15, 16, 31});
    const CType& type = kCTypes.at(draw_integer(0, 3));
    switch (draw_integer(0, 19)) {
      case 0:
      case 1:
      case 2: return combine(a, '+', b);
      case 3:
      case 4: return combine(a, '-', b);
      case 5:
      case 6: return combine(a, '*', b);
      case 7: return {fmt::format("({} {} {})", a.text, draw_item({'&', '|', '^'}), b.text)};
      case 8: return {fmt::format("({} >> {})", a.text, shift), a.min >> shift, a.max >> shift};
      case 9: {
        const int half = shift < 31 && draw_chance(70) ? 1 << (shift - 1) : 0;
        const CExpression sum =
            combine(draw_chance(70) ? combine(a, '*', b) : a, '+', {std::to_string(half), half, half});
        return {fmt::format("({} >> {})", sum.text, shift), sum.min >> shift, sum.max >> shift};
      }
      case 10: return {fmt::format("(int)((unsigned){} {} {})", a.text, draw_item({"<<", ">>"}), shift)};
      case 11:
        return {fmt::format("({0} {2} {1} ? {0} : {1})", a.text, b.text, draw_item({'<', '>'})), either.min,
                either.max};
      case 12: {
        const CExpression sum = combine(a, draw_item({'+', '-'}), b);
        const std::int64_t max = type.max - draw_item({0, 0, 0, 100});
        return {fmt::format("({0} < {1} ? {1} : {0} > {2} ? {2} : {0})", sum.text, type.min, max), type.min, max};
      }
      case 13: {
        const CExpression difference = combine(a, '-', b);
        return difference.min == INT32_MIN
                   ? difference
                   : CExpression{fmt::format("abs{}", difference.text), 0, std::max(-difference.min, difference.max)};
      }
      case 14:
        return {fmt::format("({} ? {} : {})", generate_condition(depth - 1), a.text, b.text), either.min, either.max};
      case 15: return {fmt::format("({})", generate_condition(depth - 1)), 0, 1};
      case 16: {
        const char op = draw_item({'/', '/', '%'});
        return {fmt::format("({} {} {})", a.text, op, draw_item({2, 3, 9, 16, 100, 255})),
                std::min<std::int64_t>(a.min, 0), std::max<std::int64_t>(a.max, 0)};
      }
      case 17:
        return {fmt::format("({} >> ({} & 31))", a.text, draw_chance(60) ? "scalar" : b.text),
                std::min<std::int64_t>(a.min, 0), std::max<std::int64_t>(a.max, 0)};
      default: return convert_to(type, a.text);
    }
  }

  std::string generate_store() {
    const unsigned pointer = draw_chance(80) ? 0 : 1;
    const std::string target = format_element(pointer, draw_item({0, 0, 0, 1}));
    return fmt::format("{} = ({}){};", target, types_.at(pointer)->name, generate_expression(draw_integer(0, 3)).text);
  }

  std::string generate_reduction() {
    const std::string term = generate_expression(draw_integer(0, 2)).text;
    switch (draw_integer(0, 6)) {
      case 0: return fmt::format("wide += {};", term);
      case 1: return fmt::format("narrow = (uint16_t)(narrow + (unsigned){});", term);
      case 2: return fmt::format("if ({0} {1} extreme) extreme = {0};", term, draw_item({'<', '>'}));
      case 3: return fmt::format("bits {}= (unsigned){};", draw_item({'&', '|', '^'}), term);
      default: return fmt::format("total {}= (unsigned){};", draw_item({'+', '+', '-'}), term);
    }
  }

  // The loop leaves its result in a variable of the outer loop.
  std::string generate_inner_loop(unsigned level) {
    const auto outer_offsets = inner_offsets_;
    const std::string counter = fmt::format("k{}", ++name_count_);
    const std::string state = fmt::format("s{}", name_count_);
    const std::string count = draw_chance(40) ? "m" : std::to_string(draw_item({2, 3, 5, 11, 12, 16}));
    const std::string initial = draw_chance(60) ? "0" : generate_expression(0).text;
    for (std::string& offset : inner_offsets_)
      offset += fmt::format(" + {} * {}", draw_item({0, 1, 1, 1, 1, -1, 2, 6}), counter);
    std::string body = level == 0 && draw_chance(30) ? generate_inner_loop(1) : "";
    const CExpression term =
        body.empty() ? combine(generate_leaf(), draw_item({'*', '*', '-'}), generate_expression(draw_integer(0, 1)))
                     : variables_.back();
    if (!body.empty()) variables_.pop_back();
    if (body.empty() && level == 0 && draw_chance(25)) {
      inner_offsets_ = outer_offsets;
      variables_.push_back({fmt::format("(int)({} >> {})", state, draw_item({0, 8, 15, 20}))});
      return fmt::format("int64_t {0} = {1}; for (int {2} = 0; {2} < {3}; {2}++) {0} += {4};\n    ", state, initial,
                         counter, count, term.text);
    }
    if (draw_chance(70)) {
      body += fmt::format("{} += (unsigned){};", state, term.text);
    } else {
      body +=
          fmt::format("const unsigned old = {0}; {0} = (old >> 1) + {0}_delayed + (unsigned){1}; {0}_delayed = old;",
                      state, term.text);
      if (level == 0 && draw_chance(50))
        body += fmt::format("p0[i + 310 * ({} % 4)] = ({}){};", counter, types_[0]->name, state);
    }
    inner_offsets_ = outer_offsets;
    variables_.push_back({"(int)" + state});
    return fmt::format(
        "unsigned {0} = (unsigned){1}, {0}_delayed = 1; for (int {2} = 0; {2} < {3}; {2}++) {{ {4} }} "
        "(void){0}_delayed;\n    ",
        state, initial, counter, count, body);
  }

  // Channels in the lanes, and time in an inner loop that stores.
  std::string generate_filter_bank() {
    inner_offsets_.fill(" + 310 * t");
    const std::string input = generate_expression(1).text;
    std::string text = fmt::format(
        "int16_t y1 = 0, y2 = (int16_t)scalar; for (int t = 0; t < m % 5; t++) {{ const int16_t y = "
        "(int16_t)((unsigned){} + (y1 * 3 >> 2) - y2); y2 = y1; y1 = y; {} = ({})y; }}",
        input, format_element(0, 0), types_[0]->name);
    inner_offsets_.fill("");
    variables_.push_back({"y2", -32768, 32767});
    return text;
  }

  std::string generate_statement() {
    const auto generate_action = [&] { return draw_chance(65) ? generate_store() : generate_reduction(); };
    switch (draw_integer(0, 19)) {
      case 0: return fmt::format("if ({}) break;", draw_chance(50) ? "i == m * 7" : generate_condition(0));
      case 1: return fmt::format("if ({}) continue;", generate_condition(0));
      case 2:
      case 3: {
        const std::string condition = generate_condition(1);
        const std::string action = generate_action();
        return fmt::format("if ({}) {{ {} }} else {{ {} }}", condition, action,
                           draw_chance(50) ? generate_action() : "");
      }
      case 4:
      case 5: {
        CExpression value = generate_expression(2);
        const std::string name = fmt::format("v{}", ++name_count_);
        const std::string declaration = fmt::format("const int {} = {};", name, std::exchange(value.text, name));
        variables_.push_back(value);
        return declaration + generate_action();
      }
      default: return generate_action();
    }
  }

  std::string generate_function(unsigned index) {
    const int style = draw_integer(0, 9);
    const bool is_filter_bank = style == 9;
    walks_pointers_ = style < 2;
    variables_.clear();
    inner_offsets_.fill("");
    for (unsigned pointer = 0; pointer < kPointerCount; ++pointer) {
      types_.at(pointer) = &draw_type();
      strides_.at(pointer) =
          draw_chance(75) || is_filter_bank ? 1 : draw_item({2, 2, 3, 3, 4, 5, walks_pointers_ ? 2 : -1});
    }
    std::string body = is_filter_bank ? generate_filter_bank() : style > 6 ? generate_inner_loop(0) : "";
    const bool has_delay = draw_chance(15);
    if (has_delay) variables_.push_back({"delayed"});
    const std::size_t outer_variable_count = variables_.size();
    if (!body.empty())
      body += fmt::format("p0[i] = ({}){};", types_[0]->name,
                          combine(variables_.front(), '+', generate_expression(1)).text);
    for (int count = draw_item({1, 1, 1, 2, 3}) - (body.empty() ? 0 : 1); count > 0; --count)
      body += "\n    " + generate_statement();
    variables_.resize(has_delay ? 0 : outer_variable_count);
    if (has_delay) body += fmt::format("\n    delayed = {};", generate_expression(1).text);

    const std::string count = draw_chance(30) ? std::to_string(draw_count()) : "n";
    const std::string header =
        walks_pointers_ ? fmt::format("for (int i = 0, left = {}; left-- > 0; i++, p0 += {}, p1 += {}, p2 += {})",
                                      count, strides_[0], strides_[1], strides_[2])
        : style == 2    ? fmt::format("for (int i = {} - 1; i >= 0; i--)", count)
                        : fmt::format("for (int i = 0; i < {}; i++)", count);
    return fmt::format(R"(__attribute__((noinline)) void loop{}({}* p0, {}* p1, {}* p2, int n, int m, int scalar) {{
  int64_t wide = 5; unsigned total = 7, bits = (unsigned)scalar; uint16_t narrow = 3; int extreme = 9, delayed = (int8_t)scalar;
  {} {{
    {}
  }}
  mix_in((uint64_t)wide); mix_in((uint64_t)total << 32 | bits); mix_in((uint64_t)narrow << 32 | (unsigned)extreme);{}
}}
)",
                       index, types_[0]->name, types_[1]->name, types_[2]->name, header, body,
                       draw_chance(30) ? " mix_in((unsigned)delayed);" : "");
  }

  // In the first call the destination is apart from the sources, and in the others at or near them.
  std::string generate_call(unsigned index, unsigned call) {
    std::string arguments;
    for (unsigned pointer = 0; pointer < kPointerCount; ++pointer) {
      const int start = call == 0 ? (pointer == 0 ? 100 : 1850) + draw_integer(0, 9)
                                  : 200 + draw_item({0, 0, draw_integer(-3, 3), draw_integer(-99, 400)});
      arguments += fmt::format("({}*){} + {}, ", types_.at(pointer)->name, types_.at(pointer)->arena, start);
    }
    const int count = call == 0 ? draw_integer(30, 300) : draw_count();
    const int inner_count = draw_integer(0, 16);
    return fmt::format("  loop{}({}{}, {}, {});\n", index, arguments, count, inner_count,
                       draw_item({draw_integer(-200, 200), static_cast<int>(random_() >> 1) - (1 << 30)}));
  }

  std::mt19937 random_;
  std::array<const CType*, kPointerCount> types_{};
  std::array<int, kPointerCount> strides_{};
  std::array<std::string, kPointerCount> inner_offsets_;
  std::vector<CExpression> variables_;
  bool walks_pointers_ = false;
  unsigned name_count_ = 0;
};

}  // namespace

std::string generate_c_loops(std::uint32_t seed, unsigned loop_count) {
  return CLoopGenerator(seed).generate_program(loop_count);
}

}  // namespace kumiko::test
