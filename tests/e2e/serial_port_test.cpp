// `load`, `monitor` and `measure` against a Verilated board's UART, on a pseudo-terminal that corrupts bytes.
#include "boards/serial_port.hpp"

#include <atomic>
#include <csignal>
#include <future>
#include <random>

#include <fmt/core.h>

#include "driver/basic/cache_directory.hpp"
#include "driver/output/design_files.hpp"
#include "driver/simulation/model_sources.hpp"
#include "machine/serial_link.hpp"
#include "sim/rtl/live_board.hpp"
#include "tests/support/workspace.hpp"

namespace kumiko::test {
namespace {

using namespace std::chrono_literals;

// Simulates the design in `out`. In each direction, one byte in `error_period` is dropped and one has a bit flipped. An
// `error_period` of 0 injects no errors.
class NoisyBoard {
 public:
  NoisyBoard(const Workspace& workspace, unsigned error_period)
      : hardware_(driver::read_hardware(workspace.get_path() / "out")),
        sources_(driver::read_model_sources(workspace.get_path() / "out", hardware_)),
        error_period_(error_period) {
    std::future<void> ready = ready_.get_future();
    board_thread_ = std::async(std::launch::async, [this] { run_board(); });
    while (ready.wait_for(10ms) != std::future_status::ready)
      if (board_thread_.wait_for(0s) == std::future_status::ready) board_thread_.get();
  }
  ~NoisyBoard() { stop_requested_ = true; }
  NoisyBoard(const NoisyBoard&) = delete;
  NoisyBoard& operator=(const NoisyBoard&) = delete;

  [[nodiscard]] Arguments get_port_options(const char* seconds = "60") const {
    return {"--port", port_.get_path(), "--seconds", seconds};
  }
  [[nodiscard]] unsigned get_corrupted_count() const { return corrupted_count_; }
  void request_reconfiguration() { reset_requested_ = true; }

 private:
  void run_board() {
    PinStimulus levels;
    Host host(levels, {});
    for (bool is_first = true; !stop_requested_; is_first = false) {
      rtl::Model model(sources_, {.cache_directory = driver::get_cache_directory(), .is_preloaded = false},
                       hardware_.clock.hz);
      rtl::LiveBoard board(hardware_, model, host);
      if (is_first) ready_.set_value();
      while (!stop_requested_ && !reset_requested_.exchange(false))
        port_.write(inject_errors(board.run(inject_errors(port_.read(0ms)), 512)));
    }
  }

  std::string inject_errors(const std::string& bytes) {
    std::string delivered;
    for (const char byte : bytes) {
      const auto outcome = error_period_ == 0 ? 2 : random_() % error_period_;
      if (outcome > 0) delivered += static_cast<char>(outcome == 1 ? byte ^ 1 << random_() % 8 : byte);
      corrupted_count_ += outcome < 2 ? 1 : 0;
    }
    return delivered;
  }

  Hardware hardware_;
  rtl::ModelSources sources_;
  unsigned error_period_;
  std::seed_seq seed_{1};
  std::mt19937 random_{seed_};
  SerialPort port_;
  std::atomic<bool> stop_requested_ = false;
  std::atomic<bool> reset_requested_ = false;
  std::atomic<unsigned> corrupted_count_ = 0;
  std::promise<void> ready_;
  std::future<void> board_thread_;  // Declared last, so it is joined before the other members are destroyed.
};

const Arguments fast_board_options = {"--board", "icebreaker", "--set", "uart.baud=1000000", "-o", "out"};

constexpr const char* kScalerSource = R"(
  parameter FACTOR = 3;
  global { i32 offset = FACTOR * 100; }
  fifo { given: host -> main, i16; taken: main -> host, i40; }
  core main {
    vector<i32, 2> factors = {FACTOR, -FACTOR};
    u32 count;
    initialize {
      while (given.more()) taken.put(given.get() * factors[count++ & 1] + offset);
      print(count, " items by ", FACTOR);
      if (FACTOR == 0) exit_failure();
    }
  })";

TEST(SerialPort, TransfersFirmwareTextAndItemsOverNoisyLink) {
  const Workspace workspace;
  workspace.write_file("a.kmk", kScalerSource);
  workspace.expect_success(Arguments{"build", "a.kmk", "--loader"} + fast_board_options);
  const auto format_samples = [](int factor, int offset) {
    std::string text;
    for (int index = 0; index < 700; ++index)
      text +=
          fmt::format("{}\n", (((index * 89) - 30000) * (index % 2 == 0 || offset == 0 ? factor : -factor)) + offset);
    return text;
  };
  workspace.write_file("in.txt", format_samples(1, 0));
  const Arguments files = {"--in", "given=in.txt", "--out", "taken=out.txt"};
  const NoisyBoard board(workspace, 700);
  EXPECT_EQ(workspace.expect_success(Arguments{"monitor", "out"} + files + board.get_port_options()),
            "700 items by 3\n");
  EXPECT_EQ(workspace.read_file("out.txt"), format_samples(3, 300));

  EXPECT_EQ(workspace.expect_success(Arguments{"load", "a.kmk", "out", "-D", "FACTOR=7"} + board.get_port_options()),
            "");
  EXPECT_EQ(workspace.expect_success(Arguments{"monitor", "out"} + files + board.get_port_options()),
            "700 items by 7\n");
  EXPECT_EQ(workspace.read_file("out.txt"), format_samples(7, 700));
  workspace.expect_error(Arguments{"load", "a.kmk", "out", "-D", "FACTOR=0"} + files + board.get_port_options(), 1,
                         "exit_failure() or a fault");
  EXPECT_GT(board.get_corrupted_count(), 30U);

  workspace.expect_success(Arguments{"build", "a.kmk", "--loader", "--counters"} + fast_board_options);
  workspace.expect_error(Arguments{"load", "a.kmk", "out"} + board.get_port_options(), 1,
                         "the board holds another design");
}

// Data enters the ring buffer before its checksum is verified, so rewriting it on a retry could corrupt valid data.
TEST(SerialPort, RepeatedWriteIsIdempotent) {
  using enum serial_link::Action;
  const Workspace workspace;
  workspace.write_file("a.kmk", R"(fifo { given: host -> main, u8; taken: main -> host, u8; }
    core main { initialize { delay(30000); while (given.more()) taken.put(given.get()); } })");
  workspace.expect_success(Arguments{"build", "a.kmk"} + fast_board_options);
  const Hardware hardware = driver::read_hardware(workspace.get_path() / "out");
  rtl::Model model(driver::read_model_sources(workspace.get_path() / "out", hardware), {driver::get_cache_directory()},
                   hardware.clock.hz);
  PinStimulus levels;
  Host host(levels, {});
  rtl::LiveBoard board(hardware, model, host);
  const auto send_request = [&](const serial_link::Request& request) {
    return serial_link::decode_response(request, board.run(serial_link::encode_request(request), 4000))
        .value_or(serial_link::Response{});
  };
  send_request({Query});
  EXPECT_EQ(send_request({Write, 1, 0, 2, 1, "ab"}).host_position, 2);
  EXPECT_EQ(send_request({Write, 1, 0, 2, 1, "xy"}).host_position, 2);
  EXPECT_EQ(send_request({WriteAndClose, 1, 2, 1, 1, "c"}).host_position, 3);
  board.run("", 30000);
  EXPECT_EQ(send_request({Read, 2, 0, 3}).payload, "abc");
}

TEST(SerialPort, ReceiverAcceptsOnlyCompleteFrames) {
  const Workspace workspace;
  run_tool({"iverilog", "-g2005", "-o", "simulation", get_source_path("tests/e2e/rtl/uart_receiver_bench.v"),
            get_source_path("hdl/rtl/devices/kumiko_uart_receiver.v")},
           workspace.get_path());
  EXPECT_EQ(run_tool({"vvp", "-n", "simulation"}, workspace.get_path()), "abcd");
}

TEST(SerialPort, LoadsInitialisedDataIntoSpram) {
  const Workspace workspace;
  std::string table;
  std::uint32_t hash = 0;
  for (std::uint32_t index = 0; index < 20'000; ++index) {
    table += static_cast<char>(index * index >> 3 | 1);
    hash = (hash * 31) + static_cast<std::uint8_t>(table.back());
  }
  workspace.write_file("table.bin", table);
  workspace.write_file("a.kmk", R"(core main {
    vector<u8, 20000> table = embed("table.bin");
    vector<u8, 50> zeros;
    initialize {
      u32 hash = 0;
      for (u32 index = 0; index < table.length; index++) hash = hash * 31 + table[index] + zeros[index & 31];
      zeros[hash & 31] = 9;
      print(hash);
    } })");
  workspace.expect_success(Arguments{"build", "a.kmk"} + fast_board_options);
  workspace.expect_clean_verilog("out");
  EXPECT_EQ(workspace.read_json("out/hardware.json")["cores"]["main"]["data_storage"], "spram");
  const std::string expected = fmt::format("{}\n", hash);
  EXPECT_EQ(workspace.run_on_both_engines({"a.kmk", "--board", "icebreaker", "--set", "uart.baud=1000000"}).output,
            expected);

  const NoisyBoard board(workspace, 5000);
  workspace.expect_error(Arguments{"monitor", "out"} + board.get_port_options(), 1, "send it with `kumiko load`");
  for (int load_index = 0; load_index < 2; ++load_index)
    EXPECT_EQ(workspace.expect_success(Arguments{"load", "a.kmk", "out", "--monitor"} + board.get_port_options()),
              expected);
}

constexpr const char* kCounterSource = R"(
  fifo { f: a -> b, u8, depth 3; }
  core leader {}
  core a { initialize { for (u32 i = 1; i <= 50; i++) f.put(i); } }
  core b { u32 total = 1; initialize { while (f.more()) total += 9999 / f.get(); print("total ", total); } })";

TEST(SerialPort, BoardCountersMatchSimulator) {
  const Workspace workspace;
  workspace.write_file("a.kmk", kCounterSource);
  workspace.expect_success(Arguments{"build", "a.kmk", "--counters"} + fast_board_options);
  workspace.expect_success(
      {"measure", "a.kmk", "--board", "icebreaker", "--set", "uart.baud=1000000", "--json", "isim.json"});
  const NoisyBoard board(workspace, 200);
  workspace.expect_success(Arguments{"measure", "out", "--json", "board.json", "--html", "board.html"} +
                           board.get_port_options());
  nlohmann::json expected = workspace.read_json("isim.json");
  for (nlohmann::json& process : expected["processes"]) process.erase("lost_ticks");
  for (const char* key : {"cycles", "processes", "fifos"})
    EXPECT_EQ(workspace.read_json("board.json")[key], expected[key]);
  EXPECT_EQ(workspace.read_json("board.json")["bottleneck"]["name"], "b");
}

TEST(SerialPort, MonitorRecoversFromResetWithoutDuplicateOutput) {
  const Workspace workspace;
  workspace.write_file("a.kmk", R"(core main { initialize { print("banner"); } iteration every 1 s {} })");
  workspace.expect_success(Arguments{"build", "a.kmk", "--loader"} + fast_board_options);
  NoisyBoard board(workspace, 0);
  const Arguments monitor = {"monitor", "out"};
  EXPECT_EQ(workspace.expect_success(monitor + board.get_port_options("0.5")), "banner\n");
  auto pending_monitor =
      std::async(std::launch::async, [&] { return workspace.run_kumiko(monitor + board.get_port_options("4")); });
  pending_monitor.wait_for(2s);
  board.request_reconfiguration();
  // A response truncated by the reset is indistinguishable from console text.
  const std::string text = pending_monitor.get().output;
  EXPECT_THAT(text, testing::EndsWith("banner\n"));
  EXPECT_EQ(text.find("banner"), text.rfind("banner"));
}

TEST(SerialPort, LoadReusesTheOptionsOfTheBuild) {
  const Workspace workspace;
  workspace.write_file("include/part.kmk", "parameter LOW = 1;");
  workspace.write_file(
      "a.kmk", R"(include "part.kmk"; parameter HIGH = 1; core main { initialize { print(HIGH, " ", LOW); } })");
  workspace.expect_success(Arguments{"build", "a.kmk", "--loader", "-I", "include", "-D", "HIGH=7", "-D", "LOW=8"} +
                           fast_board_options);
  const NoisyBoard board(workspace, 0);
  const Arguments load = Arguments{"load", "a.kmk", "out", "--monitor"} + board.get_port_options();
  EXPECT_EQ(workspace.expect_success(load), "7 8\n");
  EXPECT_EQ(run_tool(Arguments{get_binary_path("kumiko"), "load", "../a.kmk", ".", "--monitor", "-D", "LOW=9"} +
                         board.get_port_options(),
                     workspace.get_path() / "out"),
            "7 9\n");
  EXPECT_EQ(workspace.expect_success(load + Arguments{"--reset-options", "-I", "include"}), "1 1\n");
  // Kumiko 0.1.0 wrote no manifest.
  std::filesystem::remove(workspace.get_path() / "out/kumiko.manifest");
  EXPECT_EQ(workspace.expect_success(load + Arguments{"-I", "include", "-D", "HIGH=2"}), "2 1\n");
}

// With COUNT=8 the put would be a burst, but this hardware has none on the FIFO, so the firmware uses a loop.
TEST(SerialPort, LoadsBankedMemoryAndAdaptsToTheBuiltBursts) {
  const Workspace workspace;
  workspace.write_file("a.kmk", R"(
    parameter BASE = 0, COUNT = 1;
    global { vector<u8, 20> table = {1, 2, 3, 4, BASE + 5, 6, 7, 8, BASE + 9, 10, 11, 12, BASE + 13}; }
    fifo { loop: main -> main, u8, depth 8; }
    core main { vector<u8, 16> bytes; initialize {
      bytes = table[4 : 16];
      loop.put(bytes[1 : COUNT]);
      print(bytes[0], " ", bytes[4], " ", bytes[8], " ", loop.get());
    } })");
  workspace.expect_success(Arguments{"build", "a.kmk", "--loader", "--set", "shared.banks=2"} + fast_board_options);
  const NoisyBoard board(workspace, 0);
  EXPECT_EQ(workspace.expect_success(Arguments{"load", "a.kmk", "out", "--monitor", "-D", "BASE=100", "-D", "COUNT=8"} +
                                     board.get_port_options()),
            "105 109 113 6\n");
}

// The symlink `tty` models the device node of a USB adapter that a programmer detaches.
TEST(SerialPort, MonitorReopensReconnectedPort) {
  const Workspace workspace;
  workspace.write_file("log", "");
  std::optional<SerialPort> port(std::in_place);
  std::filesystem::create_symlink(port->get_path(), workspace.get_path() / "tty");
  auto monitor = std::async(std::launch::async, [&] {
    return run_process({"sh", "-c", R"(echo $$ >pid; exec "$0" monitor --port tty --seconds 60 >>log 2>&1)",
                        get_binary_path("kumiko")},
                       workspace.get_path());
  });
  const auto send_until_logged = [&](const std::string& bytes, const std::string& expected) {
    while (workspace.read_file("log").find(expected) == std::string::npos &&
           monitor.wait_for(20ms) != std::future_status::ready)
      if (port) port->write(bytes);
  };
  send_until_logged("before\n", "before");
  port.reset();
  std::filesystem::remove(workspace.get_path() / "tty");
  send_until_logged("", "waiting for it to return");
  std::filesystem::create_symlink(port.emplace().get_path(), workspace.get_path() / "tty");
  send_until_logged("after\n", "after");
  ASSERT_THAT(workspace.read_file("log"), testing::ContainsRegex("before.*reopened the serial port tty.*after"));
  kill(std::stoi(workspace.read_file("pid")), SIGTERM);
  EXPECT_EQ(monitor.get().status, 0);
}

TEST(SerialPort, ServeEmulatesBoard) {
  const Workspace workspace;
  workspace.write_file("a.kmk", R"(core main { initialize { fpga_LED(0x15); print("plain"); } })");
  workspace.expect_success(Arguments{"build", "a.kmk"} + fast_board_options);
  auto server = std::async(std::launch::async,
                           [&] { return workspace.run_kumiko({"serve", "out", "--port", "tty", "--seconds", "4"}); });
  while (!workspace.has_file("tty") && server.wait_for(10ms) != std::future_status::ready) {
  }
  EXPECT_EQ(workspace.expect_success({"monitor", "--port", "tty", "--baud", "1000000", "--seconds", "1"}), "plain\n");
  workspace.expect_error({"load", "a.kmk", "out", "--port", "tty"}, 2, "synthesise it with --loader");
  EXPECT_THAT(server.get().errors, HasSubstr("LED 15 at cycle"));
  EXPECT_FALSE(std::filesystem::is_symlink(workspace.get_path() / "tty"));
}

TEST(SerialPort, ReportsUnresponsiveBoardAndInvalidPorts) {
  const Workspace workspace;
  workspace.write_file("a.kmk", kCounterSource);
  workspace.expect_success(Arguments{"build", "a.kmk", "--loader"} + fast_board_options);
  const SerialPort unresponsive_port;
  workspace.expect_error({"load", "a.kmk", "out", "--port", unresponsive_port.get_path()}, 1,
                         "the board does not respond");
  workspace.expect_error({"monitor", "--port", "none"}, 2, "cannot open the serial port none");
  workspace.expect_error({"monitor", "--port", "a.kmk"}, 2, "a.kmk is not a serial port");
  workspace.expect_error({"monitor", ".", "--port", unresponsive_port.get_path()}, 2, "has no hardware.json");
  workspace.expect_error({"measure", "out", "--port", unresponsive_port.get_path()}, 2,
                         "synthesise it with --counters");
  workspace.write_file("out/hardware.json", "{\"format_version\": 1,");
  workspace.expect_error({"monitor", "out", "--port", unresponsive_port.get_path()}, 2, "out/hardware.json: ");
}

}  // namespace
}  // namespace kumiko::test
