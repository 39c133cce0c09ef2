// Writes the stages of a hardware process: its wires, its registers and its tokens.
#include <algorithm>
#include <cctype>
#include <span>

#include <fmt/format.h>

#include "hdl/generator/external_module.hpp"
#include "hdl/generator/logic_writer.hpp"

namespace kumiko::logic {
namespace {

using fmt::format;

std::string get_stage_signal(unsigned stage, std::string_view signal) { return format("stage{}_{}", stage, signal); }
std::uint64_t make_low_mask(unsigned bits) { return truncate_bits(~std::uint64_t{0}, bits, false); }

}  // namespace

std::string make_identifier(const std::string& name) {
  std::string identifier;
  for (const char character : name) {
    const bool is_alphanumeric = std::isalnum(static_cast<unsigned char>(character)) != 0;
    if (is_alphanumeric || (!identifier.empty() && identifier.back() != '_'))
      identifier += is_alphanumeric ? character : '_';
  }
  while (identifier.ends_with('_')) identifier.pop_back();
  return identifier.empty() || std::isdigit(static_cast<unsigned char>(identifier[0])) != 0 ? "t" + identifier
                                                                                            : identifier.substr(0, 40);
}

ModuleWriter::ModuleWriter(const Hardware& hardware, unsigned process)
    : hardware_(hardware),
      process_(hardware.cores[process]),
      logic_(*process_.netlist),
      names_(hardware),
      module_(format("{}{}", kLogicModulePrefix, names_.cores[process])),
      bits_read_(logic_.nodes.size()),
      arrivals_(logic_.stages.size()) {}

// The suffix `id` avoids collisions with Verilog keywords and with the module's other names.
std::string ModuleWriter::get_node_name(Id id) const {
  const Node& node = logic_.nodes[id];
  return format("{}_{}{}", make_identifier(node.name), id, node.op == Op::Register ? "_q" : "");
}

std::string ModuleWriter::format_bits(Id id, unsigned bits, unsigned lowest) {
  const Node& node = logic_.nodes[id];
  if (node.op == Op::Constant) {
    const std::uint64_t value = truncate_bits(
        evaluate_wire<std::uint64_t>(Op::Shift, node.is_signed, lowest, node.immediate, 0, 0), bits, false);
    return value < 1024 ? format("{}'d{}", bits, value) : format("{}'h{:X}", bits, value);
  }
  const auto format_slice = [&](unsigned from, unsigned count) {
    bits_read_[id] |= make_low_mask(count) << from;
    return count == node.bits ? get_node_name(id)
           : count == 1       ? format("{}[{}]", get_node_name(id), from)
                              : format("{}[{}:{}]", get_node_name(id), from + count - 1, from);
  };
  const unsigned available_bits = lowest < node.bits ? std::min(bits, node.bits - lowest) : 0;
  if (available_bits == bits) return format_slice(lowest, available_bits);
  const std::string extension = node.is_signed
                                    ? format("{{{}{{{}}}}}", bits - available_bits, format_slice(node.bits - 1, 1))
                                    : format("{}'d0", bits - available_bits);
  return available_bits == 0 ? extension : format("{{{}, {}}}", extension, format_slice(lowest, available_bits));
}

// A right shift needs every bit of its operand, even if the result is narrower.
std::string ModuleWriter::format_right_shift(const Node& node, const std::string& node_name) {
  const unsigned bits = std::max(node.bits, logic_.nodes[node.operands[0]].bits);
  std::string value = format(fmt::runtime(node.on_signed ? "$signed({}) >>> {}" : "{} >> {}"),
                             format_bits(node.operands[0], bits), format_value(node.operands[1]));
  if (bits == node.bits) return value;
  body_ += format("  wire {}{}_wide = {};\n", format_bit_range(bits), node_name, value);
  unused_.push_back(node_name + "_wide");
  return format("{}_wide[{}:0]", node_name, node.bits - 1);
}

std::string ModuleWriter::format_expression(const Node& node) {
  const auto [a, b, c] = node.operands;
  const auto format_binary = [&](std::string_view symbol, unsigned bits) {
    return format("{} {} {}", format_bits(a, bits), symbol, format_bits(b, bits));
  };
  const auto get_comparison_width = [&] {
    const auto get_operand_width = [&](const Node& operand) {
      return operand.bits + (node.on_signed && !operand.is_signed ? 1 : 0);
    };
    return std::max(get_operand_width(logic_.nodes[a]), get_operand_width(logic_.nodes[b]));
  };
  const auto left_shift = static_cast<unsigned>(-node.immediate);
  switch (node.op) {
    case Op::Shift:
      if (node.immediate >= 0) return format_bits(a, node.bits, static_cast<unsigned>(node.immediate));
      return left_shift >= node.bits ? format("{}'d0", node.bits)
                                     : format("{{{}, {}'d0}}", format_bits(a, node.bits - left_shift), left_shift);
    case Op::Add: return format_binary("+", node.bits);
    case Op::Subtract: return format_binary("-", node.bits);
    case Op::And: return format_binary("&", node.bits);
    case Op::Or: return format_binary("|", node.bits);
    case Op::Xor:
      if (logic_.nodes[b].op == Op::Constant && truncate_bits(~logic_.nodes[b].immediate, node.bits, false) == 0)
        return "~" + format_bits(a, node.bits);
      return format_binary("^", node.bits);
    case Op::ShiftLeft: return format("{} << {}", format_bits(a, node.bits), format_value(b));
    case Op::Equal: return format_binary("==", get_comparison_width());
    case Op::Less:
      if (!node.on_signed) return format_binary("<", get_comparison_width());
      return format("$signed({}) < $signed({})", format_bits(a, get_comparison_width()),
                    format_bits(b, get_comparison_width()));
    case Op::Select:
      return format("{} ? {} : {}", format_bits(a, 1), format_bits(b, node.bits), format_bits(c, node.bits));
    default: return format("{}[{}]", get_memory_name(node.unit), format_bits(a, get_index_bits(node.unit)));
  }
}

void ModuleWriter::declare_node(Id id, std::string_view kind, const std::string& value) {
  (value.empty() ? declarations_ : body_) += format("  {} {}{}{}{};\n", kind, format_bit_range(logic_.nodes[id].bits),
                                                    get_node_name(id), value.empty() ? "" : " = ", value);
}

// Returns an empty string for an effect that never blocks.
std::string ModuleWriter::format_ready_condition(const Node& node) const {
  switch (node.op) {
    case Op::Get:
    case Op::Put: return get_endpoint_signal(node.unit, "ready");
    case Op::Wait:
      return format("({} || {}{})", get_endpoint_signal(node.unit, "ready"), get_endpoint_signal(node.unit, "ended"),
                    process_.watches ? " || watched_ended" : "");
    case Op::Read:
    case Op::Write: return "done_i";
    case Op::Divide: return "divided";
    case Op::Fault: return "1'b0";
    default: return "";
  }
}

// `enable` is high if the stage is active and its earlier effects are done. Returns the wire that is high while this
// effect blocks, or an empty string if it never does.
std::string ModuleWriter::write_effect(Id id, unsigned stage, const std::string& enable, bool is_last) {
  const Node& node = logic_.nodes[id];
  const std::string node_name = get_node_name(id);
  const std::string ready = format_ready_condition(node);
  // Once an effect is done, its stage may still have to wait for a later one.
  const bool has_done_flag = !is_last && node.op != Op::Fault;
  std::vector<std::string> conditions;
  if (node.predicate != kNone) conditions.push_back(format_bits(node.predicate, 1));
  const std::string select =
      format("{}{}{}", get_stage_signal(stage, "q"), conditions.empty() ? "" : " && ", fmt::join(conditions, ""));
  if (has_done_flag) {
    conditions.push_back(format("!{}_done_q", node_name));
    body_ += format("  reg {}_done_q;\n", node_name);
  }
  const auto format_conjunction = [&](std::vector<std::string> terms, const std::string& extra_term) {
    if (!extra_term.empty()) terms.push_back(extra_term);
    return format("{}", fmt::join(terms, " && "));
  };
  const std::string request = node_name + "_request";
  body_ += format("  wire {} = {};\n", request, format_conjunction(conditions, enable));
  const std::string completion = format_conjunction({request}, ready);
  if (has_done_flag)
    body_ += format("  always @(posedge clock_i) {0}_done_q <= !clear_i && !{1} && ({0}_done_q || {2});\n", node_name,
                    get_stage_signal(stage, "moves"), completion);

  if (is_fifo_query(node.op)) {
    const std::string response = get_endpoint_signal(node.unit, node.immediate == 0 ? "ready" : "ended");
    if (has_done_flag) body_ += format("  reg {}_q;\n", node_name);
    declare_node(id, "wire", has_done_flag ? format("{0}_done_q ? {0}_q : {1}", node_name, response) : response);
    if (has_done_flag) body_ += format("  always @(posedge clock_i) {}_q <= {};\n", node_name, format_value(id));
    if (!has_done_flag && node.op == Op::Poll) unused_.push_back(request);
  }
  const bool transfers_word = node.op == Op::Get || node.op == Op::Put;
  if (transfers_word || node.op == Op::Wait)
    waits_.at(process_.endpoints[node.unit].sends ? 2 : 1)
        .push_back(format("{} && !{}{}", request, ready,
                          transfers_word ? " && !" + get_endpoint_signal(node.unit, "ended") : ""));
  if (node.op == Op::Divide) waits_[0].push_back(request + " && !divided");
  if (transfers_word || node.op == Op::Fault)
    faults_.push_back(format("{}{}{}", request, transfers_word ? " && " + get_endpoint_signal(node.unit, "ended") : "",
                             logic_.stages[stage].overlaps_next ? " && !" + get_stage_signal(stage, "follows") : ""));
  uses_[{node.op == Op::Write ? Op::Read : node.op, is_on_fifo(node.op) ? node.unit : 0, 0}].push_back(
      {transfers_word ? completion : request, select, &node});
  if (ready.empty()) return "";
  body_ += format("  wire {}_waits = {};\n", node_name,
                  node.op == Op::Fault ? (conditions.empty() ? "1'b1" : conditions[0])
                                       : format_conjunction(conditions, "!" + ready));
  return node_name + "_waits";
}

void ModuleWriter::write_stage(unsigned index) {
  const Stage& stage = logic_.stages[index];
  const auto get_signal = [&](std::string_view signal) { return get_stage_signal(index, signal); };
  body_ += format("\n  // Stage {}{}: {}\n", index, stage.overlaps_next ? ", which overlaps the next" : "",
                  logic_.locations[stage.site]);
  std::string enable = get_signal("q");
  if (stage.overlaps_next) enable += " && !" + get_signal("held");

  std::size_t blocking_effect_count = 0;
  for (const Id id : stage.nodes) blocking_effect_count += format_ready_condition(logic_.nodes[id]).empty() ? 0 : 1;
  std::vector<std::string> waits;
  for (const Id id : stage.nodes) {
    const Node& node = logic_.nodes[id];
    if (node.op == Op::ShiftRight) {
      declare_node(id, "wire", format_right_shift(node, get_node_name(id)));
    } else if (is_wire(node.op)) {
      declare_node(id, "wire", format_expression(node));
    } else if (is_effect(node.op)) {
      blocking_effect_count -= format_ready_condition(node).empty() ? 0 : 1;
      const std::string blocked_wire = write_effect(id, index, enable, blocking_effect_count == 0);
      if (blocked_wire.empty()) continue;
      waits.push_back(blocked_wire);
      body_ += format("  wire {}_complete = {} && !{};\n", get_node_name(id), enable, blocked_wire);
      enable = get_node_name(id) + "_complete";
    }
  }
  body_ += format("  assign {} = {};\n", get_signal("moves"), enable);
  if (index > 0 && logic_.stages[index - 1].overlaps_next) {
    const auto format_later_term = [&](std::string_view signal) {
      return stage.overlaps_next ? " || " + get_signal(signal) : "";
    };
    body_ += format("  assign {} = {} && ({}){};\n", get_stage_signal(index - 1, "held"), get_signal("q"),
                    format_disjunction(waits), format_later_term("held"));
    body_ += format("  assign {} = {}{};\n", get_stage_signal(index - 1, "follows"), get_signal("q"),
                    format_later_term("follows"));
  }
  write_steps(index);
}

void ModuleWriter::write_steps(unsigned index) {
  std::map<Id, std::string> assignments;
  const std::string moves = get_stage_signal(index, "moves");
  for (const Id id : logic_.stages[index].nodes) {
    const Node& node = logic_.nodes[id];
    if (is_wire(node.op) || is_effect(node.op) || node.op == Op::Measure) continue;
    const std::string predicate_term = node.predicate == kNone ? "" : " && " + format_bits(node.predicate, 1);
    if (node.op == Op::Assign) {
      assignments[node.predicate] += format("      {} <= {};\n", get_node_name(node.target),
                                            format_bits(node.operands[0], logic_.nodes[node.target].bits));
    } else if (node.op == Op::Jump) {
      arrivals_[node.unit].push_back(moves + predicate_term);
    } else {
      uses_[{node.op, node.unit, node.port}].push_back(
          {moves + predicate_term, get_stage_signal(index, "q") + predicate_term, &node});
    }
  }
  std::string text;
  for (const auto& [predicate, lines] : assignments)
    text += format("    if ({}{}) begin\n{}    end\n", moves,
                   predicate == kNone ? "" : " && " + format_bits(predicate, 1), lines);
  steps_.push_back(std::move(text));
}

void ModuleWriter::write_tokens() {
  arrivals_[0].emplace_back("start_i");
  body_ += format("\n  always @(posedge clock_i) begin\n{}  end\n\n  always @(posedge clock_i) begin\n",
                  fmt::join(steps_, ""));
  std::vector<std::string> moves;
  for (unsigned index = 0; index < logic_.stages.size(); ++index) {
    moves.push_back(get_stage_signal(index, "moves"));
    body_ += format("    {0} <= !clear_i && ({0} && !{1} || {2});\n", get_stage_signal(index, "q"), moves.back(),
                    format_disjunction(arrivals_[index]));
  }
  body_ += format("  end\n\n  assign moves_o = {};\n  assign fault_o = {};\n", format_disjunction(moves),
                  format_disjunction(faults_));
  for (std::size_t kind = 0; kind < waits_.size(); ++kind)
    body_ += format("  assign waits_o[{}] = {};\n", kind, format_disjunction(waits_.at(kind)));
}

std::string declare_process_ports(const Hardware& hardware, const CoreHardware& process) {
  const InstanceNames names(hardware);
  std::string text;
  for (const FifoEndpoint& endpoint : process.endpoints) {
    const auto& [fifo, sends, bursts] = endpoint;
    text += format(
        "    output wire {0}move_o,\n    output wire {0}close_o,\n    input  wire {0}blocked_i,\n"
        "    input  wire {0}closed_i,\n    {1} wire {2}{0}data_{3},\n",
        get_endpoint_prefix(names, endpoint), sends ? "output" : "input ", format_bit_range(hardware.fifos[fifo].width),
        sends ? 'o' : 'i');
  }
  return text + R"(    // See kumiko_logic_tile.
    input  wire clock_i,
    input  wire clear_i,
    input  wire start_i,
    output wire moves_o,
    output wire [2:0] waits_o,
    output wire fault_o,
    output wire access_o,
    output wire write_o,
    output wire [1:0] last_byte_o,
    output wire [31:0] address_o,
    output wire [31:0] data_o,
    input  wire done_i,
    input  wire [31:0] data_i,
    output wire watched_ready_o,
    input  wire unwatch_i
)";
}

std::string ModuleWriter::write_module() {
  for (unsigned memory = 0; memory < logic_.memories.size(); ++memory) declare_memory(memory);
  for (Id id = 0; id < logic_.nodes.size(); ++id) {
    if (logic_.nodes[id].op == Op::Register) declare_node(id, "reg");
    if (logic_.nodes[id].op == Op::Output) declare_node(id, "wire");
  }
  for (unsigned index = 0; index < logic_.stages.size(); ++index) {
    declarations_ += format("  reg {};\n  wire {};\n", get_stage_signal(index, "q"), get_stage_signal(index, "moves"));
    if (logic_.stages[index].overlaps_next) {
      declarations_ += format("  wire {}, {};\n", get_stage_signal(index, "held"), get_stage_signal(index, "follows"));
      unused_.push_back(get_stage_signal(index, "follows"));
    }
    write_stage(index);
  }
  write_tokens();
  for (unsigned memory = 0; memory < logic_.memories.size(); ++memory) write_memory(memory);
  write_multipliers();
  write_divider();
  write_endpoints();
  write_bus();

  for (Id id = 0; id < logic_.nodes.size(); ++id) {
    const Node& node = logic_.nodes[id];
    const bool has_value = node.op != Op::Constant && (node.op <= Op::Lookup || is_fifo_query(node.op));
    if (has_value && bits_read_[id] != make_low_mask(node.bits)) unused_.push_back(get_node_name(id));
  }
  // The tools process several short lists faster than one long one.
  constexpr std::size_t kNamesPerList = 6;
  body_ += "\n";
  for (std::size_t first = 0; first < unused_.size(); first += kNamesPerList)
    body_ +=
        format("  wire unused{} = &{{{}}};\n", first / kNamesPerList,
               fmt::join(std::span(unused_).subspan(first, std::min(kNamesPerList, unused_.size() - first)), ", "));
  return format(
      "// The hardware process `{}`, generated by Kumiko. A stage with a token advances once its effects are done.\n"
      "module {} (\n{});\n{}{}endmodule\n",
      names_.cores[static_cast<std::size_t>(&process_ - hardware_.cores.data())], module_,
      declare_process_ports(hardware_, process_), declarations_, body_);
}

}  // namespace kumiko::logic

namespace kumiko {

std::string get_endpoint_prefix(const InstanceNames& names, const FifoEndpoint& endpoint) {
  return fmt::format("{}_{}_", endpoint.sends ? "to" : "from", names.fifos[endpoint.fifo]);
}

std::string generate_logic_module(const Hardware& hardware, unsigned process) {
  if (hardware.cores[process].is_external_module()) return generate_external_wrapper(hardware, process);
  return logic::ModuleWriter(hardware, process).write_module();
}

}  // namespace kumiko
