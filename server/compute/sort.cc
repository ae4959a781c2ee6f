// Sort32 and MrgSort. Both put the highest score first, and keep equal scores in their order.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

#include "common/isa/vector_arguments.h"
#include "server/compute/elements.h"
#include "server/compute/family.h"

namespace vnpu::compute {
namespace {

using Pair = uint64_t;

constexpr int kGroup = 32;
constexpr int kLists = MrgSortArguments::kLists;

// A NaN counts as the highest score, as it does for Max.
bool IsHigher(Pair a, Pair b, DataType type) {
  const auto score = [&](Pair pair) {
    return Widen(pair & (type == DataType::kHalf ? UINT16_MAX : UINT32_MAX), type);
  };
  return !std::isnan(score(b)) && !(score(a) <= score(b));
}

bool PrepareSort32(Plan& plan) {
  if (!plan.CheckSameType(1, 0) || !plan.CheckType(2, {DataType::kUint32})) return false;
  const auto groups = [&](int64_t element) {
    return Footprint{kGroup * element,
                     {plan.arguments<Sort32Arguments>().repeats, kGroup * element}};
  };
  plan.Write(0, groups(kSortPairBytes));
  plan.Read(1, groups(SizeOf(plan.TypeOf(1))));
  plan.Read(2, groups(SizeOf(plan.TypeOf(2))));
  return true;
}

uint64_t ExecuteSort32(const Run& run) {
  const DataType type = run.plan.TypeOf(1);
  const int64_t count = run.plan.arguments<Sort32Arguments>().repeats * kGroup;
  for (int64_t first = 0; first < count; first += kGroup) {
    std::array<Pair, kGroup> pairs = {};
    for (int64_t i = first; Pair & pair : pairs) {
      auto* bytes = reinterpret_cast<std::byte*>(&pair);
      std::memcpy(bytes, run.AddressOf(1) + i * SizeOf(type), SizeOf(type));
      std::memcpy(bytes + sizeof(uint32_t), run.AddressOf(2) + i++ * sizeof(uint32_t),
                  sizeof(uint32_t));
    }
    std::ranges::stable_sort(pairs, [&](Pair a, Pair b) { return IsHigher(a, b, type); });
    std::memcpy(run.AddressOf(0) + first * kSortPairBytes, pairs.data(), sizeof(pairs));
  }
  return 0;
}

// Each repeat moves on by this many, in the source and in the destination.
int64_t PairsOf(const MrgSortArguments& merge) {
  return std::accumulate(std::begin(merge.lengths), std::end(merge.lengths), int64_t{0});
}

bool PrepareMerge(Plan& plan) {
  const auto merge = plan.arguments<MrgSortArguments>();
  if (!plan.CheckSameType(1, 0)) return false;
  if (merge.stop_when_exhausted && merge.repeats > 1) {
    return Refuse(plan.why, "a merge that stops when a list is exhausted cannot repeat");
  }
  const int64_t step = PairsOf(merge) * kSortPairBytes;
  plan.Write(0, Footprint{step, {merge.repeats, step}});
  plan.uses[0].data_dependent = merge.stop_when_exhausted;
  for (int list = 0; list < kLists; ++list) {
    plan.Read(1, Footprint{.bytes = merge.lengths[list] * kSortPairBytes,
                           .inner = {merge.repeats, step},
                           .start = merge.starts[list] * kSortPairBytes});
  }
  plan.uses[1].alignment = kSortPairBytes;
  return true;
}

struct Merged {
  std::vector<Pair> pairs;
  std::array<int64_t, kLists> taken = {};
};

Merged Merge(const MrgSortArguments& merge, const std::byte* source, DataType type) {
  Merged merged;
  const auto head = [&](int list) {
    Pair pair = 0;
    std::memcpy(&pair, source + (merge.starts[list] + merged.taken[list]) * kSortPairBytes,
                sizeof(pair));
    return pair;
  };
  for (int64_t left = PairsOf(merge); left > 0; --left) {
    int best = -1;
    for (int list = 0; list < kLists; ++list) {
      if (merged.taken[list] == merge.lengths[list]) continue;
      if (best < 0 || IsHigher(head(list), head(best), type)) best = list;
    }
    merged.pairs.push_back(head(best));
    if (++merged.taken[best] == merge.lengths[best] && merge.stop_when_exhausted) break;
  }
  return merged;
}

void TraceMerge(const Plan& plan, const Buffers& buffers, std::vector<Range>& ranges) {
  const Merged merged = Merge(plan.arguments<MrgSortArguments>(),
                              AddressOf(plan.instruction, buffers, 1), plan.TypeOf(1));
  const int64_t begin = SafeOffset(plan.instruction.operands[0]);
  ranges.push_back({begin, begin + std::ssize(merged.pairs) * kSortPairBytes});
}

uint64_t ExecuteMerge(const Run& run) {
  const auto merge = run.plan.arguments<MrgSortArguments>();
  const int64_t step = PairsOf(merge) * kSortPairBytes;
  for (int64_t at = 0; at < merge.repeats * step; at += step) {
    const Merged merged = Merge(merge, run.AddressOf(1) + at, run.plan.TypeOf(1));
    std::memcpy(run.AddressOf(0) + at, merged.pairs.data(), merged.pairs.size() * sizeof(Pair));
    run.registers.merged = 0;
    for (int list = 0; list < kLists; ++list) {
      run.registers.merged |= static_cast<uint64_t>(merged.taken[list]) << 16 * list;
    }
  }
  return 0;
}

}  // namespace

extern const Family kSort32 = {PrepareSort32, ExecuteSort32};
extern const Family kMergeSort = {PrepareMerge, ExecuteMerge, TraceMerge};

}  // namespace vnpu::compute
