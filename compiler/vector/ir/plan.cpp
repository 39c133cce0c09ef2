// Runs the passes of the vector IR, and estimates the cycles of the result.
#include "compiler/vector/ir/plan.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/vector/ir/passes.hpp"
#include "compiler/vector/ir/selection.hpp"
#include "machine/isa/timing.hpp"

namespace kumiko::compiler::vir {
namespace {

class CycleEstimator {
 public:
  CycleEstimator(const Plan& plan, const Target& target, const AssumedCounts& counts)
      : plan_(plan), width_(target.width), counts_(counts) {}

  double estimate_steps(std::size_t begin, std::size_t end) {
    constexpr double kLoopCycles = 4;
    constexpr double kDrainCycles = timing::kVectorLatency + 3;
    double cycles = 0;
    for (std::size_t index = begin; index < end; ++index) {
      const Step& step = plan_.schedule.steps[index];
      if (step.kind == Step::Kind::Operation) {
        cycles += estimate_operation(step);
      } else if (step.kind == Step::Kind::Fold) {
        cycles += (std::log2(plan_.schedule.strip_lengths.at(kRootLoop)) + 3) * kDrainCycles + estimate_operation(step);
      } else if (!step.is_loop()) {
        cycles += kDrainCycles;
      } else {
        const std::size_t loop_end = plan_.schedule.find_loop_end(index);
        double iterations = step.kind == Step::Kind::LaneLoop
                                ? lengths_.at(step.loop)
                                : get_assumed_trip_count(plan_.kernel, step.loop, counts_);
        if (step.kind == Step::Kind::StripLoop) {
          const double strip_count = std::ceil(iterations / plan_.schedule.strip_lengths.at(step.loop));
          lengths_[step.loop] = iterations / strip_count;
          iterations = strip_count;
        }
        cycles += kLoopCycles + iterations * (estimate_steps(index + 1, loop_end) +
                                              (step.kind == Step::Kind::LaneLoop ? 0 : kLoopCycles));
        index = loop_end;
      }
    }
    return cycles;
  }

 private:
  // An operation that is too short to overlap the next, which usually depends on it, costs the pipeline's latency too.
  [[nodiscard]] double estimate_operation(const Step& step) const {
    const VectorCommand& command = step.command;
    const bool is_current_strip = step.extent == Step::Extent::Strip && lengths_.contains(step.loop);
    const double lanes = is_current_strip                      ? lengths_.at(step.loop)
                         : step.extent == Step::Extent::Prefix ? 8
                                                               : plan_.schedule.strip_lengths.at(step.loop);
    const double bytes = lanes * step.get_lane_bytes() * (command.is_store() ? command.modifiers.stride : 1);
    const double reads = (command.is_serial() ? lanes + timing::kVectorLatency : std::ceil(bytes / width_)) +
                         (command.a_in_memory ? 1 : 0);
    if (command.shape.reduce) return std::max<double>(reads, timing::kVectorLatency);
    const bool drains = reads <= kMaxShortBeats + 1 || command.is_store() || command.is_serial();
    return reads + (drains ? double{timing::kVectorLatency} : 0) + 1;
  }

  const Plan& plan_;
  unsigned width_;
  AssumedCounts counts_;
  std::map<LoopId, double> lengths_;
};

// Returns a reason if `plan` needs something that `target` does not have.
std::string check_features(Plan& plan, const Target& target) {
  for (const auto& [loop, length] : plan.schedule.strip_lengths) {
    const auto trip_count = plan.kernel.find_constant(plan.kernel.loops[loop].trip_count);
    const bool can_be_dynamic = target.usable.has_extension(VectorExtension::DynamicLength);
    if (!trip_count && !can_be_dynamic) return "the hardware has no `vlen` for a run-time trip count";
    plan.has_dynamic_length =
        plan.has_dynamic_length || !trip_count || (*trip_count % length != 0 && can_be_dynamic && !target.is_explicit);
  }
  for (const Step& step : plan.schedule.steps) {
    const bool is_operation = step.kind == Step::Kind::Operation || step.kind == Step::Kind::Fold;
    if (is_operation && !target.is_explicit && !target.usable.supports_command(step.command))
      return "the hardware lacks this form of `" + std::string(get_mnemonic(step.command.operation)) + "`";
  }
  return "";
}

std::optional<Plan> finish_plan(Kernel kernel, const Target& target, VectorRegisterAllocator registers,
                                std::string& obstacle) {
  fuse_idioms(kernel, target);
  share_common_terms(kernel, target);
  legalise_products(kernel, target);
  const NodeUses uses = analyse_lanes(kernel, target);
  for (NodeId id = 0; id < uses.size(); ++id) {
    if (uses[id].lane_bytes <= 4) continue;
    obstacle = "a value needs more than 32 bits";
    return std::nullopt;
  }
  Plan plan{.schedule = select_instructions(kernel, uses, target)};
  plan.kernel = std::move(kernel);
  obstacle = allocate_registers(plan.kernel, target, plan.schedule, registers)
                 ? check_features(plan, target)
                 : "its values do not fit in the vector registers";
  plan.register_count = std::max(1U, registers.get_peak_register_count());
  return obstacle.empty() ? std::optional(std::move(plan)) : std::nullopt;
}

}  // namespace

std::optional<Plan> plan_kernel(Kernel kernel, const Target& target, const VectorRegisterAllocator& registers,
                                std::string& obstacle) {
  reassociate_sums(kernel, target);
  if (kernel.loops.size() == 1) return finish_plan(std::move(kernel), target, registers, obstacle);
  std::optional<Plan> best = finish_plan(kernel, target, registers, obstacle);
  for (const auto pass : {form_row_sums, unroll_inner_loops}) {
    if (!pass(kernel, target)) break;
    reassociate_sums(kernel, target);
    std::optional<Plan> plan = finish_plan(kernel, target, registers, obstacle);
    if (plan && (!best || estimate_cycles(*plan, target) < estimate_cycles(*best, target))) best = std::move(plan);
  }
  return best;
}

double get_assumed_trip_count(const Kernel& kernel, LoopId loop, const AssumedCounts& counts) {
  const Range range = kernel[kernel.loops[loop].trip_count].range;
  return std::clamp(loop == kRootLoop ? counts.root : counts.inner, static_cast<double>(range.min),
                    static_cast<double>(range.max));
}

double estimate_cycles(const Plan& plan, const Target& target, const AssumedCounts& counts) {
  return CycleEstimator(plan, target, counts).estimate_steps(0, plan.schedule.steps.size());
}

}  // namespace kumiko::compiler::vir
