// Sizing and the compatibility check of `update`, for programs that are given as their hardware requirements.
#include "hdl/generator/sizing.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "boards/board_file.hpp"
#include "hdl/generator/refit.hpp"
#include "machine/devices/registry.hpp"
#include "support/error.hpp"

namespace kumiko {
namespace {

class HardwareSizing : public testing::Test {
 protected:
  HardwareSizing() { program_.cores.push_back({.name = "main", .code = {0x13}, .stack_bytes = 64}); }

  CoreNeeds& get_needs() { return program_.cores[0].needs; }

  [[nodiscard]] Hardware size_for_board(const std::string& board_name,
                                        const std::vector<std::string>& settings = {}) const {
    const Board board = load_board(board_name);
    return size_hardware(program_, board, {board.oscillator_hz}, Overrides(settings));
  }

  Program program_;
};

TEST_F(HardwareSizing, BuildsOnlyTheRequiredAndRequestedFeatures) {
  get_needs().counter = true;
  const Hardware hardware = size_for_board("icebreaker", {"cores.main.divider=true"});
  const CoreHardware& core = hardware.cores.at(0);
  EXPECT_TRUE(core.counter);
  EXPECT_TRUE(core.divider);
  EXPECT_FALSE(core.machine_mode || core.counter_high || core.multiplier_high || core.device_port || core.memory_port);
  EXPECT_EQ(core.multiplier, Multiplier::None);
  EXPECT_EQ(hardware.uart_baud, 0);
  EXPECT_TRUE(hardware.devices.instances.empty());
}

TEST_F(HardwareSizing, RejectsRemovingARequiredFeatureAndUnknownSettings) {
  get_needs().divider = true;
  EXPECT_THROW((void)size_for_board("virtual", {"cores.main.divider=false"}), InputError);
  EXPECT_THROW((void)size_for_board("virtual", {"cores.main.stack_limit=true"}), InputError);
}

// An iCE40 RAM block has 256 words, so a 32-bit memory grows in steps of 1,024 bytes.
TEST_F(HardwareSizing, RoundsCodeMemoryToRamBlocksOrAPowerOfTwo) {
  program_.cores[0].code.resize(1025);
  EXPECT_EQ(size_for_board("icebreaker").cores.at(0).code_bytes, 5120);
  EXPECT_EQ(size_for_board("virtual").cores.at(0).code_bytes, 8192);
}

// Two SPRAM blocks of 16,384 x 16 bits make one 32-bit memory.
TEST_F(HardwareSizing, PutsALargeDataMemoryInSpram) {
  EXPECT_EQ(size_for_board("icebreaker").cores.at(0).data.storage, Storage::Block);
  program_.cores[0].data.size = 20'000;
  const Memory data = size_for_board("icebreaker").cores.at(0).data;
  EXPECT_EQ(data.storage, Storage::Spram);
  EXPECT_EQ(data.bytes, 65'536);
  EXPECT_FALSE(data.is_preloaded());
}

TEST_F(HardwareSizing, UsesASerialMultiplierWithoutDspBlocks) {
  get_needs().multiplier = true;
  EXPECT_EQ(size_for_board("icebreaker").cores.at(0).multiplier, Multiplier::Parallel);
  EXPECT_EQ(size_for_board("hx8k").cores.at(0).multiplier, Multiplier::Serial);
}

TEST_F(HardwareSizing, KeepsFifosOfUpTo64BitsInLogic) {
  program_.fifos = {{.name = "shallow", .sender = 0, .receiver = 0, .item_bits = 16, .depth = 4},
                    {.name = "wide", .sender = 0, .receiver = 0, .item_bits = 40, .depth = 3}};
  const Hardware hardware = size_for_board("icebreaker");
  EXPECT_EQ(hardware.fifos.at(0).storage, Storage::Logic);
  EXPECT_EQ(hardware.fifos.at(1).words, 6);
  EXPECT_EQ(hardware.fifos.at(1).storage, Storage::Block);
}

TEST_F(HardwareSizing, MirrorsTheLedsOnTheDisplayUnlessARegisterHasItsPin) {
  get_needs().led = true;
  const Hardware hardware = size_for_board("icebreaker");
  const DeviceInstance* const instance = hardware.devices.find_instance("display");
  ASSERT_NE(instance, nullptr);
  EXPECT_TRUE(instance->is_built);
  EXPECT_FALSE(instance->is_mapped);

  program_.devices.pins = {{"buzzer", 1, false, {"pmod1a.1"}, "a.kmk:1"}};
  EXPECT_EQ(size_for_board("icebreaker").devices.find_instance("display"), nullptr);
  use_register(program_.devices, "display");
  EXPECT_THAT([&] { (void)size_for_board("icebreaker"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("a.kmk:1: pin 4 of icebreaker")));
}

TEST_F(HardwareSizing, RefitReportsEveryMissingFeatureAndDevice) {
  const Hardware hardware = size_for_board("icebreaker");
  const auto refit_to_hardware = [&] { return refit_program([&](const Targets&) { return program_; }, hardware); };
  EXPECT_EQ(refit_to_hardware().hardware.id, hardware.id);

  get_needs().machine_mode = true;
  use_register(program_.devices, "switches");
  EXPECT_THAT(refit_to_hardware,
              testing::ThrowsMessage<Failure>(testing::AllOf(testing::HasSubstr("main needs CSRs and traps"),
                                                             testing::HasSubstr("the program needs the switches"))));
}

}  // namespace
}  // namespace kumiko
