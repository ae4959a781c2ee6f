// Kernels under GoogleTest. The same program runs embedded, on VNPU_SERVER, or as several ranks.
#include <vnpu/testing.h>

namespace {

using ::testing::Each;
using ::testing::Not;
using vnpu::Core;
using vnpu::DataType;
using vnpu::Event;
using vnpu::HasFinding;
using vnpu::HasNoErrors;
using vnpu::IsClean;
using vnpu::Report;
using vnpu::Tensor;

class KernelTest : public vnpu::DeviceTest {
 protected:
  const Tensor tile_ = vnpu::LocalTensor(vnpu::Memory::UB, 0, DataType::kFloat, 8);
  const Tensor sum_ = device().Allocate(DataType::kFloat, 8, "sum");
};

TEST_F(KernelTest, EachCoreAddsItsShare) {
  const Report report = RunKernel({.blocks = 4}, [&](Core& core) {
    core.Duplicate(tile_, core.role().core);
    core.SetFlag(Event::V_MTE3, 0);
    core.WaitFlag(Event::V_MTE3, 0);
    core.DataCopy(sum_, tile_, vnpu::Atomic::kAdd);
  });
  EXPECT_THAT(report, IsClean());
  EXPECT_THAT(device().ReadValues(sum_), Each(0 + 1 + 2 + 3));
}

TEST_F(KernelTest, TheStoreNeedsItsFlag) {
  constexpr int kStoreLine = __LINE__ + 3;
  const Report report = RunKernel({.blocks = 1}, [&](Core& core) {
    core.Duplicate(tile_, 1);
    core.DataCopy(sum_, tile_);
  });
  EXPECT_THAT(report, HasFinding("race", kStoreLine));
  EXPECT_THAT(report, Not(HasFinding("race", kStoreLine + 1)));
  EXPECT_THAT(report, Not(HasFinding("deadlock")));
  EXPECT_THAT(report, Not(HasNoErrors()));
}

TEST_F(KernelTest, AReservedIdIsOnlyAWarning) {
  const Report report = RunKernel({.blocks = 2}, [](Core& core) {
    core.SetFlag(Event::V_MTE3, 7);
    core.WaitFlag(Event::V_MTE3, 7);
  });
  EXPECT_THAT(report, HasFinding("reserved-id"));
  EXPECT_THAT(report, HasNoErrors());
  EXPECT_THAT(report, Not(IsClean()));
}

}  // namespace
