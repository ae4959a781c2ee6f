#include "server/check/shadow.h"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

namespace vnpu::check {
namespace {

constexpr size_t kMostHints = 256;

// Whether `write` is a copy to GM over what its own line wrote before, as in a ring of buffers.
bool Rewrites(const Stamp& write, const Shadow::History& history) {
  const Access& last = history.write;
  return (write.lane == Pipe::MTE3 || write.lane == Pipe::FIX) && last.site == write.site &&
         last.core == write.core && last.tick != 0 && last.tick != write.tick;
}

void Check(const Shadow::History& history, Range range, Mode mode, const Viewpoint& view,
           std::vector<Conflict>& conflicts) {
  const auto check = [&](const Access& earlier) {
    if (view.Follows(earlier) || !Clash(earlier.mode, mode)) return;
    const bool rewrite = Writes(mode) ? !Writes(earlier.mode) && Rewrites(view.stamp, history)
                                      : earlier == history.write && history.rewritten;
    conflicts.push_back({earlier, range, rewrite});
  };
  if (history.write.tick != 0) check(history.write);
  if (Writes(mode)) std::ranges::for_each(history.reads, check);
  if (mode != Mode::kAtomic) std::ranges::for_each(history.updates, check);
}

auto KeyOf(const Access& access) {
  return std::tuple(access.core, access.lane, access.site, access.mode);
}

// Returns how many accesses it has added.
int64_t KeepLatest(auto& accesses, const Access& access) {
  if (accesses.empty()) {
    accesses.push_back(access);
    return 1;
  }
  const auto place = std::ranges::lower_bound(accesses, KeyOf(access), {}, KeyOf);
  if (place == accesses.end() || KeyOf(*place) != KeyOf(access)) {
    accesses.insert(place, access);
    return 1;
  }
  if (place->tick < access.tick) *place = access;
  return 0;
}

// Returns the change in the history's size.
int64_t Remember(Shadow::History& history, const Access& access) {
  if (!Writes(access.mode)) return KeepLatest(history.reads, access);
  if (access.mode >= Mode::kAtomic) return KeepLatest(history.updates, access);
  const int64_t size_before = history.size();
  history.rewritten = Rewrites(access, history);
  history.write = access;
  history.updates.clear();
  if (access.mode == Mode::kScalarGmWrite) {
    // This write cannot stand in for polls, against which it was not checked, nor for its own
    // core's scalar reads, which auto-sync covers.
    const auto covered = std::ranges::remove_if(history.reads, [&](const Access& read) {
      return read.mode != Mode::kPoll && (read.core != access.core || read.lane != Pipe::S);
    });
    history.reads.erase(covered.begin(), covered.end());
  } else {
    history.reads.clear();
  }
  return history.size() - size_before;
}

// The fast path of Check and Remember: at most one read, no updates and no race, as in a tile's
// buffer. False if it has done nothing.
bool TryUpdatePlainly(Shadow::History& history, Mode mode, const Viewpoint& view, int64_t& size) {
  auto& reads = history.reads;
  if (!history.updates.empty() || reads.size() > 1 ||
      (history.write.tick != 0 && !view.Follows(history.write))) {
    return false;
  }
  const Stamp& stamp = view.stamp;
  const bool overwrites = mode == Mode::kWrite || mode == Mode::kPretendedWrite;
  if (overwrites && (reads.empty() || view.Follows(reads[0]))) {
    history.rewritten = Rewrites(stamp, history);
    history.write = {stamp, mode};
    size -= std::ssize(reads);
    reads.clear();
  } else if (mode == Mode::kRead && reads.empty()) {
    reads.push_back({stamp, mode});
    ++size;
  } else if (mode == Mode::kRead && KeyOf(reads[0]) == KeyOf({stamp, mode})) {
    if (reads[0].tick < stamp.tick) reads[0] = {stamp, mode};
  } else {
    return false;
  }
  return true;
}

bool WouldBecome(const Shadow::History& history, const Access& access,
                 const Shadow::History& result) {
  thread_local Shadow::History scratch;  // Keeps its capacity.
  scratch = history;
  Remember(scratch, access);
  return scratch == result;
}

}  // namespace

Shadow::Hint& Shadow::HintFor(int64_t offset) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  return hints_[(offset * kGoldenRatio >> 56) & (hints_.size() - 1)];
}

// The first segment that ends after `offset`.
Shadow::Segments::iterator Shadow::Locate(int64_t offset) {
  const Hint& hint = HintFor(offset);
  if (hint.generation == generation_) {
    if (hint.segment->second.begin == offset) return hint.segment;
    if (hint.segment->first == offset) return std::next(hint.segment);
  }
  return segments_.upper_bound(offset);
}

Shadow::Segments::iterator Shadow::Erase(Segments::iterator segment) {
  ++generation_;
  size_ -= segment->second.history.size();
  return segments_.erase(segment);
}

Shadow::Segments::iterator Shadow::Split(Segments::iterator segment, int64_t offset) {
  const auto before = segments_.emplace_hint(segment, offset, segment->second);
  segment->second.begin = offset;
  segment->second.is_edge = false;
  size_ += segment->second.history.size();
  return before;
}

void Shadow::MergeWithPrevious(Segments::iterator segment) {
  if (segment == segments_.begin()) return;
  const auto previous = std::prev(segment);
  if (previous->first != segment->second.begin) return;
  if (previous->second.history != segment->second.history) return;
  segment->second.begin = previous->second.begin;
  segment->second.is_edge = previous->second.is_edge;
  Erase(previous);
}

void Shadow::Update(History& history, Range range, const Access& access, const Viewpoint& view,
                    std::vector<Conflict>& conflicts) {
  Check(history, range, access.mode, view, conflicts);
  size_ += Remember(history, access);
}

// A loop over a tensor's elements only moves the boundary between two segments along.
bool Shadow::TryMoveBoundary(Segments::iterator segment, Range range, const Access& access,
                             const Viewpoint& view, std::vector<Conflict>& conflicts) {
  if (segment == segments_.begin() || segment == segments_.end() ||
      segment->second.begin != range.begin || segment->first <= range.end) {
    return false;
  }
  const auto previous = std::prev(segment);
  if (previous->first != range.begin ||
      !WouldBecome(segment->second.history, access, previous->second.history)) {
    return false;
  }
  Check(segment->second.history, range, access.mode, view, conflicts);
  auto node = segments_.extract(previous);
  node.key() = segment->second.begin = range.end;
  segments_.insert(segment, std::move(node));
  HintFor(range.end) = {segment, ++generation_};
  return true;
}

[[gnu::noinline]] int64_t Shadow::RecordInParts(Segments::iterator segment, Range range,
                                                const Access& access, const Viewpoint& view,
                                                std::vector<Conflict>& conflicts) {
  if (access.lane == Pipe::S && TryMoveBoundary(segment, range, access, view, conflicts)) return 1;
  if (segments_.size() > hints_.size() && hints_.size() < kMostHints) {
    hints_.resize(2 * hints_.size());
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

    Update(segment->second.history, {at, segment->first}, access, view, conflicts);
    // Only the parts of one access, or a run of scalar accesses, can come out alike. But a
    // tile that is written whole and read in pieces would be cut up again at once.
    const bool was_edge = std::exchange(segment->second.is_edge, at == range.begin);
    if (access.lane == Pipe::S || (at != range.begin && !was_edge)) MergeWithPrevious(segment);
    at = segment->first;
    if (at == range.end) {
      HintFor(range.end) = HintFor(range.begin) = {segment, generation_};
      return parts;
    }
  }
}

// A large shadow is not in the processor's cache, and the next tile is likely to be wanted soon.
void Shadow::LookAhead(Segments::iterator segment) {
  Hint& next = segment->second.next;
  if (next.generation != generation_) {
    if (std::next(segment) == segments_.end()) return;
    next = {std::next(segment), generation_};
  }
  HintFor(segment->first) = next;
  __builtin_prefetch(&next.segment->first);
  __builtin_prefetch(&next.segment->second.history.reads);
  __builtin_prefetch(&next.segment->second.next);
}

[[gnu::noinline]] void Shadow::EmptyLog() {
  is_logging_ = false;
  const ReadLog log = std::exchange(log_, {});
  const Clock none;  // Reads find no conflict where nothing is written.
  std::vector<Conflict> conflicts;
  for (const auto& [access, pieces] : log.entries()) {
    for (int64_t i = 0; i < pieces.count; ++i) {
      RecordInHistories(pieces[i], access, {access, none, false}, conflicts);
    }
  }
}

[[gnu::flatten]] int64_t Shadow::Record(Range range, Mode mode, const Viewpoint& view,
                                        std::vector<Conflict>& conflicts) {
  // Most accesses are to just the bytes of an earlier one.
  const Hint& hint = HintFor(range.begin);
  if (hint.generation == generation_ && !is_logging_ && view.stamp.lane != Pipe::S) {
    const auto segment = hint.segment;
    if (segment->second.begin == range.begin && segment->first == range.end &&
        TryUpdatePlainly(segment->second.history, mode, view, size_)) {
      segment->second.is_edge = true;
      if (hints_.size() == kMostHints) LookAhead(segment);
      return 1;
    }
  }
  return RecordOrLog(range, mode, view, conflicts);
}

[[gnu::flatten, gnu::noinline]] int64_t Shadow::RecordOrLog(Range range, Mode mode,
                                                            const Viewpoint& view,
                                                            std::vector<Conflict>& conflicts) {
  if (range.empty()) return 0;
  const Access access{view.stamp, mode};
  if (is_logging_) {
    if (mode == Mode::kRead && access.lane != Pipe::S) {
      log_.Add(access, range);
      return 1;
    }
    if (Writes(mode)) EmptyLog();
  }
  return RecordInHistories(range, access, view, conflicts);
}

int64_t Shadow::RecordInHistories(Range range, const Access& access, const Viewpoint& view,
                                  std::vector<Conflict>& conflicts) {
  const auto segment = Locate(range.begin);
  const bool is_one_segment = segment != segments_.end() && segment->second.begin == range.begin &&
                              segment->first == range.end;
  if (!is_one_segment) return RecordInParts(segment, range, access, view, conflicts);
  Update(segment->second.history, range, access, view, conflicts);
  segment->second.is_edge = true;
  if (access.lane == Pipe::S) MergeWithPrevious(segment);
  HintFor(range.begin) = {segment, generation_};
  if (hints_.size() == kMostHints) LookAhead(segment);
  return 1;
}

void Shadow::Probe(Range range, Mode mode, const Viewpoint& view,
                   std::vector<Conflict>& conflicts) {
  if (range.empty()) return;
  if (Writes(mode)) StopLogging();
  ForEach(range,
          [&](Range part, const History& history) { Check(history, part, mode, view, conflicts); });
}

void Shadow::Forget(Range range) {
  if (range.empty()) return;
  StopLogging();
  auto segment = segments_.upper_bound(range.begin);
  while (segment != segments_.end() && segment->second.begin < range.end) {
    if (segment->second.begin < range.begin) Split(segment, range.begin);
    if (segment->first > range.end) segment = Split(segment, range.end);
    segment = Erase(segment);
  }
}

void Shadow::Clear() {
  log_ = {};
  is_logging_ = true;
  segments_.clear();
  size_ = 0;
  hints_ = std::vector<Hint>(kFewestHints);
}

}  // namespace vnpu::check
