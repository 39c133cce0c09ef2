// Writes the units that the stages of a hardware process share: memories, arithmetic, FIFO endpoints and the bus.
#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "hdl/generator/logic_writer.hpp"

namespace kumiko::logic {

using fmt::format;

std::string ModuleWriter::format_disjunction(const std::vector<std::string>& terms) {
  constexpr std::size_t kMaxTermsPerLine = 3;
  // Longer lists become a tree, since the tools recurse once for each term of a chain.
  constexpr std::size_t kMaxTermsPerChain = 32;
  if (terms.size() > kMaxTermsPerChain) {
    const auto middle = terms.begin() + (std::ssize(terms) / 2);
    return format("({}) ||\n      ({})", format_disjunction({terms.begin(), middle}),
                  format_disjunction({middle, terms.end()}));
  }
  return terms.empty() ? "1'b0"
                       : format("{}", fmt::join(terms, terms.size() > kMaxTermsPerLine ? " ||\n      " : " || "));
}

std::string ModuleWriter::format_enable(const Uses& uses) {
  std::vector<std::string> terms;
  for (const Use& use : uses) terms.push_back(use.enable);
  return format_disjunction(terms);
}

// At most one use is selected at a time.
std::string ModuleWriter::format_multiplexer(const Uses& uses, unsigned bits,
                                             const std::function<std::string(const Node&)>& value) {
  std::map<std::string, std::vector<std::string>> selectors;
  for (const Use& use : uses) selectors[value(*use.node)].push_back(use.select);
  if (selectors.size() == 1) return selectors.begin()->first;
  selectors.erase(format("{}'d0", bits));
  std::vector<std::string> terms;
  terms.reserve(selectors.size());
  for (const auto& [text, conditions] : selectors)
    terms.push_back(format("{{{}{{{}}}}} & {}", bits, format_disjunction(conditions), text));
  return terms.empty() ? format("{}'d0", bits) : format("{}", fmt::join(terms, " |\n      "));
}

std::string ModuleWriter::format_operand(const Uses& uses, unsigned operand, unsigned bits) {
  return format_multiplexer(uses, bits, [&](const Node& node) {
    return node.operands.at(operand) == kNone ? format("{}'d0", bits) : format_bits(node.operands.at(operand), bits);
  });
}

void ModuleWriter::drive_output(const Uses& uses, const std::string& value, unsigned bits, Id offset) {
  const auto use = std::ranges::find_if(uses, [](const Use& candidate) { return candidate.node->target != kNone; });
  if (use == uses.end()) return unused_.push_back(value);
  const Id output = use->node->target + offset;
  body_ += format("  assign {} = {};\n", get_node_name(output),
                  format_zero_extension(value, bits, logic_.nodes[output].bits));
}

// ---------------------------------------------------------------- Memories

std::string ModuleWriter::get_memory_name(unsigned memory_index) const {
  return format("{}_memory{}", make_identifier(logic_.memories[memory_index].name), memory_index);
}

unsigned ModuleWriter::get_index_bits(unsigned memory) const {
  return std::max(1U, static_cast<unsigned>(std::bit_width(logic_.memories[memory].words - 1)));
}

void ModuleWriter::declare_memory(unsigned memory_index) {
  const Memory& memory = logic_.memories[memory_index];
  const std::string prefix = get_memory_name(memory_index);
  declarations_ += format("  (* ram_style = \"{}\", no_rw_check *) reg {}{}[0:{}];\n",
                          memory.is_block ? "block" : "logic", format_bit_range(memory.bits), prefix, memory.words - 1);
  const bool has_zeros = memory.initial.size() < memory.words;
  if (has_zeros) declarations_ += format("  integer {}_word;\n", prefix);
  declarations_ += "  initial begin";
  for (std::size_t word = 0; word < memory.initial.size(); ++word)
    declarations_ +=
        format("{}{}[{}] = {}'h{:X};", word % 3 == 0 ? "\n    " : " ", prefix, word, memory.bits, memory.initial[word]);
  if (has_zeros)
    declarations_ +=
        format("\n    for ({0}_word = {1}; {0}_word < {2}; {0}_word = {0}_word + 1) {0}[{0}_word] = {3}'d0;", prefix,
               memory.initial.size(), memory.words, memory.bits);
  declarations_ += "\n  end\n";
}

void ModuleWriter::write_memory(unsigned memory_index) {
  const Memory& memory = logic_.memories[memory_index];
  const std::string prefix = get_memory_name(memory_index);
  const std::string word = format_bit_range(memory.bits);
  const std::string index = format_bit_range(get_index_bits(memory_index));
  body_ += format("\n  // {}\n", make_identifier(memory.name));

  // Of two ports that write one word in the same cycle, the higher has the later store.
  std::string writes;
  for (unsigned port = 0; !get_uses(Op::Store, memory_index, port).empty(); ++port) {
    const Uses& stores = get_uses(Op::Store, memory_index, port);
    const std::string write = format("{}_write{}", prefix, port);
    body_ += format("  wire {0} = {1};\n  wire {2}{0}_index = {3};\n  wire {4}{0}_data = {5};\n", write,
                    format_enable(stores), index, format_operand(stores, 0, get_index_bits(memory_index)), word,
                    format_operand(stores, 1, memory.bits));
    writes += format("    if ({1}) {0}[{1}_index] <= {1}_data;\n", prefix, write);
  }
  if (!writes.empty()) body_ += format("  always @(posedge clock_i) begin\n{}  end\n", writes);

  for (unsigned port = 0; port < memory.read_ports; ++port) {
    const Uses& loads = get_uses(Op::Load, memory_index, port);
    const std::string read = format("{}_read{}", prefix, port);
    body_ += format(
        "  wire {1} = {2};\n  wire {3}{1}_index = {4};\n  reg {5}{1}_q;\n"
        "  always @(posedge clock_i) if ({1}) {1}_q <= {0}[{1}_index];\n",
        prefix, read, format_enable(loads), index, format_operand(loads, 0, get_index_bits(memory_index)), word);
    if (memory.forwards)
      body_ += format(
          "  reg {1}_collision_q;\n  reg {2}{1}_written_q;\n  always @(posedge clock_i)\n"
          "    if ({1}) {{{1}_collision_q, {1}_written_q}} <= {{{0} && {0}_index == {1}_index, {0}_data}};\n",
          prefix + "_write0", read, word);
    drive_output(loads,
                 format(fmt::runtime(memory.forwards ? "{0}_collision_q ? {0}_written_q : {0}_q" : "{0}_q"), read),
                 memory.bits);
  }
}

// ---------------------------------------------------------------- Arithmetic

void ModuleWriter::write_multipliers() {
  for (unsigned unit = 0; unit < logic_.multipliers.size(); ++unit) {
    const Uses& factors = get_uses(Op::Multiply, unit);
    const Uses& products = get_uses(Op::Product, unit);
    body_ +=
        "\n" + format_instance("kumiko_product", {{"SIGNED", logic_.multipliers[unit] ? "1'b1" : "1'b0"}},
                               format("multiplier{}", unit),
                               {{"clock_i", "clock_i"},
                                {"enable_i", format("{{{}, {}}}", format_enable(products), format_enable(factors))},
                                {"a_i", format_operand(factors, 0, 16)},
                                {"b_i", format_operand(factors, 1, 16)},
                                {"product_o", get_node_name(products.at(0).node->target)}});
  }
}

void ModuleWriter::write_divider() {
  const unsigned bits = logic_.divider_bits;
  if (bits == 0) return;
  const Uses& divisions = get_uses(Op::Divide);
  const Id quotient = divisions.at(0).node->target;
  const auto format_dividend = [&](const Node& node) {
    const auto steps = static_cast<unsigned>(node.immediate);
    const std::string value = format_bits(node.operands[0], steps);
    return steps == bits ? value : format("{{{}, {}'d0}}", value, bits - steps);
  };
  declarations_ += "  wire divided;\n";
  body_ += "\n" + format_instance(
                      "kumiko_logic_divider", {{"BITS", std::to_string(bits)}}, "divider",
                      {{"clock_i", "clock_i"},
                       {"reset_i", "clear_i"},
                       {"request_i", format_enable(divisions)},
                       {"steps_i", format_multiplexer(
                                       divisions, 7, [](const Node& node) { return format("7'd{}", node.immediate); })},
                       {"dividend_i", format_multiplexer(divisions, bits, format_dividend)},
                       {"divisor_i", format_operand(divisions, 1, bits)},
                       {"done_o", "divided"},
                       {"quotient_o", get_node_name(quotient)},
                       {"remainder_o", get_node_name(quotient + 1)}});
}

// ---------------------------------------------------------------- FIFO endpoints and the bus

std::string ModuleWriter::get_endpoint_signal(unsigned endpoint_index, std::string_view signal) const {
  return format("{}{}", get_endpoint_prefix(names_, process_.endpoints[endpoint_index]), signal);
}

void ModuleWriter::write_endpoints() {
  std::vector<std::string> watched_ready;
  std::vector<std::string> watched_ended;
  for (unsigned endpoint_index = 0; endpoint_index < process_.endpoints.size(); ++endpoint_index) {
    const auto& [fifo, sends, bursts] = process_.endpoints[endpoint_index];
    const unsigned width = hardware_.fifos[fifo].width;
    const std::string prefix = get_endpoint_signal(endpoint_index, "");
    declarations_ +=
        format(fmt::runtime(sends ? "  wire {0}ended = {0}closed_i, {0}ready = !{0}blocked_i && !{0}closed_i;\n"
                                  : "  wire {0}ended = {0}closed_i && {0}blocked_i, {0}ready = !{0}blocked_i;\n"),
               prefix);
    unused_.insert(unused_.end(), {prefix + "ended", prefix + "ready"});
    const Uses& transfers = get_uses(sends ? Op::Put : Op::Get, endpoint_index);
    body_ += format("\n  assign {0}move_o = {1};\n  assign {0}close_o = {2};\n", prefix, format_enable(transfers),
                    format_enable(get_uses(Op::Close, endpoint_index)));
    if (sends) body_ += format("  assign {}data_o = {};\n", prefix, format_operand(transfers, 0, width));
    if (!sends) drive_output(transfers, prefix + "data_i", width);

    if (get_uses(Op::Watch, endpoint_index).empty()) continue;
    declarations_ += format("  reg {}watched_q;\n", prefix);
    body_ += format(
        "  always @(posedge clock_i)\n"
        "    {0}watched_q <= !clear_i && !unwatch_i && !{0}move_o && ({0}watched_q || {1});\n",
        prefix, format_enable(get_uses(Op::Watch, endpoint_index)));
    watched_ready.push_back(format("{0}watched_q && {0}ready", prefix));
    if (!sends) watched_ended.push_back(format("{0}watched_q && {0}ended", prefix));
  }
  if (process_.watches) {
    declarations_ += format("  wire watched_ended = {};\n", format_disjunction(watched_ended));
    unused_.emplace_back("watched_ended");
  }
  body_ += format("\n  assign watched_ready_o = {};\n", format_disjunction(watched_ready));
  unused_.emplace_back("unwatch_i");
}

void ModuleWriter::write_bus() {
  const Uses& accesses = get_uses(Op::Read);
  body_ += format(
      "  assign access_o = {};\n  assign write_o = {};\n  assign last_byte_o = {};\n  assign address_o = {};\n"
      "  assign data_o = {};\n",
      format_enable(accesses),
      format_multiplexer(accesses, 1, [](const Node& node) { return node.op == Op::Write ? "1'd1" : "1'd0"; }),
      format_multiplexer(accesses, 2, [](const Node& node) { return format("2'd{}", node.immediate - 1); }),
      format_operand(accesses, 0, 32), format_operand(accesses, 1, 32));
  drive_output(accesses, "data_i", 32);
  unused_.emplace_back("done_i");
}

}  // namespace kumiko::logic
