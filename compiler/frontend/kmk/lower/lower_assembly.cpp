// Passes the program's inline assembly to LLVM, and records the hardware that it needs.
#include <regex>

#include "compiler/frontend/kmk/lower/lowerer.hpp"
#include "compiler/vector/inline_vector_asm.hpp"
#include "machine/isa/scalar_isa.hpp"
#include "support/error.hpp"

namespace kumiko::compiler {

VectorStatements& Lowerer::require_vector_unit(Location location, std::string_view feature) {
  if (!vector_unit_)
    throw InputError("{}: {} needs a vector unit, but {} has no lanes", context_.sources.format_location(location),
                     feature, core_.name);
  return *vector_unit_;
}

// Consecutive lines form one asm block, so that registers and labels carry from one line to the next.
void Lowerer::lower_assembly(const std::vector<const Statement*>& lines) {
  constexpr unsigned kFirstFreeRegister = 5;
  CoreNeeds& needs = firmware_.needs;
  std::vector<Ir::AssemblyText> assembly_lines;
  std::set<unsigned> clobbered_registers;
  std::optional<VectorShape> shape;
  VectorBanks banks;
  InlineAsmBlock& vector_words = vector_asm_blocks_.emplace_back();
  for (const Statement* line : lines) {
    const std::string& text = line->expressions[0].text;
    const std::regex name_pattern("[a-z][a-z0-9]*");
    for (std::sregex_iterator match(text.begin(), text.end(), name_pattern); match != std::sregex_iterator(); ++match)
      if (const auto register_index = parse_register_name(match->str());
          register_index >= kFirstFreeRegister || register_index == kReturnAddress)
        clobbered_registers.insert(*register_index);
    if (line->expressions.size() == 1) {
      if (text.find('(') != std::string::npos) {
        needs.shared_memory = needs.shared_memory || context_.program.shared.size > 0;
        needs.any_device = true;
      }
      assembly_lines.push_back({text, line->location});
      continue;
    }

    require_vector_unit(line->location, "this instruction");
    const auto word = static_cast<std::uint32_t>(line->expressions[1].value);
    assembly_lines.push_back({fmt::format(".insn {0:#010x} {1}{0:x}", word, kHandWritten), line->location});
    vector_words.push_back(word);
    const Opcode opcode = decode_instruction(word).opcode;
    if (opcode == Opcode::SetShape) shape = decode_shape(word);
    if (opcode == Opcode::SetBanks) banks = decode_banks(word);
    unsigned registers = (std::max({banks.d, banks.a, banks.b}) + 1) * kBankRegisters;
    if (opcode == Opcode::VectorOnRegisters || opcode == Opcode::VectorOnMemory) {
      const VectorInstruction instruction = decode_vector(word);
      const VectorCommand command =
          resolve_command(instruction, shape.value_or(VectorShape{.bytes = kBankBytes}), banks, 0);
      if (const std::string_view reason = shape ? find_conflict(command) : ""; !reason.empty())
        throw InputError("{}: {}", context_.sources.format_location(line->location), reason);
      if (!command.is_store() && shape)
        registers = std::max(registers, count_vector_registers(command.d + get_max_written_bytes(command)));
      if (const auto side = get_neighbour_side(instruction.operation)) {
        if (get_neighbour_index(core_index_, *side) >= context_.program.cores.size())
          throw InputError("{}: {} has no such neighbour", context_.sources.format_location(line->location),
                           core_.name);
        needs.neighbour_bytes.at(*side) = std::max(needs.neighbour_bytes.at(*side),
                                                   std::min(command.a + command.shape.bytes, kMaxBanks * kBankBytes));
      }
    }
    require_vector_registers(needs, registers);
  }
  ir_.set_location(lines.front()->location);
  ir_.emit_inline_assembly(assembly_lines, clobbered_registers);
}

void Lowerer::record_assembly_features() {
  std::vector<const InlineAsmBlock*> blocks;
  blocks.reserve(vector_asm_blocks_.size());
  for (const InlineAsmBlock& block : vector_asm_blocks_) blocks.push_back(&block);
  for_each_command(blocks, [&](const VectorCommand& command) { firmware_.needs.vector.add_command(command); });
}

}  // namespace kumiko::compiler
