// Instruction selection: fuses the nodes of a kernel into the passes of the vector pipeline, and hoists loop
// invariants.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "compiler/vector/ir/lane_analysis.hpp"
#include "compiler/vector/ir/schedule.hpp"

namespace kumiko::compiler::vir {

// `kernel` must have passed legalise_products(), and no node in `uses` may need lanes of more than 4 bytes.
Schedule select_instructions(Kernel& kernel, const NodeUses& uses, const Target& target);

// Selects the steps for the nodes that vary in the loop `dimension`. All other nodes are scalars.
class Selector {
 public:
  Selector(Kernel& kernel, const NodeUses& uses, const Target& target, Schedule& schedule, LoopId dimension)
      : kernel_(kernel), uses_(uses), target_(target), schedule_(schedule), dimension_(dimension) {}

  void select_root_loop();

 private:
  // Where a value is. If `bytes` is less than the reader's lanes, the value is exact.
  struct Source {
    Operand operand;
    unsigned bytes = 0;
    bool is_signed = false;
    bool is_owned = false;  // The reader may overwrite it.
    unsigned stride = 1;
    bool is_doubled = false;
  };
  // What the pipeline does after the operation, in the order of the members.
  struct Tail {
    bool absolute = false;
    bool negate = false;
    bool round = false;
    unsigned shift = 0;
    bool reduce = false;
    bool saturate = false;
    unsigned result_bytes = 0;  // 0 for those of the lanes.
    bool result_signed = false;
    std::optional<bool> is_signed;  // Of the lanes, if that matters to these stages.
  };
  struct Term {
    NodeId id = 0;
    Constant coefficient = 1;
  };
  // A recurrence of the root loop: the temporary of its next value, read one element earlier.
  struct Delay {
    Source source;
    NodeId initial = 0;
  };

  // selection_operands.cpp
  [[nodiscard]] bool is_scalar(NodeId id) const { return (kernel_[id].loops & make_loop_set(dimension_)) == 0; }
  [[nodiscard]] bool is_in_memory(const Source& source) const;
  [[nodiscard]] bool is_aligned(const Source& source) const;
  [[nodiscard]] bool is_free_as_b(NodeId id, unsigned lanes) const;
  unsigned get_register_need(NodeId id);
  Operand create_temporary(unsigned element_bytes);
  Source read_as_a(NodeId id, unsigned lanes);
  Source read_as_b(NodeId id, unsigned lanes);
  Source read_into_registers(NodeId id, unsigned lanes);
  Source evaluate_node(NodeId id);
  Source locate_load(const Node& load);
  Source emit_operation(VectorOperation operation, unsigned lanes, const Source& a, const Source& b, Tail tail,
                        const Source* addend = nullptr);
  Source emit_move(const Source& source, unsigned lanes, const Tail& tail);
  void emit_copy(const Operand& destination, const Source& source, unsigned lanes);

  // selection_expressions.cpp
  [[nodiscard]] std::optional<NodeId> find_fusible(NodeId id, unsigned lanes) const;
  Source fuse_node(NodeId id, unsigned lanes, const Tail& tail);
  Source select_node(NodeId id, unsigned lanes, Tail tail);
  Source select_shift(NodeId id, unsigned lanes, Tail tail);
  Source select_binary(NodeId id, unsigned lanes, Tail tail, const Source* addend = nullptr);
  [[nodiscard]] bool can_accumulate(NodeId product, unsigned lanes) const;
  Source select_sum(NodeId id, unsigned lanes, Tail tail);
  Source add_sources(const Source& a, Constant a_coefficient, const Source& b, Constant b_sign, unsigned lanes,
                     Tail tail);
  void select_summand(NodeId id);

  // selection_loops.cpp
  void add_step(Step::Kind kind, LoopId loop = kRootLoop) { schedule_.steps.push_back({kind, loop}); }
  void hoist_invariants(std::vector<NodeId> roots, LoopSet varying_loops);
  void load_before_store(unsigned order);
  void select_body(LoopId loop);
  void select_store(const Statement& store);
  void select_serial_loop(LoopId loop);
  void update_recurrences(std::map<unsigned, Source> updates, std::size_t first_step);
  Source select_delay(const Node& carried);
  Source select_row_sum(const Node& row_sum);
  void select_reductions(std::vector<Step>& prologue, std::vector<Step>& epilogue);

  Kernel& kernel_;
  const NodeUses& uses_;
  const Target& target_;
  Schedule& schedule_;
  LoopId dimension_;
  std::map<NodeId, Source> evaluated_;
  std::map<std::pair<NodeId, unsigned>, Source> converted_;  // By node and lane size.
  std::map<NodeId, unsigned> register_needs_;
  std::vector<Delay> delays_;
  LoopSet open_loops_ = make_loop_set(kRootLoop);
  unsigned completed_order_ = 0;  // The stores whose order is below this have been selected.
};

}  // namespace kumiko::compiler::vir
