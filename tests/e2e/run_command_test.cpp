// The options and reports of `kumiko run`.
#include <random>

#include <fmt/core.h>

#include "tests/support/workspace.hpp"

namespace kumiko::test {
namespace {

TEST(Run, ReportsMeasurementOnLeds) {
  const Workspace workspace;
  for (const std::string board : {"virtual", "icebreaker"}) {
    const ProcessResult result =
        workspace.run_on_both_engines({get_source_path("examples/measure.kmk"), "--target", "fpga", "--board", board});
    EXPECT_EQ(result.output, "");
    EXPECT_THAT(result.errors, testing::ContainsRegex("LED 5A at cycle [0-9]+\nLED 03 at cycle [0-9]+\nLED FF at"));
    const nlohmann::json led = workspace.read_json("report.json")["led"];
    ASSERT_EQ(led.size(), 3);
    EXPECT_EQ(led[1]["value"], 3);
    EXPECT_NEAR(led[1]["cycle"].get<double>() - led[0]["cycle"].get<double>(), (3 * 4096) + 100, 40);
  }
}

TEST(Run, ReportsCyclesClockAndProcesses) {
  const Workspace workspace;
  workspace.write_file("a.kmk", "core main { iteration { print(__CLOCK_HZ); } } core idle[2] {}");
  const ProcessResult result =
      workspace.run_kumiko({"run", "a.kmk", "--clock", "32.768 kHz", "--max-cycles", "5000", "--report", "a/r.json"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.output, testing::StartsWith("32768\n"));
  const nlohmann::json report = workspace.read_json("a/r.json");
  EXPECT_EQ(report["status"], "max_cycles");
  EXPECT_EQ(report["cycles"], 5000);
  EXPECT_EQ(report["clock_mhz"], 0.032768);
  EXPECT_EQ(report["processes"][2]["name"], "idle[1]");
  EXPECT_GT(report["processes"][0]["instructions"], 2000);
  EXPECT_LT(report["processes"][0]["instructions"], 5000);
}

TEST(Run, WritesWaveforms) {
  const Workspace workspace;
  const Arguments run = {"run", get_source_path("tests/e2e/language/squares.kmk"), "--wave"};
  EXPECT_EQ(workspace.expect_success(run + Arguments{"波形/a.vcd"}), "total=140\n");
  EXPECT_THAT(workspace.read_file("波形/a.vcd"), HasSubstr("$scope module tile1_worker"));
  EXPECT_THAT(workspace.read_file("波形/a.vcd"), HasSubstr("\n#10000000\n"));
  workspace.expect_success(run + Arguments{"a.fst", "--engine", "rtl"});
  EXPECT_THAT(workspace.read_file("a.fst").substr(0, 400), HasSubstr("fst"));
}

TEST(Run, ShowsProgressOnALongRun) {
  const Workspace workspace;
  workspace.write_file("a.kmk", "core main { initialize { print(\"begun\"); } iteration {} }");
  const ProcessResult result =
      run_process({"timeout", "6", get_binary_path("kumiko"), "run", "a.kmk"}, workspace.get_path());
  EXPECT_EQ(result.output, "begun\n");
  EXPECT_THAT(result.errors, HasSubstr("running: cycle "));
}

TEST(Run, RejectsInvalidCommandLine) {
  const Workspace workspace;
  workspace.write_file("a.kmk", "core main { initialize { print(1); } }");
  const auto expect_option_error = [&](const Arguments& options, const std::string& message) {
    workspace.expect_error(Arguments{"run", "a.kmk"} + options, 2, message);
  };
  expect_option_error({"--board", "nexys"}, "name one of arty, hx8k, icebreaker");
  expect_option_error({"--engine", "spice"}, "--engine");
  expect_option_error({"--clock", "fast"}, "expected a frequency");
  expect_option_error({"--clock", "max"}, "only `kumiko synth`");
  expect_option_error({"--board", "icebreaker", "--clock", "5MHz"}, "the nearest is 12 MHz");
  expect_option_error({"--board", "icebreaker", "--set", "uart.baud=3000000"}, "cannot make 3000000 baud");
  expect_option_error({"--max-cycles", "-1"}, "--max-cycles");
  expect_option_error({"--wave", "a.txt"}, ".fst or .vcd");
  workspace.expect_error({"synth", "a.kmk", "-o", "out"}, 2, "name one with --board");
  workspace.expect_error({}, 2, "subcommand");
}

TEST(Run, ReportsMissingTool) {
  const Workspace workspace;
  workspace.write_file("a.kmk", "core main {}");
  const ProcessResult result = run_process(
      {"env", "PATH=/nowhere", get_binary_path("kumiko"), "run", "a.kmk", "--engine", "rtl"}, workspace.get_path());
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors, HasSubstr("verilator is not installed"));
}

// The timer ticks every 1,000 cycles. The first iteration spans three more ticks, of which one can remain pending.
TEST(Run, CountsAndReportsLostTicks) {
  const Workspace workspace;
  workspace.write_file(
      "a.kmk",
      "core main { i32 n; iteration every 1000 cycles { if (++n == 1) delay(3500); if (n == 3) exit_success(); } }");
  EXPECT_THAT(workspace.run_on_both_engines({"a.kmk"}).errors, HasSubstr("warning: main lost 2 timer ticks"));
  EXPECT_EQ(workspace.read_json("report.json")["processes"][0]["lost_ticks"], 2);
  EXPECT_EQ(workspace.read_json("report.json")["cycles"].get<int>() / 100, 50);
}

// Inline assembly can combine operations and vector shapes that the compiler never emits together.
TEST(Run, VectorAssemblyMatchesOnBothEnginesForAnyShape) {
  std::mt19937 random(1);
  const auto pick_random = [&](const Arguments& choices) { return choices[random() % choices.size()]; };
  std::string lines;
  for (int count = 0; count < 400; ++count) {
    const std::string operation =
        pick_random({"vadd", "vsub", "vmul", "vmin", "vshr", "vsubsat", "vlt", "vxor", "vmove", "vload", "vsplat"});
    std::string shape =
        "vset " + std::to_string(1 + (random() % 24)) + pick_random({", i16", ", u16", ", i32", ", u32"});
    for (const char* option : {", from i8", ", double", ", abs", ", negate", ", saturate u8", ", to i16", ", sum"})
      if (random() % 4 == 0) shape += option;
    const bool has_b = operation != "vmove" && operation != "vload";
    const std::string a = operation == "vsplat" ? "" : pick_random({", v0", ", v1+3"});
    const std::string b = has_b ? operation == "vsplat" ? ", t0" : pick_random({", v4", ", t0"}) : "";
    lines += fmt::format("{}; {} v8{}{}; vread t1; ", shape, operation, a, b);
  }
  const Workspace workspace;
  workspace.write_file(
      "a.kmk",
      "core main { alloc_vector<u32, 64> v; initialize { for (i32 i = 0; i < 64; i++) v[i] = i * 0x9E3779B9;"
      "inline_asm(\"li t0, -77; bs 0, 0, 0; " +
          lines + "\"); } }");
  const ProcessResult result = workspace.run_on_both_engines({"a.kmk", "--set", "cores.main.lanes=2"});
  EXPECT_EQ(result.status, 0) << result.errors;
  workspace.write_file("a.kmk", "core main { initialize { inline_asm(\"vset 4, u8; vdot v0, v1, v2\"); } }");
  workspace.expect_error({"run", "a.kmk"}, 2, "a.kmk:1:37: vdot needs `sum`, and lanes of 16 bits or of i8");
}

TEST(Run, SupportsDelaysBeyondThirtyTwoBits) {
  const Workspace workspace;
  workspace.write_file("a.kmk", "core main { initialize { delay(-5); delay(10_000_000_000); } }");
  workspace.expect_success({"run", "a.kmk", "--report", "report.json"});
  EXPECT_EQ(workspace.read_json("report.json")["cycles"].get<std::int64_t>() / 1000, 10'000'000);
}

TEST(Run, DisassemblesVectorInstructionsInListingAndTrace) {
  const Workspace workspace;
  const Arguments lines = {"vset 8, i32, from u8, double, abs, saturate i16",
                           "bs 1, 0, 1",
                           "vsub v3, v2+5, v1",
                           "vge v0, v1, t0",
                           "vsplat v15, t1",
                           "vset 3, u16, negate, sum",
                           "vmove v0, v4",
                           "vread t2",
                           "vlen t3",
                           "vset 16, i16, dynamic",
                           "bs 0, 0, 0, accumulate, round, shift 15",
                           "vmulhi v1, v2, t0",
                           "vlookup v5, v0, v7",
                           "vgather v6, v0+2, zero"};
  std::string source = "core main { initialize { inline_asm(\"li t3, 3\");";
  for (const std::string& line : lines) source += "inline_asm(\"" + line + "\");";
  workspace.write_file("a.kmk", source + "} }");
  workspace.expect_success({"build", "a.kmk", "-o", "out"});
  workspace.expect_success({"run", "a.kmk", "--trace", "isim.txt"});
  workspace.expect_success({"run", "a.kmk", "--trace", "rtl.txt", "--engine", "rtl"});
  for (const std::string& line : lines) {
    EXPECT_THAT(workspace.read_file("out/firmware/main.lst"), HasSubstr("  " + line + "\n"));
    EXPECT_THAT(workspace.read_file("isim.txt"), HasSubstr("  " + line + " "));
  }
  EXPECT_EQ(workspace.read_file("isim.txt"), workspace.read_file("rtl.txt"));
}

}  // namespace
}  // namespace kumiko::test
