#include "server/check/scalar_log.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <tuple>
#include <utility>

namespace vnpu::check {
namespace {

// How many sites of one loop may take turns in a page, and still have a run each.
constexpr int kOpenRuns = 8;

}  // namespace

Stamp ScalarLog::Run::StampOf(int index) const {
  Stamp stamp = first;
  stamp.tick += index * tick_step;
  return stamp;
}

Range ScalarLog::Run::RangeOf(int index) const {
  const int64_t begin = offset + index * step;
  return {begin, begin + size};
}

bool ScalarLog::Run::TryExtend(const Stamp& stamp, Range range, Action next,
                               const Clock* next_clock) {
  if (stamp.site != first.site || next != action || range.size() != size) return false;
  if (count == 1) {
    step = static_cast<int32_t>(range.begin - offset);
    tick_step = stamp.tick - first.tick;
  }
  if (range.begin != RangeOf(count).begin || stamp != StampOf(count)) return false;
  if (next_clock != nullptr && *next_clock != *clock) return false;
  ++count;
  return true;
}

LinePlace ScalarLog::PageOf(uint32_t allocation, int64_t offset) {
  return {allocation, offset / kPageBytes * kPageBytes};
}

ScalarLog::Run& ScalarLog::Append(Page& page, const Stamp& stamp, Range range, Action action,
                                  const Clock* clock) {
  auto open_runs = page.runs | std::views::reverse | std::views::take(kOpenRuns);
  for (Run& run : open_runs) {
    if (run.TryExtend(stamp, range, action, clock)) return run;
  }
  Run run{stamp, range.begin, static_cast<int8_t>(range.size()), action};
  if (clock != nullptr) {
    const auto alike = std::ranges::find_if(
        open_runs, [&](const Run& each) { return each.clock && *each.clock == *clock; });
    run.clock = alike != open_runs.end() ? (*alike).clock : std::make_shared<const Clock>(*clock);
  }
  return page.runs.emplace_back(std::move(run));
}

bool ScalarLog::MayClaim(const Allocation& allocation, int64_t line, const Viewpoint& view) {
  if (cache_.Has({allocation.id, line}) || signals_.Has({allocation.id, line})) return false;
  conflicts_.clear();
  allocation.shadow.Probe(BytesOfLine(line), Mode::kScalarGmWrite, view, conflicts_);
  return conflicts_.empty();
}

bool ScalarLog::TryWrite(const Allocation& allocation, Range range, bool cached,
                         const Viewpoint& view) {
  const int64_t at = LineOf(range.begin);
  if (range.end > at + kCacheLineBytes) return false;
  const LinePlace place = PageOf(allocation.id, at);
  if (last_written_ == pages_.end() || last_written_->first != place) {
    last_written_ = pages_.find(place);
  }
  const bool has_page = last_written_ != pages_.end();
  const Line before = has_page ? last_written_->second.LineAt(at) : Line();
  const LineMask bytes = MaskOf(range, at);
  const bool is_claimed = before.written != 0;
  if (is_claimed ? before.core != view.stamp.core || (before.written & bytes) != 0
                 : !MayClaim(allocation, at, view)) {
    return false;
  }

  if (!has_page) last_written_ = pages_.emplace(place, Page{allocation}).first;
  Page& page = last_written_->second;
  page.LineAt(at) = {before.written | bytes, view.stamp.core, before.held || cached};
  if (cached && !before.held) held_[view.stamp.core].insert(place);
  Run& run = Append(page, view.stamp, range, cached ? Action::kCachedWrite : Action::kUncachedWrite,
                    &view.clock);
  if (view.stamp.may_signal) {
    const auto old = allocation.bytes.subspan(range.begin, range.size());
    run.replaced.insert(run.replaced.end(), old.begin(), old.end());
  }
  // A range of the shadow, a line of the cache, and a change among the signals.
  const int64_t growth = 1 + (is_claimed ? 0 : 1) + (view.stamp.may_signal ? 1 : 0);
  page.size += growth;
  size_ += growth;
  return true;
}

void ScalarLog::FlushLine(Page& page, const Stamp& flush, int64_t offset) {
  Line& line = page.LineAt(offset);
  if (line.core != flush.core || !std::exchange(line.held, false)) return;
  Append(page, flush, BytesOfLine(LineOf(offset)), Action::kFlush, nullptr);
}

void ScalarLog::Flush(const Stamp& flush, uint32_t allocation, int64_t offset) {
  // A flush may name any offset, and the cache rounds it as this does.
  const int64_t at = LineOf(offset);
  const auto page = at < 0 ? pages_.end() : pages_.find(PageOf(allocation, at));
  if (page != pages_.end()) FlushLine(page->second, flush, at);
}

void ScalarLog::FlushAll(const Stamp& flush) {
  const auto held = held_.extract(flush.core);
  if (held.empty()) return;
  for (const LinePlace& place : held.mapped()) {
    const auto page = pages_.find(place);
    for (int i = 0; i < kLinesPerPage && page != pages_.end(); ++i) {
      FlushLine(page->second, flush, place.second + i * kCacheLineBytes);
    }
  }
}

void ScalarLog::CatchUp(uint32_t allocation, Range range) {
  if (range.empty()) return;
  const LinePlace end{allocation, range.end};
  auto page = pages_.lower_bound(PageOf(allocation, range.begin));
  while (page != pages_.end() && page->first < end) {
    const Range part = range & Range{page->first.second, page->first.second + kPageBytes};
    bool is_claimed = false;
    for (int64_t at = LineOf(part.begin); at < part.end; at += kCacheLineBytes) {
      is_claimed |= page->second.LineAt(at).written != 0;
    }
    if (is_claimed) Play(page->second);
    page = is_claimed ? Erase(page) : std::next(page);
  }
}

// Each line is one core's, so ticks give all the order that matters.
void ScalarLog::Play(const Page& page) {
  std::vector<std::tuple<Tick, const Run*, int>> entries;
  for (const Run& run : page.runs) {
    for (int i = 0; i < run.count; ++i) entries.emplace_back(run.StampOf(i).tick, &run, i);
  }
  std::ranges::sort(entries);
  for (const auto& [tick, run, index] : entries) Play(page.allocation, *run, index);
}

void ScalarLog::Play(const Allocation& allocation, const Run& run, int index) {
  const Stamp stamp = run.StampOf(index);
  const Range range = run.RangeOf(index);
  if (run.action == Action::kFlush) return cache_.Release(stamp, {allocation.id, range.begin});
  const Viewpoint view{stamp, *run.clock, true};
  cache_.ScalarWrite({allocation.id, range, allocation.shadow}, run.action == Action::kCachedWrite,
                     view);
  allocation.shadow.Record(range, Mode::kScalarGmWrite, view, conflicts_);
  if (!stamp.may_signal) return;
  const Patch replaced(range.begin, std::span(run.replaced).subspan(index * run.size, run.size));
  signals_.AddChanges(allocation.id, replaced, allocation.bytes.subspan(range.begin, run.size),
                      Mode::kScalarGmWrite, view);
}

ScalarLog::Pages::iterator ScalarLog::Erase(Pages::iterator page) {
  size_ -= page->second.size;
  last_written_ = pages_.end();
  return pages_.erase(page);
}

void ScalarLog::Forget(uint32_t allocation) {
  auto page = pages_.lower_bound({allocation, 0});
  while (page != pages_.end() && page->first.first == allocation) page = Erase(page);
}

void ScalarLog::Finish() {
  for (auto page = pages_.begin(); page != pages_.end(); page = Erase(page)) {
    for (const Run& run : page->second.runs) {
      if (run.action == Action::kFlush) continue;
      const auto record = [&](Range range) {
        page->second.allocation.shadow.Record(range, Mode::kScalarGmWrite,
                                              {run.first, *run.clock, true}, conflicts_);
      };
      if (std::abs(run.step) == run.size) {
        const int64_t begin = std::min(run.offset, run.RangeOf(run.count - 1).begin);
        record({begin, begin + run.count * run.size});
      } else {
        for (int i = 0; i < run.count; ++i) record(run.RangeOf(i));
      }
    }
  }
  held_.clear();
}

}  // namespace vnpu::check
