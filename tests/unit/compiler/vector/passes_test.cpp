// Tests the passes of the vector IR through their printable forms.
#include "compiler/vector/ir/passes.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/vector/ir/plan.hpp"

namespace kumiko::compiler::vir {
namespace {

class VectorPasses : public testing::Test {
 protected:
  VectorPasses() { kernel.loops.push_back({kernel.make_constant(1024)}); }

  Access make_access(unsigned bytes, const std::map<LoopId, Constant>& strides) {
    Access access{.base = kernel.make_input(0, {0, 1 << 20}), .bytes = bytes};
    for (const auto& [loop, stride] : strides) access.strides[loop] = kernel.make_constant(stride * bytes);
    return access;
  }
  NodeId make_load(unsigned bytes, bool is_signed, const std::map<LoopId, Constant>& strides = {{kRootLoop, 1}}) {
    return kernel.make_load(make_access(bytes, strides), is_signed);
  }
  void add_store(unsigned bytes, NodeId value) {
    kernel.accesses.push_back(make_access(bytes, {{kRootLoop, 1}}));
    kernel.loops[kRootLoop].body.push_back(
        {.access = static_cast<unsigned>(kernel.accesses.size() - 1), .value = value});
  }
  // Adds the loops of a 32-tap filter, and returns its 32-bit sum.
  NodeId make_filter() {
    kernel.loops.push_back({kernel.make_constant(32), make_loop_set(kRootLoop)});
    kernel.loops[kRootLoop].body.push_back({1});
    kernel.recurrences.push_back({1, 4, kernel.make_constant(0)});
    const NodeId total = kernel.add_node({.op = Op::Carried, .bytes = 4, .range = Range::make_for_type(4, true)});
    const NodeId samples = make_load(2, true, {{kRootLoop, 1}, {1, 1}});
    const NodeId product = kernel.make_operation(Op::Multiply, samples, make_load(2, true, {{1, 1}}));
    kernel.recurrences[0].next = kernel.make_sum({{total, 1}, {product, 1}});
    return kernel.add_node(
        {.op = Op::Exit, .operands = {kernel.make_wrap(kernel.recurrences[0].next, 32, true)}, .value = 1});
  }
  std::optional<Plan> make_plan(unsigned banks = 4) {
    return plan_kernel(kernel, target, VectorRegisterAllocator(banks), obstacle);
  }

  Kernel kernel;
  Target target;
  std::string obstacle;
};

TEST_F(VectorPasses, DivideExactlyByEveryConstantThatTheyAccept) {
  for (const Constant divisor : {3, 7, 9, 10, 255}) {
    for (const Constant dividend : {-2295, -255, -1, 0, 254, 255, 2294, 2295})
      EXPECT_EQ(kernel.find_constant(*kernel.make_quotient(kernel.make_constant(dividend), divisor)),
                dividend / divisor);
  }
  EXPECT_EQ(kernel.make_quotient(make_load(4, false), 7), std::nullopt);
}

TEST_F(VectorPasses, NarrowLanesToTheRangeOrToTheDemandedBytes) {
  const NodeId first = make_load(1, false);
  const NodeId sum = kernel.make_sum({{first, 1}, {make_load(1, false), 1}});
  add_store(1, sum);
  EXPECT_EQ(analyse_lanes(kernel, target)[sum].lane_bytes, 1U);
  add_store(4, sum);
  EXPECT_EQ(analyse_lanes(kernel, target)[sum].lane_bytes, 2U);
}

TEST_F(VectorPasses, MergeNestedSums) {
  const NodeId a = make_load(1, false);
  const NodeId b = make_load(1, false);
  add_store(2, kernel.make_sum({{kernel.make_sum({{a, 1}, {b, -1}}, 3), 2}, {b, 1}}));
  reassociate_sums(kernel, target);
  EXPECT_EQ(format_kernel(kernel), "loop 0: store #2 = sum(2 * load.u8(#0), -1 * load.u8(#1), 6)\n");
}

TEST_F(VectorPasses, ShareAPairOfTerms) {
  const NodeId a = make_load(2, true);
  const NodeId b = make_load(2, true);
  add_store(2, kernel.make_sum({{a, 1}, {b, -1}, {make_load(2, true), 1}}));
  add_store(2, kernel.make_sum({{a, -1}, {b, 1}, {make_load(2, true), 1}}));
  share_common_terms(kernel, target);
  EXPECT_THAT(format_kernel(kernel), testing::StartsWith("%0 = sum(load.i16(#0), -1 * load.i16(#1))\n"));
}

TEST_F(VectorPasses, FuseSaturationAndHighProducts) {
  const NodeId a = make_load(2, true);
  const NodeId gain = kernel.make_shift_right(kernel.make_sum({{make_load(2, true), 1000}}, 1 << 14), 15);
  add_store(2, kernel.make_clamp(kernel.make_sum({{a, 1}, {gain, 1}}), Range::make_for_type(2, true)));
  fuse_idioms(kernel, target);
  EXPECT_EQ(format_kernel(kernel),
            "loop 0: store #2 = add_sat.i16(load.i16(#0), mul_high(load.i16(#1), 1000, 15, round))\n");
}

TEST_F(VectorPasses, ComposeAWordProductWithoutWordMultipliers) {
  add_store(4, kernel.make_sum({{make_load(4, true), 77}}));
  target.usable.remove_operation(VectorOperation::Multiply, 2);
  legalise_products(kernel, target);
  EXPECT_THAT(format_kernel(kernel),
              testing::AllOf(testing::HasSubstr("-2 * mul_wide("), testing::Not(testing::HasSubstr("mul("))));
}

TEST_F(VectorPasses, HoistTheTapsAndCollectTheSumsOfAFilter) {
  add_store(2, kernel.make_shift_right(make_filter(), 12));
  EXPECT_EQ(format_schedule(make_plan()->schedule), R"(strips 0
strips 1
vload t1 access1, u16
drain
lanes 0
vdot t0 access0 t1, i16, sum, collect
end
drain
end
vmove t2 t0, i32, to u16, shift 12
vstore access2 t2, u16
end
)");
}

TEST_F(VectorPasses, AccumulateInPlaceWithoutDotProducts) {
  add_store(4, make_filter());
  target.usable.extensions &= ~(1U << static_cast<unsigned>(VectorExtension::Collect));
  EXPECT_THAT(format_schedule(make_plan()->schedule),
              testing::HasSubstr("serial 1\nvmulw t0 access0 scalar, u32, from i16, accumulate\nend\n"));
}

TEST_F(VectorPasses, ShortenStripsUntilTheTemporariesFit) {
  const std::function<NodeId(unsigned)> make_tree = [&](unsigned depth) {
    return depth == 0 ? make_load(1, false)
                      : kernel.make_operation(Op::Xor, make_tree(depth - 1), make_tree(depth - 1));
  };
  add_store(1, make_tree(4));
  EXPECT_EQ(make_plan(4)->schedule.strip_lengths.at(kRootLoop), 512U);
  EXPECT_EQ(make_plan(1)->schedule.strip_lengths.at(kRootLoop), 128U);
}

TEST_F(VectorPasses, RejectValuesOfMoreThanThirtyTwoBits) {
  add_store(4,
            kernel.make_shift_right(kernel.make_operation(Op::Multiply, make_load(4, true), make_load(4, true)), 31));
  EXPECT_FALSE(make_plan());
  EXPECT_EQ(obstacle, "a value needs more than 32 bits");
}

}  // namespace
}  // namespace kumiko::compiler::vir
