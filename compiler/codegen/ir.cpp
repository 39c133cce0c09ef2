// The subset of LLVM's IRBuilder that lowering needs, behind a header that includes no LLVM headers.
#include "compiler/codegen/ir.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/codegen/code_generator.hpp"
#include "compiler/codegen/long_blocks.hpp"
#include "machine/isa/scalar_isa.hpp"

namespace kumiko::compiler {

namespace {

llvm::CallInst* create_asm_call(llvm::IRBuilderBase& builder, const std::string& text, const std::string& constraints,
                                bool has_result, const std::vector<Value>& operands) {
  std::vector<llvm::Type*> types(operands.size());
  std::ranges::transform(operands, types.begin(), &llvm::Value::getType);
  auto* const signature =
      llvm::FunctionType::get(has_result ? builder.getInt32Ty() : builder.getVoidTy(), types, false);
  llvm::CallInst* const call = builder.CreateCall(llvm::InlineAsm::get(signature, text, constraints, true), operands);
  call->setDoesNotThrow();
  if (!constraints.ends_with("~{memory}")) call->setOnlyAccessesInaccessibleMemory();
  return call;
}

void set_loop_metadata(Block latch, std::vector<llvm::Metadata*> attributes) {
  attributes.insert(attributes.begin(), nullptr);
  llvm::MDNode* const loop = llvm::MDNode::getDistinct(latch->getContext(), attributes);
  loop->replaceOperandWith(0, loop);
  latch->getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, loop);
}

}  // namespace

void mark_loop(Block latch, const std::vector<const char*>& names) {
  llvm::LLVMContext& context = latch->getContext();
  std::vector<llvm::Metadata*> attributes(names.size());
  std::ranges::transform(names, attributes.begin(), [&](const char* name) {
    return llvm::MDNode::get(context, llvm::MDString::get(context, name));
  });
  set_loop_metadata(latch, attributes);
}

struct Ir::State {
  State(const Sources& sources, const Options& options)
      : optimises(options.optimises), debug(module, sources, options.source_directory) {}

  llvm::Type* get_type(unsigned bits) {
    if (bits == kPointer) return builder.getPtrTy();
    return bits == 0 ? builder.getVoidTy() : builder.getIntNTy(bits);
  }

  llvm::AllocaInst* create_alloca(llvm::Type* allocated, unsigned alignment) const {
    llvm::BasicBlock& entry = function->getEntryBlock();
    llvm::AllocaInst* const allocation = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(allocated);
    allocation->setAlignment(llvm::Align(alignment));
    return allocation;
  }

  bool optimises;
  llvm::LLVMContext context;
  llvm::Module module{"firmware", context};
  llvm::IRBuilder<> builder{context};
  DebugInfo debug;
  llvm::Function* function = nullptr;
  std::vector<std::pair<Block, Block>> outlined_regions;
};

Ir::Ir(const Sources& sources, const Options& options) : state_(std::make_unique<State>(sources, options)) {
  state_->module.addModuleFlag(llvm::Module::Min, "SmallDataLimit", 8);
}

Ir::~Ir() = default;

llvm::Module& Ir::finish_module() {
  for (llvm::Function& function : state_->module) {
    for (llvm::BasicBlock& block : function)
      if (block.getTerminator() == nullptr) llvm::IRBuilder<>(&block).CreateUnreachable();
  }
  state_->debug.finalize();
  outline_regions(state_->outlined_regions);
  return state_->module;
}

DebugInfo& Ir::get_debug_info() { return state_->debug; }

llvm::IRBuilderBase& Ir::get_builder() { return state_->builder; }

llvm::Function* Ir::declare_function(const Signature& signature) {
  if (llvm::Function* const existing = state_->module.getFunction(signature.name);
      existing != nullptr && signature.is_external)
    return existing;
  std::vector<llvm::Type*> parameters;
  parameters.reserve(signature.parameter_bits.size());
  for (const unsigned bits : signature.parameter_bits) parameters.push_back(state_->get_type(bits));
  auto* const function = llvm::Function::Create(
      llvm::FunctionType::get(state_->get_type(signature.result_bits), parameters, false),
      signature.is_entry || signature.is_external ? llvm::Function::ExternalLinkage : llvm::Function::InternalLinkage,
      signature.name, state_->module);
  function->addFnAttr(llvm::Attribute::NoUnwind);
  if (signature.is_external && signature.name == "setjmp") function->addFnAttr(llvm::Attribute::ReturnsTwice);
  if (signature.is_external) return function;
  // The C library may be absent: loops must not become library calls, and a user function may be named `memcpy`.
  function->addFnAttr("no-builtins");
  function->addFnAttr("tune-cpu", "rocket");
  if (signature.is_entry) function->addFnAttr(llvm::Attribute::NoInline);
  if (signature.is_runtime) {
    function->addFnAttr(llvm::Attribute::OptimizeForSize);
    function->addFnAttr(llvm::Attribute::NoInline);
  }
  const bool is_user_function = !signature.debug_name.empty();
  if (signature.location)
    state_->debug.add_function(*function, is_user_function ? signature.debug_name : signature.name,
                               signature.debug_result, *signature.location);
  if (is_user_function && !state_->optimises) {
    function->addFnAttr(llvm::Attribute::OptimizeNone);
    function->addFnAttr(llvm::Attribute::NoInline);
    function->addFnAttr("frame-pointer", "all");
  }
  return function;
}

void Ir::begin_function(llvm::Function* function) {
  state_->function = function;
  state_->debug.begin_function(*function);
  state_->builder.SetCurrentDebugLocation({});
  enter_block(create_block());
}

Value Ir::get_function_address(llvm::Function* function) { return emit_pointer_to_int(function); }

unsigned Ir::get_bit_width(Value value) {
  return value->getType()->isPointerTy() ? kPointer : value->getType()->getIntegerBitWidth();
}

Value Ir::get_argument(unsigned index) { return state_->function->getArg(index); }

Value Ir::emit_call(llvm::Function* function, const std::vector<Value>& arguments) {
  ++control_flow_epoch_;
  llvm::CallInst* const call = state_->builder.CreateCall(function, arguments);
  if (function->hasFnAttribute(llvm::Attribute::ReturnsTwice)) call->setCanReturnTwice();
  return call;
}

Value Ir::emit_marker_call(const char* name, const std::vector<Value>& arguments, bool has_result) {
  return emit_call(declare_function({.name = name,
                                     .result_bits = has_result ? 32U : 0U,
                                     .parameter_bits = std::vector(arguments.size(), 32U),
                                     .is_external = true}),
                   arguments);
}

void Ir::set_name(Value value, const std::string& text) { value->setName(text); }

void Ir::emit_return(Value result) {
  state_->builder.CreateRet(result);
  enter_block(create_block());
}

void Ir::set_location(Location location) {
  if (llvm::DILocation* const debug_location = state_->debug.get_debug_location(location))
    state_->builder.SetCurrentDebugLocation(debug_location);
}

void Ir::add_local_debug_info(const std::string& name, const Type& type, Value address, unsigned parameter_position,
                              Location location) {
  // An argument register may be overwritten, so the address is copied to the stack.
  const bool is_indirect = llvm::isa<llvm::Argument>(address);
  if (is_indirect && state_->optimises) return;
  Value slot = is_indirect ? state_->create_alloca(address->getType(), 4) : address;
  if (is_indirect) state_->builder.CreateStore(address, slot);
  state_->debug.add_local(name, type, slot, is_indirect, parameter_position, location,
                          state_->builder.GetInsertBlock());
}

Block Ir::create_block() { return llvm::BasicBlock::Create(state_->context, "", state_->function); }

Block Ir::start_block() {
  Block block = create_block();
  state_->builder.CreateBr(block);
  enter_block(block);
  return block;
}

void Ir::outline_blocks(Block first, Block end) { state_->outlined_regions.emplace_back(first, end); }

void Ir::enter_block(Block block) {
  ++control_flow_epoch_;
  // A debugger stops at the lowest address of a line, so the code keeps the order of the source.
  if (!state_->optimises && block != &state_->function->back() && block->empty())
    block->moveAfter(&state_->function->back());
  state_->builder.SetInsertPoint(block);
}

void Ir::emit_jump(Block target, bool is_statement) {
  llvm::BranchInst* const branch = state_->builder.CreateBr(target);
  // The current debug location may belong to a line that was skipped on this path.
  if (!state_->optimises && !is_statement) branch->setDebugLoc({});
  enter_block(create_block());
}

void Ir::emit_back_edge(Block header, Location location) {
  Block latch = state_->builder.GetInsertBlock();
  emit_jump(header);
  if (llvm::DILocation* const start = state_->debug.get_debug_location(location)) set_loop_metadata(latch, {start});
}

void Ir::emit_branch(Value condition, Block if_true, Block if_false) {
  state_->builder.CreateCondBr(condition, if_true, if_false);
}

void Ir::emit_switch(Value value, const std::vector<std::pair<Constant, Block>>& cases, Block default_block) {
  llvm::SwitchInst* const switch_instruction = state_->builder.CreateSwitch(value, default_block);
  for (const auto& [label, block] : cases)
    switch_instruction->addCase(
        llvm::cast<llvm::ConstantInt>(get_constant(label, value->getType()->getIntegerBitWidth())), block);
  enter_block(create_block());
}

void Ir::emit_unreachable() {
  state_->builder.CreateUnreachable();
  enter_block(create_block());
}

void Ir::emit_guard(Value condition, const std::function<void()>& on_failure) {
  if (get_constant_value(condition) == 1U) return;
  const std::uint64_t epoch = control_flow_epoch_;
  Block passed = create_block();
  Block failed = create_block();
  state_->builder.CreateCondBr(condition, passed, failed, llvm::MDBuilder(state_->context).createLikelyBranchWeights());
  enter_block(failed);
  on_failure();
  enter_block(passed);
  control_flow_epoch_ = epoch;
}

Block Ir::emit_counted_loop(std::uint32_t iteration_count, std::uint32_t step, const std::function<void(Value)>& body) {
  llvm::IRBuilder<>& builder = state_->builder;
  Block preheader = builder.GetInsertBlock();
  Block loop = create_block();
  builder.CreateBr(loop);
  enter_block(loop);
  llvm::PHINode* const index = builder.CreatePHI(builder.getInt32Ty(), 2);
  body(index);
  Value next = builder.CreateNUWAdd(index, get_constant(step));
  index->addIncoming(get_constant(0), preheader);
  index->addIncoming(next, builder.GetInsertBlock());
  Block exit_block = create_block();
  builder.CreateCondBr(builder.CreateICmpNE(next, get_constant(Constant{iteration_count} * step)), loop, exit_block);
  Block latch = builder.GetInsertBlock();
  enter_block(exit_block);
  return latch;
}

Value Ir::get_constant(Constant value, unsigned bits) {
  return state_->builder.getIntN(bits,
                                 static_cast<std::uint64_t>(wrap_to_type(value, Type::make_integer(bits, false))));
}

std::optional<std::uint64_t> Ir::get_constant_value(Value value) {
  const auto* const integer = llvm::dyn_cast<llvm::ConstantInt>(value);
  return integer == nullptr ? std::nullopt : std::optional(integer->getZExtValue());
}

Value Ir::emit_operation(Operator op, bool is_signed, Value left, Value right) {
  using Instruction = llvm::Instruction;
  using Compare = llvm::CmpInst;
  namespace intrinsic = llvm::Intrinsic;
  llvm::IRBuilder<>& builder = state_->builder;
  const auto emit_binary = [&](auto if_signed, auto if_unsigned) {
    return builder.CreateBinOp(is_signed ? if_signed : if_unsigned, left, right);
  };
  const auto emit_compare = [&](auto if_signed, auto if_unsigned) {
    return builder.CreateICmp(is_signed ? if_signed : if_unsigned, left, right);
  };
  const auto emit_intrinsic = [&](auto if_signed, auto if_unsigned) {
    return builder.CreateBinaryIntrinsic(is_signed ? if_signed : if_unsigned, left, right);
  };
  switch (op) {
    case Operator::Add: return builder.CreateAdd(left, right);
    case Operator::Subtract: return builder.CreateSub(left, right);
    case Operator::Multiply: return builder.CreateMul(left, right);
    case Operator::Divide: return emit_binary(Instruction::SDiv, Instruction::UDiv);
    case Operator::Remainder: return emit_binary(Instruction::SRem, Instruction::URem);
    case Operator::And: return builder.CreateAnd(left, right);
    case Operator::Or: return builder.CreateOr(left, right);
    case Operator::Xor: return builder.CreateXor(left, right);
    case Operator::ShiftLeft: return builder.CreateShl(left, right);
    case Operator::ShiftRight: return emit_binary(Instruction::AShr, Instruction::LShr);
    case Operator::Minimum: return emit_intrinsic(intrinsic::smin, intrinsic::umin);
    case Operator::Maximum: return emit_intrinsic(intrinsic::smax, intrinsic::umax);
    case Operator::AddSaturating: return emit_intrinsic(intrinsic::sadd_sat, intrinsic::uadd_sat);
    case Operator::SubtractSaturating: return emit_intrinsic(intrinsic::ssub_sat, intrinsic::usub_sat);
    case Operator::Equal: return builder.CreateICmpEQ(left, right);
    case Operator::NotEqual: return builder.CreateICmpNE(left, right);
    case Operator::Less: return emit_compare(Compare::ICMP_SLT, Compare::ICMP_ULT);
    case Operator::LessEqual: return emit_compare(Compare::ICMP_SLE, Compare::ICMP_ULE);
    case Operator::Greater: return emit_compare(Compare::ICMP_SGT, Compare::ICMP_UGT);
    case Operator::GreaterEqual: return emit_compare(Compare::ICMP_SGE, Compare::ICMP_UGE);
    default: throw std::logic_error("Ir::emit_operation: `op` has no LLVM equivalent");
  }
}

Value Ir::emit_cast(Value value, unsigned bits, bool is_signed) {
  return state_->builder.CreateIntCast(value, state_->get_type(bits), is_signed);
}

Value Ir::emit_select(Value condition, Value if_true, Value if_false) {
  return state_->builder.CreateSelect(condition, if_true, if_false);
}

Value Ir::emit_load(const Type& scalar, Value address, bool is_volatile) {
  const llvm::Align alignment(std::min(4U, scalar.size()));
  return emit_cast(
      state_->builder.CreateAlignedLoad(state_->get_type(8 * scalar.size()), address, alignment, is_volatile),
      scalar.get_bit_width(), false);
}

void Ir::emit_store(const Type& scalar, Value value, Value address, bool is_volatile) {
  const llvm::Align alignment(std::min(4U, scalar.size()));
  state_->builder.CreateAlignedStore(emit_cast(value, 8 * scalar.size(), scalar.is_signed()), address, alignment,
                                     is_volatile);
}

Value Ir::emit_pointer_add(Value address, Value bytes) { return state_->builder.CreatePtrAdd(address, bytes); }

Value Ir::emit_element_address(Value address, Value index, std::uint32_t stride) {
  return emit_pointer_add(address, state_->builder.CreateMul(index, get_constant(stride)));
}

Value Ir::emit_int_to_pointer(Value integer) {
  return state_->builder.CreateIntToPtr(integer, state_->builder.getPtrTy());
}

Value Ir::emit_pointer_to_int(Value address) {
  return state_->builder.CreatePtrToInt(address, state_->builder.getInt32Ty());
}

Value Ir::create_global(const std::string& name, std::uint32_t size, const std::string& initial_bytes, bool is_const) {
  // Small data is an integer, which LLVM can promote to a register or address relative to gp.
  llvm::Constant* contents = nullptr;
  if (size <= 8 && std::has_single_bit(size)) {
    std::uint64_t bits = 0;
    initial_bytes.copy(reinterpret_cast<char*>(&bits), size);
    contents = state_->builder.getIntN(8 * size, bits);
  } else {
    auto* const zeros = llvm::ArrayType::get(state_->builder.getInt8Ty(), size - initial_bytes.size());
    contents = llvm::ConstantStruct::getAnon({llvm::ConstantDataArray::getString(state_->context, initial_bytes, false),
                                              llvm::Constant::getNullValue(zeros)},
                                             true);
  }
  auto* const data = new llvm::GlobalVariable(state_->module, contents->getType(), is_const,
                                              llvm::GlobalValue::InternalLinkage, contents, name);
  data->setAlignment(llvm::Align(size >= 64 ? 16 : std::min(4U, std::bit_ceil(size))));
  return data;
}

Value Ir::allocate_slot(const Type& scalar) { return state_->create_alloca(state_->get_type(8 * scalar.size()), 4); }

Value Ir::allocate_temporary(std::uint32_t bytes) {
  Value allocation =
      state_->create_alloca(llvm::ArrayType::get(state_->builder.getInt8Ty(), bytes), bytes >= 64 ? 16 : 4);
  state_->builder.CreateLifetimeStart(allocation);
  return temporaries_.emplace_back(allocation);
}

void Ir::release_temporaries(std::size_t mark) {
  for (; temporaries_.size() > mark; temporaries_.pop_back()) state_->builder.CreateLifetimeEnd(temporaries_.back());
}

Value emit_custom_instruction(llvm::IRBuilderBase& builder, const CustomInstruction& instruction) {
  std::vector<Value> operands;
  std::string constraints = instruction.has_result ? "=r," : "";
  const auto format_register = [&](Value operand, unsigned low_bit) {
    if (operand == nullptr) return fmt::format("x{}", extract_bits(instruction.word, low_bit, 5));
    operands.push_back(operand);

    constraints += "r,";
    return fmt::format("${}", operands.size() - (instruction.has_result ? 0 : 1));
  };
  const std::string rd = instruction.has_result ? "$0" : format_register(nullptr, 7);
  const std::string rs1 = format_register(instruction.rs1, 15);
  const std::string rs2 = format_register(instruction.rs2, 20);
  if (instruction.accesses_memory) constraints += "~{memory},";
  if (!constraints.empty()) constraints.pop_back();

  const std::uint32_t word = instruction.word;
  const std::string text = fmt::format(".insn r {}, {}, {}, {}, {}, {}", extract_bits(word, 0, 7),
                                       extract_bits(word, 12, 3), word >> 25, rd, rs1, rs2);
  return create_asm_call(builder, text, constraints, instruction.has_result, operands);
}

void Ir::emit_inline_assembly(const std::vector<AssemblyText>& lines, const std::set<unsigned>& clobbered_registers) {
  std::string text;
  std::vector<llvm::Metadata*> line_numbers;
  for (const AssemblyText& line : lines) {
    for (const char character : line.text) text.append(character == '$' ? 2 : 1, character);
    text += '\n';
    assembly_locations_.push_back(line.location);
    line_numbers.push_back(llvm::ConstantAsMetadata::get(state_->builder.getInt64(assembly_locations_.size())));
  }
  std::string constraints;
  for (const unsigned register_index : clobbered_registers) constraints += fmt::format("~{{x{}}},", register_index);
  llvm::CallInst* const call = create_asm_call(state_->builder, text, constraints + "~{memory}", false, {});
  call->setMetadata("srcloc", llvm::MDNode::get(state_->context, line_numbers));
  if (text.find(':') != std::string::npos) call->setCannotDuplicate();
  ++control_flow_epoch_;
}

Value Ir::emit_region_end(Value left, Value right) {
  return create_asm_call(state_->builder, fmt::format("{}${{:uid}}: sub $0, $1, $2", kRegionEnd), "=r,r,r", true,
                         {left, right});
}

Value Ir::emit_value_barrier(Value value) {
  const unsigned bits = value->getType()->getIntegerBitWidth();
  if (bits > 32) {
    Value low = emit_cast(emit_value_barrier(emit_cast(value, 32, false)), bits, false);
    Value high =
        emit_cast(emit_value_barrier(emit_cast(state_->builder.CreateLShr(value, 32), 32, false)), bits, false);
    return state_->builder.CreateOr(low, state_->builder.CreateShl(high, 32));
  }
  return emit_cast(create_asm_call(state_->builder, "", "=r,0", true, {emit_cast(value, 32, false)}), bits, false);
}

void Ir::mark_escaped(Value address) {
  if (auto* const data = llvm::dyn_cast<llvm::GlobalVariable>(address)) {
    data->setLinkage(llvm::GlobalValue::ExternalLinkage);
  } else {
    create_asm_call(state_->builder, "", "r,~{memory}", false, {address});
  }
}

void Ir::emit_fence() { create_asm_call(state_->builder, "", "~{memory}", false, {}); }

}  // namespace kumiko::compiler
