// Clocks, bitstreams, area and timing limits, and the generated Verilog under Icarus.
#include <bit>

#include <fmt/core.h>

#include "boards/board_file.hpp"
#include "boards/clock.hpp"
#include "tests/support/workspace.hpp"

namespace kumiko::test {
namespace {

// Uses the DSPs, the divider, SPRAM, a FIFO, shared memory and the vector unit.
constexpr const char* kAllUnitsSource = R"(
  global { i32 x = -123456789; }
  fifo { f: main -> main, u32, depth 8; }
  core main {
    vector<i16, 11> v = {300, -400, 500, 1, 2, 3, 4, 5, 6, 7, -8};
    initialize {
      f.put(x);
      vector<u8, 10> near = saturate<u8>(abs(v[1 : 10] - v[0 : 10]));
      fpga_LED(0x55);
      print(hex(i64(x) * i32(f.get())), " ", hex(x / v[x & 2]), " ", hex(dot(v[1 : 10], i16(near))), ".");
    }
  })";
// 123456789^2; -123456789 / 500; (-400 + 500 + 1) * 255 + (2 + 3 + 4 + 5 + 6 + 7) - 8 * 15; two LEDs are active low.
const std::string all_units_output =
    fmt::format("{:016X} {:08X} {:08X}. LEDs 0110101\n", 15241578750190521, static_cast<std::uint32_t>(-246913), 25662);
const Arguments all_units_options = {
    "a.kmk", "--board", "icebreaker", "--set", "uart.baud=1500000", "--set", "cores.main.data_storage=spram"};

TEST(Icarus, RunsTheGeneratedVerilog) {
  const Workspace workspace;
  workspace.write_file("a.kmk", kAllUnitsSource);
  workspace.expect_success(Arguments{"build", "-o", "out"} + all_units_options);
  EXPECT_EQ(workspace.capture_uart_with_icarus(Arguments{"-g2005"} + workspace.list_verilog_files("out")),
            all_units_output);
}

// Unknown values must not spread from the unused lanes of a word.
TEST(Icarus, RunsBurstsThroughBanksAndAWideFifo) {
  const Workspace workspace;
  workspace.write_file("a.kmk", R"(
    global { vector<u8, 24> table = {0, 0, 0, 5}; }
    fifo { link: sender -> main, u8; }
    core main { vector<u8, 19> bytes; iteration {
      link.get(bytes[1 : 18]);
      table[3 : 19] = bytes;
      print(table[6], " ", table[21]);
      fpga_LED(1);
      exit_success();
    } }
    core sender { initialize { table[18] = 7; link.put(table[1 : 18]); } })");
  workspace.expect_success({"build", "a.kmk", "-o", "out", "--board", "icebreaker", "--set", "uart.baud=1500000",
                            "--set", "shared.banks=2"});
  EXPECT_THAT(workspace.capture_uart_with_icarus(Arguments{"-g2005"} + workspace.list_verilog_files("out")),
              testing::StartsWith("5 7"));
}

// The mock finds no room for a netlist with a mover, and passes any other to nextpnr.
TEST(FullSynthesis, OmitsBurstsIfTheDesignDoesNotFit) {
  const Workspace workspace;
  workspace.write_file("a.kmk", R"(
    global { vector<u8, 70> table = {1, 2, 3}; }
    core main { vector<u8, 64> bytes; initialize { bytes = table[1 : 64]; print(sum(bytes)); } })");
  workspace.mock_tool("nextpnr-ice40", R"(
    case "$*" in *--seed*)
      if grep -qs 'unit.mover' ../synthesis/netlist.json; then echo 'ERROR: Unable to place cell' >&2; exit 1; fi
    esac
    PATH=${PATH#*:} exec nextpnr-ice40 "$@")");
  const ProcessResult result = workspace.run_kumiko({"synth", "a.kmk", "--board", "icebreaker", "-o", "out"});
  ASSERT_EQ(result.status, 0) << result.errors;
  EXPECT_THAT(result.errors, HasSubstr("so it is built without them"));
  EXPECT_THAT(workspace.read_file("out/hardware.json"), testing::Not(HasSubstr("bursts")));
}

TEST(FullSynthesis, NetlistMatchesExpectedOutput) {
  const Workspace workspace;
  workspace.write_file("a.kmk", kAllUnitsSource);
  const std::string output = workspace.expect_success(Arguments{"run", "--engine", "netlist"} + all_units_options);
  EXPECT_EQ(output, all_units_output.substr(0, all_units_output.find('.')) + ".\n");
}

TEST(FullSynthesis, UsesEveryDsp) {
  const Workspace workspace;
  workspace.write_file("a.kmk", kAllUnitsSource);
  workspace.expect_success(Arguments{"synth", "--seeds", "1", "-o", "out"} + all_units_options);
  EXPECT_EQ(workspace.read_json("out/report.json")["resources"]["dsp"]["used"], 8);
}

Arguments make_scalar_core_command(const std::string& board, const std::string& clock) {
  return {"synth",        get_source_path("tests/benchmarks/scalar_core.kmk"),
          "--board",      board,
          "--clock",      clock,
          "--max-cycles", "5000",
          "--set",        "display.present=false",
          "--set",        "cores.main.code_bytes=2048",
          "--set",        "cores.main.data_bytes=2048",
          "-o",           "out"};
}

TEST(FullSynthesis, ScalarCoreMeetsAreaAndTimingLimits) {
  const Workspace workspace;
  workspace.expect_success(make_scalar_core_command("icebreaker", "28.5MHz"));
  const nlohmann::json core = workspace.read_json("out/hardware.json")["cores"]["main"];
  EXPECT_TRUE(core["multiplier_high"] == true && core["divider"] == true);
  const nlohmann::json report = workspace.read_json("out/report.json");
  EXPECT_EQ(report["clock_mhz"], 28.5);
  EXPECT_GE(report["fmax_mhz"], 28.5);
  EXPECT_LE(report["resources"]["logic"]["used"], 1800);
  EXPECT_EQ(report["resources"]["logic"]["available"], 5280);
}

TEST(FullSynthesis, TimingFailureLeavesNoOutputDirectory) {
  const Workspace workspace;
  const ProcessResult result =
      workspace.run_kumiko(make_scalar_core_command("hx8k", "200MHz") + Arguments{"--seeds", "1"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors, testing::ContainsRegex(
                                 "timing missed: .*\n  the slowest path runs from .+ to .+\n  use --clock [0-9.]+MHz"));
  EXPECT_FALSE(workspace.has_file("out"));
}

TEST(Synthesis, RejectsOversizedOrFaultingDesign) {
  const Workspace workspace;
  workspace.expect_error({"synth", get_source_path("tests/e2e/language/primes.kmk"), "-D", "WORKERS=63", "--board",
                          "icebreaker", "-o", "out"},
                         1, "RAM blocks, and the chip has 30");
  workspace.expect_error({"synth", get_source_path("tests/benchmarks/dense.kmk"), "--board", "hx8k", "-o", "out"}, 1,
                         "main's variables and stack");
  workspace.expect_error(
      {"synth", get_source_path("tests/e2e/language/fault_slice.kmk"), "--board", "hx8k", "-o", "out"}, 1,
      "nothing was synthesised");
  EXPECT_FALSE(workspace.has_file("out"));
}

TEST(FullSynthesis, ReportsLogicOverutilisation) {
  Workspace().expect_error({"synth", get_source_path("tests/e2e/language/vectors.kmk"), "--board", "hx8k", "--set",
                            "cores.main.lanes=2", "-o", "out"},
                           1, "does not fit hx8k");
}

TEST(FullSynthesis, ReportsRamOverutilisationFromYosys) {
  const Workspace workspace;
  workspace.write_file("a.kmk", R"(core main {
    vector<u32, 8000> large;
    initialize { u32 at; read_PerfCounter(at); large[at % 4096] = at; fpga_LED(large[at % 512]); }
  })");
  workspace.expect_error({"synth", "a.kmk", "--board", "s3starter", "--max-cycles", "1000", "-o", "out"}, 1,
                         "RAM blocks, and the chip has 12. Use fewer cores, smaller vectors");
}

TEST(FullSynthesis, SobelTakesUnderAMillisecondAtTheFastestClock) {
  const Workspace workspace;
  const std::string output = workspace.expect_success(
      {"synth", get_source_path("tests/benchmarks/sobel.kmk"), "--board", "icebreaker", "--clock", "max", "-o", "out"});
  ASSERT_THAT(output, testing::StartsWith("checksum=C042E04E\ncycles="));
  const nlohmann::json report = workspace.read_json("out/report.json");
  const double mhz = report["clock_mhz"];
  EXPECT_LE(mhz, report["fmax_mhz"].get<double>());
  EXPECT_LE(std::stod(output.substr(output.rfind('=') + 1)) / mhz, 1000);
  EXPECT_GT(report["resources"]["spram"]["used"], 0);
}

TEST(Clocks, MatchIcepllSettings) {
  const Board board = load_board("icebreaker");
  for (const int mhz : {17, 24, 25, 30, 48, 75, 100, 200}) {
    const Clock clock = choose_clock(board, fmt::format("{}MHz", mhz));
    const std::string expected = run_tool({"icepll", "-i", "12", "-o", std::to_string(mhz)});
    const PllSettings pll = clock.pll.value_or(PllSettings{});
    EXPECT_THAT(expected, testing::ContainsRegex(fmt::format("{:.3f} MHz .achieved", clock.get_mhz())));
    EXPECT_THAT(expected, testing::ContainsRegex(fmt::format(
                              "DIVR: +{} .*\nDIVF: +{} .*\nDIVQ: +{} .*\n\nFILTER_RANGE: {} ", pll.divide_in - 1,
                              pll.multiply - 1, std::countr_zero(pll.divide_out), pll.filter_range)));
  }
  EXPECT_FALSE(choose_clock(board, "12").pll);
}

}  // namespace
}  // namespace kumiko::test
