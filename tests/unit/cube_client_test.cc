// The cube's three instructions through the client library.
#include <gmock/gmock.h>

#include "vnpu/embed.h"

namespace vnpu {
namespace {

TEST(CubeClient, MultipliesAndQuantises) {
  Connection connection = Embed();
  Device device = connection.Join();
  const Tensor threes = device.Allocate(DataType::kInt8, 512);
  const Tensor result = device.Allocate(DataType::kHalf, 5 * 7);
  device.FillWith(threes, 3);
  const Tensor a = LocalTensor(Memory::L0A, 0, DataType::kInt8, 512);
  const Tensor b = LocalTensor(Memory::L0B, 0, DataType::kInt8, 512);
  const Tensor c = LocalTensor(Memory::L0C, 0, DataType::kInt32, 256);
  const Report report = device.StartLaunch({.kernel = KernelType::kAic}).Run([&](Core& core) {
    core.LoadData(a, threes, {.count = 1});
    core.LoadData(b, threes, {.count = 1});
    core.PipeBarrier(Pipe::ALL);
    EXPECT_THROW(core.Mmad(c, a, b, {.m = -1}), InvalidArgument);
    core.Mmad(c, a, b, {.m = 5, .n = 7, .k = 20, .unit_flag = UnitFlag::kWaitAndFlip});
    core.Fixpipe(result, c,
                 {.m = 5, .n = 7, .destination_stride = 7, .unit_flag = UnitFlag::kWaitAndFlip});
  });
  EXPECT_EQ(report.Text(), "");
  EXPECT_THAT(device.ReadValues(result), testing::Each(180));
}

}  // namespace
}  // namespace vnpu
