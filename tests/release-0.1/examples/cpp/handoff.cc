// The IBSet example through the client library. It embeds a server unless VNPU_SERVER names one;
// with VNPU_RANK and VNPU_RANKS, or under mpirun, each core has a process of its own.
#include <vnpu/embed.h>

#include <iostream>

namespace {

using vnpu::DataType;
using vnpu::Event;
using vnpu::Tensor;

constexpr int kTile = 256;

struct Arguments {
  Tensor x, y, z, sync;
};

// Core 0 computes x + y and hands the sum to core 1, which adds y to it once more.
void Kernel(vnpu::Core& core, const Arguments& gm) {
  const int block = core.role().core;
  const Tensor ub = vnpu::LocalTensor(vnpu::Memory::UB, 0, DataType::kHalf, 3 * kTile);
  const auto tile = [](const Tensor& tensor, int i) {
    return tensor.Slice(i * kTile, (i + 1) * kTile);
  };

  if (block == 1) core.IBWait(gm.sync, /*block_idx=*/0, /*event_id=*/0);
  core.DataCopy(tile(ub, 0), tile(block == 0 ? gm.x : gm.z, 0));
  core.DataCopy(tile(ub, 1), tile(gm.y, block));
  core.SetFlag(Event::MTE2_V, 0);
  core.WaitFlag(Event::MTE2_V, 0);
  core.Add(tile(ub, 2), tile(ub, 0), tile(ub, 1));
  core.SetFlag(Event::V_MTE3, 0);
  core.WaitFlag(Event::V_MTE3, 0);
  core.DataCopy(tile(gm.z, block), tile(ub, 2));
  if (block == 0) core.IBSet(gm.sync, /*block_idx=*/0, /*event_id=*/0);
}

int Run() {
  vnpu::RunOptions options = vnpu::RunOptions::FromEnvironment();
  options.fingerprint = "handoff";
  vnpu::Device device = vnpu::ConnectOrEmbed().Join(options);
  const Arguments gm{.x = device.Allocate(DataType::kHalf, 2 * kTile, "x"),
                     .y = device.Allocate(DataType::kHalf, 2 * kTile, "y"),
                     .z = device.Allocate(DataType::kHalf, 2 * kTile, "z"),
                     .sync = device.Allocate(DataType::kInt32, 256, "sync")};
  device.FillWith(gm.x, 1);
  device.FillWith(gm.y, 1);

  const vnpu::Launch launch =
      device.StartLaunch(vnpu::LaunchOptions::FromEnvironment({.blocks = 2}));
  const vnpu::Report report = launch.Run([&](vnpu::Core& core) { Kernel(core, gm); });

  std::cerr << report.Text();
  for (const double value : device.ReadValues(gm.z)) std::cout << value << ' ';
  std::cout << '\n';
  return report.HasErrors() ? 1 : 0;
}

}  // namespace

int main() {
  try {
    return Run();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 3;
  }
}
