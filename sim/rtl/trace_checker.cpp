// Compares one core's trace port with ISIM's trace.
#include "sim/rtl/trace_checker.hpp"

#include <bit>

#include <fmt/core.h>

#include "machine/memory_map.hpp"

namespace kumiko::rtl {
namespace {

std::string format_retirement(const isim::Retirement& retirement) {
  const std::string start =
      fmt::format("retires the instruction at {:#x} in cycle {}", retirement.pc, retirement.cycle);
  if (retirement.rd != 0)
    return fmt::format("{}, writing {} = {:#010x}", start, get_register_name(retirement.rd), retirement.value);
  return retirement.value == 0 ? start : fmt::format("{}, storing {:#010x}", start, retirement.value);
}

std::string format_byte_write(std::uint32_t address, unsigned value) {
  if (address >= memory_map::kData) return fmt::format("writes {:#04x} to address {:#010x}", value, address);
  return fmt::format("writes {:#04x} to byte {} of vector register {} in bank {}", value,
                     address % kVectorRegisterBytes, address % kBankBytes / kVectorRegisterBytes, address / kBankBytes);
}

}  // namespace

void TraceChecker::take_trace() {
  auto& retirements = expected_.retirements;
  retirements.erase(retirements.begin(),
                    retirements.begin() + static_cast<std::ptrdiff_t>(std::exchange(matched_count_, 0)));
  retirements.insert(retirements.end(), source_->retirements.begin(), source_->retirements.end());
  std::ranges::move(source_->vector_writes, std::back_inserter(expected_.vector_writes));
  source_->retirements.clear();
  source_->vector_writes.clear();
}

std::optional<std::string> TraceChecker::compare_cycle(timing::Cycle cycle, const std::uint32_t* probes) {
  const auto retirements = get_pending_retirements();
  const std::uint32_t flags = probes[bench::kRetirement];
  if ((flags & bench::kLosesTick) != 0) ++lost_ticks_;
  if ((flags & bench::kRetires) != 0) {
    isim::Retirement actual{cycle, probes[bench::kPc], flags >> 8, probes[bench::kValue]};
    // A hardware process traces only whether it advances. The data that it sends is checked at the receiver.
    if (program_->cores[core_].logic && !retirements.empty())
      actual = {cycle, retirements[0].pc, 0, retirements[0].value};
    if (retirements.empty()) return format_mismatch(cycle, actual.pc, "retires nothing", format_retirement(actual));
    if (retirements.front() != actual)
      return format_mismatch(cycle, retirements.front().pc, format_retirement(retirements.front()),
                             format_retirement(actual));
    record_match(actual.pc);
    if (listener_->retirement) listener_->retirement(core_, actual);
  } else if (!retirements.empty() && retirements.front().cycle == cycle) {
    return format_mismatch(cycle, retirements.front().pc, format_retirement(retirements.front()),
                           (flags & bench::kHasFaulted) != 0 ? "has faulted" : "retires nothing");
  }
  if (probes[bench::kVectorMask] == 0 && expected_.vector_writes.empty()) return std::nullopt;
  return check_vector_write(cycle, probes);
}

std::optional<std::string> TraceChecker::check_vector_write(timing::Cycle cycle, const std::uint32_t* probes) {
  auto& writes = expected_.vector_writes;
  for (std::uint32_t mask = probes[bench::kVectorMask]; mask != 0; mask &= mask - 1) {
    const auto byte_index = static_cast<unsigned>(std::countr_zero(mask));
    const std::uint32_t address = probes[bench::kVectorAddress] + byte_index;
    const unsigned value = extract_bits(probes[bench::kVectorData + (byte_index / 4)], 8 * (byte_index % 4), 8);
    // A strided store has one entry for each element.
    if (writes.size() > 1 && matched_vector_bytes_ == writes[0].bytes.size() &&
        writes[0].last_cycle == writes[1].last_cycle) {
      writes.pop_front();
      matched_vector_bytes_ = 0;
    }
    if (writes.empty() || matched_vector_bytes_ == writes.front().bytes.size())
      return format_mismatch(cycle, writes.empty() ? last_pc_ : writes.front().pc, "writes no more of a vector",
                             format_byte_write(address, value));
    const isim::VectorWrite& write = writes.front();
    const auto expected_address = static_cast<std::uint32_t>(write.address + matched_vector_bytes_);
    const unsigned expected_value = write.bytes[matched_vector_bytes_++];
    if (address != expected_address || value != expected_value)
      return format_mismatch(cycle, write.pc, format_byte_write(expected_address, expected_value),
                             format_byte_write(address, value));
  }
  if (writes.empty() || cycle < writes.front().last_cycle) return std::nullopt;
  if (matched_vector_bytes_ != writes.front().bytes.size())
    return format_mismatch(cycle, writes.front().pc,
                           fmt::format("has written all {} bytes", writes.front().bytes.size()),
                           fmt::format("has written {}", matched_vector_bytes_));
  writes.pop_front();
  matched_vector_bytes_ = 0;
  return std::nullopt;
}

std::string TraceChecker::format_mismatch(timing::Cycle cycle, std::uint32_t pc, const std::string& on_isim,
                                          const std::string& on_rtl) const {
  const Firmware& firmware = program_->cores[core_];
  return fmt::format("{}: error: the engines disagree on {} in cycle {}, at `{}` ({:#x})\n  ISIM {}\n  RTL  {}",
                     program_->format_source_location(core_, pc).value_or("runtime code"), firmware.name, cycle,
                     firmware.format_instruction_at(pc), pc, on_isim, on_rtl);
}

}  // namespace kumiko::rtl
