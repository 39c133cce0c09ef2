// The printable forms of the vector IR.
#include <array>

#include <fmt/format.h>

#include "compiler/vector/ir/lane_analysis.hpp"
#include "compiler/vector/ir/schedule.hpp"

namespace kumiko::compiler::vir {
namespace {

std::string_view get_op_name(Op op) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"constant", "input",    "index",   "load", "lookup",   "carried",  "exit", "row_sum",
       "wrap",     "saturate", "sum",     "mul",  "mul_wide", "mul_high", "dot",  "and",
       "or",       "xor",      "shr_by",  "shl",  "shr",      "min",      "max",  "abs",
       "absdiff",  "add_sat",  "sub_sat", "eq",   "ne",       "lt",       "le"});
  return kNames.at(static_cast<std::size_t>(op));
}

std::string format_node(const Kernel& kernel, NodeId id, const std::map<NodeId, unsigned>& labels) {
  const Node& node = kernel[id];
  if (node.op == Op::Constant) return fmt::format("{}", node.value);
  if (labels.contains(id)) return fmt::format("%{}", labels.at(id));
  std::vector<std::string> operands;
  for (std::size_t index = 0; index < node.operands.size(); ++index) {
    const bool is_scaled = node.op == Op::Sum && node.coefficients[index] != 1;
    operands.push_back((is_scaled ? fmt::format("{} * ", node.coefficients[index]) : "") +
                       format_node(kernel, node.operands[index], labels));
  }
  if (node.value != 0 || node.op <= Op::RowSum)
    operands.push_back(fmt::format("{}{}", node.op <= Op::RowSum ? "#" : "", node.value));
  if (node.rounds) operands.emplace_back("round");
  return fmt::format("{}{}({})", get_op_name(node.op),
                     node.bytes == 0 ? "" : fmt::format(".{}{}", node.is_signed ? 'i' : 'u', 8 * node.bytes),
                     fmt::join(operands, ", "));
}

std::string format_operand(const Operand& operand) {
  static constexpr auto kPrefixes = std::to_array<std::string_view>({"", "t", "access", "scalar", "lane_indices"});
  const std::string_view prefix = kPrefixes.at(static_cast<std::size_t>(operand.kind));
  if (operand.kind == Operand::Kind::None) return "";
  if (operand.kind > Operand::Kind::Access) return fmt::format(" {}", prefix);
  return fmt::format(" {}{}{}", prefix, operand.index, operand.offset == 0 ? "" : fmt::format("{:+}", operand.offset));
}

}  // namespace

std::string format_kernel(const Kernel& kernel) {
  const NodeUses uses = analyse_lanes(kernel, {});
  std::map<NodeId, unsigned> labels;  // Of the nodes that have several users.
  std::string text;
  for (NodeId id = 0; id < kernel.get_node_count(); ++id) {
    if (uses[id].user_count < 2 || kernel[id].operands.empty()) continue;
    text += fmt::format("%{} = {}\n", labels.size(), format_node(kernel, id, labels));
    labels.emplace(id, labels.size());
  }
  for (NodeId id = 0; id < kernel.get_node_count(); ++id) {
    if (uses[id].user_count == 0 || kernel[id].op != Op::Carried) continue;
    const Recurrence& recurrence = kernel.recurrences[kernel[id].get_index()];
    text += fmt::format("loop {}: carry #{} = {}, then {}\n", recurrence.loop, kernel[id].value,
                        format_node(kernel, recurrence.initial, labels), format_node(kernel, recurrence.next, labels));
  }
  for (LoopId loop = 0; loop < kernel.loops.size(); ++loop)
    for (const Statement& statement : kernel.loops[loop].body)
      if (!statement.loop)
        text += fmt::format("loop {}: store #{} = {}\n", loop, statement.access,
                            format_node(kernel, statement.value, labels));
  for (const Reduction& reduction : kernel.reductions)
    for (const NodeId term : reduction.terms)
      text += fmt::format("reduce {}: {}\n", get_op_name(reduction.op), format_node(kernel, term, labels));
  return text;
}

std::string format_schedule(const Schedule& schedule) {
  static constexpr auto kKinds =
      std::to_array<std::string_view>({"", "strips", "lanes", "serial", "end", "drain", "read_sum", "fold"});
  const auto drop_operands = [](const std::string& instruction, unsigned count) {
    std::size_t position = 0;
    for (unsigned index = 0; index < count; ++index) position = instruction.find(',', position + 1);
    return position == std::string::npos ? "" : instruction.substr(position);
  };
  std::string text;
  for (const Step& step : schedule.steps) {
    const VectorCommand& command = step.command;
    text += kKinds.at(static_cast<std::size_t>(step.kind));
    if (step.is_loop()) text += fmt::format(" {}", step.loop);
    if (step.kind == Step::Kind::Operation)
      text +=
          fmt::format("{}{}{}{}{}{}", get_mnemonic(command.operation), format_operand(step.d), format_operand(step.a),
                      format_operand(step.b), drop_operands(format_instruction(command.shape), 1),
                      drop_operands(format_instruction(VectorBanks{.modifiers = command.modifiers}), 3));
    text += '\n';
  }
  return text;
}

}  // namespace kumiko::compiler::vir
