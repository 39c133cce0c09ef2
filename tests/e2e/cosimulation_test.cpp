// The RTL engine must detect a mutation in the Verilog, and report the first divergence from ISIM.
#include "driver/basic/cache_directory.hpp"
#include "driver/design_builder.hpp"
#include "driver/simulation/model_sources.hpp"
#include "sim/engine/engine.hpp"
#include "tests/support/workspace.hpp"

namespace kumiko::test {
namespace {

RunResult run_with_mutation(const std::string& file, const std::string& original, const std::string& replacement) {
  const Workspace workspace;
  workspace.write_file(
      "a.kmk",
      "global { i32 x = 12; }\ncore first {}\ncore second {\n  vector<u8, 40> v = {9};\n  initialize {\n"
      "    x = x / (x - 7);\n    v = v ^ 5;\n    print(v[x]);\n  }\n}\n");
  driver::DesignBuilder builder({.sources = {workspace.get_path() / "a.kmk"}});
  const Design design = builder.build_design(builder.select_clock());
  rtl::ModelSources sources = driver::make_model_sources(design);
  std::string& verilog = sources.verilog.at(file);
  verilog.replace(verilog.find(original), original.size(), replacement);
  RunResult result =
      Engine(design.hardware, design.program, {}, rtl::CosimulationSetup{sources, {driver::get_cache_directory()}})
          .run_to_end();
  EXPECT_EQ(result.status, RunStatus::Mismatch);
  return result;
}

TEST(Cosimulation, ReportsScalarResultMismatch) {
  const RunResult result = run_with_mutation("kumiko_divider.v", "result_o = quotient_q", "result_o = quotient_q + 1");
  EXPECT_THAT(result.message,
              testing::ContainsRegex("a.kmk:6: error: the engines disagree on second in cycle [0-9]+, at `div "));
  EXPECT_THAT(result.message, testing::ContainsRegex("ISIM .* = 0x00000002\n  RTL .* = 0x00000003"));
}

TEST(Cosimulation, ReportsVectorResultMismatch) {
  const RunResult result = run_with_mutation("kumiko_vector_lanes.v", "s4_value_q <= a ^ b", "s4_value_q <= a | b");
  EXPECT_THAT(result.message,
              testing::ContainsRegex("a.kmk:7: error: the engines disagree on second in cycle [0-9]+, at `vxor "));
  EXPECT_THAT(result.message, testing::ContainsRegex("ISIM writes 0x0c .*\n  RTL  writes 0x0d"));
}

TEST(Cosimulation, ReportsRetirementTimingMismatch) {
  EXPECT_THAT(run_with_mutation("kumiko_core.v", "d_interlock = e_late_q &&", "d_interlock =").message,
              HasSubstr("RTL  retires nothing"));
}

TEST(Cosimulation, ReportsOutputMismatch) {
  EXPECT_THAT(
      run_with_mutation("kumiko_device_bus.v", "console_byte_o = data[7:0]", "console_byte_o = ~data[7:0]").message,
      HasSubstr("disagree on the text printed"));
}

}  // namespace
}  // namespace kumiko::test
