// The markers in LLVM IR through which lowering, the vectoriser and the unroller communicate.
#pragma once

#include <string_view>

namespace kumiko::compiler {

// In inline assembly, this comment and the encoding in hex follow each vector instruction of the user.
constexpr std::string_view kHandWritten = "# hand-written ";

// The loop implements a reduction of the language, and is not one of the source.
constexpr const char* kReductionLoop = "kumiko.loop.reduction";
// The loop is vector code, or runs only if the guards of its vectorised form fail.
constexpr const char* kVectorisedLoop = "llvm.loop.isvectorized";
constexpr const char* kNoUnrolling = "llvm.loop.unroll.disable";

}  // namespace kumiko::compiler
