#include "server/check/read_log.h"

#include <algorithm>
#include <tuple>

namespace vnpu::check {
namespace {

constexpr int64_t kPiecesWorthSorting = 16;

auto ShapeAndPlaceOf(const ReadLog::Pieces& pieces) {
  return std::tuple(pieces.stride, pieces.count, pieces.first.begin, pieces.first.end);
}

}  // namespace

void ReadLog::Append(const Access& access, Range range) {
  if (!entries_.empty()) pieces_ += entries_.back().pieces.count;
  if (pieces_ >= std::max(kPiecesWorthSorting, 2 * distinct_pieces_)) DropRepeats();
  entries_.push_back({access, {.first = range}});
}

// So that the log grows with the tiles in use, and not with how often they are read.
void ReadLog::DropRepeats() {
  const auto key = [](const Entry& entry) {
    const Access& access = entry.access;
    return std::tuple_cat(ShapeAndPlaceOf(entry.pieces),
                          std::tuple(access.core, access.lane, access.site, access.mode));
  };
  // Most entries differ in where they begin, which is much cheaper to compare than a key.
  const auto latest_first = [&](const Entry& a, const Entry& b) {
    const int64_t distance = a.pieces.first.begin - b.pieces.first.begin;
    if (distance != 0) return distance < 0;
    const auto order = key(a) <=> key(b);
    return order != 0 ? order < 0 : a.access.tick > b.access.tick;
  };
  const auto fresh = entries_.begin() + static_cast<ptrdiff_t>(distinct_entries_);
  std::sort(fresh, entries_.end(), latest_first);
  std::inplace_merge(entries_.begin(), fresh, entries_.end(), latest_first);
  const auto repeats = [&](const Entry& a, const Entry& b) {
    return a.pieces.first.begin == b.pieces.first.begin && key(a) == key(b);
  };
  entries_.erase(std::ranges::unique(entries_, repeats).begin(), entries_.end());
  distinct_entries_ = entries_.size();
  pieces_ = 0;
  for (const Entry& entry : entries_) pieces_ += entry.pieces.count;
  distinct_pieces_ = pieces_;
}

std::vector<Range> Sorted(std::vector<ReadLog::Pieces> all) {
  std::ranges::sort(all, {}, [](const auto& pieces) { return ShapeAndPlaceOf(pieces); });
  std::vector<Range> ranges;
  for (auto next = all.begin(); next != all.end();) {
    // Tiles that lie side by side make wider pieces, and at last whole rows.
    ReadLog::Pieces wide = *next;
    while (next != all.end() && wide.TryWiden(*next)) ++next;
    if (wide.first.size() >= wide.stride) {
      ranges.push_back({wide.first.begin, wide[wide.count - 1].end});
    } else {
      for (int64_t i = 0; i < wide.count; ++i) ranges.push_back(wide[i]);
    }
  }
  std::ranges::sort(ranges, {}, &Range::begin);
  return ranges;
}

}  // namespace vnpu::check
