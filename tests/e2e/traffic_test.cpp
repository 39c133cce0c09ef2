// Cores that exchange items, share memory and print at random times: no data is lost, and the engines' cycles match.
#include "tests/support/workspace.hpp"

namespace kumiko::test {
namespace {

// Each core sends 0, 1, 2 ... to the next in a ring and checks its input. With FAIL, a fault occurs at a random time.
constexpr const char* kRing = R"(
  global { u32 seed = SEED; bool fails = FAIL; vector<u16, 4> sent; }
  parameter SEED = 0;
  parameter FAIL = 0;
  fifo { ring[4]: node[__index] -> node[(__index + 1) % 4], u9, depth __index + 1; }
  core node[4] {
    u32 state, next_out, next_in;
    vector<u8, 70> noise;
    initialize { state = seed * 4 + __index; }
    iteration {
      state = state * 1664525 + 1013904223;
      u9 item;
      switch (state >> 28) {
        case 0: case 1: case 2: case 3: case 4: case 5:
          if (next_out < 300 && ring[__index].try_put(next_out)) sent[__index] = ++next_out;
          if (next_out == 300) ring[__index].close();
          break;
        case 6: case 7: case 8: case 9: case 10:
          if (ring[(__index + 3) % 4].try_get(item) && item != next_in++) print("out of order");
          break;
        case 11:
          if (sent[(__index + 3) % 4] > next_in && ring[(__index + 3) % 4].get() != next_in++) print("out of order");
          break;
        case 12: noise[state >> 20 & 31 : 33] += 1; break;
        case 13: fpga_LED(state / (next_in + 1)); break;
        case 14: if ((state >> 20 & 15) == 0) print("noise"); break;
        default: if (fails && (state >> 20 & 31) == 0) noise[state >> 8 | 128] = 0;
      }
      if (next_in == 300 && next_out == 300) with (ring[(__index + 3) % 4]) { print("too many"); }
    }
  })";

class Traffic : public testing::TestWithParam<int> {};

TEST_P(Traffic, LosesNoItemsAndMatchesCycleCounts) {
  const Workspace workspace;
  workspace.write_file("ring.kmk", kRing);
  for (int seed = 12 * GetParam(); seed < 12 * (GetParam() + 1); ++seed) {
    const bool expects_fault = seed % 3 == 0;
    const ProcessResult result = workspace.run_on_both_engines(
        {"ring.kmk", "--target", "fpga", "-D", "SEED=" + std::to_string(seed), "-D",
         expects_fault ? "FAIL=1" : "FAIL=0", "--set", "cores.*.lanes=1", "--set", "console.depth=2", "--counters",
         "--set", seed % 2 == 0 ? "uart.baud=0" : "uart.baud=6250000"});
    ASSERT_EQ(workspace.read_json("report.json")["status"], expects_fault ? "fault" : "success")
        << "seed " << seed << "\n"
        << result.errors;
    if (!expects_fault) {
      EXPECT_THAT(result.output, testing::MatchesRegex("(noise\n)+"));
    }
  }
}
INSTANTIATE_TEST_SUITE_P(Quick, Traffic, testing::Values(0));
INSTANTIATE_TEST_SUITE_P(Full, Traffic, testing::Range(1, 20));

// A core that restarts may leave `lock` acquired, and the run then continues until --max-cycles.
// Most accesses are unsynchronised, so the engines match only if every component has the same timing in both.
constexpr const char* kRaces = R"(
  parameter SEED = 0;
  global { u32 seed = SEED; u32 inside; pointer lock; }
  fifo { ring[3]: node[__index] -> node[(__index + 1) % 3], u8, depth 3, initial __index; }
  signal notification[3]: node[__index] -> node[(__index + 2) % 3], u40;
  core node[3] {
    u32 state, steps, received_sum;
    alloc_vector<u16, 100> local_vector;
    initialize {
      if (state == 0) state = seed * 4 + __index + 1;
      if (__index == 0) { createSem(lock, 1); inside = 0; }
    }
    iteration {
      state = state * 1664525 + 1013904223;
      switch (state >> 28) {
        case 0: case 1: local_vector += state >> 9; break;
        case 2: local_vector[16 : 30] = u16(u8(local_vector[3 : 30])) + 1; break;
        case 3: case 4: if (__index > 0) read_neighbour(local_vector, "local_vector"); break;
        case 5: if (__index < 2) read_neighbour(local_vector[16 : 50], "local_vector", "upper"); break;
        case 6: case 7:
          waitSem(lock, 1);
          if (++inside != 1) print("two inside");
          inside--;
          signalSem(lock, 1);
          break;
        case 8: notification[__index].post(u64(state & 255) << 32 | state & 255); break;
        case 9: ring[__index].try_put(state >> 8); break;
        case 10: case 11:
          u32 ready = wait_any(state >> 20 & 63, ring[(__index + 2) % 3], notification[(__index + 1) % 3]);
          if (ready & 1) received_sum += ring[(__index + 2) % 3].get();
          if (ready & 2) {
            u40 payload = notification[(__index + 1) % 3].wait();
            if (payload >> 32 != u32(payload)) print("torn");
          }
          break;
        case 12: delay(state >> 20 & 15); break;
        case 13: if (__index == 0) join_all(state >> 20 & 31); break;
        case 14: if ((state >> 20 & 7) == 0) print("noise ", hex(sum(local_vector) + received_sum)); break;
        default: if ((state >> 20 & 15) == 0) restart(0);
      }
      if (__index == 0 && ++steps >= 500) exit_success();
    }
  }
  core ticker {
    u32 state;
    iteration every 70 cycles {
      state = state * 1664525 + 1013904223 + seed;
      delay(state >> 24);
    }
  })";

class Races : public testing::TestWithParam<int> {};

TEST_P(Races, ResolveIdenticallyOnBothEngines) {
  const Workspace workspace;
  workspace.write_file("races.kmk", kRaces);
  for (int seed = 12 * GetParam(); seed < 12 * (GetParam() + 1); ++seed) {
    SCOPED_TRACE(seed);
    const ProcessResult result = workspace.run_on_both_engines(
        {"races.kmk", "--target", "fpga", "-D", "SEED=" + std::to_string(seed), "--max-cycles", "60000", "--counters",
         "--set", "cores.*.lanes=2", "--set", seed % 2 == 0 ? "uart.baud=0" : "uart.baud=6250000"});
    const nlohmann::json report = workspace.read_json("report.json");
    ASSERT_THAT(report["status"], testing::AnyOf("success", "max_cycles")) << result.errors;
    EXPECT_GT(report["processes"][3]["lost_ticks"], 0);
    EXPECT_THAT(result.output, testing::Not(testing::ContainsRegex("torn|two inside")));
  }
}

// Restarts interrupt DMA transfers, bursts and coroutine switches in any cycle, and loads and stores race with DMA.
constexpr const char* kRestartRaces = R"(
  parameter SEED = 0;
  global { vector<u8, 300> far; u32 seed = SEED; }
  fifo { stream[2]: node[__index] -> drain[__index], u8, depth 6 + 20 * __index; }
  core node[2] {
    u32 state, steps;
    vector<u8, 300> near;
    alloc_vector<u16, 40> local_vector;
    stack<256> other;
    void idle() { while (true) resume(); }
    initialize { if (state == 0) state = seed * 4 + __index + 1; }
    iteration {
      state = state * 1664525 + 1013904223;
      switch (state >> 29) {
        case 0: dma_get(near, far.address + (state >> 8 & 63), state >> 16 & 127, 1); break;
        case 1: dma_put(near[state >> 4 & 7 : 200], far.address + (state >> 8 & 63), state >> 16 & 127, 2); break;
        case 2: local_vector += state >> 9; if (__index > 0) read_neighbour(local_vector, "local_vector"); break;
        case 3: near[state >> 8 & 127] = far[state >> 16 & 255] + steps; break;
        case 4:
          if (state >> 8 & 1) dma_wait_any(6);
          if (state >> 9 & 1) near[state >> 12 & 63 : 90] = far[state >> 18 & 127 : 90];
          if (state >> 10 & 1) stream[__index].put(near[state >> 20 & 63 : 70]);
          break;
        case 5: if ((state >> 20 & 3) == 0) restart(0); break;
        default: for (u32 i = 0; i < 4; i++) { if (other.active) resume(other); else make_process(other, idle); }
      }
      steps++;
    }
  }
  core drain[2] {
    vector<u8, 23> bytes;
    iteration {
      stream[__index].get(bytes);
      far[bytes[3] & 127 : 23] = bytes;
    }
  })";

TEST_P(Races, DmaAndCoroutinesTolerateRestarts) {
  const Workspace workspace;
  workspace.write_file("races.kmk", kRestartRaces);
  for (int seed = 4 * GetParam(); seed < 4 * (GetParam() + 1); ++seed) {
    const ProcessResult result = workspace.run_on_both_engines(
        {"races.kmk", "--target", "fpga", "-D", "SEED=" + std::to_string(seed), "--max-cycles", "90000", "--counters",
         "--set", "cores.*.lanes=1", "--set", "cores.*.dma=shared_port"});
    ASSERT_EQ(workspace.read_json("report.json")["status"], "max_cycles") << "seed " << seed << "\n" << result.errors;
  }
}
INSTANTIATE_TEST_SUITE_P(Quick, Races, testing::Values(0));
INSTANTIATE_TEST_SUITE_P(Full, Races, testing::Range(1, 20));

}  // namespace
}  // namespace kumiko::test
