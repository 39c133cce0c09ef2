// Random C loops must print what the host's compiler makes of them, at every datapath width.
#include <array>
#include <regex>

#include <fmt/core.h>

#include "tests/e2e/random/c_loops.hpp"
#include "tests/support/workspace.hpp"

namespace kumiko::test {
namespace {

// Returns the number of loops that were vectorised.
std::ptrdiff_t check_c_loops(std::uint32_t seed, unsigned loop_count, const Arguments& options) {
  SCOPED_TRACE(fmt::format("seed {}, {} loops, {}", seed, loop_count, testing::PrintToString(options)));
  const Workspace workspace;
  workspace.write_file("loops.c", generate_c_loops(seed, loop_count));
  run_tool({"gcc", "-w", "loops.c", "-o", "host"}, workspace.get_path());
  const ProcessResult result = workspace.run_kumiko(Arguments{"run", "loops.c", "--explain-vectorization"} + options);
  EXPECT_EQ(result.status, 0) << result.errors;
  EXPECT_EQ(result.output, run_tool({workspace.get_path() / "host"}));
  const std::regex remark(": vectorised:");
  return std::distance(std::sregex_iterator(result.errors.begin(), result.errors.end(), remark), {});
}

Arguments select_lanes(std::uint32_t seed) {
  return {"--set", fmt::format("cores.*.lanes={}", 1U << ((seed + 1) % 4))};
}

class RandomCLoops : public testing::TestWithParam<std::uint32_t> {};

// The RTL engine also compares every instruction and every vector write with ISIM.
TEST_P(RandomCLoops, MatchHostOnRtl) {
  const unsigned loop_count = GetParam() == 0 ? 40 : 100;
  EXPECT_GT(check_c_loops(GetParam(), loop_count, select_lanes(GetParam()) + Arguments{"--engine", "rtl"}),
            loop_count / 3);
}

TEST_P(RandomCLoops, MatchHostOnIsim) {
  for (std::uint32_t seed = 1000 + (3 * GetParam()); seed < 1003 + (3 * GetParam()); ++seed)
    EXPECT_GT(check_c_loops(seed, 30, select_lanes(seed) + Arguments{"--translate", seed % 3 == 0 ? "all" : "hot"}),
              10);
}

// This board has too few DSP blocks for 32-bit products, and too few logic cells for many features at once.
TEST_P(RandomCLoops, MatchHostOnIcebreaker) {
  std::ptrdiff_t vectorised_count = 0;
  for (std::uint32_t seed = 2000 + (6 * GetParam()); seed < 2006 + (6 * GetParam()); ++seed)
    vectorised_count += check_c_loops(seed, 2, {"--board", "icebreaker"});
  EXPECT_GT(vectorised_count, 0);
}

INSTANTIATE_TEST_SUITE_P(Quick, RandomCLoops, testing::Range(0U, 1U));
INSTANTIATE_TEST_SUITE_P(Full, RandomCLoops, testing::Range(1U, 51U));

}  // namespace
}  // namespace kumiko::test
