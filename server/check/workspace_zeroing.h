#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>

#include "server/check/access.h"
#include "server/check/range_set.h"

namespace vnpu::check {

// Which cores have raced to write zeros to which bytes. The manual lets a kernel clear a soft
// SyncAll's workspace in that way, provided that every core clears all of it.
class WorkspaceZeroing {
 public:
  void Add(uint32_t allocation, int core, Range range) { zeroed_[allocation][core].Add(range); }
  bool Has(uint32_t allocation, int core, Range range) {
    return SizeOfGaps(zeroed_[allocation][core], range) == 0;
  }

  // Whether each core that has arrived zeroed all of `slots`, and no other core any. If so, those
  // writes are forgotten.
  bool Take(uint32_t allocation, Range slots, std::span<const Stamp> arrivals) {
    std::map<int, RangeSet>& by_core = zeroed_[allocation];
    for (const Stamp& arrival : arrivals) by_core.try_emplace(arrival.core);
    for (const auto& [core, ranges] : by_core) {
      const bool arrived = std::ranges::find(arrivals, core, &Stamp::core) != arrivals.end();
      if (SizeOfGaps(ranges, slots) != (arrived ? 0 : slots.size())) return false;
    }
    zeroed_.erase(allocation);
    return true;
  }

  void Forget(uint32_t allocation) { zeroed_.erase(allocation); }

 private:
  static int64_t SizeOfGaps(const RangeSet& ranges, Range range) {
    int64_t size = 0;
    ranges.ForEachGap(range, [&](Range gap) { size += gap.size(); });
    return size;
  }

  std::map<uint32_t, std::map<int, RangeSet>> zeroed_;  // By allocation and core.
};

}  // namespace vnpu::check
