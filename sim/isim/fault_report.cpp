// Formats the diagnostics for a process that has faulted, failed or blocked.
#include "sim/isim/fault_report.hpp"

#include <fmt/core.h>

#include "machine/memory_map.hpp"

namespace kumiko::isim {
namespace {

constexpr unsigned kSystemCallRegister = 17;

std::string format_illegal_instruction(const Firmware& firmware, std::uint32_t word, std::uint32_t address) {
  const auto foreign = firmware.unsupported_instructions.find(address);
  if (foreign != firmware.unsupported_instructions.end())
    return fmt::format("`{}` at {:#x} is not an RV32IM instruction", foreign->second, address);
  return fmt::format("illegal instruction `{}` at {:#x}", disassemble_instruction(word, address), address);
}

std::string format_bad_access(const ProcessView& view) {
  const Firmware& firmware = view.program.cores[view.index];
  const BusAccess& access = view.get_access();
  const auto is_just_below_memory = [](std::uint32_t address) {
    return memory_map::kData - 1 - address < kMaxMemoryBytes;
  };
  if (firmware.flat)
    return fmt::format(
        "bad address {:#010x}; the program's segments and --set cores.{}.heap_bytes determine the valid addresses",
        access.address, firmware.name);
  if (view.core != nullptr && is_just_below_memory(view.core->read_register(kStackPointer)) &&
      is_just_below_memory(access.address))
    return fmt::format("stack overflow: the stack has {} bytes; --set 'cores.{}.stack_bytes=N' changes that",
                       firmware.stack_bytes, firmware.name);
  if (access.address % access.bytes != 0) return fmt::format("misaligned address {:#010x}", access.address);
  const auto endpoint = view.fifo_network.find_endpoint(view.index, access.address);
  const bool is_burst = get_fifo_register(access.address) == memory_map::FifoRegister::Wait;
  if (!endpoint || (endpoint->sends != access.is_write && !is_burst))
    return fmt::format("bad address {:#010x}", access.address);
  return fmt::format(
      fmt::runtime(endpoint->sends ? "put on the closed FIFO {}" : "get on the closed and empty FIFO {}"),
      view.program.fifos[endpoint->fifo].name);
}

std::string format_failed_check(const FaultSite& site, std::uint32_t bits, std::string& location) {
  const std::int64_t value = site.value_is_signed ? std::int64_t{static_cast<std::int32_t>(bits)} : bits;
  if (!site.location.empty()) location = site.location;
  return fmt::format(fmt::runtime(site.message), value);
}

std::string format_fault_line(const std::string& location, const Firmware& process, Cycle cycle,
                              const std::string& message) {
  return fmt::format("{}: error: fault in {} at cycle {}: {}", location, process.name, cycle, message);
}

std::string format_wait_reason(const ProcessView& view) {
  const auto get_process_name = [&](std::optional<unsigned> process) {
    return process ? view.program.cores[*process].name : "the host";
  };
  const auto format_fifo_wait = [&](const FifoEndpoint& endpoint) {
    const FifoDeclaration& fifo = view.program.fifos[endpoint.fifo];
    if (endpoint.sends) return fmt::format("for room in {}, to {}", fifo.name, get_process_name(fifo.receiver));
    const bool is_signal = fifo.kind == FifoDeclaration::Kind::Signal;
    return fmt::format("for {} {}, from {}", is_signal ? "a post on" : "an item in", fifo.name,
                       get_process_name(fifo.sender));
  };
  if (const auto endpoint = view.fifo_network.find_endpoint(view.index, view.get_access().address))
    return format_fifo_wait(*endpoint);
  if (view.get_access().address == memory_map::kAwaitFifos && !view.get_access().is_write) {
    std::string text;
    for (const FifoEndpoint& endpoint : view.fifo_network.get_watched(view.index))
      text += (text.empty() ? "" : "; or ") + format_fifo_wait(endpoint);
    return text.empty() ? "in a loop that never ends" : text;
  }
  return view.interconnect.format_wait_reason(view.index, view.get_access());
}

}  // namespace

std::string ProcessView::get_source_location() const {
  if (logic != nullptr)
    return program.format_source_location(index, logic->get_pc()).value_or(program.cores[index].name);
  if (const auto line = program.format_source_location(index, core->get_pc())) return *line;
  return program.format_source_location(index, core->get_caller_pc()).value_or(fmt::format("{:#x}", core->get_pc()));
}

std::string ProcessView::format_fault(Core::Event event, Cycle cycle) const {
  const Firmware& firmware = program.cores[index];
  const Instruction instruction = decode_instruction(core->get_instruction_word());
  std::string location = get_source_location();
  std::string message;
  if (event == Core::Event::BadJump) {
    message = fmt::format("jump to the bad address {:#010x}", get_access().address);
  } else if (event == Core::Event::StackOverflow) {
    message = "stack overflow in a coroutine";
  } else if (!core->has_code_at(core->get_pc())) {
    message = fmt::format("jump to the bad address {:#010x}", core->get_pc());
  } else if (instruction.opcode == Opcode::Fault && decode_fault_site(core->get_instruction_word()) >= kMaxFaultSites) {
    message = kJumpFaults.at(decode_fault_site(core->get_instruction_word()) - kMaxFaultSites);
  } else if (instruction.opcode == Opcode::Ecall || instruction.opcode == Opcode::Ebreak) {
    message = fmt::format("`{}` at {:#x}, with no trap handler in mtvec",
                          disassemble_instruction(core->get_instruction_word(), 0), core->get_pc());
    if (instruction.opcode == Opcode::Ecall && firmware.flat && firmware.flat->monitor)
      message += fmt::format(", and a7 = {} is not a supported system call", core->read_register(kSystemCallRegister));
  } else if (event != Core::Event::IllegalInstruction) {
    message = format_bad_access(*this);
  } else if (instruction.opcode == Opcode::Fault &&
             decode_fault_site(core->get_instruction_word()) < firmware.faults.size()) {
    message = format_failed_check(firmware.faults[decode_fault_site(core->get_instruction_word())],
                                  core->read_register(instruction.rs1), location);
  } else {
    message = format_illegal_instruction(firmware, core->get_instruction_word(), core->get_pc());
  }
  return format_fault_line(location, firmware, cycle, message + format_trapped_instruction());
}

std::string ProcessView::format_logic_fault(Cycle cycle) const {
  const Firmware& firmware = program.cores[index];
  std::string location = get_source_location();
  const auto& check = logic->get_failed_check();
  const std::string message =
      check ? format_failed_check(firmware.faults.at(check->first), check->second, location) : format_bad_access(*this);
  return format_fault_line(location, firmware, cycle, message);
}

std::string ProcessView::format_failure(std::uint32_t control, Cycle cycle) const {
  const std::uint32_t tohost = core == nullptr ? 0 : core->get_tohost().get_value();
  std::string message = "called exit_failure()";
  if (const std::int32_t status = static_cast<std::int32_t>(control) >> memory_map::kExitStatusShift; status != 0)
    message = fmt::format("exited with status {}", status);
  if (tohost != 0)
    message = tohost % 2 == 1 ? fmt::format("wrote the failure {} to tohost", tohost >> 1)
                              : "requested a system call through tohost, which needs the symbol fromhost,";
  const std::string location = get_source_location();
  return fmt::format("{}: error: {} {} at cycle {}{}", location.starts_with("0x") ? "kumiko" : location,
                     program.cores[index].name, message, cycle, format_trapped_instruction());
}

std::string ProcessView::format_trapped_instruction() const {
  const Firmware& firmware = program.cores[index];
  const auto address = core == nullptr ? std::nullopt : core->get_trapped_illegal_pc();
  return address ? "\n  its trap handler was entered for: " +
                       format_illegal_instruction(firmware, firmware.get_instruction_word(*address), *address)
                 : "";
}

std::string ProcessView::format_wait_state() const {
  if (const Firmware& process = program.cores[index]; logic != nullptr && process.logic->external_module)
    return fmt::format("{}: {} {}, and has been idle for its latency of {} cycles", get_source_location(), process.name,
                       logic->get_stall_reason() == Count::WaitOutput ? "waits for room" : "has no valid output",
                       process.logic->external_module->latency);
  if (logic != nullptr && !logic->has_tokens())
    return fmt::format("{}: {} has entered code that is marked unreachable", get_source_location(),
                       program.cores[index].name);
  return fmt::format("{}: {} waits {}", get_source_location(), program.cores[index].name, format_wait_reason(*this));
}

std::vector<unsigned> ProcessView::get_awaited_fifos() const {
  const Firmware& process = program.cores[index];
  const bool is_external = process.logic && process.logic->external_module;
  std::vector<unsigned> fifos;
  for (const FifoEndpoint& endpoint : is_external ? process.endpoints : fifo_network.get_watched(index))
    fifos.push_back(endpoint.fifo);
  if (const auto endpoint = fifo_network.find_endpoint(index, get_access().address)) fifos.push_back(endpoint->fifo);
  if (process.needs.events.trigger == Trigger::Hru && get_access().address == memory_map::kInterrupt)
    fifos.push_back(*program.devices.video.hru);
  return fifos;
}

}  // namespace kumiko::isim
