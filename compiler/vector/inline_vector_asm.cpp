// Analyses hand-written vector instructions, and preserves their state across longjmp and coroutine switches.
#include "compiler/vector/inline_vector_asm.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/core.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "machine/isa/scalar_isa.hpp"

namespace kumiko::compiler {
namespace {

using Words = std::vector<std::uint32_t>;

// The first entry is the unit's state after reset.
Words collect_settings(const std::vector<const InlineAsmBlock*>& asm_blocks, Opcode kind) {
  Words settings = {kind == Opcode::SetShape ? encode_instruction(VectorShape{}) : encode_instruction(VectorBanks{})};
  for (const InlineAsmBlock* asm_block : asm_blocks) {
    for (const std::uint32_t word : *asm_block)
      if (decode_instruction(word).opcode == kind && std::ranges::count(settings, word) == 0) settings.push_back(word);
  }
  return settings;
}

llvm::CallInst* emit_assembly(llvm::IRBuilder<>& builder, const std::string& text, const std::string& constraints,
                              const std::vector<llvm::Value*>& operands, llvm::Type* result = nullptr) {
  std::vector<llvm::Type*> types(operands.size());
  std::ranges::transform(operands, types.begin(), &llvm::Value::getType);
  auto* const signature = llvm::FunctionType::get(result == nullptr ? builder.getVoidTy() : result, types, false);
  return builder.CreateCall(llvm::InlineAsm::get(signature, text, constraints, true), operands);
}

// The register allocator then spills exactly the live registers.
void clobber_all_registers(llvm::CallInst& call) {
  constexpr unsigned kFirstArgument = 10;
  llvm::IRBuilder<> builder(&call);
  const std::vector<llvm::Value*> arguments(call.arg_begin(), call.arg_end());
  std::vector<llvm::Type*> results;
  std::string outputs;
  std::string inputs;
  for (unsigned index = 0; index < arguments.size(); ++index) {
    results.push_back(arguments[index]->getType());
    outputs += fmt::format("={{x{}}},", kFirstArgument + index);
    inputs += fmt::format("{},", index);
  }
  std::string clobbers = "~{x1},~{x5},~{x6},~{x7},";
  for (auto register_index = kFirstArgument + arguments.size(); register_index < 32; ++register_index)
    clobbers += fmt::format("~{{x{}}},", register_index);
  llvm::Type* const result = results.size() > 1 ? llvm::StructType::get(call.getContext(), results)
                             : results.empty()  ? nullptr
                                                : results[0];
  emit_assembly(builder, "call " + call.getCalledOperand()->getName().str(), outputs + inputs + clobbers + "~{memory}",
                arguments, result);
  call.eraseFromParent();
}

// The unit's settings cannot be read back, so each block stores the indices of its last shape and banks in two
// variables.
class VectorStateSaver {
 public:
  VectorStateSaver(llvm::Module& module, const std::vector<std::pair<llvm::CallInst*, InlineAsmBlock>>& asm_blocks,
                   unsigned first_register) {
    std::vector<const InlineAsmBlock*> all_blocks;
    all_blocks.reserve(asm_blocks.size());
    for (const auto& [call, asm_block] : asm_blocks) all_blocks.push_back(&asm_block);
    for_each_command(all_blocks, [&](const VectorCommand& command) {
      if (command.is_store() || (command.shape.reduce && !command.modifiers.collect)) return;
      const unsigned end = count_vector_registers(command.d + get_max_written_bytes(command));
      for (unsigned register_index = std::max(first_register, command.d / kVectorRegisterBytes); register_index < end;
           ++register_index)
        registers_.insert(register_index % (kMaxBanks * kBankRegisters));
    });

    auto* const word = llvm::Type::getInt32Ty(module.getContext());
    for (const Opcode kind : {Opcode::SetShape, Opcode::SetBanks}) {
      const Setting& setting = settings_.emplace_back(
          Setting{collect_settings(all_blocks, kind),
                  new llvm::GlobalVariable(module, word, false, llvm::GlobalValue::InternalLinkage,
                                           llvm::ConstantInt::get(word, 0), "kumiko.setting")});
      for (const auto& [call, asm_block] : asm_blocks) {
        const auto last = std::find_if(asm_block.rbegin(), asm_block.rend(),
                                       [&](auto encoding) { return decode_instruction(encoding).opcode == kind; });
        if (last == asm_block.rend()) continue;
        llvm::IRBuilder<> builder(call->getNextNode());
        builder.CreateStore(builder.getInt32(std::ranges::find(setting.words, *last) - setting.words.begin()),
                            setting.latest, true);
      }
    }
  }

  void preserve_across(llvm::CallInst& call) const {
    llvm::BasicBlock& entry = call.getFunction()->getEntryBlock();
    llvm::IRBuilder<> builder(&entry, entry.begin());
    const std::size_t register_bytes = registers_.size() * kVectorRegisterBytes;
    llvm::AllocaInst* const area = builder.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), register_bytes + 8));
    area->setAlignment(llvm::Align(16));
    const auto get_slot = [&](std::size_t offset) { return builder.CreatePtrAdd(area, builder.getInt32(offset)); };
    const auto copy_index = [&](llvm::Value* to, llvm::Value* from) {
      llvm::Value* const setting_index = builder.CreateLoad(builder.getInt32Ty(), from, true);
      builder.CreateStore(setting_index, to, true);
      return setting_index;
    };

    builder.SetInsertPoint(&call);
    move_registers(builder, area, VectorOperation::Store);
    for (std::size_t index = 0; index < 2; ++index)
      copy_index(get_slot(register_bytes + (4 * index)), settings_[index].latest);
    builder.SetInsertPoint(call.getNextNode());
    builder.SetCurrentDebugLocation(call.getDebugLoc());
    move_registers(builder, area, VectorOperation::Load);
    for (std::size_t index = 0; index < 2; ++index) {
      std::string text = "mv t0, $0\n";
      for (const std::uint32_t word : settings_[index].words)
        text += fmt::format("bnez t0, 1f; .insn {:#010x}; 1: addi t0, t0, -1\n", word);
      emit_assembly(builder, text, "r,~{x5}",
                    {copy_index(settings_[index].latest, get_slot(register_bytes + (4 * index)))});
    }
  }

 private:
  struct Setting {
    Words words;
    llvm::GlobalVariable* latest = nullptr;
  };

  void move_registers(llvm::IRBuilder<>& builder, llvm::Value* area, VectorOperation operation) const {
    constexpr unsigned kAddressRegister = 5;
    unsigned offset = 0;
    for (auto first = registers_.begin(); first != registers_.end();) {
      unsigned count = 1;
      while (registers_.contains(*first + count) && (*first + count) % kBankRegisters != 0) ++count;
      const unsigned bank = *first / kBankRegisters;
      const VectorInstruction move{
          .operation = operation, .on_memory = true, .d = *first % kBankRegisters, .a = kAddressRegister};
      emit_assembly(builder,
                    fmt::format(".insn {:#010x}; .insn {:#010x}; .insn {:#010x}",
                                encode_instruction(VectorShape{.bytes = count * kVectorRegisterBytes}),
                                encode_instruction(VectorBanks{bank, bank, bank}), encode_instruction(move)),
                    "{x5},~{memory}", {builder.CreatePtrAdd(area, builder.getInt32(offset))});
      offset += count * kVectorRegisterBytes;
      std::advance(first, count);
    }
  }

  std::set<unsigned> registers_;
  std::vector<Setting> settings_;
};

}  // namespace

void for_each_command(const std::vector<const InlineAsmBlock*>& asm_blocks,
                      const std::function<void(const VectorCommand&)>& visit) {
  const Words any_shape = collect_settings(asm_blocks, Opcode::SetShape);
  const Words any_banks = collect_settings(asm_blocks, Opcode::SetBanks);
  for (const InlineAsmBlock* asm_block : asm_blocks) {
    Words shapes = any_shape;
    Words banks = any_banks;
    for (const std::uint32_t word : *asm_block) {
      const Opcode opcode = decode_instruction(word).opcode;
      if (opcode == Opcode::SetShape) shapes = {word};
      if (opcode == Opcode::SetBanks) banks = {word};
      if (opcode != Opcode::VectorOnRegisters && opcode != Opcode::VectorOnMemory) continue;
      const VectorInstruction instruction = decode_vector(word);
      for (const std::uint32_t shape : shapes) {
        for (const std::uint32_t bank_word : banks)
          if (const VectorCommand command =
                  resolve_command(instruction, decode_shape(shape), decode_banks(bank_word), 0);
              find_conflict(command).empty())
            visit(command);
      }
    }
  }
}

// Collected sums may extend to the end of their bank.
unsigned get_max_written_bytes(const VectorCommand& command) {
  return command.modifiers.collect ? kBankBytes - (command.d % kBankBytes)
                                   : command.shape.bytes >> command.shape.narrow;
}

void require_vector_registers(CoreNeeds& needs, unsigned count) {
  needs.vector_registers = std::max(needs.vector_registers, std::min(count, kMaxBanks * kBankRegisters));
  needs.min_banks = std::max(needs.min_banks, std::bit_ceil(divide_up(needs.vector_registers, kBankRegisters)));
}

void preserve_state_across_switches(llvm::Module& module, unsigned first_register) {
  std::vector<llvm::CallInst*> switches;
  std::vector<std::pair<llvm::CallInst*, InlineAsmBlock>> asm_blocks;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* const call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call == nullptr) continue;
      const llvm::StringRef name = call->getCalledOperand()->getName();
      if (name == "setjmp" || name == "__kumiko_start" || name == "__kumiko_resume" || name == "__kumiko_yield")
        switches.push_back(call);
      if (!call->isInlineAsm()) continue;
      const std::string& text = llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString();
      InlineAsmBlock asm_block;
      for (std::size_t position = text.find(kHandWritten); position != std::string::npos;
           position = text.find(kHandWritten, position + 1))
        asm_block.push_back(std::strtoul(&text[position + kHandWritten.size()], nullptr, 16));
      if (!asm_block.empty()) asm_blocks.emplace_back(call, std::move(asm_block));
    }
  }
  if (!switches.empty() && !asm_blocks.empty()) {
    const VectorStateSaver saver(module, asm_blocks, first_register);
    for (llvm::CallInst* call : switches) saver.preserve_across(*call);
  }
  for (llvm::CallInst* call : switches)
    if (call->getCalledOperand()->getName() != "setjmp") clobber_all_registers(*call);
}

}  // namespace kumiko::compiler
