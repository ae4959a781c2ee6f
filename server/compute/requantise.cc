// Requantise: int16 to int8 or uint8 by a scale and an offset, which are `scalar`, or one of 16 in
// the third operand for each lane of a block. Each block of the source fills half a block of the
// destination: the low half in mode 0, and the high half in mode 1.
#include <cstring>

#include "server/compute/family.h"
#include "server/compute/quantisation.h"

namespace vnpu::compute {
namespace {

constexpr int kLanesInBlock = kBlockBytes / 2;

int DestinationLane(const Plan& plan, int lane) {
  return lane / kLanesInBlock * kBlockBytes + plan.instruction.mode * kLanesInBlock +
         lane % kLanesInBlock;
}

LaneSet DestinationLanes(const Plan& plan, const LaneSet& lanes) {
  LaneSet moved;
  lanes.ForEach([&](int lane) { moved.Add(DestinationLane(plan, lane)); });
  return moved;
}

bool PrepareRequantise(Plan& plan) {
  if (!plan.CheckType(1, {DataType::kInt16}) || !plan.CheckMode(1) ||
      (plan.Has(2) && !plan.CheckType(2, {DataType::kUint64})) ||
      !plan.ChooseLanes(DataType::kInt16)) {
    return false;
  }
  plan.Read(1, plan.Strided(1));
  if (plan.Has(2)) plan.Read(2, Layout::Bytes(kLanesInBlock * sizeof(uint64_t)));
  Layout halves = plan.Strided(0);
  halves.sweep = {plan.sweep.repeats, kRepeatBytes, DestinationLanes(plan, plan.sweep.lanes),
                  DestinationLanes(plan, plan.sweep.last_lanes)};
  if (!plan.instruction.Has(kMasked)) halves.repeat_step = kRepeatBytes;
  plan.Write(0, halves);
  return true;
}

uint64_t ExecuteRequantise(const Run& run) {
  const Plan& plan = run.plan;
  uint64_t scales[kLanesInBlock];
  std::ranges::fill(scales, plan.instruction.scalar);
  if (plan.Has(2)) std::memcpy(scales, run.AddressOf(2), sizeof(scales));
  Stage source;
  Stage result;
  for (int64_t repeat = 0; repeat < plan.sweep.repeats; ++repeat) {
    run.Load(1, repeat, source);
    plan.sweep.LanesOf(repeat).ForEach([&](int lane) {
      int16_t value = 0;
      std::memcpy(&value, source.bytes + lane * sizeof(value), sizeof(value));
      const Scale scale(scales[lane % kLanesInBlock]);
      result.bytes[DestinationLane(plan, lane)] =
          Quantise(static_cast<float>(value) * scale.factor, scale, plan.TypeOf(0));
    });
    run.Store(result, repeat);
  }
  return 0;
}

}  // namespace

extern const Family kRequantisation = {PrepareRequantise, ExecuteRequantise};

}  // namespace vnpu::compute
