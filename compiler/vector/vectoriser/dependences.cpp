// Proves, or guards at run time, that the iterations of a loop may run in the lanes of a vector.
#include <algorithm>
#include <tuple>

#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/vector/vectoriser/loop_translation.hpp"
#include "machine/memory_map.hpp"

namespace kumiko::compiler {
namespace {

using llvm::CmpInst;
using llvm::SCEV;

constexpr const char* kCarriedThroughMemory = "an iteration may read or overwrite what a recent one stored";

std::optional<std::int64_t> find_integer(const SCEV* value) {
  const auto* const constant = llvm::dyn_cast<llvm::SCEVConstant>(value);
  return constant == nullptr ? std::nullopt : std::optional(constant->getAPInt().getSExtValue());
}

class DependenceChecker {
 public:
  DependenceChecker(LoopTranslation& translation, FunctionAnalyses& analyses)
      : translation_(translation),
        accesses_(translation.accesses),
        evolution_(analyses.evolution),
        guards_(translation.guards) {}

  void check_accesses() {
    for (const LoopAccess& access : accesses_) {
      add_to_group(access);
      if (access.kernel_index) check_address_space(access);
      if (access.is_store) require_separate_lanes(access);
    }
    for (std::size_t second = 0; second < accesses_.size(); ++second)
      for (std::size_t first = 0; first < second; ++first)
        if (may_conflict(accesses_[first], accesses_[second])) check_pair(first, second);
    for (const auto& [groups, unsafe] : unsafe_distances_) require_safe_distance(groups.first, groups.second, unsafe);
  }

 private:
  // Accesses with the same strides, at constant offsets from one address.
  struct Group {
    AffineValue address;
    vir::Range bytes;  // The offsets of the first byte and of the end.
  };
  struct Member {
    std::size_t group = 0;
    std::int64_t offset = 0;
  };

  const SCEV* make_integer(Constant value) {
    return evolution_.getConstant(translation_.last_indices[0]->getType(), static_cast<std::uint64_t>(value), true);
  }
  const SCEV* add_offset(const SCEV* value, Constant offset) {
    return evolution_.getAddExpr(value, make_integer(offset));
  }
  const SCEV* get_magnitude(const SCEV* value) {
    return evolution_.getSMaxExpr(value, evolution_.getNegativeSCEV(value));
  }

  [[nodiscard]] unsigned get_order(const LoopAccess& access) const {
    return access.kernel_index ? translation_.kernel.accesses[*access.kernel_index].order : 0;
  }

  void add_to_group(const LoopAccess& access) {
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      Group& group = groups_[index];
      const auto offset = find_integer(evolution_.getMinusSCEV(access.address.base, group.address.base));
      if (!offset || group.address.strides != access.address.strides) continue;
      group.bytes = group.bytes.unite({*offset, *offset + access.bytes});
      members_.push_back({index, *offset});
      return;
    }
    members_.push_back({groups_.size()});
    groups_.push_back({access.address, {0, access.bytes}});
  }

  // Returns the address of the first byte, and of the end.
  std::pair<const SCEV*, const SCEV*> get_extent(const Group& group) {
    const SCEV* low = add_offset(group.address.base, group.bytes.min);
    const SCEV* high = add_offset(group.address.base, group.bytes.max);
    for (const auto& [loop, stride] : group.address.strides) {
      low = evolution_.getAddExpr(
          low, evolution_.getMulExpr(evolution_.getSMinExpr(stride, make_integer(0)), translation_.last_indices[loop]));
      high = evolution_.getAddExpr(high, evolution_.getMulExpr(evolution_.getSMaxExpr(stride, make_integer(0)),
                                                               translation_.last_indices[loop]));
    }
    return {low, high};
  }

  const SCEV* get_address(llvm::Value* pointer) {
    return evolution_.getPtrToIntExpr(evolution_.getSCEV(pointer), translation_.last_indices[0]->getType());
  }

  void check_address_space(const LoopAccess& access) {
    constexpr const char* kNotLocal = "it accesses shared memory or a device, which the vector unit cannot reach";
    constexpr Constant kMaxSpeculativeCount = 1 << 20;
    constexpr Constant kMaxSpeculativeStride = 1 << 8;
    const bool is_variable = llvm::isa<llvm::GlobalVariable, llvm::AllocaInst>(access.object);
    if (!is_variable && llvm::isa<llvm::Constant>(access.object)) throw VectorisationObstacle(kNotLocal);
    if (!is_variable && !translation_.assumptions.has_vector_operands)
      guards_.require_any({{CmpInst::ICMP_ULT, add_offset(get_address(access.object), -Constant{memory_map::kData}),
                            make_integer(memory_map::kVectorRegisters - memory_map::kData)}},
                          kNotLocal);
    if (!access.is_speculative) return;

    constexpr const char* kMayFault = "a conditional access may lie outside the memory";
    const auto [low, high] = get_extent({access.address, {0, access.bytes}});
    llvm::Module& module = *access.instruction->getModule();
    if (const auto* const global = llvm::dyn_cast<llvm::GlobalVariable>(access.object)) {
      const SCEV* const size = make_integer(module.getDataLayout().getTypeAllocSize(global->getValueType()));
      const auto is_inside = [&](const SCEV* address) {
        return evolution_.isKnownPredicate(CmpInst::ICMP_ULE,
                                           evolution_.getMinusSCEV(address, get_address(access.object)), size);
      };
      if (is_inside(low) && is_inside(high)) return;
    }
    // These limits keep the extent from wrapping.
    for (const auto& [loop, stride] : access.address.strides) {
      guards_.require_any({{CmpInst::ICMP_ULT, translation_.last_indices[loop], make_integer(kMaxSpeculativeCount)}},
                          kMayFault);
      guards_.require_any({{CmpInst::ICMP_ULE, get_magnitude(stride), make_integer(kMaxSpeculativeStride)}}, kMayFault);
    }
    llvm::Value* const memory_end =
        module.getOrInsertGlobal("__memory_end", llvm::Type::getInt8Ty(module.getContext()));
    guards_.require_any({{CmpInst::ICMP_SGE, low, make_integer(memory_map::kData)}}, kMayFault);
    guards_.require_any({{CmpInst::ICMP_ULE, high, get_address(memory_end)}}, kMayFault);
  }

  // Different iterations of the root loop must never store to the same bytes through `store`.
  void require_separate_lanes(const LoopAccess& store) {
    const auto& strides = store.address.strides;
    if (!strides.contains(vir::kRootLoop)) throw VectorisationObstacle("every iteration stores to the same address");
    if (strides.size() > 2) throw VectorisationObstacle("a store moves with more than one inner loop");
    const SCEV* const outer = get_magnitude(strides.at(vir::kRootLoop));
    guards_.require_any({{CmpInst::ICMP_SGE, outer, make_integer(store.bytes)}}, kCarriedThroughMemory);
    if (strides.size() == 1) return;
    const auto& [inner_loop, inner_stride] = *strides.rbegin();
    const SCEV* const inner = get_magnitude(inner_stride);
    const auto get_span = [&](const SCEV* stride, vir::LoopId loop) {
      return add_offset(evolution_.getMulExpr(stride, translation_.last_indices[loop]), store.bytes);
    };
    guards_.require_any({{CmpInst::ICMP_UGE, inner, get_span(outer, vir::kRootLoop)},
                         {CmpInst::ICMP_UGE, outer, get_span(inner, inner_loop)}},
                        kCarriedThroughMemory);
  }

  static bool may_conflict(const LoopAccess& a, const LoopAccess& b) {
    if (!a.is_store && !b.is_store) return false;
    const auto is_constant = [](const LoopAccess& access) {
      const auto* const global = llvm::dyn_cast<llvm::GlobalVariable>(access.object);
      return global != nullptr && global->isConstant();
    };
    const auto excludes = [](const llvm::Value* object, const llvm::Value* other) {
      return (llvm::isIdentifiedObject(object) && llvm::isIdentifiedObject(other)) ||
             (llvm::isIdentifiedFunctionLocal(object) && llvm::isa<llvm::Argument>(other));
    };
    if (is_constant(a) || is_constant(b) ||
        (a.object != b.object && (excludes(a.object, b.object) || excludes(b.object, a.object))))
      return false;
    const auto get_location = [](const LoopAccess& access) {
      llvm::AAMDNodes tags;
      tags.TBAA = access.instruction->getMetadata(llvm::LLVMContext::MD_tbaa);
      return llvm::MemoryLocation::getBeforeOrAfter(access.object, tags);
    };
    llvm::TargetLibraryInfoImpl table;
    llvm::AAResults results{llvm::TargetLibraryInfo(table)};
    llvm::SimpleAAQueryInfo query(results);
    return llvm::TypeBasedAAResult().alias(get_location(a), get_location(b), query, nullptr) !=
           llvm::AliasResult::NoAlias;
  }

  void pin_load(const LoopAccess& access) {
    if (access.is_store) return;
    vir::Kernel& kernel = translation_.kernel;
    kernel.accesses[*access.kernel_index].pinned_loops =
        kernel.loops[access.loop].ancestors | vir::make_loop_set(access.loop);
  }

  // The lanes run all iterations of the earlier access before any iteration of the later one.
  void check_pair(std::size_t first, std::size_t second) {
    if (get_order(accesses_[first]) > get_order(accesses_[second])) std::swap(first, second);
    const LoopAccess& earlier = accesses_[first];
    const LoopAccess& later = accesses_[second];
    const std::size_t earlier_group = members_[first].group;
    const std::size_t later_group = members_[second].group;
    const bool move_together = earlier.address.strides == later.address.strides;
    const auto stride = move_together && earlier.loop == vir::kRootLoop && later.loop == vir::kRootLoop
                            ? find_integer(earlier.address.strides.at(vir::kRootLoop))
                            : std::nullopt;
    const std::int64_t offset = members_[second].offset - members_[first].offset;
    const bool may_be_same_element =
        move_together && earlier.bytes == later.bytes && (earlier_group != later_group || offset == 0);
    if (stride || may_be_same_element) {
      pin_load(earlier);
      pin_load(later);
    }
    if (stride && earlier_group == later_group) return limit_strips(earlier, later, *stride, offset);
    if (stride) {
      const vir::Range margins{-offset - later.bytes, -offset + earlier.bytes};
      vir::Range& unsafe = unsafe_distances_.try_emplace({earlier_group, later_group}, margins).first->second;
      unsafe = unsafe.unite(margins);
      return;
    }
    const auto [earlier_low, earlier_high] = get_extent(groups_[earlier_group]);
    const auto [later_low, later_high] = get_extent(groups_[later_group]);
    std::vector<GuardComparison> alternatives = {compare_addresses(earlier_high, later_low),
                                                 compare_addresses(later_high, earlier_low)};
    if (earlier_group > later_group) std::swap(alternatives[0], alternatives[1]);
    if (may_be_same_element)
      alternatives.push_back(
          {CmpInst::ICMP_EQ, evolution_.getMinusSCEV(earlier.address.base, later.address.base), make_integer(0)});
    guards_.require_any(alternatives, kCarriedThroughMemory);
  }

  // All addresses are below 2^31, so their difference orders them, and it is often a constant.
  GuardComparison compare_addresses(const SCEV* end, const SCEV* start) {
    return {CmpInst::ICMP_SLE, evolution_.getMinusSCEV(end, start), make_integer(0)};
  }

  // A strip must end before an iteration of `earlier` reaches what a previous iteration of `later` accessed.
  void limit_strips(const LoopAccess& earlier, const LoopAccess& later, std::int64_t stride, std::int64_t offset) {
    constexpr unsigned kMinStripLength = 8;
    unsigned& max_length = translation_.kernel.max_strip_length;
    for (unsigned distance = 1; distance < max_length; ++distance)
      if (stride * distance - later.bytes < offset && offset < stride * distance + earlier.bytes) max_length = distance;
    if (max_length < kMinStripLength) throw VectorisationObstacle(kCarriedThroughMemory);
  }

  // The distance between the groups must be outside the steps of 1 to n - 1 iterations, extended by `margins`.
  void require_safe_distance(std::size_t earlier, std::size_t later, const vir::Range& margins) {
    const SCEV* nearest = groups_[earlier].address.strides.at(vir::kRootLoop);
    const SCEV* farthest = evolution_.getMulExpr(nearest, translation_.last_indices[vir::kRootLoop]);
    if (find_integer(nearest) < 0) std::swap(nearest, farthest);
    const SCEV* const first_unsafe = add_offset(nearest, margins.min + 1);
    const SCEV* const distance = evolution_.getMinusSCEV(groups_[later].address.base, groups_[earlier].address.base);
    guards_.require_any({{CmpInst::ICMP_UGE, evolution_.getMinusSCEV(distance, first_unsafe),
                          evolution_.getMinusSCEV(add_offset(farthest, margins.max), first_unsafe)}},
                        kCarriedThroughMemory);
  }

  LoopTranslation& translation_;
  const std::vector<LoopAccess>& accesses_;
  llvm::ScalarEvolution& evolution_;
  Guards& guards_;
  std::vector<Group> groups_;
  std::vector<Member> members_;  // Indexed as accesses_.
  std::map<std::pair<std::size_t, std::size_t>, vir::Range> unsafe_distances_;
};

}  // namespace

void Guards::require_any(std::vector<GuardComparison> alternatives, const char* obstacle) {
  constexpr std::size_t kMaxGuards = 32;
  const auto evaluate = [&](const GuardComparison& comparison) {
    return evolution_->evaluatePredicate(comparison.predicate, comparison.left, comparison.right);
  };
  if (std::ranges::count(alternatives, true, evaluate) > 0) return;
  std::erase_if(alternatives, [&](const GuardComparison& comparison) { return evaluate(comparison) == false; });
  if (alternatives.empty()) throw VectorisationObstacle(obstacle);
  if (std::ranges::count(conditions_, alternatives) == 0) conditions_.push_back(std::move(alternatives));
  if (conditions_.size() > kMaxGuards)
    throw VectorisationObstacle("it needs too many run-time checks; `restrict` avoids those for overlap");
}

void check_dependences(LoopTranslation& translation, FunctionAnalyses& analyses) {
  DependenceChecker(translation, analyses).check_accesses();
}

}  // namespace kumiko::compiler
