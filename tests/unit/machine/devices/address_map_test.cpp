// The address map, against the addresses in docs/instructions.md.
#include "machine/devices/address_map.hpp"

#include <bit>
#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "machine/devices/register_header.hpp"
#include "machine/devices/registry.hpp"
#include "machine/memory_map.hpp"

namespace kumiko {
namespace {

std::string find_region_name(const AddressMap& map, std::uint32_t address) {
  const DeviceRegion* const region = map.find_region(address);
  return region == nullptr ? "none" : region->name;
}

TEST(DeviceAddressMap, HasNoDeviceWindowWithoutDevices) {
  const Hardware hardware;
  const AddressMap map(hardware);
  EXPECT_EQ(map.get_device_window_bytes(), 0);
  EXPECT_EQ(find_region_name(map, 0x3C00'0008), "none");
  EXPECT_EQ(find_region_name(map, 0x5000'0008), "console");
  EXPECT_EQ(find_region_name(map, 0x5000'000C), "leds");
}

TEST(DeviceAddressMap, MapsOnlyTheDevicesInUse) {
  Hardware hardware;
  use_register(hardware.devices, "segments");
  use_register(hardware.devices, "not_a_register");
  const AddressMap map(hardware);
  EXPECT_EQ(map.get_device_window_bytes(), 32);
  EXPECT_EQ(find_region_name(map, 0x3C00'0007), "none");
  EXPECT_EQ(find_region_name(map, 0x3C00'0008), "display");
  EXPECT_EQ(find_region_name(map, 0x3C00'000F), "display");
  EXPECT_EQ(find_region_name(map, 0x3C00'0010), "none");
}

TEST(DeviceAddressMap, PutsPinRegistersAfterTheSemaphores) {
  Hardware hardware;
  hardware.devices.sync_primitives = {{"lock"}, {"gate"}};
  hardware.devices.pins = {{"sensor", 2, true}, {"buzzer", 1}};
  const AddressMap map(hardware);
  EXPECT_EQ(find_region_name(map, 0x3C00'0020), "lock");
  EXPECT_EQ(find_region_name(map, 0x3C00'005F), "gate");
  EXPECT_EQ(find_region_name(map, 0x3C00'0060), "sensor");
  EXPECT_EQ(find_region_name(map, 0x3C00'0064), "none");
  ASSERT_EQ(find_region_name(map, 0x3C00'0080), "buzzer");
  EXPECT_EQ(map.find_region(0x3C00'0080)->instance_index, 1);
  EXPECT_EQ(map.get_device_window_bytes(), 5 * 32);
}

TEST(DeviceAddressMap, MapsOneBlockOfEachVideoUnitThatIsBuilt) {
  Hardware hardware;
  hardware.devices.video = {.width = 10, .height = 8, .channels = 3, .rows = 2, .htu = 0};
  const AddressMap map(hardware);
  EXPECT_EQ(find_region_name(map, 0x3400'0000), "none");
  EXPECT_EQ(find_region_name(map, 0x3800'0000 + 59), "htu_buffer");
  EXPECT_EQ(find_region_name(map, 0x3800'0000 + 60), "none");
  EXPECT_EQ(find_region_name(map, 0x3C00'0004), "video");
}

TEST(DeviceAddressMap, RoutesAnAccessOnlyForAProcessWithThatPort) {
  Hardware hardware;
  hardware.shared.bytes = 256;
  const AddressMap map(hardware);
  CoreHardware core;
  EXPECT_EQ(map.find_path(core, 0x5000'0008, true), BusPath::None);
  core.device_port = 0;
  EXPECT_EQ(map.find_path(core, 0x5000'0008, true), BusPath::DeviceBus);
  EXPECT_EQ(map.find_path(core, 0x5000'0008, false), BusPath::None);
  EXPECT_EQ(map.find_path(core, 0x3000'0000, false), BusPath::None);
  core.memory_port = 0;
  EXPECT_EQ(map.find_path(core, 0x3000'00FF, false), BusPath::Memory);
  EXPECT_EQ(map.find_path(core, 0x3000'0100, false), BusPath::None);
  EXPECT_EQ(map.find_path(core, 0x2000'0000, false), BusPath::None);
}

TEST(DeviceAddressMap, RoutesToADirectDeviceOnlyForItsOwner) {
  Hardware hardware;
  hardware.devices.pins = {{"own", 1}, {"common", 1}};
  hardware.cores = {{.devices = true, .device_port = 0},
                    {.devices = true, .device_port = 1, .direct_devices = {0x3C00'0020}}};
  const AddressMap map(hardware);
  EXPECT_EQ(map.find_region(0x3C00'0020)->owner, 1U);
  EXPECT_EQ(map.find_path(hardware.cores[1], 0x3C00'0020, true), BusPath::Direct);
  EXPECT_EQ(map.find_path(hardware.cores[1], 0x3C00'0040, true), BusPath::DeviceBus);
  EXPECT_EQ(map.find_path(hardware.cores[0], 0x3C00'0020, true), BusPath::DeviceBus);
}

TEST(DeviceAddressMap, FindsAPrivateRegisterByDirectionAndFeature) {
  const Hardware hardware;
  const AddressMap map(hardware);
  CoreHardware core;
  EXPECT_EQ(map.find_private_device(core, 0x5000'0000, true), &get_device_spec("control"));
  EXPECT_EQ(map.find_private_device(core, 0x5000'0000, false), nullptr);
  EXPECT_EQ(map.find_private_device(core, 0x5000'0004, false), nullptr);
  core.counter = true;
  EXPECT_EQ(map.find_private_device(core, 0x5000'0004, false), &get_device_spec("counter"));
  EXPECT_EQ(map.find_private_device(core, 0x5000'0004, true), nullptr);
  EXPECT_EQ(map.find_private_device(core, 0x5000'0010, false), nullptr);
}

// The generated decoder relies on these properties.
TEST(DeviceSpecs, AreAlignedAndDisjointWithTheMaximumNumberOfInstances) {
  Devices devices;
  devices.sync_primitives.resize(memory_map::kMaxSyncPrimitives);
  std::set<std::uint32_t> used_words;
  for (const DeviceSpec& spec : get_device_specs()) {
    if (spec.bus != DeviceBus::Shared) continue;
    SCOPED_TRACE(spec.name);
    ASSERT_TRUE(std::has_single_bit(spec.range.bytes) && spec.range.bytes >= 4 && spec.range.bytes <= 1024);
    for (unsigned index = 0; index < spec.max_instances; ++index) {
      const AddressRange range = get_instance_range(spec, devices, index);
      ASSERT_EQ(range.base % range.bytes, 0);
      ASSERT_LT(range.base - memory_map::kDevices, memory_map::kMaxDeviceWindowBytes);
      for (std::uint32_t offset = 0; offset < range.bytes; offset += 4)
        ASSERT_TRUE(used_words.insert(range.base + offset).second);
    }
  }
}

TEST(DeviceSpecs, HaveRegistersInTheirRangesWithUniqueCNames) {
  std::set<std::string_view> c_names;
  for (const DeviceSpec& spec : get_device_specs()) {
    for (const RegisterSpec& register_spec : spec.registers) {
      EXPECT_TRUE(spec.range.contains(register_spec.address)) << spec.name << '.' << register_spec.name;
      if (register_spec.c_name.empty() || spec.max_instances > 1) continue;
      EXPECT_TRUE(c_names.insert(register_spec.c_name).second) << register_spec.c_name;
    }
  }
}

TEST(DeviceSpecs, YieldCDeclarationsAndAddresses) {
  EXPECT_THAT(generate_register_header(), testing::HasSubstr("extern volatile uint32_t __kumiko_switches;"));
  EXPECT_EQ(get_register_address("switches"), 0x3C00'0010);
  EXPECT_THROW(get_register_address(""), std::out_of_range);
}

}  // namespace
}  // namespace kumiko
