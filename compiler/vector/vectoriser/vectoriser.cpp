// The auto-vectoriser: moves the scalar loops of a core's optimised module to the vector unit where that is faster.
#include "compiler/vector/vectoriser/vectoriser.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/codegen/code_generator.hpp"
#include "compiler/codegen/ir_markers.hpp"
#include "compiler/vector/vectoriser/candidate.hpp"

namespace kumiko::compiler {
namespace {

void canonicalise_loops(FunctionAnalyses& analyses) {
  for (llvm::Loop* loop : std::vector(analyses.loops.begin(), analyses.loops.end()))
    llvm::simplifyLoop(loop, &analyses.dominators, &analyses.loops, &analyses.evolution, &analyses.assumptions, nullptr,
                       false);
  for (llvm::Loop* loop : analyses.loops)
    llvm::formLCSSARecursively(*loop, analyses.dominators, &analyses.loops, &analyses.evolution);
}

bool has_vector_assembly(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    const auto* const call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return call != nullptr && call->isInlineAsm() &&
           llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString().find(kHandWritten) !=
               std::string::npos;
  });
}

class Vectoriser {
 public:
  Vectoriser(llvm::Module& module, const VectoriserOptions& options)
      : module_(module),
        options_(options),
        has_assembly_(llvm::any_of(module, has_vector_assembly)),
        context_{{options.target.usable_features, options.target.vector_bytes},
                 VectorRegisterAllocator(options.target.vector_banks)} {
    // Hand-written code may assume that the modifiers are off, and the library may clobber only one bank.
    if (has_assembly_) {
      context_.target.usable.remove_modifiers();
      const unsigned reserved_banks = std::min(kMaxBanks - 1, divide_up(options.reserved_registers, kBankRegisters));
      context_.registers = VectorRegisterAllocator(reserved_banks + 1);
      context_.registers.reserve_registers(reserved_banks * kBankRegisters);
    } else {
      context_.registers.reserve_registers(options.reserved_registers);
    }
  }

  VectoriserResult vectorise_module() {
    constexpr double kMinSavedCycles = 500;
    Selection selection;
    for (llvm::Function& function : module_)
      if (!function.isDeclaration() && !function.hasOptSize()) select_loops(function, selection);
    std::vector<Choice>& choices = selection.choices;
    double saved_cycles = 0;
    for (Choice& choice : choices) {
      choice.saved_cycles = std::max(choice.saved_cycles, choice.is_requested ? kMinSavedCycles : 0) *
                            get_call_count(*choice.header->getParent());
      saved_cycles += choice.saved_cycles;
    }
    std::ranges::stable_sort(choices, std::greater(), &Choice::saved_cycles);
    for (std::size_t rank = 0; rank < choices.size(); ++rank) {
      const bool is_omitted = !choices[rank].is_requested && rank >= options_.target.max_vectorised_loops;
      if (is_omitted || (!options_.has_vector_unit && saved_cycles < kMinSavedCycles)) {
        set_nest_remarks(choices[rank].remark_indices,
                         is_omitted ? kOverBudget : "the program would gain too little to justify a vector unit");
      } else {
        vectorise_loop(choices[rank]);
      }
    }
    std::ranges::stable_sort(remarks_, {},
                             [](const Remark& remark) { return std::tie(remark.file, remark.line, remark.column); });
    for (const Remark& remark : remarks_)
      result_.remarks.push_back(fmt::format("{}:{}:{}: {}", remark.file, remark.line, remark.column, remark.text));
    return std::move(result_);
  }

 private:
  static constexpr const char* kOverBudget =
      "vectorisation is off, or the design would not fit the board with this loop's instructions";

  // A loop that is to run in the lanes.
  struct Choice {
    llvm::BasicBlock* header = nullptr;
    double saved_cycles = 0;
    bool is_requested = false;
    std::vector<std::size_t> remark_indices;  // Of the loops of its nest.
  };
  struct Selection {
    std::vector<Choice> choices;
    double scalar_cycles = 0;
  };
  struct Remark {
    std::string file;
    unsigned line = 0;
    unsigned column = 0;
    std::string text;
  };

  [[nodiscard]] bool is_in_library_file(const llvm::Loop& loop, std::string_view name) const {
    const llvm::DILocation* const location = loop.getStartLoc();
    return location != nullptr && location->getFilename() == fmt::format("{}/{}", options_.library_directory, name);
  }

  // The `vector_` functions ask for the unit explicitly.
  [[nodiscard]] bool is_requested_loop(const llvm::Loop& loop) const { return is_in_library_file(loop, "kumiko.h"); }

  [[nodiscard]] LoopAssumptions get_assumptions(const llvm::Loop& loop) const {
    return {!options_.has_dma, is_in_library_file(loop, "dsp_library.c")};
  }

  // Returns the index of the remark of `loop`, or nothing if that is not a loop of the user's source.
  std::optional<std::size_t> find_remark(const llvm::Loop& loop) {
    const llvm::DILocation* const location = loop.getStartLoc();
    if (location == nullptr || location->getLine() == 0 || loop.getLoopID() == nullptr ||
        location->getFilename().starts_with(options_.library_directory) ||
        llvm::getBooleanLoopAttribute(&loop, kReductionLoop))
      return std::nullopt;
    const auto [entry, is_new] = remark_indices_.try_emplace(loop.getHeader(), remarks_.size());
    if (is_new) remarks_.push_back({location->getFilename().str(), location->getLine(), location->getColumn()});
    return entry->second;
  }

  void set_nest_remarks(const std::vector<std::size_t>& indices, const std::string& obstacle) {
    for (const std::size_t index : indices) remarks_[index].text = "not vectorised: " + obstacle;
  }

  static double get_trip_count(llvm::Loop& loop, FunctionAnalyses& analyses) {
    const double assumed =
        loop.isOutermost() || loop.isInnermost() ? vir::AssumedCounts().root : vir::AssumedCounts().inner;
    const unsigned max_count = analyses.evolution.getSmallConstantMaxTripCount(&loop);
    const unsigned count = loop.getLoopLatch() != nullptr && loop.isLoopExiting(loop.getLoopLatch())
                               ? analyses.evolution.getSmallConstantTripCount(&loop, loop.getLoopLatch())
                               : 0;
    return count > 0 ? count : max_count > 0 ? std::min<double>(max_count, assumed) : assumed;
  }

  void check_permission(const llvm::Loop& loop) const {
    if (loop.getHeader()->getParent()->hasOptNone()) throw VectorisationObstacle("optimisation is off");
    if (options_.target.vector_bytes == 0) throw VectorisationObstacle("the core has no vector lanes");
    if (is_requested_loop(loop)) return;
    if (options_.target.max_vectorised_loops == 0) throw VectorisationObstacle(kOverBudget);
    if (has_assembly_)
      throw VectorisationObstacle("the core has hand-written vector instructions, whose state it would clobber");
  }

  // Chooses between vectorising `loop` as a whole, and the best choices for its inner loops.
  Selection select_in_nest(llvm::Loop& loop, FunctionAnalyses& analyses) {
    Selection selection{.scalar_cycles = estimate_iteration_cycles(loop, analyses)};
    for (llvm::Loop* inner : loop) add_selection(selection, select_in_nest(*inner, analyses));
    const double trip_count = get_trip_count(loop, analyses);
    selection.scalar_cycles *= trip_count;
    double inner_saved_cycles = 0;
    for (Choice& choice : selection.choices) inner_saved_cycles += choice.saved_cycles *= trip_count;
    try {
      check_permission(loop);
      const double saved_cycles =
          selection.scalar_cycles *
          (1 - Candidate(loop, analyses, context_, get_assumptions(loop)).get_relative_cycles());
      if (saved_cycles <= inner_saved_cycles) throw VectorisationObstacle("vectorising its inner loops is faster");
      selection.choices = {{loop.getHeader(), saved_cycles, is_requested_loop(loop)}};
      for (const llvm::Loop* member : loop.getLoopsInPreorder())
        if (const auto index = find_remark(*member)) selection.choices[0].remark_indices.push_back(*index);
    } catch (const VectorisationObstacle& obstacle) {
      const bool has_vector_sums = std::ranges::any_of(
          loop, [](const llvm::Loop* inner) { return llvm::getBooleanLoopAttribute(inner, kReductionLoop); });
      if (const auto index = find_remark(loop))
        set_nest_remarks(
            {*index},
            obstacle.what() + std::string(has_vector_sums ? "; its `sum` and `dot` still use the vector unit" : ""));
    }
    return selection;
  }

  static void add_selection(Selection& total, const Selection& selection) {
    total.choices.insert(total.choices.end(), selection.choices.begin(), selection.choices.end());
    total.scalar_cycles += selection.scalar_cycles;
  }

  void select_loops(llvm::Function& function, Selection& selection) {
    FunctionAnalyses analyses(function);
    if (!function.hasOptNone()) canonicalise_loops(analyses);
    for (llvm::Loop* loop : analyses.loops) add_selection(selection, select_in_nest(*loop, analyses));
    for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
      const double outer_count = loop->isOutermost() ? 1 : block_counts_.at(loop->getParentLoop()->getHeader());
      const double count = outer_count * get_trip_count(*loop, analyses);
      for (const llvm::BasicBlock* block : loop->blocks()) block_counts_[block] = count;
    }
  }

  // Estimates how often `function` runs. Recursion and indirect calls count as a loop.
  double get_call_count(const llvm::Function& function) {
    if (!call_counts_.try_emplace(&function, vir::AssumedCounts().inner).second) return call_counts_.at(&function);
    // Only machine code can call a function that has no users, so the linker usually discards it.
    constexpr double kUnreferencedCount = 1e-3;
    double count = function.getName() == kEntry ? 1 : function.use_empty() ? kUnreferencedCount : 0;
    for (const llvm::User* user : function.users()) {
      const auto* const call = llvm::dyn_cast<llvm::CallBase>(user);
      count +=
          call == nullptr || call->getCalledOperand() != &function
              ? vir::AssumedCounts().inner
              : block_counts_.try_emplace(call->getParent(), 1).first->second * get_call_count(*call->getFunction());
    }
    return call_counts_[&function] = count;
  }

  void vectorise_loop(const Choice& choice) {
    llvm::Function& function = *choice.header->getParent();
    FunctionAnalyses analyses(function);
    canonicalise_loops(analyses);
    llvm::Loop& loop = *analyses.loops.getLoopFor(choice.header);
    try {
      Candidate candidate(loop, analyses, context_, get_assumptions(loop));
      for (const std::size_t index : choice.remark_indices)
        remarks_[index].text = index == choice.remark_indices.front()
                                   ? "vectorised: " + candidate.format_summary()
                                   : fmt::format("vectorised as part of the loop at line {}",
                                                 remarks_[choice.remark_indices.front()].line);
      VectorisedFunction& use = result_.functions[function.getName().str()];
      use.register_count = std::max(use.register_count, candidate.get_plan().register_count);
      use.saved_cycles += choice.saved_cycles;
      ++use.loop_count;
      candidate.replace_loop(use.features);
    } catch (const VectorisationObstacle& obstacle) {
      set_nest_remarks(choice.remark_indices, obstacle.what());
    }
  }

  llvm::Module& module_;
  const VectoriserOptions& options_;
  bool has_assembly_;
  CandidateContext context_;
  VectoriserResult result_;
  std::vector<Remark> remarks_;
  std::map<const llvm::BasicBlock*, std::size_t> remark_indices_;  // By loop header.
  std::map<const llvm::BasicBlock*, double> block_counts_;         // Executions for each call of the function.
  std::map<const llvm::Function*, double> call_counts_;
};

}  // namespace

VectoriserResult vectorise_loops(llvm::Module& module, const VectoriserOptions& options) {
  return Vectoriser(module, options).vectorise_module();
}

}  // namespace kumiko::compiler
