#include "server/check/shadow.h"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace vnpu::check {
namespace {

void Check(const Shadow::History& history, Range range, Mode mode, const Viewpoint& view,
           std::vector<Conflict>& conflicts) {
  const auto check = [&](const Access& earlier) {
    if (!view.Follows(earlier) && Clash(earlier.mode, mode)) conflicts.push_back({earlier, range});
  };
  if (history.write.tick != 0) check(history.write);
  if (Writes(mode)) std::ranges::for_each(history.reads, check);
  if (mode != Mode::kAtomic) std::ranges::for_each(history.updates, check);
}

void KeepLatest(std::vector<Access>& accesses, const Access& access) {
  if (accesses.empty()) return accesses.push_back(access);
  const auto key = [](const Access& a) { return std::tuple(a.core, a.lane, a.site, a.mode); };
  const auto place = std::ranges::lower_bound(accesses, key(access), {}, key);
  if (place == accesses.end() || key(*place) != key(access)) {
    accesses.insert(place, access);
  } else if (place->tick < access.tick) {
    *place = access;
  }
}

void Remember(Shadow::History& history, const Access& access) {
  if (!Writes(access.mode)) return KeepLatest(history.reads, access);
  if (access.mode >= Mode::kAtomic) return KeepLatest(history.updates, access);
  history.write = access;
  history.updates.clear();
  if (access.mode == Mode::kScalarGmWrite) {
    // This write cannot stand in for polls, against which it was not checked, nor for its own
    // core's scalar reads, which auto-sync covers.
    std::erase_if(history.reads, [&](const Access& read) {
      return read.mode != Mode::kPoll && (read.core != access.core || read.lane != Pipe::S);
    });
  } else {
    history.reads.clear();
  }
}

bool WouldBecome(const Shadow::History& history, const Access& access,
                 const Shadow::History& result) {
  thread_local Shadow::History scratch;  // Keeps its capacity.
  scratch = history;
  Remember(scratch, access);
  return scratch == result;
}

}  // namespace

Shadow::Segments::iterator& Shadow::HintFor(int64_t offset) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  return hints_[(offset * kGoldenRatio >> 56) % hints_.size()];
}

// The first segment that ends after `offset`.
Shadow::Segments::iterator Shadow::Locate(int64_t offset) {
  const Segments::iterator hint = HintFor(offset);
  if (hint != segments_.end()) {
    if (hint->second.begin == offset) return hint;
    if (hint->first == offset) return std::next(hint);
  }
  return segments_.upper_bound(offset);
}

Shadow::Segments::iterator Shadow::Erase(Segments::iterator segment) {
  std::ranges::replace(hints_, segment, segments_.end());
  size_ -= segment->second.history.size();
  return segments_.erase(segment);
}

Shadow::Segments::iterator Shadow::Split(Segments::iterator segment, int64_t offset) {
  const auto before = segments_.emplace_hint(segment, offset, segment->second);
  segment->second.begin = offset;
  size_ += segment->second.history.size();
  return before;
}

void Shadow::MergeWithPrevious(Segments::iterator segment) {
  if (segment == segments_.begin()) return;
  const auto previous = std::prev(segment);
  if (previous->first != segment->second.begin) return;
  if (previous->second.history != segment->second.history) return;
  segment->second.begin = previous->second.begin;
  Erase(previous);
}

int64_t Shadow::Record(Range range, Mode mode, const Viewpoint& view,
                       std::vector<Conflict>& conflicts) {
  if (range.empty()) return 0;
  const Access access{view.stamp, mode};
  auto segment = Locate(range.begin);
  // A loop over a tensor's elements only moves the boundary between two segments along.
  if (access.lane == Pipe::S && segment != segments_.begin() && segment != segments_.end() &&
      segment->second.begin == range.begin && segment->first > range.end) {
    const auto previous = std::prev(segment);
    if (previous->first == range.begin &&
        WouldBecome(segment->second.history, access, previous->second.history)) {
      Check(segment->second.history, range, mode, view, conflicts);
      std::ranges::replace(hints_, previous, segments_.end());
      auto node = segments_.extract(previous);
      node.key() = segment->second.begin = range.end;
      segments_.insert(segment, std::move(node));
      HintFor(range.end) = segment;
      return 1;
    }
  }
  for (int64_t at = range.begin, parts = 1;; ++segment, ++parts) {
    if (segment == segments_.end() || segment->second.begin > at) {
      const int64_t gap_end =
          segment == segments_.end() ? range.end : std::min(range.end, segment->second.begin);
      segment = segments_.emplace_hint(segment, gap_end, Segment{at, {}});
      ++size_;
    }
    if (segment->second.begin < at) Split(segment, at);
    if (segment->first > range.end) segment = Split(segment, range.end);

    History& history = segment->second.history;
    Check(history, {at, segment->first}, mode, view, conflicts);
    size_ -= history.size();
    Remember(history, access);
    size_ += history.size();
    // Only the parts of one access, or a run of scalar accesses, can come out alike.
    if (at != range.begin || access.lane == Pipe::S) MergeWithPrevious(segment);
    at = segment->first;
    if (at == range.end) {
      HintFor(range.begin) = HintFor(range.end) = segment;
      return parts;
    }
  }
}

void Shadow::Probe(Range range, Mode mode, const Viewpoint& view,
                   std::vector<Conflict>& conflicts) const {
  if (range.empty()) return;
  ForEach(range,
          [&](Range part, const History& history) { Check(history, part, mode, view, conflicts); });
}

void Shadow::Forget(Range range) {
  if (range.empty()) return;
  auto segment = segments_.upper_bound(range.begin);
  while (segment != segments_.end() && segment->second.begin < range.end) {
    if (segment->second.begin < range.begin) Split(segment, range.begin);
    if (segment->first > range.end) segment = Split(segment, range.end);
    segment = Erase(segment);
  }
}

void Shadow::Clear() {
  segments_.clear();
  size_ = 0;
  hints_.fill(segments_.end());
}

}  // namespace vnpu::check
