// Iterates compilation and hardware sizing until firmware, hardware and chip are compatible.
#include "hdl/generator/design.hpp"

#include <algorithm>

#include "hdl/generator/resources.hpp"
#include "hdl/generator/sizing.hpp"
#include "support/error.hpp"

namespace kumiko {
namespace {

// Initial values smaller than this many bytes cost less in a boot ROM than the loader does.
constexpr std::size_t kMinLoaderBytes = 1024;
constexpr int kMaxSizingIterations = 8;

// Updates `targets` to match the hardware of `design`. Returns true if the firmware must be compiled again.
bool update_targets(const Design& design, Targets& targets) {
  bool has_changed = design.program.shared_preloaded != design.hardware.shared.is_preloaded();
  targets.shared_preloaded = design.hardware.shared.is_preloaded();
  targets.starts_once = design.hardware.starts_once();
  has_changed = has_changed || targets.starts_once != design.program.starts_once;
  for (std::size_t index = 0; index < design.hardware.cores.size(); ++index) {
    const CoreHardware& core = design.hardware.cores[index];
    const Firmware& firmware = design.program.cores[index];
    CoreTarget target = firmware.target;
    target.data_preloaded = core.data.is_preloaded();
    if (core.logic && core.logic->multipliers < firmware.logic->multipliers.size())
      target.multipliers = core.logic->multipliers;
    if (core.stack_bytes != firmware.stack_bytes) target.stack_bytes = core.stack_bytes;
    if (core.heap_bytes != firmware.heap_bytes) target.heap_bytes = core.heap_bytes;
    if (firmware.needs.vector_registers > 0) target.vector_bytes = core.get_vector_bytes();
    if (core.lanes > 0 &&
        (core.banks > target.vector_banks || core.banks * kBankRegisters < firmware.needs.vector_registers))
      target.vector_banks = core.banks;
    target.has_scalar_memory = target.has_scalar_memory || firmware.needs.memory_bursts != core.memory_bursts;
    for (unsigned endpoint = 0; endpoint < core.endpoints.size(); ++endpoint)
      if (firmware.endpoints[endpoint] != core.endpoints[endpoint]) target.fixed_endpoints[endpoint].reset();
    has_changed = has_changed || target != firmware.target;
    targets.cores[core.name] = target;
  }
  return has_changed;
}

// `initial_limits` applies to every core, and is tightened until the chip's blocks suffice.
Design fit_design(const std::function<Program(const Targets&)>& compile, const Board& board, const Clock& clock,
                  const Overrides& overrides, const CoreTarget& initial_limits) {
  const auto converge_design = [&](const CoreTarget& target_limits, const Overrides& active_overrides) {
    Targets targets{.fallback = target_limits};
    for (int iteration = 0; iteration < kMaxSizingIterations; ++iteration) {
      Design design{.program = compile(targets)};
      design.hardware = size_hardware(design.program, board, clock, active_overrides, target_limits);
      if (!update_targets(design, targets)) return design;
    }
    throw Failure(
        "hardware sizing did not converge after {} iterations; select the memories with --set "
        "'cores.*.data_storage=...'",
        kMaxSizingIterations);
  };
  if (!board.chip) return converge_design(initial_limits, overrides);

  const auto has_enough_blocks = [](const Design& design) {
    return format_block_overutilisation(design.hardware).empty();
  };
  const auto has_enough_ram = [&](const Design& design) {
    const BlockUse used = count_total_blocks(design.hardware);
    return !board.chip->architecture.has_exact_ram_model ||
           (used.ram <= board.chip->ram_blocks && used.spram <= board.chip->spram_blocks);
  };
  // Bursts are narrowed and then omitted before the vector units shrink, since they need both RAM and logic cells.
  const auto fit_bursts = [&](CoreTarget limits, const Overrides& active_overrides) {
    Design design = converge_design(limits, active_overrides);
    for (const unsigned bytes : {4U, 0U}) {
      const auto is_wider = [&](const CoreHardware& core) {
        return bytes == 0 ? core.has_bursts() : core.transfer_bytes > bytes;
      };
      if (has_enough_ram(design) && !may_exceed_logic_cells(design.hardware)) break;
      limits.burst_bytes = bytes;
      if (std::ranges::any_of(design.hardware.cores, is_wider)) design = converge_design(limits, active_overrides);
    }
    return design;
  };
  const auto shrink_until_fit = [&](const Overrides& active_overrides) {
    const auto has_vector_unit = [](const CoreHardware& core) { return core.lanes > 0; };
    CoreTarget limits = initial_limits;
    Design design = fit_bursts(limits, active_overrides);
    for (const unsigned banks : {4U, 2U, 1U}) {
      if (has_enough_blocks(design) || std::ranges::none_of(design.hardware.cores, has_vector_unit)) break;
      // Fewer banks save only RAM, and cost code, so they must not be tried when only the DSP blocks are over-used.
      if (banks < 4 && has_enough_ram(design)) break;
      limits.vector_bytes = 4;
      limits.vector_banks = banks;
      design = fit_bursts(limits, active_overrides);
    }
    return design;
  };
  Design design = shrink_until_fit(overrides);
  const auto has_large_initial_data = [](const MemoryImage& image) {
    return image.count_nonzero_bytes() > kMinLoaderBytes;
  };
  if (has_enough_blocks(design) || board.chip->spram_blocks == 0 ||
      (!has_large_initial_data(design.program.shared) &&
       std::ranges::none_of(design.program.cores, has_large_initial_data, &Firmware::data)))
    return design;
  Overrides loader_overrides = overrides;
  loader_overrides.set_default(make_fills_spram_key(), "true");
  Design loader_design = shrink_until_fit(loader_overrides);
  return std::move(has_enough_blocks(loader_design) ? loader_design : design);
}

bool has_optional_speedups(const Firmware& core) {
  return core.needs.vectorised_loop_count > 0 || core.needs.has_unrolled_loops ||
         core.needs.vector.has_operation(VectorOperation::Dot, 0);
}

double sum_saved_cycles(const Design& design) {
  double saved_cycles = 0;
  for (const Firmware& core : design.program.cores) saved_cycles += core.needs.saved_cycles;
  return saved_cycles;
}

// Returns true if `hardware` is likely to fit its chip, and has everything that makes `baseline` fast or self-starting.
bool can_replace(const Hardware& hardware, const Hardware& baseline) {
  const auto is_as_fast = [](const CoreHardware& core, const CoreHardware& original) {
    return core.lanes >= original.lanes && core.transfer_bytes >= original.transfer_bytes &&
           core.has_bursts() == original.has_bursts() &&
           (core.multiplier != Multiplier::Serial || original.multiplier != Multiplier::Parallel) &&
           (!core.logic || core.logic->multipliers == original.logic->multipliers);
  };
  const bool has_same_logic =
      std::ranges::equal(hardware.cores, baseline.cores, {}, &CoreHardware::vector, &CoreHardware::vector) &&
      std::ranges::equal(hardware.cores, baseline.cores, {}, &CoreHardware::lanes, &CoreHardware::lanes);
  return estimate_overutilisation(hardware).empty() && (has_same_logic || !may_exceed_logic_cells(hardware)) &&
         hardware.loader == baseline.loader && hardware.console_depth >= baseline.console_depth &&
         std::ranges::equal(hardware.cores, baseline.cores, is_as_fast);
}

}  // namespace

Design make_design(const std::function<Program(const Targets&)>& compile, const Board& board, const Clock& clock,
                   const Overrides& overrides, bool optimises_loops) {
  constexpr unsigned kMinDspBlocksForWordProducts = 16;
  const auto fit_within = [&](const CoreTarget& limits) {
    return fit_design(compile, board, clock, overrides, limits);
  };
  CoreTarget limits{.unrolls_nested_loops = optimises_loops};
  if (!optimises_loops) limits.max_vectorised_loops = 0;
  if (!board.chip) return fit_within(limits);

  limits.vector_bytes = 8;
  if (board.chip->dsp_blocks < kMinDspBlocksForWordProducts)
    limits.usable_features.remove_operation(VectorOperation::Multiply, 2);
  CoreTarget without_byte_dot = limits;
  without_byte_dot.usable_features.remove_operation(VectorOperation::Dot, 0);
  Design design = fit_within(board.chip->architecture.has_split_dsp ? limits : without_byte_dot);
  if (std::ranges::none_of(design.program.cores, has_optional_speedups)) return design;

  CoreTarget compact = without_byte_dot;
  compact.unrolls_nested_loops = false;
  CoreTarget scalar = compact;
  scalar.max_vectorised_loops = 0;
  Design best = fit_within(scalar);
  const Hardware baseline = best.hardware;
  if (can_replace(design.hardware, baseline)) return design;

  // Returns true if `candidate_limits` yield an acceptable design, and keeps that if it is the fastest so far.
  const auto try_limits = [&](const CoreTarget& candidate_limits) {
    Design candidate = fit_within(candidate_limits);
    const bool is_acceptable = can_replace(candidate.hardware, baseline);
    if (is_acceptable && sum_saved_cycles(candidate) >= sum_saved_cycles(best)) best = std::move(candidate);
    return is_acceptable;
  };
  unsigned loop_count = 0;
  bool has_byte_dot = false;
  for (const Firmware& core : design.program.cores) {
    loop_count = std::max(loop_count, core.needs.vectorised_loop_count);
    has_byte_dot = has_byte_dot || core.needs.vector.has_operation(VectorOperation::Dot, 0);
  }
  if (has_byte_dot && try_limits(without_byte_dot)) return best;
  // At each width, a binary search finds how many of the most profitable loops fit.
  for (const unsigned vector_bytes : {8U, 4U}) {
    compact.vector_bytes = vector_bytes;
    compact.max_vectorised_loops = limits.max_vectorised_loops;
    if (try_limits(compact)) return best;
    for (unsigned fitting = 0, failing = loop_count; fitting + 1 < failing;) {
      compact.max_vectorised_loops = (fitting + failing) / 2;
      (try_limits(compact) ? fitting : failing) = compact.max_vectorised_loops;
    }
  }
  scalar.unrolls_nested_loops = optimises_loops;
  if (sum_saved_cycles(best) == 0) try_limits(scalar);
  return best;
}

}  // namespace kumiko
