// The form of a kernel after instruction selection: a sequence of vector operations and loops over temporaries.
#pragma once

#include <string>
#include <vector>

#include "compiler/vector/ir/kernel.hpp"

namespace kumiko::compiler::vir {

struct Operand {
  enum class Kind : std::uint8_t { None, Temporary, Access, Scalar, LaneIndices };

  Kind kind = Kind::None;
  unsigned index = 0;  // Of the temporary, of the access, or of the scalar's node.
  int offset = 0;      // In bytes, from the start of a temporary.

  [[nodiscard]] bool is_temporary() const { return kind == Kind::Temporary; }
  [[nodiscard]] bool names(unsigned temporary) const { return is_temporary() && index == temporary; }
};

struct Step {
  enum class Kind : std::uint8_t {
    Operation,
    StripLoop,   // Repeats the steps up to the matching End for each strip of `loop`.
    LaneLoop,    // The same for each iteration of `loop` in its current strip.
    SerialLoop,  // The same for each iteration of `loop`.
    End,
    Drain,    // Waits for the unit, and clears the accumulator. The live range of `d`, if any, starts here.
    ReadSum,  // Adds the accumulator to the result of `reduction`.
    Fold,     // Combines the lanes of `a` with `command`, which yields the result of `reduction`.
  };
  // The lanes of an operation.
  enum class Extent : std::uint8_t {
    Strip,
    LongestStrip,
    Prefix,  // One register, from the end of the longest strip of a temporary A to the prefix of D.
  };

  Kind kind = Kind::Operation;
  LoopId loop = kRootLoop;
  Extent extent = Extent::Strip;
  VectorCommand command;  // Without a length or addresses.
  Operand a;
  Operand b;
  Operand d;
  unsigned reduction = 0;

  [[nodiscard]] bool is_loop() const { return kind >= Kind::StripLoop && kind <= Kind::SerialLoop; }
  [[nodiscard]] unsigned get_lane_bytes() const { return 1U << command.shape.size; }
};

// One strip of a value, in vector registers.
struct Temporary {
  LoopId loop = kRootLoop;
  unsigned element_bytes = 1;
  bool has_prefix = false;  // The register before it holds the end of the previous strip.
  unsigned position = 0;    // In bytes; set by register allocation.
};

struct Schedule {
  std::vector<Step> steps;
  std::vector<Temporary> temporaries;
  LoopSet single_strip_loops = 0;            // The loops that must not be split into strips.
  std::map<LoopId, unsigned> strip_lengths;  // Set by register allocation.

  // Returns the index of the End step of the loop that starts at step `begin`.
  [[nodiscard]] std::size_t find_loop_end(std::size_t begin) const;
};

// The printable form: one line for each step.
std::string format_schedule(const Schedule& schedule);

}  // namespace kumiko::compiler::vir
