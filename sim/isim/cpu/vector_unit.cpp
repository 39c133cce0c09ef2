// ISIM's model of kumiko_vector_unit.
#include "sim/isim/cpu/vector_unit.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "machine/memory_map.hpp"
#include "sim/isim/cpu/vector_semantics.hpp"

namespace kumiko::isim {

constexpr std::size_t kDecodeCacheSize = 256;

// One bank of padding keeps an operand that starts in the last register within `registers_`.
VectorUnit::VectorUnit(const CoreHardware& core)
    : datapath_bytes_(core.get_vector_bytes()),
      register_file_bytes_(core.banks * kBankBytes),
      registers_(register_file_bytes_ + kBankBytes + kOverreadBytes),
      decode_cache_(core.lanes > 0 ? kDecodeCacheSize : 0) {
  for (const Side side : {Lower, Upper})
    if (core.neighbour_bytes.at(side) > 0)
      mirrors_.at(side) = std::make_unique<VectorMirror>(core.neighbour_bytes.at(side));
}

void VectorUnit::reset() {
  configuration = {};
  sum_ = 0;
  lane_count_ = 1;
  collect_offset_.reset();
}

void VectorUnit::set_shape(std::uint32_t word) {
  configuration.shape = encode_instruction(resolve_length(decode_shape(word), lane_count_, datapath_bytes_));
}

void VectorUnit::set_length(std::uint32_t word, std::uint32_t operand) { lane_count_ = operand + (word >> 20) + 1; }

void VectorUnit::connect_neighbour(Side side, VectorUnit& neighbour) {
  neighbour.neighbour_mirrors_.push_back(mirrors_.at(side).get());
}

void VectorUnit::write_registers(std::uint32_t offset, std::span<const std::uint8_t> bytes, unsigned bytes_per_cycle,
                                 Cycle last_cycle) {
  std::memcpy(&registers_[offset % register_file_bytes_], bytes.data(), bytes.size());
  for (VectorMirror* mirror : neighbour_mirrors_) {
    for (unsigned written_count = 0; written_count < bytes.size(); written_count += bytes_per_cycle)
      mirror->write(last_cycle - ((bytes.size() - written_count - 1) / bytes_per_cycle), offset + written_count,
                    bytes.subspan(written_count, std::min<std::size_t>(bytes_per_cycle, bytes.size() - written_count)));
  }
}

bool VectorUnit::step_neighbour_read(Cycle now, Trace* trace) {
  for (VectorMirror* mirror : neighbour_mirrors_) mirror->commit_writes(now);
  if (neighbour_read_.bytes == 0) return false;
  const auto word = neighbour_read_.mirror->read(neighbour_read_.cycle, neighbour_read_.source_offset,
                                                 std::min(datapath_bytes_, neighbour_read_.bytes));
  const Cycle written = neighbour_read_.cycle + timing::kVectorLatency;
  write_registers(neighbour_read_.destination_offset, word, datapath_bytes_, written);
  if (trace != nullptr && trace->has_results)
    trace->vector_writes.push_back(
        {written, neighbour_read_.pc, neighbour_read_.destination_offset, {word.begin(), word.end()}});
  ++neighbour_read_.cycle;
  neighbour_read_.source_offset += datapath_bytes_;
  neighbour_read_.destination_offset += datapath_bytes_;
  neighbour_read_.bytes -= static_cast<unsigned>(word.size());
  return true;
}

[[gnu::noinline]] VectorUnit::DecodedOperation VectorUnit::decode_operation(std::uint32_t word) const {
  DecodedOperation decoded{word, configuration, decode_vector(word)};
  decoded.command =
      resolve_command(decoded.instruction, decode_shape(configuration.shape), decode_banks(configuration.banks), 0);
  decoded.a_offset = decoded.command.a % register_file_bytes_;
  decoded.b_offset = decoded.command.b.value_or(0) % register_file_bytes_;
  decoded.side = get_neighbour_side(decoded.command.operation);
  decoded.moves_elements =
      decoded.command.is_serial() || (decoded.command.is_store() && decoded.command.modifiers.stride > 1);
  return decoded;
}

// Only the first address was checked. The others wrap at a power of two, and do not access bytes beyond `memory`.
void VectorUnit::move_elements(const DecodedOperation& decoded, const Issue& issue, std::span<std::uint8_t> memory,
                               Trace* trace) {
  const VectorCommand& command = decoded.command;
  const std::uint32_t lane_bytes = 1U << command.shape.size;
  const std::uint32_t element_bytes = lane_bytes >> command.shape.narrow;
  const std::uint32_t count = command.shape.bytes / lane_bytes;
  const std::uint32_t stride = command.is_serial() ? issue.scalar : command.modifiers.stride * element_bytes;
  const std::span<std::uint8_t> space = decoded.instruction.on_memory ? memory : get_registers();
  const auto address_mask = static_cast<std::uint32_t>(std::bit_ceil(space.size()) - 1) & -element_bytes;
  const std::uint32_t base = decoded.instruction.on_memory ? issue.address : command.a;
  const bool is_traced = trace != nullptr && trace->has_results;
  std::array<std::uint8_t, kBankBytes> gathered{};
  for (std::size_t index = 0; index < count; ++index) {
    std::uint32_t distance = index * stride;
    if (command.b) {
      std::memcpy(&(distance = 0), &registers_[decoded.b_offset + (index * lane_bytes)], std::min(2U, lane_bytes));
      distance *= element_bytes;
    }
    const std::uint32_t offset = (base + distance) & address_mask;
    if (command.is_store()) {
      const std::uint8_t* const element = &registers_[(decoded.a_offset & -element_bytes) + (index * element_bytes)];
      if (offset < space.size()) std::copy_n(element, element_bytes, &space[offset]);
      if (is_traced)
        trace->vector_writes.push_back(
            {earliest_.other_operation, issue.pc, memory_map::kData + offset, {element, element + element_bytes}});
    } else if (offset < space.size()) {
      std::copy_n(&space[offset], element_bytes, &gathered.at(index * element_bytes));
    }
  }
  if (command.is_store()) return;
  const auto written = std::span(gathered).first(std::size_t{count} * element_bytes);
  write_registers(command.d, written, element_bytes, earliest_.other_operation);
  if (is_traced)
    trace->vector_writes.push_back({earliest_.other_operation, issue.pc, command.d, {written.begin(), written.end()}});
}

void VectorUnit::collect_sum(std::uint32_t destination, std::uint32_t pc, Trace* trace) {
  const std::uint32_t offset = collect_offset_.value_or(destination) % register_file_bytes_;
  const auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof sum_>>(std::exchange(sum_, 0));
  collect_offset_ = offset + sizeof sum_;
  write_registers(offset, bytes, sizeof sum_, earliest_.read_sum - 1);
  if (trace != nullptr && trace->has_results)
    trace->vector_writes.push_back({earliest_.read_sum, pc, offset, {bytes.begin(), bytes.end()}});
}

Cycle VectorUnit::start_operation(const Issue& issue, std::span<std::uint8_t> memory, Trace* trace) {
  DecodedOperation& decoded = decode_cache_[issue.pc / 4 % kDecodeCacheSize];
  if (decoded.word != issue.word || decoded.configuration != configuration) [[unlikely]]
    decoded = decode_operation(issue.word);
  if (decoded.command.is_store()) decoded.command.d = issue.address;
  if (decoded.command.a_in_memory) decoded.command.a = issue.address;
  const VectorInstruction& instruction = decoded.instruction;
  const VectorCommand& command = decoded.command;
  const VectorShape& shape = command.shape;
  const std::uint32_t offset = issue.address - memory_map::kData;
  const bool is_contiguous = !decoded.moves_elements && command.modifiers.stride == 1;
  const std::uint64_t end = std::uint64_t{offset} + (is_contiguous ? shape.bytes >> shape.widen : 1);
  if (instruction.on_memory && end > memory.size()) return kNever;

  const Cycle start = std::max(issue.cycle, shape.overlap ? earliest_.overlapping : earliest_.other_operation);
  timing::VectorFollowers& followers = decoded.followers[issue.address & (datapath_bytes_ - 1)];
  if (followers.other_operation == 0) [[unlikely]]
    followers = timing::get_vector_followers(command, datapath_bytes_);
  earliest_ = {start + followers.overlapping, start + followers.other_operation, start + followers.read_sum,
               std::max(earliest_.load_or_store, start + followers.load_or_store)};
  if (followers.load_or_store > 0) port_uses_ = {port_uses_[1], {start, start + followers.load_or_store}};
  if (trace != nullptr && trace->has_spans)
    trace->add_span(start + 1, start + 1 + timing::count_vector_reads(command, datapath_bytes_), issue.pc,
                    Count::VectorActive);
  if (const auto side = decoded.side; side && mirrors_.at(*side)) {
    neighbour_read_ = {mirrors_.at(*side).get(),       start + 1, issue.pc,
                       command.a - instruction.offset, command.d, shape.bytes};
    return start;
  }

  if (decoded.moves_elements) {
    move_elements(decoded, issue, memory, trace);
    return start;
  }

  alignas(64) std::array<std::uint8_t, kBankBytes> result;
  std::array<std::uint8_t, kBankBytes + kOverreadBytes> padded;
  VectorOperands operands{command.a_in_memory ? &memory[offset] : &registers_[decoded.a_offset],
                          command.b ? &registers_[decoded.b_offset] : nullptr, issue.scalar};
  if (command.modifiers.accumulate) operands.addend = &registers_[command.d % register_file_bytes_];
  if (command.a_in_memory && std::uint64_t{offset} + padded.size() > memory.size()) {
    std::fill(std::ranges::copy(memory.subspan(offset), padded.begin()).out, padded.end(), 0);
    operands.a = padded.data();
  }
  sum_ += compute_vector(command, operands, result);
  if (command.modifiers.collect) collect_sum(command.d, issue.pc, trace);
  if (shape.reduce) return start;

  const auto written = std::span(result).first(shape.bytes >> shape.narrow);
  if (command.is_store()) std::ranges::copy(written, &memory[offset]);
  if (!command.is_store())
    write_registers(command.d, written, datapath_bytes_ >> shape.narrow, earliest_.other_operation);
  if (trace != nullptr && trace->has_results && !written.empty())
    trace->vector_writes.push_back({earliest_.other_operation, issue.pc, command.d, {written.begin(), written.end()}});
  return start;
}

std::uint32_t VectorUnit::take_sum() {
  collect_offset_.reset();
  return std::exchange(sum_, 0);
}

}  // namespace kumiko::isim
