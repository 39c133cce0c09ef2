// The DMA engine: comparison with memcpy, throughput, and the faults of DMA transfers and non-local jumps.
#include <cstring>
#include <random>

#include <fmt/format.h>

#include "tests/support/workspace.hpp"

namespace kumiko::test {
namespace {

constexpr unsigned kDmaBufferBytes = 700;

// `mover` executes the host's DMA commands while it uses its memory, vector unit and the bus. `bystander` adds bus
// traffic.
constexpr const char* kDmaMoverSource = R"(
  parameter BYSTANDERS = 0;
  global { vector<u8, 700> far; u32 contended; pointer gate; }
  fifo { orders: host -> mover, u32; results: mover -> host, u8; }
  core mover {
    vector<u8, 700 + 700> near;
    vector<u16, 90> noise;
    vector<dma_list<6>, 4> lists;
    initialize { for (u32 i = 0; i < 700; i++) { near[i] = i * 7; far[i] = i ^ i >> 3; } }
    iteration {
      for (u32 slot = 0; orders.more(); slot = slot + 1 & 3) {
        u32 kind = orders.get(), start = orders.get(), count = orders.get(), tag = orders.get(), pauses = 0;
        for (u32 i = 0; i < count; i++) {
          u32 offset = orders.get(), size = orders.get(), notify = orders.get();
          lists[slot].set(i, far.address + offset, size, notify);
          pauses += notify;
          if (kind == 0) dma_get(near[start : 700], far.address + offset, size, tag);
          if (kind == 1) dma_put(near[start : 700], far.address + offset, size, tag);
        }
        if (kind == 2) dma_get_list(near[start : 700], lists[slot], count, tag);
        if (kind == 3) dma_put_list(near[start : 700], lists[slot], count, tag);
        for (; kind >= 2 && pauses > 0; pauses--) { dma_wait_stall(tag); dma_resume(tag); }
        noise[tag : 50] = noise[start & 31 : 50] * 3 + 1;
        noise[tag] += contended++;
        if (BYSTANDERS > 0 && (tag & 3) == 0) waitSem(gate, 1);
        if (slot == 3) dma_wait(-1);
      }
      dma_wait(-1);
      results.put(near[0 : 700]);
      results.put(far);
      exit_success();
    }
  }
  core bystander[BYSTANDERS] { iteration { delay(400 + (contended & 63)); signalSem(gate, 1); } })";

struct DmaScenario {
  std::string command_text;
  std::string expected_results;
};

DmaScenario generate_dma_scenario(std::uint32_t seed) {
  std::mt19937 random(seed);
  const auto draw_below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
  std::string local_memory(kDmaBufferBytes, 0);
  std::string shared_memory(kDmaBufferBytes, 0);
  for (unsigned index = 0; index < kDmaBufferBytes; ++index) {
    local_memory[index] = static_cast<char>(index * 7);
    shared_memory[index] = static_cast<char>(index ^ index >> 3);
  }
  std::string command_text;
  for (int command_index = 0; command_index < 60; ++command_index) {
    const unsigned kind = draw_below(4);
    const unsigned count = kind < 2 ? 1 : draw_below(7);
    unsigned local_offset = draw_below(kDmaBufferBytes / 2);
    command_text += fmt::format("{} {} {} {}\n", kind, local_offset, count, draw_below(32));
    for (unsigned element = 0; element < count; ++element) {
      const unsigned size =
          std::min(draw_below(2) == 0 ? draw_below(10) : draw_below(200), kDmaBufferBytes - local_offset);
      const unsigned offset = draw_below(kDmaBufferBytes - size + 1);
      command_text += fmt::format("{} {} {}\n", offset, size, draw_below(5) == 0 ? 1 : 0);
      std::memcpy(kind % 2 == 0 ? &local_memory[local_offset] : &shared_memory[offset],
                  kind % 2 == 0 ? &shared_memory[offset] : &local_memory[local_offset], size);
      local_offset += size;
    }
  }
  return {command_text, local_memory + shared_memory};
}

class Dma : public testing::TestWithParam<std::tuple<std::string, int, std::uint32_t>> {};

TEST_P(Dma, MatchesMemcpy) {
  const auto& [port, bystander_count, batch] = GetParam();
  const Workspace workspace;
  workspace.write_file("a.kmk", kDmaMoverSource);
  for (std::uint32_t seed = 8 * batch; seed < 8 * (batch + 1); ++seed) {
    SCOPED_TRACE(seed);
    const DmaScenario scenario = generate_dma_scenario(seed);
    workspace.write_file("orders.txt", scenario.command_text);
    const ProcessResult run = workspace.run_on_both_engines(
        {"a.kmk", "--in", "orders=orders.txt", "--out", "results=results.bin", "--counters", "--set",
         "cores.mover.dma=" + port, "--set", "cores.*.lanes=2", "-D", fmt::format("BYSTANDERS={}", bystander_count)});
    ASSERT_EQ(run.status, 0) << run.errors;
    ASSERT_TRUE(workspace.read_file("results.bin") == scenario.expected_results);
  }
}
INSTANTIATE_TEST_SUITE_P(Quick, Dma,
                         testing::Values(Dma::ParamType("own_port", 0, 0), Dma::ParamType("shared_port", 0, 1),
                                         Dma::ParamType("shared_port", 1, 2)));
INSTANTIATE_TEST_SUITE_P(Full, Dma,
                         testing::Combine(testing::Values("own_port", "shared_port"), testing::Range(0, 3),
                                          testing::Range(3U, 10U)));

// Each row of the two transfers is checked by the addresses that its bytes come from.
TEST(DmaRows, GatherAndScatterWithAnyStride) {
  const Workspace workspace;
  workspace.write_file("a.kmk", R"(
    global { vector<u8, 250> far, copy; }
    fifo { shapes: host -> main, u8; results: main -> host, u8; }
    core main {
      vector<u8, 250> near;
      initialize { for (u32 i = 0; i < 250; i++) far[i] = i + 1; }
      iteration {
        u32 start;
        with (shapes) start = shapes;
        u32 row_bytes = shapes.get(), rows = shapes.get(), stride = shapes.get();
        near = 0;
        copy = 0;
        dma_get_2d(near[3 : 247], far.address + start, row_bytes, rows, stride, 0);
        dma_put_2d(near[3 : 247], copy.address + start, row_bytes, rows, stride, 1);
        dma_wait(3);
        results.put(near);
        results.put(copy);
      }
    })");
  std::mt19937 random(1);
  std::string shapes;
  std::string expected;
  for (int shape_index = 0; shape_index < 60; ++shape_index) {
    const unsigned start = random() % 20;
    const unsigned row_bytes = random() % 30;
    const unsigned row_count = random() % 7;
    const unsigned stride = random() % 40;
    shapes += fmt::format("{} {} {} {}\n", start, row_bytes, row_count, stride);
    std::string near(250, 0);
    std::string copy(250, 0);
    for (unsigned index = 0; index < row_count * row_bytes; ++index) {
      const unsigned offset = start + (index / row_bytes * stride) + (index % row_bytes);
      near[3 + index] = copy[offset] = static_cast<char>(offset + 1);
    }
    expected += near + copy;
  }
  workspace.write_file("shapes.txt", shapes);
  const ProcessResult run = workspace.run_on_both_engines(
      {"a.kmk", "--in", "shapes=shapes.txt", "--out", "results=results.bin", "--set", "cores.*.lanes=2"});
  ASSERT_EQ(run.status, 0) << run.errors;
  EXPECT_TRUE(workspace.read_file("results.bin") == expected);
}

TEST(DmaRows, AreAvailableInC) {
  const Workspace workspace;
  workspace.write_file("a.c", R"(
    #include <kumiko.h>
    #include <stdio.h>
    KUMIKO_SHARED char far[] = "abc.def.ghi.";
    int main(void) {
      static char near[7], all[13];
      dma_get_2d(near, far + 1, 2, 3, 4, 0);
      dma_put_2d(near, far + 3, 1, 3, 4, 0);
      dma_get(all, far, 12, 0);
      dma_wait(1);
      printf("%s %s\n", near, all);
    })");
  EXPECT_EQ(workspace.expect_success({"run", "a.c"}), "bcefhi abcbdefcghie\n");
}

// The port transfers one word per cycle. The cycle count includes the call overhead.
TEST(DmaThroughput, ReachesNinetyPercentOfPortBandwidthWhileCoreComputes) {
  const Workspace workspace;
  workspace.write_file("a.kmk", R"(
    parameter MEMORY = 1;
    global { vector<u32, 2048> far; }
    core main {
      vector<u32, 2048> near;
      vector<u16, 256> work;
      u32 mixed = 1;
      initialize {
        for (u32 puts = 0; puts < 2; puts++) {
          u32 start, now, x = mixed;
          read_PerfCounter(start);
          if (puts) dma_put(near, far.address, far.size, 0);
          else dma_get(near, far.address, far.size, 0);
          if (MEMORY) for (u32 i = 0; i < 8; i++) work += work[i];
          else for (u32 i = 0; i < 200; i++) x = (x ^ x >> 3) + i;
          mixed = x;
          dma_wait(1);
          read_PerfCounter(now);
          print(now - start <= 2048 * 10 / 9);
        }
      }
    })");
  EXPECT_EQ(workspace.expect_success({"run", "a.kmk", "--target", "fpga", "--set", "cores.main.burst_bytes=4"}),
            "1\n1\n");
  EXPECT_EQ(workspace.expect_success({"run", "a.kmk", "--board", "icebreaker", "-D", "MEMORY=0"}), "1\n1\n");
}

TEST(Faults, DmaAndJumpFaultsReportLineNumber) {
  const Workspace workspace;
  for (const auto& [code, message] : std::vector<std::pair<std::string, std::string>>{
           {"dma_get(near, far.address, 9, 0);", "9 bytes reaches outside its variable"},
           {"dma_put(near, far.address + 9, 8, 0);", "0x30000009, reaches outside shared memory"},
           {"dma_put(near, far.address - 1, 1, 0);", "0x2fffffff, reaches outside shared memory"},
           {"dma_put(near, near.address, 1, 0);", "reaches outside shared memory"},
           {"dma_get(near, far.address, -1, 0);", "outside its variable"},
           {"dma_get(near, far.address, u64(1) << 32, 0);", "outside its variable"},
           {"dma_get(near, far.address, 1, 32);", "the DMA tag 32 is not from 0 to 31"},
           {"pass_by_name(far[0 : 8]);", "the local side of a DMA transfer cannot be at 0x30000000"},
           {"list.set(0, far.address, 8); list.set(1, far.address, 1); dma_put_list(near, list, 2, 0);",
            "element 1 of this DMA list reaches outside its variable"},
           {"list.set(0, far.address, 4); list.set(1, far.address, -1, true); dma_get_list(near, list, 2, 0);",
            "element 1 of"},
           {"dma_get_list(near, list, 3, 0);", "the count 3 is more than"},
           {"list.set(0, 0, 0, true); dma_get_list(near, list, 2, 0); list.set(1, 4, 4); dma_resume(0);",
            "0x00000004, reaches outside"},
           {"list.set(0, 0, 0, true); dma_get_list(near, list, 1, 0); dma_get_list(near, list, 1, 0);",
            "not yet resumed"},
           {"list.set(0, 0, 0, true); dma_get_list(near, list, 1, 0); dma_wait(1);", "nothing calls dma_resume"},
           {"dma_get_2d(near, far.address, 3, 3, 4, 0);", "9 bytes reaches outside its variable"},
           {"dma_get_2d(near, far.address, 0x10000, 0x10000, 0, 0);", "outside its variable"},
           {"dma_put_2d(near, far.address + 1, 2, 3, 7, 0);", "0x30000001, reaches outside shared memory"},
           {"dma_put_2d(near, far.address, 1, 3, 0x80000000, 0);", "reaches outside shared memory"},
           {"list.set(0, -4, 8); dma_get_list(near, list, 1, 0);", "0xfffffffc, reaches outside shared memory"},
           {"list.set(0, far.address, 4); list.set(1, far.address + 13, 4); dma_get_list(near, list, 2, 0);",
            "0x3000000d, reaches outside shared memory"},
           {"dma_wait_stall(3);", "the DMA tag 3 has no list with `notify`"},
           {"resume();", "this is none"},
           {"make_process(s, nothing); resume(s);", "this coroutine cannot be resumed"},
           {"make_process(s, again);", "on a stack that is running"},
           {"longjmp(context, 1);", "no setjmp has filled"},
           {"mark(); longjmp(context, 1);", "whose function has returned"},
           {"make_process(s, mark_and_pause); longjmp(context, 1);", "into a coroutine that is not running"}}) {
    workspace.write_file(
        "a.kmk",
        "global { vector<u8, 16> far; }\ncore main { vector<u8, 8> near; dma_list<2> list; stack<256> s; "
        "jmp_buf context; void nothing() {} void mark() { setjmp(context); }\n"
        "void pass_by_name(byName vector<u8, 8> v) { dma_get(v, far.address, 1, 0); } "
        "void again() { make_process(s, nothing); } void mark_and_pause() { setjmp(context); resume(); } "
        "initialize { " +
            code + " } }");
    const ProcessResult result = workspace.run_kumiko({"run", "a.kmk", "--max-cycles", "100000"});
    EXPECT_EQ(result.status, 1) << code << result.errors;
    EXPECT_THAT(result.errors, testing::AllOf(HasSubstr("a.kmk:3: "), HasSubstr(message))) << code;
  }
}

// The first list element is valid, but must not be transferred either. `watcher` polls its destination.
TEST(Faults, FaultingDmaListWritesNothing) {
  const Workspace workspace;
  workspace.write_file("a.kmk", R"(
    global { u32 far; }
    core watcher { iteration { if (far != 0) print("written"); } }
    core main { u64 near = 77; dma_list<200> list; initialize {
      list.set(0, far.address, 4);
      list.set(199, far.address + 1, 4);
      dma_put_list(near, list, 200, 0);
    } })");
  const ProcessResult result = workspace.run_on_both_engines({"a.kmk"});
  EXPECT_EQ(result.output, "");
  EXPECT_THAT(result.errors, HasSubstr("a.kmk:7: error: fault in main"));
}

}  // namespace
}  // namespace kumiko::test
