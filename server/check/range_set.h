#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

#include "server/check/access.h"

namespace vnpu::check {

// A set of bytes, kept as the fewest ranges.
class RangeSet {
 public:
  void Add(Range range) {
    if (range.empty()) return;
    auto it = begins_.lower_bound(range.begin);
    for (; it != begins_.end() && it->second <= range.end; it = begins_.erase(it)) {
      range = {std::min(range.begin, it->second), std::max(range.end, it->first)};
    }
    begins_.emplace_hint(it, range.end, range.begin);
  }

  void Remove(Range range) {
    if (range.empty()) return;
    auto it = begins_.upper_bound(range.begin);
    while (it != begins_.end() && it->second < range.end) {
      if (it->second < range.begin) begins_.emplace_hint(it, range.begin, it->second);
      if (it->first > range.end) {
        it->second = range.end;
        return;
      }
      it = begins_.erase(it);
    }
  }

  // The first part of `range` that is in the set; empty if there is none.
  Range FirstIn(Range range) const {
    const auto it = begins_.upper_bound(range.begin);
    return it == begins_.end() ? Range() : range & Range{it->second, it->first};
  }

  // Calls visit(gap) for each part of `range` that is not in the set.
  template <typename Visit>
  void ForEachGap(Range range, Visit visit) const {
    for (auto it = begins_.upper_bound(range.begin); it != begins_.end() && it->second < range.end;
         ++it) {
      if (it->second > range.begin) visit(Range{range.begin, it->second});
      range.begin = it->first;
    }
    if (!range.empty()) visit(range);
  }

  // How many ranges it takes.
  int64_t size() const { return std::ssize(begins_); }

 private:
  std::map<int64_t, int64_t> begins_;  // By the range's end.
};

}  // namespace vnpu::check
