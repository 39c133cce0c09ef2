// The auto-vectoriser: moves the scalar loops of a core's optimised module to the vector unit where that is faster.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "machine/program.hpp"

namespace llvm {
class Module;
}  // namespace llvm

namespace kumiko::compiler {

struct VectoriserOptions {
  CoreTarget target;
  unsigned reserved_registers = 0;  // The first registers may hold variables.
  bool has_vector_unit = false;     // Otherwise the loops must save enough cycles to justify one.
  bool has_dma = false;
  std::string library_directory;  // The directory of kumiko.h in debug locations.
};

struct VectorisedFunction {
  VectorFeatures features;
  unsigned register_count = 0;
  unsigned loop_count = 0;
  double saved_cycles = 0;  // An estimate, for all calls.
};

struct VectoriserResult {
  std::map<std::string, VectorisedFunction> functions;  // By name. The linker may still discard them.
  std::vector<std::string> remarks;                     // One for each loop, in source order.
};

VectoriserResult vectorise_loops(llvm::Module& module, const VectoriserOptions& options);

}  // namespace kumiko::compiler
