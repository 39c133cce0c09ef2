// Bursts: random traffic through FIFOs and shared memory, their throughput, and the hardware that they get.
#include <random>
#include <regex>

#include <fmt/format.h>

#include "tests/support/workspace.hpp"

namespace kumiko::test {
namespace {

struct RelayCase {
  std::string item_type;
  int min_item;
  int max_item;
  std::vector<std::string> settings;
  int seed_count;
};

void PrintTo(const RelayCase& relay_case, std::ostream* stream) {  // NOLINT(readability-identifier-naming)
  *stream << fmt::format("{} {}", relay_case.item_type, fmt::join(relay_case.settings, " "));
}

class BurstTraffic : public testing::TestWithParam<RelayCase> {};

TEST_P(BurstTraffic, RelaysEveryItemInOrderOnBothEngines) {
  constexpr int kItemCount = 4 * 300;
  const RelayCase& relay_case = GetParam();
  const Workspace workspace;
  workspace.write_file("relay.kmk", std::regex_replace(read_file(get_source_path("tests/e2e/bursts/relay.kmk")),
                                                       std::regex("\\bItem\\b"), relay_case.item_type));
  Arguments arguments = {"relay.kmk", "--target", "fpga", "--in", "input=input.txt", "--out", "output=output.txt"};
  for (const std::string& setting : relay_case.settings) arguments.insert(arguments.end(), {"--set", setting});
  for (int seed = 0; seed < relay_case.seed_count; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::string items;
    for (int index = 0; index < kItemCount; ++index)
      items += fmt::format("{}\n", std::uniform_int_distribution(relay_case.min_item, relay_case.max_item)(random));
    workspace.write_file("input.txt", items);
    const ProcessResult result =
        workspace.run_on_both_engines(arguments + Arguments{"-D", fmt::format("SEED={}", seed)});
    ASSERT_EQ(result.status, 0) << result.errors;
    ASSERT_TRUE(workspace.read_file("output.txt") == items);
  }
}

std::vector<RelayCase> list_quick_cases() {
  return {{"u8", 0, 255, {"cores.*.lanes=2", "fifos.links.depth=11"}, 4},
          {"i12",
           -2048,
           2047,
           {"cores.*.lanes=4", "cores.relay[0].lanes=1", "cores.relay[1].dma=shared_port", "shared.banks=1",
            "fifos.input.depth=1", "fifos.output.depth=5", "cores.*.counters=true", "fifos.*.counters=true"},
           3}};
}

std::vector<RelayCase> list_full_cases() {
  std::vector<RelayCase> cases;
  for (const RelayCase& item : {RelayCase{"u8", 0, 255},
                                {"i12", -2048, 2047},
                                {"u16", 0, 65535},
                                {"i32", -2'000'000'000, 2'000'000'000},
                                {"i64", -2'000'000'000, 2'000'000'000}}) {
    for (const std::vector<std::string>& settings : std::vector<std::vector<std::string>>{
             {},
             {"cores.*.lanes=1", "fifos.*.depth=1", "cores.*.counters=true"},
             {"cores.*.lanes=2", "cores.relay[1].lanes=8", "fifos.*.depth=21", "cores.relay[1].dma=shared_port"},
             {"cores.*.lanes=2", "cores.relay[2].burst_bytes=0", "shared.banks=1", "fifos.*.counters=true"}})
      cases.push_back({item.item_type, item.min_item, item.max_item, settings, 12});
  }
  return cases;
}
INSTANTIATE_TEST_SUITE_P(Quick, BurstTraffic, testing::ValuesIn(list_quick_cases()));
INSTANTIATE_TEST_SUITE_P(Full, BurstTraffic, testing::ValuesIn(list_full_cases()));

// Returns the number that a program prints first, on ISIM with vector units of 8 bytes.
unsigned measure_cycles(const Workspace& workspace, const std::string& source) {
  workspace.write_file("a.kmk", source);
  return static_cast<unsigned>(
      std::stoul(workspace.expect_success({"run", "a.kmk", "--target", "fpga", "--set", "cores.*.lanes=2"})));
}

TEST(BurstThroughput, SendsVectorsAtEightyPercentOfTheDatapath) {
  const unsigned cycles = measure_cycles(Workspace(), R"(
    fifo { link: sender -> receiver, u8; }
    core sender { vector<u8, 257> v; iteration { for (u32 i = 0; i < 100; i++) link.put(v[1 : 256]); delay(1000); exit_success(); } }
    core receiver { vector<u8, 256> v; initialize {
      u32 start, end;
      link.get(v);
      read_PerfCounter(start);
      for (u32 i = 0; i < 99; i++) link.get(v);
      read_PerfCounter(end);
      print(end - start);
    } })");
  EXPECT_LE(cycles, 99 * (256 / 8) * 100 / 80);
}

TEST(BurstThroughput, CopiesAtTheFullRateWhileOtherCoresDoTheSame) {
  const unsigned cycles = measure_cycles(Workspace(), R"(
    global { vector<u8, 4100> source; }
    core copier[4] { vector<u8, 4096> copy; initialize {
      u32 start, end;
      for (u32 i = 0; i < 3; i++) {
        read_PerfCounter(start);
        copy = source[__index + 1 : 4096];
        read_PerfCounter(end);
      }
      if (__index == 1) print(end - start);
    } })");
  EXPECT_LE(cycles, (4096 / 8) + 20);
}

constexpr const char* kVectorPipe = R"(
  fifo { derived: first -> second, u8; stated: first -> second, u16, depth 3; scalar: first -> second, u8; }
  core first { vector<u8, 100> a; vector<u16, 40> b; iteration {
    a[7] = 9; derived.put(a); stated.put(b); scalar.put(1); delay(1000); exit_success(); } }
  core second { vector<u8, 100> a; vector<u16, 40> b; initialize {
    derived.get(a); stated.get(b); print(a[7] + scalar.get()); } })";

TEST(BurstSizing, DerivesOnlyTheDepthsThatAreNotStated) {
  const Workspace workspace;
  workspace.write_file("a.kmk", kVectorPipe);
  workspace.expect_success({"build", "a.kmk", "--set", "cores.*.lanes=2", "-o", "out"});
  const nlohmann::json fifos = workspace.read_json("out/hardware.json")["fifos"];
  EXPECT_EQ(fifos["derived"]["depth"], 200);
  EXPECT_EQ(fifos["derived"]["lanes"], 8);
  EXPECT_EQ(fifos["stated"]["depth"], 3);
  EXPECT_EQ(fifos["stated"]["lanes"], 2);
  EXPECT_EQ(fifos["scalar"]["depth"], 2);
  EXPECT_FALSE(fifos["scalar"].contains("lanes"));
  workspace.expect_clean_verilog("out");
}

TEST(BurstSizing, OmitsAllBurstHardwareOnRequest) {
  const Workspace workspace;
  workspace.write_file("a.kmk", kVectorPipe);
  const Arguments program = {"a.kmk", "--set", "cores.*.burst_bytes=0"};
  EXPECT_EQ(workspace.expect_success(Arguments{"run"} + program), "10\n");
  workspace.expect_success(Arguments{"build", "-o", "out"} + program);
  EXPECT_THAT(workspace.read_file("out/hardware.json"), testing::Not(HasSubstr("bursts")));
  EXPECT_EQ(workspace.read_json("out/hardware.json")["fifos"]["derived"]["depth"], 2);
}

// A process that owns its pins takes no slot from the others, and waits for none.
TEST(DirectPorts, MakeTheTimingOfPinsIndependentOfOtherProcesses) {
  const Workspace workspace;
  workspace.write_file("a.kmk", R"(
    parameter TALKERS = 0;
    register pin: main, u4, pins "a";
    core main { initialize {
      u32 start, end;
      read_PerfCounter(start);
      for (u32 i = 0; i < 50; i++) pin += 3;
      read_PerfCounter(end);
      print(end - start, " ", pin);
    } }
    core talker[TALKERS] { initialize { fpga_LED(__index); } })");
  const std::string alone = workspace.expect_success({"run", "a.kmk", "--target", "fpga"});
  EXPECT_THAT(alone, testing::EndsWith(" 6\n"));
  EXPECT_EQ(workspace.run_on_both_engines({"a.kmk", "--target", "fpga", "-D", "TALKERS=2"}).output, alone);
}

}  // namespace
}  // namespace kumiko::test
