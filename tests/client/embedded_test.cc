// What is special about a server that its clients call directly.
#include <gtest/gtest.h>

#include <cfenv>
#include <future>
#include <numeric>
#include <vector>

#include "client/lib/execute_stream.h"
#include "client/lib/inspect.h"
#include "common/isa/codec.h"
#include "vnpu/embed.h"

namespace vnpu {
namespace {

class EmbeddedTest : public testing::Test {
 protected:
  // Drives core 1, which waits for core 0's signal, and sends until it is held back.
  std::unique_ptr<ExecuteStream> FullStream() {
    v1::AttachRequest attach;
    attach.set_device(device_.name());
    attach.set_core(1);
    Transport& transport = connection_.transport();
    auto stream = ExecuteStream::Open(
        transport, transport.Call<v1::AttachResponse>("Attach", attach).client());
    stream->Send(BatchWith(Instruction::Of(Kind::kSlot, SlotOp::kIBWait)));
    Instruction barrier = Instruction::Of(Kind::kBarrier, BarrierOp::kPipe);
    barrier.pipe = Pipe::V;
    // More than the pipe's queue, the backlog and the stream hold together.
    for (int batch = 0; batch < 10'000; ++batch) stream->Send(BatchWith(barrier));
    EXPECT_FALSE(stream->has_room());
    return stream;
  }

  static v1::ExecuteRequest BatchWith(const Instruction& instruction) {
    Encoder encoder;
    encoder.Add(instruction, 0);
    v1::ExecuteRequest batch;
    batch.set_packed(encoder.Take());
    return batch;
  }

  Connection connection_ = Embed();
  Device device_ = connection_.Join({});
};

TEST_F(EmbeddedTest, ACopyLongerThanOneCallKeepsEveryByteInItsPlace) {
  const int64_t size = connection_.transport().chunk_bytes() / 4 + 100;
  std::vector<int32_t> in(size);
  std::iota(in.begin(), in.end(), 1);
  const Tensor gm = device_.Allocate(DataType::kInt32, size + 2);
  device_.Write(gm.Slice(1, size + 1), std::as_bytes(std::span(in)));

  std::vector<int32_t> out(size + 2, -1);
  device_.Read(gm, std::as_writable_bytes(std::span(out)));
  in.insert(in.begin(), 0);
  in.push_back(0);
  EXPECT_TRUE(out == in);
}

TEST_F(EmbeddedTest, AClientsRoundingModeIsItsOwn) {
  const Tensor ub = LocalTensor(Memory::UB, 0, DataType::kFloat, 8);
  Core core = device_.StartLaunch({.autosync = true}).Attach({0});
  std::fesetround(FE_UPWARD);
  core.Duplicate(ub, 1);
  core.Adds(ub, ub, 0x1p-30);
  const Number sum = core.GetValue(ub);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(sum.ToDouble(), 1);
}

TEST(Embedded, ThreadsDoNotInheritARoundingMode) {
  constexpr int kFloats = 16 << 10;
  std::fesetround(FE_UPWARD);
  Device device = Embed().Join({});
  const Tensor gm = device.Allocate(DataType::kFloat, kFloats);
  const Tensor ub = LocalTensor(Memory::UB, 0, DataType::kFloat, kFloats);
  // Any one of these sums that rounds up stays in the result.
  device.StartLaunch({.autosync = true}).Run([&](Core& core) {
    core.Duplicate(ub, 1);
    for (int i = 0; i < 5000; ++i) core.Adds(ub, ub, 0x1p-30);
    core.PipeBarrier(Pipe::ALL);
    core.DataCopy(gm, ub);
  });
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(device.Expect(gm, 1).Text(), "");
}

TEST_F(EmbeddedTest, AClientThatIsHeldBackGoesOnWhenItsPipeDoes) {
  const Launch launch = device_.StartLaunch({.blocks = 2});
  const auto stream = FullStream();
  auto room = std::async(std::launch::async, [&] { stream->AwaitRoom(); });
  launch.Attach({0}).IBSet({}, 0, 0);
  room.get();

  v1::ExecuteRequest last;
  last.set_finish(true);
  stream->Send(last);
  stream->AwaitAnswer();
  EXPECT_EQ(launch.AwaitReport().Text(), "");
  EXPECT_EQ(GetState(connection_, device_.name()).summary().instructions(), 10'002);
}

TEST_F(EmbeddedTest, AClientThatIsHeldBackLearnsThatItsDeviceHasGone) {
  device_.StartLaunch({.blocks = 2});
  const auto stream = FullStream();
  auto room = std::async(std::launch::async, [&] { stream->AwaitRoom(); });
  FreeDevice(connection_, device_.name());
  EXPECT_THROW(room.get(), Aborted);
  EXPECT_THROW(stream->AwaitAnswer(), Aborted);
}

TEST_F(EmbeddedTest, AStreamForNoDeviceFails) {
  const auto stream = ExecuteStream::Open(connection_.transport(), "none/1.1.1");
  stream->Send({});
  EXPECT_THROW(stream->AwaitAnswer(), Aborted);
  EXPECT_TRUE(stream->failed());
}

}  // namespace
}  // namespace vnpu
