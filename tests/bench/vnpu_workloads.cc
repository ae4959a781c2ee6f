// Workloads on the C++ client library. Each must end with a clean report.
#include "tests/bench/workloads.h"
#include "vnpu/connection.h"

namespace vnpu::bench {
namespace {

using enum Event;

constexpr int kTileHalves = 128;
constexpr int kTilesOfGm = 64;  // For each core; the stream goes round them.
constexpr int kInstructionsInATile = 12;
constexpr int kTilesBetweenSyncAlls = 1000 / kInstructionsInATile;

void RequireClean(const Report& report) { Require(report.findings().empty(), report.Text()); }

Device JoinAsOneOfTwo(const Job& job) {
  return Connection({.server = job.address})
      .Join({.rank = job.side, .ranks = 2, .fingerprint = "ping-pong"});
}

// The three stages that a tile goes through, each on its own pipe.
struct Stages {
  Event loaded;
  Event input_free;
  Event computed;
  Event output_free;
  Memory input;
  Memory output;
};

constexpr Stages kVectorStages{MTE2_V, V_MTE2, V_MTE3, MTE3_V, Memory::UB, Memory::UB};
constexpr Stages kCubeStages{MTE2_M, M_MTE2, M_FIX, FIX_M, Memory::L0A, Memory::L0C};

// A double-buffered z = x + y. A cube core has no Add, so an Access of M stands in for it.
void StreamTiles(Core& core, const Tensor& gm, int64_t tiles, bool sync_all) {
  const bool is_cube = core.role().kind == CoreKind::kAic;
  const Stages& stages = is_cube ? kCubeStages : kVectorStages;
  const auto buffer = [](Memory memory, int number) {
    return LocalTensor(memory, 512 * number, DataType::kHalf, kTileHalves);
  };
  const auto in_gm = [&](int array, int64_t tile) {
    const int64_t start = (array * kTilesOfGm + tile % kTilesOfGm) * kTileHalves;
    return gm.Slice(start, start + kTileHalves);
  };
  const std::vector<Tensor> inputs[] = {{buffer(stages.input, 0), buffer(stages.input, 1)},
                                        {buffer(stages.input, 2), buffer(stages.input, 3)}};
  const std::vector<Tensor> outputs[] = {{buffer(stages.output, 4)}, {buffer(stages.output, 5)}};

  for (const int id : {0, 1}) {
    core.SetFlag(stages.input_free, id, kPosted);
    core.SetFlag(stages.output_free, id, kPosted);
  }
  for (int64_t tile = 0; tile < tiles; ++tile) {
    const int id = static_cast<int>(tile % 2);
    core.WaitFlag(stages.input_free, id, kPosted);
    core.DataCopy(inputs[id][0], in_gm(0, tile));
    core.DataCopy(inputs[id][1], in_gm(1, tile));
    core.SetFlag(stages.loaded, id, kPosted);
    core.WaitFlag(stages.loaded, id, kPosted);
    core.WaitFlag(stages.output_free, id, kPosted);
    if (is_cube) {
      core.Access(Pipe::M, inputs[id], outputs[id]);
    } else {
      core.Add(outputs[id][0], inputs[id][0], inputs[id][1]);
    }
    core.SetFlag(stages.input_free, id, kPosted);
    core.SetFlag(stages.computed, id, kPosted);
    core.WaitFlag(stages.computed, id, kPosted);
    core.DataCopy(in_gm(2, tile), outputs[id][0]);
    core.SetFlag(stages.output_free, id, kPosted);
    if (sync_all && (tile + 1) % kTilesBetweenSyncAlls == 0) core.SyncAll(kPosted, Scope::kMix);
  }
  for (const int id : {0, 1}) {
    core.WaitFlag(stages.input_free, id, kPosted);
    core.WaitFlag(stages.output_free, id, kPosted);
  }
}

void RunStream(const Job& job, bool sync_all) {
  const bool is_mix = job.size % 3 == 0;
  const int blocks = is_mix ? job.size / 3 : job.size;
  const int64_t tiles = job.count / job.size / kInstructionsInATile;
  constexpr int64_t kShare = 3 * kTilesOfGm * kTileHalves;

  Device device = Connection({.server = job.address}).Join({.chip = "950"});
  const Tensor gm = device.Allocate(DataType::kHalf, job.size * kShare);
  device.FillWith(gm, 1);
  Time(tiles * job.size * kInstructionsInATile, [&] {
    const Launch launch = device.StartLaunch(
        {.blocks = blocks, .kernel = is_mix ? KernelType::kMix1To2 : KernelType::kAiv});
    RequireClean(launch.Run([&](Core& core) {
      const int64_t number =
          core.role().core + (core.role().kind == CoreKind::kAic ? 2 * blocks : 0);
      StreamTiles(core, gm.Slice(number * kShare, (number + 1) * kShare), tiles, sync_all);
    }));
  });
  RequireClean(device.Expect(gm.Slice(kShare / 3 * 2, kShare), 2));
}

}  // namespace

void PostedPingPong(const Job& job) {
  Device device = JoinAsOneOfTwo(job);
  const auto play = [&](int64_t rounds) {
    RequireClean(device.StartLaunch({.blocks = 2}).Run([&](Core& core) {
      for (int64_t round = 0; round < rounds; ++round) {
        if (job.side == 1) core.IBWait({}, 0, 0, kPosted);
        core.IBSet({}, job.side, 0, kPosted);
        if (job.side == 0) core.IBWait({}, 1, 0, kPosted);
      }
    }));
  };
  play(1);  // Both processes have started once this returns.
  Time(2 * job.count, [&] { play(job.count); });
}

void BlockingPingPong(const Job& job) {
  Device device = JoinAsOneOfTwo(job);
  RequireClean(device.StartLaunch({.blocks = 2}).Run([&](Core& core) {
    if (job.side == 1) core.IBWait({}, 0, 0);
    TimeRounds(job, 2, [&] {
      core.IBSet({}, job.side, 0, kPosted);
      core.IBWait({}, 1 - job.side, 0);
    });
    if (job.side == 0) core.IBSet({}, 0, 0);
  }));
}

void Stream(const Job& job) { RunStream(job, false); }

void StreamWithSyncAll(const Job& job) { RunStream(job, true); }

}  // namespace vnpu::bench
