// Strip-mining and register allocation: the longest strips whose temporaries fit in the free vector registers.
#include "compiler/vector/ir/register_allocation.hpp"

#include <algorithm>
#include <bit>

namespace kumiko::compiler {

std::optional<unsigned> VectorRegisterAllocator::allocate(unsigned bytes, bool for_variable) {
  const unsigned count = count_vector_registers(bytes);
  const auto end = is_allocated_.end() - (for_variable ? kBankRegisters : 0);
  const auto range_start = std::search_n(is_allocated_.begin(), end, count, false);
  if (range_start == end) return std::nullopt;
  std::fill_n(range_start, count, true);
  const auto first = static_cast<unsigned>(range_start - is_allocated_.begin());
  peak_register_count_ = std::max(peak_register_count_, first + count);
  if (for_variable) peak_variable_count_ = std::max(peak_variable_count_, first + count);
  return first * kVectorRegisterBytes;
}

void VectorRegisterAllocator::reserve_registers(unsigned count) {
  std::fill_n(is_allocated_.begin(), count, true);
  peak_register_count_ = peak_variable_count_ = count;
}

void VectorRegisterAllocator::release(unsigned position, unsigned bytes) {
  std::fill_n(is_allocated_.begin() + (position / kVectorRegisterBytes), count_vector_registers(bytes), false);
}

namespace vir {
namespace {

// The indices of the first and last steps at which a temporary is live.
struct LiveRange {
  std::size_t first = 0;
  std::size_t last = 0;
};

std::map<unsigned, LiveRange> find_live_ranges(const Schedule& schedule) {
  std::map<unsigned, LiveRange> ranges;
  std::vector<std::size_t> open_loops;
  for (std::size_t index = 0; index < schedule.steps.size(); ++index) {
    const Step& step = schedule.steps[index];
    if (step.is_loop()) open_loops.push_back(index);
    for (const Operand& operand : {step.a, step.b, step.d})
      if (operand.is_temporary()) ranges.try_emplace(operand.index, index).first->second.last = index;
    if (step.kind != Step::Kind::End) continue;
    for (auto& [temporary, range] : ranges)
      if (range.first < open_loops.back() && range.last > open_loops.back()) range.last = index;
    open_loops.pop_back();
  }
  return ranges;
}

unsigned get_temporary_bytes(const Schedule& schedule, const Temporary& temporary) {
  return (schedule.strip_lengths.at(temporary.loop) * temporary.element_bytes) +
         (temporary.has_prefix ? kVectorRegisterBytes : 0);
}

// Leaves `registers` as it was, apart from its peak count, if it succeeds.
bool assign_positions(Schedule& schedule, const std::map<unsigned, LiveRange>& ranges,
                      VectorRegisterAllocator& registers) {
  std::multimap<std::size_t, unsigned> by_last_step;
  for (const auto& [temporary, range] : ranges) by_last_step.emplace(range.last, temporary);
  for (std::size_t index = 0; index < schedule.steps.size(); ++index) {
    const Step& step = schedule.steps[index];
    // A result may overwrite an operand, unless it advances faster and so reaches elements that are still unread.
    const auto release_dead = [&](bool is_before_write) {
      for (auto [entry, end] = by_last_step.equal_range(index); entry != end; ++entry) {
        const VectorShape& shape = step.command.shape;
        const bool may_be_overwritten =
            !step.d.names(entry->second) && !(step.a.names(entry->second) && shape.widen > shape.narrow);
        const Temporary& temporary = schedule.temporaries[entry->second];
        if (may_be_overwritten == is_before_write)
          registers.release(temporary.position - (temporary.has_prefix ? kVectorRegisterBytes : 0),
                            get_temporary_bytes(schedule, temporary));
      }
    };
    release_dead(true);
    if (step.d.is_temporary() && ranges.at(step.d.index).first == index) {
      Temporary& temporary = schedule.temporaries[step.d.index];
      const auto position = registers.allocate(get_temporary_bytes(schedule, temporary), false);
      if (!position) return false;
      temporary.position = *position + (temporary.has_prefix ? kVectorRegisterBytes : 0);
    }
    release_dead(false);
  }
  return true;
}

}  // namespace

bool allocate_registers(const Kernel& kernel, const Target& target, Schedule& schedule,
                        VectorRegisterAllocator& registers) {
  constexpr unsigned kMaxLaneIndices = 256;
  // Strips start at aligned addresses, and at register boundaries of the vectors that have fixed registers.
  const bool has_fixed_registers = std::ranges::count(kernel.accesses, Access::Space::Registers, &Access::space) > 0;
  const unsigned granule = has_fixed_registers ? kVectorRegisterBytes : std::min(8U, target.width);
  std::map<LoopId, unsigned> limits = {{kRootLoop, kernel.max_strip_length}};
  for (const Step& step : schedule.steps) {
    if (step.kind != Step::Kind::Operation) continue;
    unsigned& limit = limits.try_emplace(step.loop, kBankBytes).first->second;
    limit = std::min(limit, step.a.kind == Operand::Kind::LaneIndices
                                ? std::min(kMaxLaneIndices, kBankBytes / step.get_lane_bytes())
                                : kBankBytes / step.get_lane_bytes());
  }

  const std::map<unsigned, LiveRange> ranges = find_live_ranges(schedule);
  for (;;) {
    for (const auto& [loop, limit] : limits) {
      // Strips of nearly equal length avoid a last one that is too short to fill the pipeline.
      const Range trip_count = kernel[kernel.loops[loop].trip_count].range;
      const auto count = static_cast<std::uint32_t>(std::min<Constant>(trip_count.max, 1 << 30));
      const unsigned balanced =
          round_up(divide_up(count, divide_up(count, limit)), std::max(granule, std::min(limit, target.width)));
      schedule.strip_lengths[loop] = count <= limit            ? count
                                     : trip_count.min == count ? std::min(limit, balanced)
                                                               : limit;
    }
    VectorRegisterAllocator trial = registers;
    if (assign_positions(schedule, ranges, trial)) {
      registers = trial;
      return true;
    }
    std::map<LoopId, unsigned> bytes_by_loop;
    for (const auto& [index, range] : ranges) {
      const Temporary& temporary = schedule.temporaries[index];
      if (schedule.strip_lengths.at(temporary.loop) > granule &&
          (schedule.single_strip_loops & make_loop_set(temporary.loop)) == 0)
        bytes_by_loop[temporary.loop] += get_temporary_bytes(schedule, temporary);
    }
    if (bytes_by_loop.empty()) return false;
    const LoopId loop =
        std::ranges::max_element(bytes_by_loop, {}, [](const auto& entry) { return entry.second; })->first;
    // The next shorter length is a power of two, or three quarters of one.
    const unsigned length = schedule.strip_lengths.at(loop);
    const unsigned power = std::bit_floor(length - 1);
    limits[loop] = std::max(granule, (length > power * 3 / 2 ? power * 3 / 2 : power) / granule * granule);
  }
}

}  // namespace vir
}  // namespace kumiko::compiler
