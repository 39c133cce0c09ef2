// The auto-vectoriser's remarks, guards and cost model, as users see them.
#include "tests/support/workspace.hpp"

namespace kumiko::test {
namespace {

constexpr const char* kScaleSource = R"(#include <kumiko.h>
#include <stdio.h>
KUMIKO_SHARED int16_t remote[400];
int16_t local[400];
__attribute__((noinline)) void scale(int16_t* to, const int16_t* from, int count) {
  for (int i = 0; i < count; i++) to[i] = (int16_t)(from[i] * 3 + 1);
}
int main(void) {
  scale(local, local, 400);
  scale(local + 1, local, 5);
  scale(local + 101, local + 100, 299);
  scale(remote, local, 400);
  printf("%d %d %d\n", local[5], local[104], remote[1]);
}
)";

TEST(Vectoriser, FallsBackForOverlapAndSharedMemory) {
  const Workspace workspace;
  workspace.write_file("a.c", kScaleSource);
  const ProcessResult result = workspace.run_kumiko({"run", "a.c", "--explain-vectorization"});
  EXPECT_EQ(result.output, "364 121 13\n");
  EXPECT_THAT(result.errors, HasSubstr("a.c:6:3: vectorised: "));
}

TEST(Vectoriser, CanBeSwitchedOff) {
  const Workspace workspace;
  workspace.write_file("a.c", kScaleSource);
  workspace.expect_success({"build", "a.c", "-o", "on"});
  workspace.expect_success({"build", "a.c", "--no-vectorization", "-o", "off"});
  EXPECT_GT(workspace.read_json("on/hardware.json")["cores"]["main"]["lanes"], 0);
  EXPECT_EQ(workspace.read_json("off/hardware.json")["cores"]["main"]["lanes"], 0);
}

TEST(Vectoriser, NamesWhatPreventsIt) {
  const Workspace workspace;
  workspace.write_file("a.c", R"(#include <stdio.h>
int a[999], b[999];
float f[999];
int main(void) {
  for (int i = 1; i < 999; i++) a[i] = a[i - 1] * 3 + b[i];
  for (int i = 0; i < 999; i++) f[i] = f[i] * 3;
  for (int i = 0; i < 999 && a[i] < 7; i++) b[i] = 1;
  for (int i = 0; i < 999; i++) putchar(b[i]);
  for (int i = 0; i < 12; i++) a[i] += b[i];
})");
  const std::string remarks = workspace.run_kumiko({"build", "a.c", "-o", "out", "--explain-vectorization"}).errors;
  for (const char* remark :
       {"a.c:5:3: not vectorised: each iteration needs a result of the previous one",
        "a.c:6:3: not vectorised: it uses floating point", "a.c:7:3: not vectorised: it may end early",
        "a.c:8:3: not vectorised: it calls `", "a.c:9:3: not vectorised: the "})
    EXPECT_THAT(remarks, HasSubstr(remark));
  EXPECT_EQ(workspace.read_json("out/hardware.json")["cores"]["main"]["lanes"], 0);
}

TEST(Vectoriser, FaultsInTheIterationThatIsOutOfRange) {
  const Workspace workspace;
  workspace.write_file("a.kmk", R"(global { i32 count = 300; }
core main {
  vector<u8, 300> a, b;
  initialize {
    for (i32 shift = 0; shift < 2; shift++) {
      i32 n = count;
      for (i32 i = 0; i < n; i++) a[i] = b[i + shift] + 2;
      print(a[299]);
    }
  }
})");
  const ProcessResult result = workspace.run_kumiko({"run", "a.kmk", "--explain-vectorization"});
  EXPECT_EQ(result.output, "2\n");
  EXPECT_THAT(result.errors, HasSubstr("a.kmk:7:7: vectorised: "));
  EXPECT_THAT(result.errors, HasSubstr("the index 300 is out of range for b"));
}

// The chip's block RAM cannot hold the vector registers beside this much code.
TEST(Vectoriser, NeverStopsADesignFromFitting) {
  const Workspace workspace;
  workspace.write_file("a.c", R"(#include <kumiko.h>
uint8_t a[1024];
int main(void) {
  __asm__ volatile(".rept 2400; nop; .endr" ::: "memory");
  for (int i = 0; i < 1024; i++) a[i] += 5;
  __asm__ volatile("" ::: "memory");
  fpga_LED(a[7]);
})");
  const ProcessResult result =
      workspace.run_kumiko({"build", "a.c", "-o", "out", "--board", "icebreaker", "--explain-vectorization"});
  EXPECT_THAT(result.errors, HasSubstr("would not fit the board"));
  EXPECT_THAT(result.errors, testing::Not(HasSubstr("warning")));
}

struct LoopBenchmark {
  std::string name;
  unsigned max_cycles;
};

class LoopBenchmarks : public testing::TestWithParam<LoopBenchmark> {};

TEST_P(LoopBenchmarks, MatchHostWithinCycleLimit) {
  const Workspace workspace;
  const std::string source = get_source_path("tests/benchmarks/loops.c");
  const std::string job = "JOB=" + GetParam().name;
  run_tool({"gcc", "-D" + job, source, "-o", "host"}, workspace.get_path());
  const std::string expected = run_tool({workspace.get_path() / "host"});
  const std::string output = workspace.expect_success({"run", source, "-D", job, "--board", "icebreaker"});
  const std::size_t cycles_start = expected.find("cycles=") + 7;
  EXPECT_EQ(output.substr(0, cycles_start), expected.substr(0, cycles_start));
  EXPECT_LE(std::stoul(output.substr(cycles_start)), GetParam().max_cycles);
}
INSTANTIATE_TEST_SUITE_P(Bench, LoopBenchmarks,
                         testing::ValuesIn(std::vector<LoopBenchmark>{{"gain", 1200},
                                                                      {"mix", 1700},
                                                                      {"downmix", 1450},
                                                                      {"level", 3200},
                                                                      {"convolution", 4600},
                                                                      {"matrix", 7000},
                                                                      {"grey", 3600},
                                                                      {"blend", 3300},
                                                                      {"threshold", 2400},
                                                                      {"blur", 5600},
                                                                      {"sharpen", 2900},
                                                                      {"motion", 1200},
                                                                      {"curve", 2800},
                                                                      {"complex", 6600}}),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace kumiko::test
