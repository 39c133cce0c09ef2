// The benchmark programs must produce the expected checksums within their cycle limits.
#include <fmt/core.h>

#include "tests/support/workspace.hpp"

namespace kumiko::test {
namespace {

struct Workload {
  std::string name;
  unsigned max_cycles;
};

std::string get_first_line(const std::string& text) { return text.substr(0, text.find('\n') + 1); }
double parse_cycle_count(const std::string& output) { return std::stod(output.substr(output.find("cycles=") + 7)); }

class Workloads : public testing::TestWithParam<Workload> {};

TEST_P(Workloads, MatchChecksumOnIcebreaker) {
  const std::string path = get_source_path("tests/benchmarks/" + GetParam().name + ".kmk");
  const std::string source = read_file(path);
  const std::string checksum = get_first_line(source.substr(source.find("//> ") + 4));
  const std::string output = Workspace().run_on_both_engines({path, "--board", "icebreaker"}).output;
  EXPECT_EQ(get_first_line(output), checksum);
  EXPECT_LE(parse_cycle_count(output), GetParam().max_cycles);
  EXPECT_EQ(Workspace().expect_success({"run", path}), checksum);
}
INSTANTIATE_TEST_SUITE_P(Bench, Workloads,
                         testing::Values(Workload{"sobel", 32 * 285}, Workload{"fir", 1024 * 10},
                                         Workload{"dense", 64 * 35}, Workload{"match", 256 * 88},
                                         Workload{"crc", 1024 * 40}, Workload{"sort", 120'000}),
                         [](const auto& info) { return info.param.name; });

class UntunedWorkloads : public testing::TestWithParam<Workload> {};

TEST_P(UntunedWorkloads, MatchNativeCReference) {
  const Workspace workspace;
  const std::string benchmark_path = get_source_path("tests/benchmarks/untuned/" + GetParam().name + ".kmk");
  for (const unsigned scale : {1, 10}) {
    const std::string scale_define = fmt::format("SCALE={}", scale);
    run_tool({"gcc", "-DJOB_" + GetParam().name, "-D" + scale_define,
              get_source_path("tests/benchmarks/untuned/plain.c"), "-o", "host"},
             workspace.get_path());
    const std::string output =
        workspace.expect_success({"run", benchmark_path, "--board", "icebreaker", "-D", scale_define});
    EXPECT_EQ(get_first_line(output), get_first_line(run_tool({workspace.get_path() / "host"})));
    EXPECT_LE(parse_cycle_count(output), scale * GetParam().max_cycles);
  }
}
INSTANTIATE_TEST_SUITE_P(Bench, UntunedWorkloads,
                         testing::Values(Workload{"blend", 2700}, Workload{"median", 2016 * 3},
                                         Workload{"histogram", 4096 * 7}, Workload{"matrix", 384 * 17},
                                         Workload{"grey", 2048}, Workload{"convolve", 256 * 35}),
                         [](const auto& info) { return info.param.name; });

TEST(RowParallelFilter, RunsFourteenTimesAsFastOnSixteenCores) {
  std::vector<std::uint32_t> image(std::size_t{256} * 258);
  std::uint32_t state = 1;
  for (std::uint32_t& pixel : image) pixel = (state = state * 1664525 + 1013904223) >> 16 & 255;
  std::uint32_t hash = 0;
  for (unsigned index = 0; index < 256 * 256; ++index) {
    const auto filter_row = [&](unsigned centre) {
      return image[centre - 1] + (2 * image[centre]) + image[centre + 1];
    };
    hash = hash * 31 + (index % 256 % 255 == 0
                            ? 0
                            : (filter_row(index) + 2 * filter_row(index + 256) + filter_row(index + 512) + 8) >> 4);
  }
  for (const char* const variant : {"VECTORS=0", "SHARED=0"}) {
    const auto measure_cycles = [&](const char* cores) {
      const std::string output = Workspace().expect_success(
          {"run", get_source_path("tests/benchmarks/rows.kmk"), "--target", "fpga", "-D", variant, "-D", cores});
      EXPECT_EQ(get_first_line(output), fmt::format("checksum={:08X}\n", hash));
      return parse_cycle_count(output);
    };
    EXPECT_GE(measure_cycles("CORES=1") / measure_cycles("CORES=16"), 14) << variant;
  }
}

// Operand loads are hoisted and reductions are software-pipelined, but a fault must occur in its source iteration.
TEST(VectorLoops, FaultInExactIteration) {
  const Workspace workspace;
  workspace.write_file("a.kmk", R"(global { i32 far = 1000000; i32 none; }
core main {
  vector<i16, 40> a;
  vector<i16, 32> b;
  initialize {
    i32 start = far, iterations = none, total;
    for (i32 i = 0; i < 40; i++) a[i] = i;
    b = 1;
    for (i32 i = 0; i < iterations; i++) total += dot(a[i : 8], b[start : 8]);
    for (i32 i = 0; i < 4; i++)
      if (i > start) total += dot(a[i : 8], b[start : 8]);
    print(total);
    for (i32 i = 6; i < iterations + 20; i++) print(dot(a[i : 32], b));
  }
})");
  const ProcessResult result = workspace.run_on_both_engines({"a.kmk"});
  EXPECT_EQ(result.output, "0\n688\n720\n752\n");
  EXPECT_THAT(result.errors, HasSubstr("a.kmk:13:"));
  EXPECT_NE(result.status, 0);
}

TEST(VectorLoops, StoreAliasedAccumulatorInEveryIteration) {
  const Workspace workspace;
  workspace.write_file("a.kmk", R"(core main {
  vector<u8, 64> threes;
  vector<i32, 3> seen;
  initialize {
    threes = 3;
    i32 total;
    pointer<i32, 1> p = total.address;
    for (i32 i = 0; i < 3; i++) {
      total += dot(threes[i : 32], threes[0 : 32]);
      seen[i] = (*p)[0];
    }
    print(seen);
  }
})");
  EXPECT_EQ(workspace.expect_success({"run", "a.kmk"}), "288 576 864\n");
}

}  // namespace
}  // namespace kumiko::test
