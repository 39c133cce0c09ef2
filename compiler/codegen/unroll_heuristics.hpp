// Selects the scalar loops that are worth unrolling on a core with little code memory.
#pragma once

namespace llvm {
class Function;
}

namespace kumiko::compiler {

// clang unrolls no loop of more iterations than this, so that the vectoriser can still use it.
constexpr unsigned kMaxEarlyUnrollCount = 9;

struct UnrollCandidates {
  bool has_partial = false;  // A loop has been marked for partial unrolling.
  bool has_full = false;     // LLVM's own threshold may allow a loop to be unrolled completely.
};

// With `allows_partial`, marks short loops that run often for unrolling, which saves their counting and gives the
// hazard scheduler instructions to fill load-use stalls with.
UnrollCandidates mark_loops_for_unrolling(llvm::Function& function, bool allows_partial);

}  // namespace kumiko::compiler
