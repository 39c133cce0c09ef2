// The SystemC module and the testbench library, linked into the test executable.
#include <random>

#include <tlm_utils/simple_initiator_socket.h>

#include "kumiko/bench.hpp"
#include "tests/support/workspace.hpp"

namespace kumiko::test {
namespace {

using namespace testbench;
using sc_core::SC_MS;
using sc_core::sc_time;
using sc_core::SC_US;
using Names = std::vector<std::string>;

void expect_runtime_error(const std::function<void()>& action, const std::string& message) {
  EXPECT_THAT(action, testing::ThrowsMessage<std::runtime_error>(HasSubstr(message)));
}

TEST(Processes, StartYieldReturnAndRestart) {
  Bench bench;
  std::string log;
  Process& outer = bench.add("outer");
  EXPECT_FALSE(outer.active());
  outer.start([&](Process& self) {
    Process& inner = self.start("inner", [&](Process& inner_self) {
      for (char character = 'a'; character < 'c'; ++character, inner_self.yield()) log += character;
    });
    for (; inner.active(); inner.resume()) self.yield();
    log += '!';
  });
  for (; outer.active(); outer.resume()) log += '.';
  EXPECT_EQ(log, "a.b.!");
  EXPECT_EQ(bench.process("outer.inner").parent(), &outer);
  expect_runtime_error([&] { outer.resume(); }, "outer cannot be resumed: it is not active");

  outer.start([](Process&) { sc_core::wait(3, SC_US); });
  EXPECT_EQ(sc_core::sc_time_stamp(), sc_time(3, SC_US));
  expect_runtime_error([&] { outer.start([](Process&) { throw std::runtime_error("from inside"); }); }, "from inside");
  expect_runtime_error([&] { outer.yield(); }, "only its own body");
  sc_core::sc_event unnotified_event;
  expect_runtime_error([&] { outer.start([&](Process&) { sc_core::wait(unnotified_event); }); },
                       "outer is deadlocked: it waits for an event");
}

TEST(SharedVariables, AreLinkedAndUnlinkedWhileRunning) {
  Bench bench;
  Process& counter = bench.start("counter", [](Process& self) {
    for (Variable count = self.variable("count", 5);; count = count + 1) self.yield();
  });
  Variable a = bench.variable("a", 10);
  Variable b = bench.variable("b");
  equivalence({a, b});
  equivalence({b, counter["count"]});
  counter.resume();
  EXPECT_EQ(a.get(), 11);

  b.unlink();
  bench.set("counter.count", 20);
  counter.resume();
  EXPECT_EQ(a.get(), 21);
  EXPECT_EQ(b.get(), 11);
  EXPECT_EQ(bench.variables(), (Names{"a", "b"}));
  expect_runtime_error([&] { bench.get("counter.cont"); }, "counter has no variable `cont`; it has [count]");
  expect_runtime_error([&] { bench.get("countr.count"); }, "has no process `countr`; it has [counter]");
}

struct InSystemC : testing::TestWithParam<Backend> {
  Build make_build(const std::string& source, const Names& overrides = {}) const {
    workspace.write_file("a.kmk", source);
    return {.sources = {workspace.get_path() / "a.kmk"},
            .backend = GetParam(),
            .target = "fpga",
            .overrides = overrides,
            .echoes = false};
  }

  Workspace workspace;
};

// The Verilator backend checks every stall with cycle accuracy.
TEST_P(InSystemC, FifosApplyBackpressureWithoutDataLoss) {
  const std::string fifos = "fifo { in: host -> main, i16; out: main -> host, i40; }\n";
  const std::string body = " main { iteration { with (in, out) { out = i40(in) << 20; } } }";
  const std::string bursts =
      "core main { vector<i16, 12> a; vector<i40, 12> b; iteration { with (in) a[0] = in; in.get(a[1 : 11]);\n"
      "  for (u32 i = 0; i < 12; i++) b[i] = i40(a[i]) << 20; out.put(b); } }";
  const std::string video =
      "parameter __IMAGE_WIDTH = 10, __IMAGE_HEIGHT = 3, __IMAGE_ROWS = 1;\n"
      "core main { iteration on hru { for (i32 x = 0; x < 10; x++) HTU_BUFFER[x] = HRU_BUFFER[x]; } }";
  const std::vector<std::pair<std::string, Names>> cases = {
      {fifos + "core" + body, {"fifos.*.counters=true", "cores.*.counters=true"}},
      {fifos + "hardware" + body, {}},
      {fifos + bursts, {"cores.*.lanes=2", "fifos.*.depth=5"}},
      {fifos + "core" + body, {"uart.baud=5000000", "fifos.*.depth=8"}},
      {video, {}}};
  for (const auto& [source, overrides] : cases) {
    SCOPED_TRACE(source);
    constexpr int kItems = 240;
    const bool is_video = source == video;
    Bench bench;
    testbench::Design design("design", make_build(source, overrides));
    design.set_quantum(7);
    sc_core::sc_fifo<std::int32_t> in(3);
    sc_core::sc_fifo<std::int64_t> out(2);
    design.input<std::int32_t>(is_video ? "hru" : "in")(in);
    design.output<std::int64_t>(is_video ? "htu" : "out")(out);
    bench.add("design", design);
    std::seed_seq seed{3};
    std::mt19937 random(seed);
    const auto wait_random_delay = [&](unsigned delay_period) {
      sc_core::wait(design.time_of(random() % delay_period == 0 ? random() % 900 : 0));
    };
    int written_count = 0;
    sc_core::sc_spawn([&] {
      for (; written_count < kItems; wait_random_delay(20))
        in.write(is_video ? written_count++ : written_count++ - 100);
      design.close(is_video ? "hru" : "in");
    });
    bench.run({20, SC_MS});
    EXPECT_LT(written_count, kItems);

    int matching_count = 0;
    bench.start("reader", [&](Process&) {
      for (std::int64_t item = 0; item < kItems; ++item, wait_random_delay(8))
        matching_count += out.read() == (is_video ? item : (item - 100) * (1 << 20)) ? 1 : 0;
    });
    EXPECT_EQ(matching_count, kItems);
    bench.run_until([&] { return design.ended(); }, {10, SC_MS}, {100, SC_US});
    EXPECT_EQ(design.status(), "success") << design.message();
    EXPECT_TRUE(design.has_closed(is_video ? "htu" : "out"));
  }
}

struct Master : sc_core::sc_module {
  tlm_utils::simple_initiator_socket<Master> socket{"socket"};
  explicit Master(const sc_core::sc_module_name& name) : sc_module(name) {}

  tlm::tlm_response_status transport(tlm::tlm_command command, std::uint64_t address, std::string& bytes,
                                     std::string enables = "") {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(bytes.data()));
    payload.set_data_length(static_cast<unsigned>(bytes.size()));
    payload.set_byte_enable_ptr(enables.empty() ? nullptr : reinterpret_cast<unsigned char*>(enables.data()));
    payload.set_byte_enable_length(static_cast<unsigned>(enables.size()));
    sc_time delay;
    socket->b_transport(payload, delay);
    return payload.get_response_status();
  }
};

TEST_P(InSystemC, AccessesMemoryPinsAndGlobalsAtSimulatedTime) {
  Bench bench;
  testbench::Design design("design", make_build(R"(
global { vector<u8, 6> text; u32 go; u8 echo; }
register level: main, i12;
register knob: host, u4, pins "pmod1.1 pmod1.2 pmod1.3 pmod1.4";
core main {
  initialize {
    while (!go) {}
    for (i32 i = 0; i < 6; i++) text[i] -= 32;
    level = -i32(knob);
    fpga_LED(echo);
    delay(5000);
    fpga_LED(0);
  }
})"));
  Master master("master");
  master.socket.bind(design.memory);
  sc_core::sc_signal<unsigned> knob("knob", 9);
  sc_core::sc_signal<unsigned> led("led");
  sc_core::sc_signal<bool> done("done");
  design.pins_in<unsigned>("knob")(knob);
  design.pins_out<unsigned>("led")(led);
  design.pins_out<bool>("done")(done);
  expect_runtime_error([&] { design.pins_in("level2"); }, "there is no `level2` here");
  expect_runtime_error([&] { design.input<char>("none"); }, "no FIFO `none` from the host");
  Process& chip = bench.add("chip", design);
  std::vector<sc_time> changes;
  sc_core::sc_spawn([&] {
    for (;; changes.push_back(sc_core::sc_time_stamp())) sc_core::wait(led.value_changed_event());
  });

  bench.run({10, SC_US});
  EXPECT_EQ(design.cycles(), 500);
  std::string text = "kumiko";
  EXPECT_EQ(master.transport(tlm::TLM_WRITE_COMMAND, design.address_of("text"), text), tlm::TLM_OK_RESPONSE);
  text = "x_x_x_";
  master.transport(tlm::TLM_WRITE_COMMAND, design.address_of("text"), text, std::string("\xFF\0", 2));
  EXPECT_EQ(master.transport(tlm::TLM_READ_COMMAND, 1 << 24, text), tlm::TLM_ADDRESS_ERROR_RESPONSE);
  equivalence({bench.variable("shown", 0x5A), chip["echo"]});
  expect_runtime_error([&] { bench.set("shown", 256); }, "256 does not fit u8");
  expect_runtime_error([&] { chip.set("led", 1); }, "led is read-only");
  chip.set("go", 1);

  bench.run({20, SC_US});
  EXPECT_EQ(led.read(), 0x5A);
  EXPECT_EQ(bench.get("chip.level"), -9);
  master.transport(tlm::TLM_READ_COMMAND, design.address_of("text"), text);
  EXPECT_EQ(text, "XUXIXO");
  EXPECT_EQ(bench.processes("chip"), Names{"main"});
  EXPECT_THAT(chip.variables(), testing::IsSupersetOf({"text", "go", "level", "knob", "led"}));
  EXPECT_FALSE(done.read());

  bench.run({1, SC_MS});
  EXPECT_TRUE(done.read());
  EXPECT_EQ(design.status(), "success") << design.message();
  ASSERT_EQ(changes.size(), 2);
  EXPECT_GT(changes[1] - changes[0], design.time_of(5000));
  EXPECT_LT(changes[1] - changes[0], design.time_of(5020));
}
// The model is a combinational lookup table. The firmware waits a few cycles for it, and far less than 1,024.
constexpr const char* kPinLookupSource = R"(
global { u32 sum; }
register address: main, u4;
register data: host, u4, pins "pmod1.1 pmod1.2 pmod1.3 pmod1.4";
core main {
  initialize {
    for (u32 i = 1; i < 6; i++) { address = i; delay(20); sum = sum * 16 + data; }
  }
})";

TEST_P(InSystemC, PinModelIsExactAtDefaultQuantum) {
  Bench bench;
  testbench::Design design("design", make_build(kPinLookupSource));
  sc_core::sc_signal<unsigned> address("address");
  sc_core::sc_signal<unsigned> data("data");
  design.pins_out<unsigned>("address")(address);
  design.pins_in<unsigned>("data")(data);
  Master master("master");
  master.socket.bind(design.memory);
  tlm::tlm_global_quantum::instance().set({100, SC_US});
  sc_core::sc_spawn([&] {
    for (;; sc_core::wait(address.value_changed_event())) data.write(15 - address.read());
  });
  bench.run({1, SC_MS});
  tlm::tlm_global_quantum::instance().set(sc_core::SC_ZERO_TIME);
  EXPECT_EQ(design.status(), "success") << design.message();
  std::string sum(4, '\0');
  master.transport(tlm::TLM_READ_COMMAND, design.address_of("sum"), sum);
  EXPECT_EQ(sum, std::string("\xBA\xDC\x0E\0", 4));
}

TEST_P(InSystemC, LinkedPinsAreExactAtDefaultQuantum) {
  Bench bench;
  testbench::Design design("design", make_build(kPinLookupSource));
  Process& chip = bench.add("chip", design);
  equivalence({chip["address"], chip["data"]});
  bench.run({1, SC_MS});
  EXPECT_EQ(chip.get("sum"), 0x12345);
}

TEST_P(InSystemC, DebugTransportUsesMinimalPayloadByDefault) {
  Bench bench;
  testbench::Design design("design", make_build(kPinLookupSource));
  Master master("master");
  master.socket.bind(design.memory);
  Process& chip = bench.add("chip", design);
  bench.run({1, SC_MS});

  std::array<unsigned char, 4> bytes = {1, 2, 3, 4};
  std::array<unsigned char, 2> enables = {TLM_BYTE_DISABLED, TLM_BYTE_ENABLED};
  tlm::tlm_generic_payload payload;
  payload.set_write();
  payload.set_address(design.address_of("sum"));
  payload.set_data_ptr(bytes.data());
  payload.set_data_length(bytes.size());
  payload.set_streaming_width(1);
  payload.set_byte_enable_ptr(enables.data());
  payload.set_byte_enable_length(enables.size());
  EXPECT_EQ(master.socket->transport_dbg(payload), 4);
  EXPECT_EQ(chip.get("sum"), 0x04030201);

  bytes = {5, 6, 7, 8};
  payload.set_streaming_width(4);
  payload.set_gp_option(tlm::TLM_FULL_PAYLOAD);
  EXPECT_EQ(master.socket->transport_dbg(payload), 4);
  EXPECT_EQ(payload.get_gp_option(), tlm::TLM_FULL_PAYLOAD_ACCEPTED);
  EXPECT_EQ(chip.get("sum"), 0x08030601);
}

INSTANTIATE_TEST_SUITE_P(Backends, InSystemC, testing::Values(Backend::Isim, Backend::Verilator),
                         [](const auto& info) { return info.index == 0 ? "isim" : "verilator"; });

}  // namespace
}  // namespace kumiko::test
