// Sums, maxima and minima: of everything, or of each repeat, block or pair.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>
#include <vector>

#include "common/isa/views.h"
#include "server/compute/family.h"
#include "server/compute/floats.h"

namespace vnpu::compute {
namespace {

constexpr int kMaxWidth = kRepeatBytes / 2;

// A sum, or an extreme and where it first occurs.
struct Result {
  float value = 0;
  int64_t index = -1;  // -1: no lane took part.
};

// The arithmetic of one instruction, on one repeat at a time.
class Reducer {
 public:
  explicit Reducer(const Run& run)
      : run_(run),
        formula_(run.plan.operation.formula),
        half_(run.plan.TypeOf(1) == DataType::kHalf) {}

  bool sums() const { return formula_ == Formula::kAdd; }

  void Load(int64_t repeat) {
    Stage stage;  // Lanes left out stay 0.
    run_.Load(1, repeat, stage);
    lanes_ = run_.plan.sweep.LanesOf(repeat);
    auto* values = reinterpret_cast<std::byte*>(values_);
    if (half_) {
      BestKernels().half_to_float(values, stage.bytes, kMaxWidth / kGroupLanes);
    } else {
      std::memcpy(values, stage.bytes, kRepeatBytes);
    }
  }

  // Over `count` lanes from `first`, which it uses up.
  Result Reduce(int first, int count) {
    if (sums()) return {SumTree(std::span(values_).subspan(first, count))};
    Result best;
    for (int lane = first; lane < first + count; ++lane) {
      if (lanes_.Has(lane)) Keep(best, {values_[lane], lane});
    }
    return best;
  }

  // The first NaN wins, and the first of equals.
  void Keep(Result& best, const Result& next) const {
    const bool no_better =
        formula_ == Formula::kMax ? next.value <= best.value : next.value >= best.value;
    if (best.index < 0 || !(no_better || std::isnan(best.value))) best = next;
  }

  float Add(float a, float b) const { return half_ ? HalfToFloat(FloatToHalf(a + b)) : a + b; }

  // Adds neighbours, then neighbouring sums, and so on.
  float SumTree(std::span<float> values) const {
    for (size_t count = values.size(); count > 1; count = (count + 1) / 2) {
      for (size_t i = 0; i < count / 2; ++i) values[i] = Add(values[2 * i], values[2 * i + 1]);
      if (count % 2 != 0) values[count / 2] = values[count - 1];
    }
    return values[0];
  }

  uint64_t BitsOf(float value) const {
    return half_ ? FloatToHalf(value) : std::bit_cast<uint32_t>(Canonical(value));
  }

  // In the low bits, as it lies in memory.
  uint64_t Encode(const Result& result, ResultOrder order) const {
    const int bits = half_ ? 16 : 32;
    const uint64_t value = BitsOf(result.value);
    const uint64_t index = result.index & ((int64_t{1} << bits) - 1);
    if (order == ResultOrder::kValueIndex) return value | index << bits;
    if (order == ResultOrder::kIndexValue) return index | value << bits;
    return order == ResultOrder::kOnlyValue ? value : index;
  }

  void Remember(const Result& extreme) const {
    run_.registers.extreme = BitsOf(extreme.value);
    run_.registers.extreme_index = extreme.index;
  }

 private:
  const Run& run_;
  Formula formula_;
  bool half_;
  LaneSet lanes_;
  float values_[kMaxWidth] = {};
};

int ResultBytes(DataType type, ResultOrder order) {
  if (order == ResultOrder::kOnlyIndex) return sizeof(uint32_t);
  return order == ResultOrder::kOnlyValue ? SizeOf(type) : 2 * SizeOf(type);
}

void StoreResult(const Run& run, int operand, int64_t place, uint64_t bits, ResultOrder order) {
  std::memcpy(run.AddressOf(operand) + place, &bits, ResultBytes(run.plan.TypeOf(1), order));
}

bool PrepareSource(Plan& plan) {
  if ((plan.Has(0) && !plan.CheckSameType(0, 1)) || !plan.ChooseLanes(plan.TypeOf(1))) return false;
  plan.Read(1, plan.Strided(1));
  return true;
}

// ReduceSum, ReduceMax and ReduceMin. Each repeat's own result passes through the scratch operand.
// Accumulate has no destination: its sum only goes to the register.

ResultOrder ScratchOrder(const Plan& plan) {
  return plan.operation.formula == Formula::kAdd ? ResultOrder::kOnlyValue
                                                 : ResultOrder::kValueIndex;
}

ResultOrder FinalOrder(const Plan& plan) {
  return plan.instruction.mode != 0 ? ScratchOrder(plan) : ResultOrder::kOnlyValue;
}

// The manual's formula. With an index, each round keeps its results behind those of the last.
int64_t DocumentedScratchBytes(const Plan& plan) {
  const Instruction& instruction = plan.instruction;
  const int64_t width = plan.sweep.width;
  const int64_t result_bytes = ResultBytes(plan.TypeOf(1), ScratchOrder(plan));
  const auto room_for = [&](int64_t results) {
    return (results * result_bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
  };
  int64_t results = instruction.Has(kMasked) ? plan.sweep.repeats
                                             : std::max<int64_t>(instruction.count / width, 1);
  int64_t bytes = room_for(results);
  while (FinalOrder(plan) == ResultOrder::kValueIndex && results > 1) {
    results = (2 * results + width - 1) / width;
    bytes += room_for(results);
  }
  return bytes;
}

int64_t ScratchBytes(const Plan& plan) {
  if (plan.instruction.Has(kSpoils)) return DocumentedScratchBytes(plan);
  return plan.sweep.repeats * ResultBytes(plan.TypeOf(1), ScratchOrder(plan));
}

bool PrepareFull(Plan& plan) {
  if (!plan.CheckMode(1) || !PrepareSource(plan)) return false;
  if (plan.sweep.repeats == 0 || !plan.Has(0)) return true;
  const int bytes = ResultBytes(plan.TypeOf(1), FinalOrder(plan));
  plan.Write(0, Layout::Bytes(bytes));
  plan.layouts[0].alignment = bytes;
  if (plan.Has(2)) plan.Write(2, Layout::Bytes(ScratchBytes(plan)));
  return true;
}

uint64_t ExecuteFull(const Run& run) {
  const Plan& plan = run.plan;
  Reducer reducer(run);
  std::vector<Result> partials;
  partials.reserve(plan.sweep.repeats);
  for (int64_t repeat = 0; repeat < plan.sweep.repeats; ++repeat) {
    reducer.Load(repeat);
    partials.push_back(reducer.Reduce(0, plan.sweep.width));
  }

  Result total;
  std::vector<float> sums;
  const ResultOrder order = ScratchOrder(plan);
  const bool spoils = plan.instruction.Has(kSpoils);
  if (plan.Has(2) && spoils) std::memset(run.AddressOf(2), 0xff, ScratchBytes(plan));
  for (int64_t repeat = 0; const Result& partial : partials) {
    if (plan.Has(2) && !spoils) {
      StoreResult(run, 2, repeat * ResultBytes(plan.TypeOf(1), order),
                  reducer.Encode(partial, order), order);
    }
    if (!reducer.sums()) {
      reducer.Keep(total, {partial.value, repeat * plan.sweep.width + partial.index});
    } else if (plan.instruction.Has(kMasked) && plan.Has(0)) {
      sums.push_back(partial.value);
    } else {
      total.value = reducer.Add(total.value, partial.value);
    }
    ++repeat;
  }
  if (!sums.empty()) total.value = reducer.SumTree(sums);

  if (reducer.sums()) {
    run.registers.sum = reducer.BitsOf(total.value);
  } else {
    reducer.Remember(total);
  }
  if (plan.Has(0))
    StoreResult(run, 0, 0, reducer.Encode(total, FinalOrder(plan)), FinalOrder(plan));
  return 0;
}

// One result for each group of lanes that has any taking part.

bool IsWhole(const Plan& plan) { return plan.op() <= VectorOp::kWholeReduceMin; }

int GroupLanes(const Plan& plan) {
  if (IsWhole(plan)) return plan.sweep.width;
  return plan.op() == VectorOp::kPairReduceSum ? 2 : plan.sweep.width / kRepeatBlocks;
}

ResultOrder GroupOrder(const Plan& plan) {
  return IsWhole(plan) && plan.operation.formula != Formula::kAdd
             ? static_cast<ResultOrder>(plan.instruction.mode)
             : ResultOrder::kOnlyValue;
}

LaneSet GroupsOf(const LaneSet& lanes, int group_lanes) {
  LaneSet groups;
  lanes.ForEachRun([&](int begin, int end) {
    for (int group = begin / group_lanes; group * group_lanes < end; ++group) groups.Add(group);
  });
  return groups;
}

bool PrepareGroups(Plan& plan) {
  if (!plan.CheckMode(ResultOrder::kOnlyIndex) || !PrepareSource(plan)) {
    return false;
  }
  const Sweep& sweep = plan.sweep;
  const int group_lanes = GroupLanes(plan);
  Layout results =
      Layout::Packed({sweep.repeats, sweep.width / group_lanes, GroupsOf(sweep.lanes, group_lanes),
                      GroupsOf(sweep.last_lanes, group_lanes)},
                     8 * ResultBytes(plan.TypeOf(1), GroupOrder(plan)));
  results.alignment = std::min<int64_t>(results.repeat_step, kBlockBytes);
  if (plan.instruction.Has(kMasked)) results.repeat_step *= plan.instruction.operands[0].stride;
  plan.Write(0, results);
  return true;
}

uint64_t ExecuteGroups(const Run& run) {
  const Plan& plan = run.plan;
  const Layout& results = plan.layouts[0];
  const int group_lanes = GroupLanes(plan);
  const ResultOrder order = GroupOrder(plan);
  Reducer reducer(run);
  const bool remembered = IsWhole(plan) && !reducer.sums();
  Result extreme;
  for (int64_t repeat = 0; repeat < plan.sweep.repeats; ++repeat) {
    reducer.Load(repeat);
    results.sweep.LanesOf(repeat).ForEach([&](int group) {
      const Result result = reducer.Reduce(group * group_lanes, group_lanes);
      StoreResult(run, 0, results.PlaceOf(repeat, group), reducer.Encode(result, order), order);
      if (remembered) reducer.Keep(extreme, {result.value, repeat * group_lanes + result.index});
    });
  }
  if (remembered) reducer.Remember(extreme);
  return 0;
}

}  // namespace

extern const Family kFullReduction = {PrepareFull, ExecuteFull};
extern const Family kGroupReduction = {PrepareGroups, ExecuteGroups};

}  // namespace vnpu::compute
