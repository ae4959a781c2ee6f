#include "server/check/gm_signals.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace vnpu::check {
namespace {

// Of the changes that no longer show, a line keeps the first few and the last few.
constexpr int kMostPastChanges = 8;
// A loop that writes GM between its reads is not recognised, but must still end.
constexpr int kMostTimesHeldBack = 64;

template <typename Visit>
void ForEachByte(LineMask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

// The lines of `range` that have an entry.
auto LinesIn(auto& lines, uint32_t allocation, Range range) {
  return std::ranges::subrange(lines.lower_bound({allocation, LineOf(range.begin)}),
                               lines.lower_bound({allocation, range.end}));
}

}  // namespace

void Sighting::Signal::OrderBefore(Clock& clock) const {
  Clock released = *start;
  // S orders its own work, but earlier copies of a pipe may still be under way.
  if (write.lane == Pipe::S) released.Advance(Pipe::S, write.tick);
  clock.Acquire(released);
  if (write.lane != Pipe::S) clock.LearnOnly(write);
}

std::shared_ptr<const Clock> GmSignals::Share(const Viewpoint& view) {
  std::shared_ptr<const Clock>& last = last_starts_[view.stamp.core];
  if (!last || *last != view.clock) last = std::make_shared<const Clock>(view.clock);
  return last;
}

void GmSignals::Write(uint32_t allocation, std::span<const std::byte> memory, const Patch& replaced,
                      Mode mode, const Viewpoint& view) {
  const Range range{replaced.offset, replaced.offset + std::ssize(replaced.bytes)};
  if (!AddChanges(allocation, replaced, memory.subspan(range.begin, range.size()), mode, view)) {
    AddIdle({view.stamp, allocation, range});
  }
}

bool GmSignals::AddChanges(uint32_t allocation, const Patch& replaced,
                           std::span<const std::byte> values, Mode mode, const Viewpoint& view) {
  const Range range{replaced.offset, replaced.offset + std::ssize(values)};
  bool is_idle = true;
  for (int64_t at = LineOf(range.begin); at < range.end; at += kCacheLineBytes) {
    const Range part = range & BytesOfLine(at);
    const auto old = replaced.bytes.begin() + (part.begin - range.begin);
    const auto now = values.begin() + (part.begin - range.begin);
    LineMask changed = 0;
    for (int64_t i = 0; i < part.size(); ++i) {
      changed |= LineMask{old[i] != now[i]} << (part.begin + i - at);
    }
    if (changed == 0) continue;
    is_idle = false;
    Add(lines_[{allocation, at}],
        {{view.stamp, mode}, {part.begin, {old, old + part.size()}}, changed, Share(view)});
  }
  return !is_idle;
}

void GmSignals::Add(Line& line, Change change) {
  const Access& write = change.write;
  for (Change& earlier : line.changes) {
    if ((earlier.live & change.live) == 0) continue;
    if (write.mode != Mode::kAtomic) {
      earlier.live &= ~change.live;
    } else if (earlier.write.core == write.core && earlier.write.lane == write.lane) {
      // A sum shows all that was added to it. A pipe's latest part stands for its earlier ones.
      change.live |= std::exchange(earlier.live, 0);
      if (change.start->Covers(earlier.write)) continue;
      Clock both = *change.start;
      both.Acquire(*earlier.start);
      both.Advance(write.lane, earlier.write.tick);
      change.start = std::make_shared<const Clock>(std::move(both));
    }
  }
  auto past = line.changes | std::views::filter([](const Change& each) { return each.live == 0; });
  while (std::ranges::count(line.changes, LineMask{0}, &Change::live) > kMostPastChanges) {
    line.changes.erase(std::ranges::next(past.begin(), kMostPastChanges / 2).base());
    --size_;
  }
  line.changes.push_back(std::move(change));
  ++size_;
}

GmSignals::Past GmSignals::PastOf(const Read& read, int64_t at, const Line& line, LineMask bytes) {
  const Stamp& reader = read.view.stamp;
  Past past;
  for (const Change& change : line.changes | std::views::reverse) {
    const LineMask shared = MaskOf(change.range(), at) & bytes;
    if (shared == 0) continue;
    if (read.view.Follows(change.write)) {
      if (change.write.mode != Mode::kAtomic) bytes &= ~shared;
      continue;
    }
    ForEachByte(shared, [&](int i) {
      past.bytes[i] = change.replaced.bytes[at + i - change.replaced.offset];
    });
    past.undone |= shared;
    // A scalar poll needs no loop to be free of races with scalar writes and atomic copies.
    const bool needs_loop = reader.lane != Pipe::S || change.write.mode == Mode::kWrite;
    if (needs_loop && change.write.core != reader.core) past.may_hold_back |= shared;
  }
  return past;
}

void GmSignals::FindSignals(const Read& read, int64_t at, const Line& line, LineMask bytes,
                            const Past& past, Sighting& sighting) const {
  // A flag that was lowered and raised again could have been seen before either.
  LineMask different = 0;
  ForEachByte(past.undone,
              [&](int i) { different |= LineMask{past.bytes[i] != read.memory[at + i]} << i; });
  for (const Change& change : line.changes) {
    if ((change.live & bytes) == 0 || (MaskOf(change.range(), at) & different) == 0) continue;
    if (read.view.Follows(change.write)) continue;
    if (change.write.core == read.view.stamp.core && !IsLoop(read.source_line)) continue;
    sighting.signals.push_back({change.write, change.range() & read.extent, change.start});
  }
}

void GmSignals::HoldBack(const Read& read, int64_t at, Line& line, LineMask bytes, const Past& past,
                         Sighting& sighting) {
  const Stamp& reader = read.view.stamp;
  auto attempt = std::ranges::find_if(line.attempts, [&](const Attempt& each) {
    return each.stamp.core == reader.core && (each.bytes & bytes) != 0;
  });
  if (attempt == line.attempts.end()) {
    if ((past.may_hold_back & ~line.awaited) == 0) return;
    attempt = line.attempts.emplace(attempt);
    ++size_;
  } else if (attempt->outputs == read.outputs &&
             (attempt->extent & read.extent).size() == read.extent.size() &&
             read.view.Follows(attempt->stamp) && read.last_scalar >= attempt->stamp.tick) {
    sighting.retried_line = attempt->source_line;
  } else if (attempt->source_line != read.source_line) {
    *attempt = {};
  }
  // The read gains the order of what is held back, so only its attempt still knows the old bytes.
  ForEachByte(past.may_hold_back & ~attempt->held_back,
              [&](int i) { attempt->older[i] = past.bytes[i]; });
  attempt->held_back |= past.may_hold_back;
  attempt->stamp = reader;
  attempt->source_line = read.source_line;
  attempt->extent = read.extent;
  attempt->outputs = read.outputs;
  attempt->bytes = bytes;
  const LineMask held_back = attempt->held_back & bytes & ~line.awaited;
  if (held_back == 0) {
    line.attempts.erase(attempt);
    --size_;
  } else if (attempt->times < kMostTimesHeldBack) {
    ++attempt->times;
    const Range part{at + std::countr_zero(held_back),
                     at + kCacheLineBytes - std::countl_zero(held_back)};
    const auto now = read.memory.subspan(part.begin, part.size());
    Patch& patch = sighting.older.emplace_back(part.begin, now);
    ForEachByte(held_back, [&](int i) { patch.bytes[at + i - part.begin] = attempt->older[i]; });
  }
}

void GmSignals::Sight(const Read& read, Range piece, Sighting& sighting) {
  for (auto& [place, line] : LinesIn(lines_, read.allocation, piece)) {
    const int64_t at = place.second;
    const LineMask bytes = MaskOf(piece, at);
    const Past past = PastOf(read, at, line, bytes);
    if (past.undone != 0) FindSignals(read, at, line, bytes, past, sighting);
    if (read.source_line != 0 && !IsLoop(read.source_line)) {
      HoldBack(read, at, line, bytes, past, sighting);
    }
  }
  if (sighting.retried_line) sighting.older.clear();
}

bool GmSignals::MarkAwaited(uint32_t allocation, Range range) {
  bool is_news = false;
  for (auto& [place, line] : LinesIn(lines_, allocation, range)) {
    const LineMask all = line.awaited | MaskOf(range, place.second);
    is_news |= std::exchange(line.awaited, all) != all;
  }
  return is_news;
}

bool GmSignals::IsAwaited(uint32_t allocation, Range range) const {
  int64_t awaited = 0;
  for (const auto& [place, line] : LinesIn(lines_, allocation, range)) {
    awaited += std::popcount(line.awaited & MaskOf(range, place.second));
  }
  return awaited == range.size();
}

std::vector<GmSignals::IdleWrite> GmSignals::IdleWritesOf(int core) const {
  std::vector<IdleWrite> writes;
  for (auto each = idle_writes_.lower_bound({core, 0});
       each != idle_writes_.end() && each->first.first == core; ++each) {
    writes.push_back(each->second);
  }
  return writes;
}

void GmSignals::Forget(uint32_t allocation, Range range) {
  if (range.empty()) return;
  for (auto& [place, line] : LinesIn(lines_, allocation, range)) {
    const LineMask bytes = MaskOf(range, place.second);
    size_ -= std::erase_if(line.changes,
                           [&](const Change& change) { return change.range().Overlaps(range); });
    size_ -= std::erase_if(line.attempts,
                           [&](const Attempt& attempt) { return (attempt.bytes & bytes) != 0; });
  }
  const auto lines = LinesIn(lines_, allocation, range);
  for (auto line = lines.begin(); line != lines.end();) {
    const bool is_unused = line->second.changes.empty() && line->second.attempts.empty();
    line = is_unused ? lines_.erase(line) : std::next(line);
  }
}

}  // namespace vnpu::check
