#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "server/check/access.h"

namespace vnpu::check {

// The reads of a memory that nothing has written. They cannot race, so they are only noted, and a
// tile's rows take one entry between them.
class ReadLog {
 public:
  // Equal pieces at equal distances.
  struct Pieces {
    int64_t stride = 0;
    int64_t count = 1;
    Range first;

    Range operator[](int64_t i) const { return {first.begin + i * stride, first.end + i * stride}; }
    // Takes in a tile of the same shape that begins within this one's first piece, or at its end.
    bool TryWiden(const Pieces& other) {
      const bool joins = other.stride == stride && other.count == count &&
                         other.first.begin >= first.begin && other.first.begin <= first.end;
      if (joins) first.end = std::max(first.end, other.first.end);
      return joins;
    }
  };
  struct Entry {
    Access access;
    Pieces pieces;
  };

  void Add(const Access& access, Range range) {
    if (entries_.empty() || !TryExtend(entries_.back(), access, range)) Append(access, range);
  }

  // In no order. Of a line's reads of the same pieces, only the latest is sure to be there.
  std::span<const Entry> entries() const { return entries_; }
  // The ranges that it would take in a shadow: at least half of them, leaving out repeats.
  int64_t size() const { return distinct_pieces_; }

 private:
  static bool TryExtend(Entry& entry, const Access& access, Range range) {
    Pieces& pieces = entry.pieces;
    if (entry.access != access || range.size() != pieces.first.size() ||
        range.begin <= pieces.first.begin) {
      return false;
    }
    if (pieces.count == 1) pieces.stride = range.begin - pieces.first.begin;
    if (pieces[pieces.count].begin != range.begin) return false;
    ++pieces.count;
    return true;
  }
  void Append(const Access& access, Range range);
  void DropRepeats();

  std::vector<Entry> entries_;
  int64_t pieces_ = 0;  // Of all entries but the last.
  // What was left when repeats were last dropped.
  size_t distinct_entries_ = 0;
  int64_t distinct_pieces_ = 0;
};

// The same bytes as ascending ranges, which may touch or overlap.
std::vector<Range> Sorted(std::vector<ReadLog::Pieces> all);

}  // namespace vnpu::check
