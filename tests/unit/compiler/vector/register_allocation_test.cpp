// Tests the vector register allocator. A register has 32 bytes, and a bank 16 registers.
#include "compiler/vector/ir/register_allocation.hpp"

#include <optional>

#include <gtest/gtest.h>

namespace kumiko::compiler {
namespace {

constexpr bool kForVariable = true;
constexpr bool kForTemporary = false;

TEST(VectorRegisterAllocation, RoundsUpToFullRegisters) {
  VectorRegisterAllocator allocator(1);
  EXPECT_EQ(allocator.allocate(1, kForTemporary), 0U);
  EXPECT_EQ(allocator.allocate(33, kForTemporary), 32U);
  EXPECT_EQ(allocator.allocate(32, kForTemporary), 96U);
  EXPECT_EQ(allocator.get_peak_register_count(), 4U);
}

TEST(VectorRegisterAllocation, ReusesTheLowestFreeRangeThatFits) {
  VectorRegisterAllocator allocator(1);
  for (const unsigned position : {0U, 32U, 64U}) ASSERT_EQ(allocator.allocate(32, kForTemporary), position);
  allocator.release(32, 32);

  EXPECT_EQ(allocator.allocate(64, kForTemporary), 96U);
  EXPECT_EQ(allocator.allocate(32, kForTemporary), 32U);
}

TEST(VectorRegisterAllocation, KeepsThePeakCountAfterARelease) {
  VectorRegisterAllocator allocator(1);
  ASSERT_EQ(allocator.allocate(160, kForTemporary), 0U);
  allocator.release(0, 160);

  EXPECT_EQ(allocator.allocate(32, kForTemporary), 0U);
  EXPECT_EQ(allocator.get_peak_register_count(), 5U);
}

TEST(VectorRegisterAllocation, ReservesTheLastBankForTemporaries) {
  VectorRegisterAllocator allocator(2);
  EXPECT_EQ(allocator.allocate(513, kForVariable), std::nullopt);
  EXPECT_EQ(allocator.allocate(512, kForVariable), 0U);
  EXPECT_EQ(allocator.allocate(1, kForVariable), std::nullopt);
  EXPECT_EQ(allocator.allocate(512, kForTemporary), 512U);
  EXPECT_EQ(allocator.allocate(1, kForTemporary), std::nullopt);
}

TEST(VectorRegisterAllocation, SkipsReservedRegisters) {
  VectorRegisterAllocator allocator(2);
  allocator.reserve_registers(3);

  EXPECT_EQ(allocator.get_peak_register_count(), 3U);
  EXPECT_EQ(allocator.allocate(32, kForVariable), 96U);
}

TEST(VectorRegisterAllocation, CountsVariablesWithoutTemporaries) {
  VectorRegisterAllocator allocator(2);
  ASSERT_EQ(allocator.allocate(64, kForVariable), 0U);
  ASSERT_EQ(allocator.allocate(32, kForTemporary), 64U);

  EXPECT_EQ(allocator.get_peak_variable_count(), 2U);
  EXPECT_EQ(allocator.get_peak_register_count(), 3U);
}

}  // namespace
}  // namespace kumiko::compiler
