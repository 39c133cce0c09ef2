// The assembler of vector instructions, in the syntax of listings.
#include "machine/isa/vector_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "machine/isa/scalar_isa.hpp"
#include "machine/isa/vector_isa.hpp"

namespace kumiko {
namespace {

std::string_view trim_whitespace(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

// Removes and returns the prefix of `text` before the first of `delimiters`, which is removed too.
std::string_view take_token(std::string_view& text, std::string_view delimiters) {
  const std::string_view first = text.substr(0, text.find_first_of(delimiters));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return trim_whitespace(first);
}

class OperandParser {
 public:
  OperandParser(std::string_view line, std::string_view operands, const VectorNames& names)
      : line_(line), rest_(trim_whitespace(operands)), names_(names) {}

  std::uint32_t parse_shape() {
    VectorShape shape;
    const std::string_view count = take_operand();
    shape.size = parse_type(take_operand(), 2, shape.is_signed);
    shape.bytes = parse_integer(count, 1, kBankBytes >> shape.size) << shape.size;
    while (!rest_.empty()) parse_shape_option(shape);
    return encode_instruction(shape);
  }

  std::uint32_t parse_banks() {
    VectorBanks banks;
    for (unsigned* bank : {&banks.d, &banks.a, &banks.b}) *bank = parse_integer(take_operand(), 0, kMaxBanks - 1);
    while (!rest_.empty()) parse_modifier(banks.modifiers);
    return encode_instruction(banks);
  }

  std::uint32_t parse_length() { return expect_end(encode_set_length(parse_scalar_register(take_operand()))); }

  std::uint32_t parse_read() {
    return expect_end(
        encode_instruction({Opcode::VectorRead, static_cast<std::uint8_t>(parse_scalar_register(take_operand()))}));
  }

  std::uint32_t parse_operation(VectorOperation operation) {
    VectorInstruction instruction{operation};
    if (writes_memory(operation)) {
      const std::string_view target = take_operand();
      if (!parse_address(target, instruction)) throw_error(target, "an address such as `(a0)`");
      instruction.d = parse_window(take_operand(), instruction.offset);
    } else {
      instruction.d = parse_vector_register(take_operand());
    }
    if (get_neighbour_side(operation)) {
      instruction.a = parse_vector_register(take_operand());
    } else if (operation != VectorOperation::Splat && !writes_memory(operation)) {
      if (const std::string_view a = take_operand(); !parse_address(a, instruction))
        instruction.a = parse_window(a, instruction.offset);
    }
    if (reads_b(operation)) {
      const std::string_view b = take_operand();
      instruction.scalar_b = operation == VectorOperation::Splat || (parse_register_name(b) && !names_(b));
      instruction.b = instruction.scalar_b ? parse_scalar_register(b) : parse_vector_register(b);
    }
    return expect_end(encode_instruction(instruction));
  }

 private:
  [[noreturn]] void throw_error(std::string_view found, std::string_view expected) const {
    throw AssemblyError(fmt::format("in `{}`, expected {}, not `{}`", line_, expected, found));
  }

  std::string_view take_operand() { return take_token(rest_, ","); }

  [[nodiscard]] std::uint32_t expect_end(std::uint32_t word) const {
    if (!rest_.empty()) throw_error(trim_whitespace(rest_), "no more operands");
    return word;
  }

  static std::optional<unsigned> parse_unsigned(std::string_view text) {
    unsigned value = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
    return parsed.ec == std::errc() && parsed.ptr == text.data() + text.size() ? std::optional(value) : std::nullopt;
  }

  [[nodiscard]] unsigned parse_integer(std::string_view text, unsigned min_value, unsigned max_value) const {
    const auto value = parse_unsigned(text);
    if (!value || *value < min_value || *value > max_value)
      throw_error(text, fmt::format("a number from {} to {}", min_value, max_value));
    return *value;
  }

  // Returns log2 of the type's size in bytes.
  unsigned parse_type(std::string_view text, unsigned max_size, bool& is_signed) const {
    static constexpr auto kTypes = std::to_array<std::string_view>({"u8", "i8", "u16", "i16", "u32", "i32"});
    const auto index = static_cast<unsigned>(std::ranges::find(kTypes, text) - kTypes.begin());
    if (index / 2 > max_size) throw_error(text, fmt::format("an integer type of 8 to {} bits", 8U << max_size));
    is_signed = index % 2 != 0;
    return index / 2;
  }

  void parse_shape_option(VectorShape& shape) {
    static constexpr auto kFlags =
        std::to_array<std::pair<std::string_view, bool VectorShape::*>>({{"double", &VectorShape::double_a},
                                                                         {"abs", &VectorShape::absolute},
                                                                         {"negate", &VectorShape::negate},
                                                                         {"sum", &VectorShape::reduce},
                                                                         {"dynamic", &VectorShape::dynamic},
                                                                         {"overlap", &VectorShape::overlap}});
    std::string_view option = take_operand();
    const auto* const flag = std::ranges::find(kFlags, option, [](const auto& row) { return row.first; });
    const std::string_view word = take_token(option, " \t");
    if (flag != kFlags.end()) {
      shape.*flag->second = true;
    } else if (word == "from") {
      shape.widen = shape.size - parse_type(trim_whitespace(option), shape.size, shape.source_signed);
    } else if (word == "to" || word == "saturate") {
      shape.narrow = shape.size - parse_type(trim_whitespace(option), shape.size, shape.result_signed);
      shape.saturate = word == "saturate";
    } else {
      throw_error(word, "from, double, abs, negate, to, saturate, sum, dynamic or overlap");
    }
  }

  void parse_modifier(VectorModifiers& modifiers) {
    std::string_view option = take_operand();
    const std::string_view word = take_token(option, " \t");
    if (word == "shift") {
      modifiers.shift = parse_integer(trim_whitespace(option), 0, 31);
    } else if (word == "stride") {
      modifiers.stride = parse_integer(trim_whitespace(option), 1, kMaxPackedStride);
    } else if (word == "round" || word == "accumulate" || word == "collect") {
      (word == "round" ? modifiers.round : word == "collect" ? modifiers.collect : modifiers.accumulate) = true;
    } else {
      throw_error(word, "stride, accumulate, round, shift or collect");
    }
  }

  [[nodiscard]] unsigned parse_scalar_register(std::string_view text) const {
    const auto found = parse_register_name(text);
    if (!found) throw_error(text, "a scalar register");
    return *found;
  }

  [[nodiscard]] unsigned parse_vector_register(std::string_view text) const {
    if (const auto named = names_(text)) return *named;
    const auto found = text.starts_with('v') ? parse_unsigned(text.substr(1)) : std::nullopt;
    if (!found || *found >= kBankRegisters) throw_error(text, "v0 to v15, or the name of an alloc_vector");
    return *found;
  }

  unsigned parse_window(std::string_view text, unsigned& offset) const {
    const bool has_offset = text.find('+') != std::string_view::npos;
    const unsigned first = parse_vector_register(take_token(text, "+"));
    const unsigned bytes =
        has_offset ? parse_integer(trim_whitespace(text), 0, ((kBankRegisters - first) * kVectorRegisterBytes) - 1) : 0;
    offset = bytes % kVectorRegisterBytes;
    return first + (bytes / kVectorRegisterBytes);
  }

  bool parse_address(std::string_view text, VectorInstruction& instruction) const {
    instruction.on_memory = text.starts_with('(') && text.ends_with(')');
    if (instruction.on_memory) instruction.a = parse_scalar_register(trim_whitespace(text.substr(1, text.size() - 2)));
    return instruction.on_memory;
  }

  std::string_view line_;
  std::string_view rest_;
  const VectorNames& names_;
};

std::optional<std::uint32_t> assemble_line(std::string_view line, const VectorNames& names) {
  std::string_view rest = line;
  std::string word(take_token(rest, " \t"));
  std::ranges::transform(word, word.begin(), [](unsigned char character) { return std::tolower(character); });
  OperandParser operands(line, rest, names);
  if (word == "vset") return operands.parse_shape();
  if (word == "bs") return operands.parse_banks();
  if (word == "vlen") return operands.parse_length();
  if (word == "vread") return operands.parse_read();
  for (unsigned encoding = 0; encoding < 32; ++encoding)
    if (const auto operation = static_cast<VectorOperation>(encoding); word == get_mnemonic(operation))
      return operands.parse_operation(operation);
  return std::nullopt;
}

}  // namespace

std::vector<AssemblyLine> assemble_vectors(std::string_view text, const VectorNames& names) {
  std::vector<AssemblyLine> lines;
  while (!text.empty()) {
    std::string_view with_comment = take_token(text, "\n");
    for (std::string_view code = take_token(with_comment, "#"); !code.empty();) {
      std::string_view line = take_token(code, ";");
      while (line.find(':') != std::string_view::npos) lines.push_back({fmt::format("{}:", take_token(line, ":"))});
      line = trim_whitespace(line);
      if (!line.empty()) lines.push_back({std::string(line), assemble_line(line, names)});
    }
  }
  return lines;
}

}  // namespace kumiko
