// The shortcuts of `--check redundant` save work, and change no advice.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "common/isa/codec.h"
#include "common/isa/names.h"
#include "common/wire/report.h"
#include "server/analysis/redundancy/checks.h"
#include "server/device/state/gm_snapshot.h"
#include "server/record/recording_device.h"
#include "tests/unit/model/generator.h"

namespace vnpu::test {
namespace {

using enum Pipe;
// Each instruction has a line of its own.
using Code = std::vector<Instruction>;

constexpr int64_t kTileBytes = 32;
constexpr int64_t kGmBytes = 1 << 20;

uint32_t AllocateGm(auto& device) {
  v1::AllocateRequest request;
  request.set_size(kGmBytes);
  return device.Allocate(request).id();
}

void WriteByte(auto& device, uint32_t allocation, int64_t offset, char value) {
  v1::WriteMemoryRequest request;
  request.set_allocation(allocation);
  request.set_offset(offset);
  device.Write(request, std::as_bytes(std::span(&value, 1)));
}

// Gives each core its code, in batches that start anywhere.
void Launch(auto& device, const std::vector<Code>& cores, bool checked) {
  constexpr size_t kBatchSize = 100;
  v1::LaunchSpec spec;
  spec.set_blocks(cores.size());
  if (checked) spec.add_checks("redundant");
  for (size_t core = 0; core < cores.size(); ++core) {
    spec.mutable_roster()->add_clients()->set_core(core);
  }
  device.StartLaunch(spec);
  for (int core = 0; core < std::ssize(cores); ++core) {
    const device::ClientId client = device.Attach({.core = core}, "", core + 1);
    const Code& code = cores[core];
    for (size_t start = 0; start < code.size(); start += kBatchSize) {
      device::Batch batch{.finish = start + kBatchSize >= code.size()};
      Encoder encoder;
      for (uint32_t i = start; i < std::min(start + kBatchSize, code.size()); ++i) {
        batch.sites.push_back({.file = "test.npu", .line = i + 1});
        encoder.Add(code[i], i + 1);
      }
      batch.packed = encoder.Take();
      device.Submit(client, std::move(batch));
    }
  }
}

struct Checked {
  std::string advice;
  int64_t slices = 0;
};

// A write by the host during the launch rules forecasts out.
Checked Check(const std::vector<Code>& cores, bool forecasts) {
  const Limits limits;
  std::atomic<int64_t> gm_bytes = 0;
  std::atomic<int64_t> recording_bytes = 0;
  record::RecordingDevice device({}, limits, gm_bytes, recording_bytes,
                                 analysis::RedundancyChecks());
  const uint32_t data = AllocateGm(device);
  Launch(device, cores, /*checked=*/true);
  if (!forecasts) WriteByte(device, data, kGmBytes - 1, 0);
  Checked checked;
  while (device.Run(record::kLeastBudgetOfLongWork)) ++checked.slices;
  const v1::Report report = device.Report();
  for (const v1::Finding& finding : report.findings()) EXPECT_EQ(finding.kind(), "redundant-sync");
  checked.advice = ToText(report, false);
  return checked;
}

void AddFlag(Code& code, Pipe from, Pipe to, int id) {
  code.push_back(SetFlag(*EventBetween(from, to), id));
  code.push_back(WaitFlag(*EventBetween(from, to), id));
}

// Each access is ordered after the one before it, often in several ways. Some buffers are used so
// seldom that no excerpt shows a barrier's purpose, and nor does any show what another core needs.
Code OverSynchronised(uint32_t seed, int core, int cores) {
  Dice dice(seed);
  const std::vector<Pipe> pipes = {MTE2, V, MTE3};
  const int buffers = dice.OneOf<int>({2, 6, 60});
  const auto buffer = [&] { return Local(kTileBytes * dice.Below(buffers)); };
  Code code;
  Pipe last = V;
  for (int step = 0; step < 120; ++step) {
    const Pipe pipe = dice.OneOf(pipes);
    do {
      if (dice.Percent(30)) {
        code.push_back(Barrier(ALL));
      } else if (pipe == last) {
        code.push_back(Barrier(pipe));
      } else {
        AddFlag(code, last, pipe, dice.Below(2));
      }
    } while (dice.Percent(30));
    last = pipe;
    const Operand to = buffer();
    if (pipe == V) {
      code.push_back(Abs(to, buffer(), kTileBytes / 4));
    } else if (pipe == MTE2) {
      code.push_back(Copy(to, Gm(0), kTileBytes));
    } else {
      // After a meeting, each core writes where another did.
      const int64_t part = 1 + (core + step / 50) % cores;
      code.push_back(Copy(Gm(part * 4096 + 256 * dice.Below(4)), to, 256));
    }
    if (cores > 1 && step % 50 == 49) {
      code.insert(code.end(), {Barrier(ALL), CrossSet(0, V, 1), CrossWait(0, kNone, 1)});
    }
  }
  return code;
}

TEST(Forecasts, ChangeNoAdvice) {
  int64_t saved_slices = 0;
  for (uint32_t seed = 0; seed < 24; ++seed) {
    const int count = 1 + static_cast<int>(seed % 2);
    std::vector<Code> cores;
    cores.reserve(count);
    for (int core = 0; core < count; ++core) cores.push_back(OverSynchronised(seed, core, count));
    const Checked by_trials = Check(cores, false);
    const Checked by_forecasts = Check(cores, true);
    EXPECT_THAT(by_trials.advice, testing::HasSubstr("wider than needed"));
    ASSERT_EQ(by_forecasts.advice, by_trials.advice) << "seed " << seed;
    saved_slices += by_trials.slices - by_forecasts.slices;
  }
  EXPECT_NE(saved_slices, 0) << "no forecast was made";
}

TEST(Forecasts, KeepTheWorkInProportionToTheLines) {
  const auto slices_for = [](int tiles) {
    Code code;
    for (int tile = 0; tile < tiles; ++tile) {
      code.insert(code.end(), {Copy(Local(0), Gm(0), kTileBytes), Barrier(MTE2)});
      AddFlag(code, MTE2, V, 0);
      code.insert(code.end(),
                  {Abs(Local(kTileBytes), Local(0), 8), Barrier(ALL),
                   Copy(Gm((1 + tile) * kTileBytes), Local(kTileBytes), kTileBytes), Barrier(ALL)});
    }
    return Check({code}, true).slices;
  };
  EXPECT_LE(slices_for(500), 12 * slices_for(50));
}

TEST(GmSnapshot, HoldsWhatALaunchUsesAsItWasAndNoMore) {
  const Limits limits;
  std::atomic<int64_t> gm_bytes = 0;
  device::Device device({}, limits, gm_bytes);
  const uint32_t used = AllocateGm(device);
  const uint32_t written_by_host = AllocateGm(device);
  const uint32_t unused = AllocateGm(device);
  for (const int64_t offset : {0, 50000, 100000}) WriteByte(device, used, offset, 7);
  WriteByte(device, written_by_host, 0, 7);

  const auto snapshot = std::make_shared<device::GmSnapshot>(device.gm(), limits, gm_bytes);
  device.gm().Watch(snapshot);
  const Instruction store = Copy(Gm(100000), Local(64), kTileBytes);
  Launch(device, {{Copy(Local(0), Gm(0), kTileBytes), store, Barrier(ALL), store}}, false);
  WriteByte(device, written_by_host, 0, 8);
  const uint32_t later = AllocateGm(device);
  WriteByte(device, later, 0, 8);
  device.Run(INT32_MAX);
  ASSERT_EQ(device.Read(used, 100000, 1)[0], std::byte{0});

  device::Device replay({}, limits, gm_bytes);
  snapshot->Restore(replay.gm());
  EXPECT_EQ(replay.Read(used, 0, 1)[0], std::byte{7});
  EXPECT_EQ(replay.Read(used, 100000, 1)[0], std::byte{7});
  EXPECT_EQ(replay.Read(written_by_host, 0, 1)[0], std::byte{7});
  EXPECT_EQ(replay.Read(used, 50000, 1)[0], std::byte{0});
  EXPECT_EQ(replay.gm().Find(unused), nullptr);
  EXPECT_EQ(AllocateGm(replay), later);
}

}  // namespace
}  // namespace vnpu::test
