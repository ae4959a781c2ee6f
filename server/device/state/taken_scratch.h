#pragma once

#include <span>
#include <vector>

#include "server/check/access.h"

namespace vnpu::device {

// The bytes of a core's UB that calls took for scratch space unasked, and that nothing has written
// since.
class TakenScratch {
 public:
  struct Part {
    check::Range range;
    check::Stamp call;
    bool held_value = false;   // The kernel had written it before the call.
    bool is_reserved = false;  // The call took the top of UB, not what the TPipe has left.
  };

  std::span<const Part> parts() const { return parts_; }
  void Add(std::span<const Part> parts) { parts_.insert(parts_.end(), parts.begin(), parts.end()); }

  void Remove(check::Range range) {
    for (size_t i = 0; i < parts_.size(); ++i) {
      if (!parts_[i].range.Overlaps(range)) continue;
      Part after = parts_[i];
      after.range.begin = range.end;
      parts_[i].range.end = range.begin;
      if (!after.range.empty()) parts_.push_back(after);
    }
    std::erase_if(parts_, [](const Part& part) { return part.range.empty(); });
  }

 private:
  std::vector<Part> parts_;  // They never overlap.
};

}  // namespace vnpu::device
