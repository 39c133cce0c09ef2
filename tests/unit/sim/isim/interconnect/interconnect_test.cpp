// Address decoding and arbitration, and the devices behind the Device interface.
#include "sim/isim/interconnect/interconnect.hpp"

#include <set>

#include <gtest/gtest.h>

#include "machine/isa/timing.hpp"

namespace kumiko::isim {
namespace {

// Three processes on shared memory and the device bus, with one semaphore and one 4-bit output register.
class InterconnectTest : public testing::Test {
 protected:
  using Kind = Response::Kind;
  static constexpr std::uint32_t kSemaphoreAdd = 0x3C00'0024;
  static constexpr std::uint32_t kSemaphoreTake = 0x3C00'0028;
  static constexpr std::uint32_t kOutputRegister = 0x3C00'0040;

  static Program make_program() {
    Program program;
    program.cores.resize(3);
    program.devices.sync_primitives = {{"lock"}};
    program.devices.pins = {{"port", 4}};
    return program;
  }
  static Hardware make_hardware(const Program& program) {
    Hardware hardware;
    for (unsigned port = 0; port < 3; ++port) {
      CoreHardware& core = hardware.cores.emplace_back();
      core.shared_memory = core.devices = true;
      core.device_port = port;
    }
    hardware.shared.bytes = 16;
    hardware.devices = program.devices;
    hardware.count_ports();
    return hardware;
  }
  Response read_word(unsigned process, std::uint32_t address, Cycle now) {
    return interconnect_.try_access(process, {address, 0, 4, false, now}, now);
  }
  Response write_word(unsigned process, std::uint32_t address, std::uint32_t data, Cycle now) {
    return interconnect_.try_access(process, {address, data, 4, true, now}, now);
  }
  Interconnect& get_interconnect() { return interconnect_; }
  EventQueue& get_event_queue() { return event_queue_; }
  Host& get_host() { return host_; }

 private:
  Program program_ = make_program();
  Hardware hardware_ = make_hardware(program_);
  PinStimulus stimulus_;
  Host host_{stimulus_, {}};
  EventQueue event_queue_{3};
  FifoNetwork network_{hardware_, host_, event_queue_};
  Interconnect interconnect_{hardware_, program_, host_, event_queue_, network_};
};

TEST_F(InterconnectTest, EachCycleIsTheSlotOfExactlyOneProcess) {
  const BusAccess access{memory_map::kShared, 0, 4};
  for (Cycle cycle = 0; cycle < 9; ++cycle) {
    std::set<Cycle> slots;
    for (unsigned process = 0; process < 3; ++process)
      slots.insert(get_interconnect().find_slot(process, access, cycle));
    EXPECT_EQ(slots, (std::set<Cycle>{cycle, cycle + 1, cycle + 2}));
  }
}

TEST(BankRotation, GivesEachPortItsOwnBankAndConsecutiveWordsInConsecutiveCycles) {
  constexpr unsigned kBanks = 8;
  for (std::uint32_t word = 0; word < 20; ++word) {
    std::set<Cycle> slots;
    for (unsigned port = 0; port < kBanks; ++port) {
      const Cycle slot = timing::get_next_bank_slot(100, port, word, kBanks);
      EXPECT_EQ((port + slot) % kBanks, word % kBanks);
      EXPECT_EQ(timing::get_next_bank_slot(slot + 1, port, word + 1, kBanks), slot + 1);
      slots.insert(slot);
    }
    EXPECT_EQ(slots, (std::set<Cycle>{100, 101, 102, 103, 104, 105, 106, 107}));
  }
}

TEST_F(InterconnectTest, DecodesSharedMemoryAndRejectsUnmappedAddresses) {
  write_word(0, memory_map::kShared + 12, 0xCAFE, 0);
  EXPECT_EQ(read_word(1, memory_map::kShared + 12, 1).word, 0xCAFEU);
  EXPECT_EQ(read_word(1, memory_map::kShared + 16, 4).kind, Kind::BadAddress);
  EXPECT_EQ(read_word(1, memory_map::kCounter, 7).kind, Kind::BadAddress);
  EXPECT_EQ(read_word(1, kOutputRegister + 4, 10).kind, Kind::Accepted);
  EXPECT_EQ(read_word(1, kOutputRegister + 32, 13).kind, Kind::BadAddress);
}

TEST_F(InterconnectTest, SemaphoreBlocksATakeUntilAnAddWakesIt) {
  EXPECT_EQ(write_word(1, kSemaphoreTake, 2, 1).kind, Kind::Blocked);
  get_event_queue().block(1, 1, kNever);
  EXPECT_EQ(get_interconnect().format_wait_reason(1, {kSemaphoreTake, 2, 4, true}),
            "to take 2 from the semaphore lock, which holds 0");
  EXPECT_EQ(write_word(0, kSemaphoreAdd, 3, 30).kind, Kind::Accepted);
  EXPECT_EQ(get_event_queue().get_due_cycle(1), 31U);
  EXPECT_EQ(write_word(1, kSemaphoreTake, 2, 31).kind, Kind::Accepted);
  EXPECT_EQ(write_word(1, kSemaphoreTake, 2, 34).kind, Kind::Blocked);
}

TEST_F(InterconnectTest, GpioRecordsOnlyChangesOfItsBits) {
  write_word(0, kOutputRegister, 0x35, 30);
  write_word(0, kOutputRegister, 0x45, 33);
  EXPECT_EQ(get_host().get_observed().pins[0], (History{{30 + timing::kBusLatency, 5}}));
  EXPECT_EQ(read_word(0, kOutputRegister, 36).word, 5U);
}

}  // namespace
}  // namespace kumiko::isim
