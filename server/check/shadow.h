#pragma once

#include <boost/container/small_vector.hpp>
#include <map>
#include <vector>

#include "server/check/access.h"
#include "server/check/clock.h"
#include "server/check/read_log.h"

namespace vnpu::check {

// An earlier access that races with the current one.
struct Conflict {
  Access earlier;
  Range range;
  bool rewrite = false;  // One reads, and the other is a copy whose line wrote these bytes before.
};

// The history of one memory or allocation, kept for ranges of bytes that share it.
//
// A range remembers its last plain write, and since then the latest access of each core, pipe and
// line. Its size therefore depends on the ranges in use, not on how often they are used.
// Until its first write, the reads of other pipes than S go to a log, and are in no history.
class Shadow {
 public:
  struct History {
    Access write;  // Its tick is 0 if there has been none.
    // Both sorted by core, pipe and site. They are apart so that an access need not look through
    // the many of its own kind, with which it cannot race.
    boost::container::small_vector<Access, 1> reads;
    std::vector<Access> updates;  // Atomic copies and slot writes.
    bool rewritten = false;       // `write` is a copy that replaced an earlier one of its line.

    int64_t size() const { return 1 + std::ssize(reads) + std::ssize(updates); }
    bool written() const { return write.tick != 0 || !updates.empty(); }
    bool operator==(const History&) const = default;
  };

  Shadow() = default;
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;

  // Appends the races of an access to `conflicts`, then remembers it. Returns how many parts it
  // had.
  int64_t Record(Range range, Mode mode, const Viewpoint& view, std::vector<Conflict>& conflicts);
  // Only appends them.
  void Probe(Range range, Mode mode, const Viewpoint& view, std::vector<Conflict>& conflicts);

  // Moves the logged reads into the histories, where all later ones go too.
  void StopLogging() {
    if (is_logging_) EmptyLog();
  }
  const ReadLog& log() const { return log_; }
  // False only if nothing has been written.
  bool may_have_writes() const { return !is_logging_; }

  void Forget(Range range);
  void Clear();
  // The sum of its histories' sizes, and its log's.
  int64_t size() const { return size_ + log_.size(); }

  // Calls visit(part, history) for each part of `range` that has a history, in ascending order.
  template <typename Visit>
  void ForEach(Range range, Visit visit) const {
    for (auto it = segments_.upper_bound(range.begin);
         it != segments_.end() && it->second.begin < range.end; ++it) {
      visit(range & Range{it->second.begin, it->first}, it->second.history);
    }
  }

 private:
  static constexpr size_t kFewestHints = 32;

  struct Segment;
  using Segments = std::map<int64_t, Segment>;  // By their end; they never overlap.
  struct Hint {
    Segments::iterator segment;
    uint64_t generation = 0;
  };
  struct Segment {
    int64_t begin;
    History history;
    Hint next;  // Spares a walk through the tree.
    // An access has begun at `begin` since the last one that went across it.
    bool is_edge = false;
  };

  void EmptyLog();
  int64_t RecordOrLog(Range range, Mode mode, const Viewpoint& view,
                      std::vector<Conflict>& conflicts);
  int64_t RecordInHistories(Range range, const Access& access, const Viewpoint& view,
                            std::vector<Conflict>& conflicts);
  // Makes `offset` a boundary, and returns the part before it.
  Segments::iterator Split(Segments::iterator segment, int64_t offset);
  int64_t RecordInParts(Segments::iterator segment, Range range, const Access& access,
                        const Viewpoint& view, std::vector<Conflict>& conflicts);
  bool TryMoveBoundary(Segments::iterator segment, Range range, const Access& access,
                       const Viewpoint& view, std::vector<Conflict>& conflicts);
  void Update(History& history, Range range, const Access& access, const Viewpoint& view,
              std::vector<Conflict>& conflicts);
  void MergeWithPrevious(Segments::iterator segment);

  Segments::iterator Locate(int64_t offset);
  void LookAhead(Segments::iterator segment);
  Hint& HintFor(int64_t offset);
  Segments::iterator Erase(Segments::iterator segment);

  ReadLog log_;
  bool is_logging_ = true;
  Segments segments_;
  int64_t size_ = 0;
  // Kernels reuse their buffers and walk through GM tile by tile, so most accesses begin where an
  // earlier one began or ended. Erasing a segment starts a new generation, which voids all hints.
  std::vector<Hint> hints_ = std::vector<Hint>(kFewestHints);
  uint64_t generation_ = 1;
};

}  // namespace vnpu::check
