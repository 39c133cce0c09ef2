// Translates the vector mnemonics in C's `asm` to `.insn` directives that LLVM's assembler accepts.
#include "compiler/frontend/c/c_assembly.hpp"

#include <algorithm>
#include <cctype>
#include <regex>

#include <fmt/core.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>

#include "machine/isa/scalar_isa.hpp"
#include "machine/isa/vector_text.hpp"

namespace kumiko::compiler {
namespace {

class AssemblyTranslator {
 public:
  AssemblyTranslator(llvm::CallInst& call, unsigned first_bank)
      : call_(call), original_(*llvm::cast<llvm::InlineAsm>(call.getCalledOperand())), first_bank_(first_bank) {
    unsigned argument = 0;
    for (const llvm::InlineAsm::ConstraintInfo& constraint : original_.ParseConstraints()) {
      const auto* const constant =
          constraint.hasArg() ? llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(argument++)) : nullptr;
      const bool is_immediate = constant != nullptr && !constraint.Codes.empty() && constraint.Codes[0] != "r" &&
                                std::isdigit(static_cast<unsigned char>(constraint.Codes[0][0])) == 0;
      immediates_.push_back(is_immediate ? std::to_string(constant->getSExtValue()) : "");
    }
  }

  InlineAsmBlock translate_block() {
    const std::string& text = original_.getAsmString();
    const std::string code = std::regex_replace(text, std::regex("#.*"), "");
    const std::regex statement("[^;\n]+");
    std::string translated;
    for (std::sregex_iterator match(code.begin(), code.end(), statement); match != std::sregex_iterator(); ++match)
      translated += translate_statement(match->str()) + "\n";
    if (!asm_block_.empty())
      call_.setCalledOperand(
          llvm::InlineAsm::get(original_.getFunctionType(), translated, original_.getConstraintString(), true));
    return asm_block_;
  }

 private:
  // Replaces each register operand n by the placeholder register n + `first_register`.
  [[nodiscard]] std::vector<AssemblyLine> assemble_with_placeholders(std::string text, unsigned first_register) const {
    for (std::size_t operand_index = immediates_.size(); operand_index-- > 0;) {
      const std::string name = fmt::format("${}", operand_index);
      for (std::size_t position = text.find(name); position != std::string::npos; position = text.find(name))
        text.replace(position, name.size(),
                     immediates_[operand_index].empty() ? fmt::format("x{}", (first_register + operand_index) % 32)
                                                        : immediates_[operand_index]);
    }
    return assemble_vectors(text, [](std::string_view) { return std::nullopt; });
  }

  // Assembles twice with different placeholder registers: the fields that differ belong to operands.
  std::string translate_statement(const std::string& statement) {
    const std::vector<AssemblyLine> lines = assemble_with_placeholders(statement, 0);
    if (lines.empty() || !lines.back().word) return statement;
    std::uint32_t word = lines.back().word.value_or(0);
    const std::uint32_t operand_bits = word ^ assemble_with_placeholders(statement, 1).back().word.value_or(0);
    const Opcode opcode = decode_instruction(word).opcode;
    if (opcode == Opcode::SetBanks) {
      const auto [d, a, b, modifiers] = decode_banks(word);
      if (std::max({d, a, b}) + first_bank_ >= kMaxBanks)
        throw AssemblyError("bank index out of range: the alloc_vectors leave no such bank");
      word = encode_instruction(VectorBanks{d + first_bank_, a + first_bank_, b + first_bank_, modifiers});
    }
    if (opcode == Opcode::VectorOnRegisters && get_neighbour_side(decode_vector(word).operation))
      throw AssemblyError("C cannot read a neighbour's registers");
    asm_block_.push_back(word);

    const auto format_register = [&](unsigned low_bit) {
      return fmt::format("{}{}", extract_bits(operand_bits, low_bit, 5) != 0 ? '$' : 'x',
                         extract_bits(word, low_bit, 5));
    };
    return fmt::format("{}.insn r {}, {}, {}, {}, {}, {} {}", statement.substr(0, statement.rfind(':') + 1),
                       extract_bits(word, 0, 7), extract_bits(word, 12, 3), word >> 25, format_register(7),
                       format_register(15), format_register(20), fmt::format("{}{:x}", kHandWritten, word));
  }

  llvm::CallInst& call_;
  const llvm::InlineAsm& original_;
  unsigned first_bank_;
  std::vector<std::string> immediates_;  // By operand; empty for one in a register.
  InlineAsmBlock asm_block_;
};

}  // namespace

InlineAsmBlock translate_vector_assembly(llvm::CallInst& call, unsigned first_bank) {
  return AssemblyTranslator(call, first_bank).translate_block();
}

}  // namespace kumiko::compiler
