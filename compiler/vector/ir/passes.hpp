// The passes that rewrite a kernel before instruction selection, in the order in which they run.
#pragma once

#include "compiler/vector/ir/lane_analysis.hpp"

namespace kumiko::compiler::vir {

// Merges nested sums, and moves the terms that fit in 16 bits out of a 32-bit sum.
void reassociate_sums(Kernel& kernel, const Target& target);

// Replaces each innermost loop that only adds up values by a RowSum. Returns true if there was one.
bool form_row_sums(Kernel& kernel, const Target& target);

// Unrolls each inner loop that has a small constant trip count, and neither stores nor loops. Returns true if there was
// one. The operands of its RowSums can then stay in registers.
bool unroll_inner_loops(Kernel& kernel, const Target& target);

// Forms saturation, absolute differences, the high halves of products, and dot products.
void fuse_idioms(Kernel& kernel, const Target& target);

// Computes a pair of terms once if several sums contain it.
void share_common_terms(Kernel& kernel, const Target& target);

// Leaves sums with only the coefficients 1, -1, 2 and -2, and products that the usable multipliers can compute.
void legalise_products(Kernel& kernel, const Target& target);

}  // namespace kumiko::compiler::vir
