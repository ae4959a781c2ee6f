#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "server/check/access.h"
#include "server/check/clock.h"
#include "server/check/gm_line.h"
#include "server/check/gm_signals.h"
#include "server/check/scalar_cache.h"
#include "server/check/shadow.h"

namespace vnpu::check {

// Puts off the bookkeeping of scalar writes to GM that nothing has come near.
//
// A core claims a line that is in no cache, and whose history is all ordered before it. Its writes
// there can be no finding, so they and their flushes are only logged, a loop's as one run. Before
// anything else uses the line, they enter the shadow, the cache and the signals one by one, just as
// they would have at first.
class ScalarLog {
 public:
  struct Allocation {
    uint32_t id;
    std::span<const std::byte> bytes;
    Shadow& shadow;
  };

  ScalarLog(ScalarCache& cache, GmSignals& signals) : cache_(cache), signals_(signals) {}

  bool empty() const { return pages_.empty(); }
  // How many ranges its writes may come to. One instruction can make it catch up on all of them.
  int64_t size() const { return size_; }

  // Call before the bytes change. Returns false if the write must be checked now.
  bool TryWrite(const Allocation& allocation, Range range, bool cached, const Viewpoint& view);
  void Flush(const Stamp& flush, uint32_t allocation, int64_t offset);
  void FlushAll(const Stamp& flush);

  // Does the bookkeeping for the lines of `range`.
  void CatchUp(uint32_t allocation, Range range);
  // The core's block has left the chip.
  void Retire(int core) { held_.erase(core); }
  // Drops the writes to an allocation that is being freed.
  void Forget(uint32_t allocation);
  // At the end of the launch: tells the shadow which source lines wrote which bytes.
  void Finish();

 private:
  // A page is logged, and caught up on, as a whole.
  static constexpr int64_t kLinesPerPage = 16;
  static constexpr int64_t kPageBytes = kLinesPerPage * kCacheLineBytes;

  enum class Action : uint8_t { kCachedWrite, kUncachedWrite, kFlush };

  // Instructions of one site, at even steps of time and place.
  struct Run {
    Stamp first;
    int64_t offset;
    int8_t size;
    Action action;
    int16_t count = 1;
    int32_t step = 0;
    Tick tick_step = 0;
    std::shared_ptr<const Clock> clock;  // Null for flushes.
    std::vector<std::byte> replaced;     // Only if the writes may be signals.

    Stamp StampOf(int index) const;
    Range RangeOf(int index) const;
    bool TryExtend(const Stamp& stamp, Range range, Action next, const Clock* next_clock);
  };
  struct Line {
    LineMask written = 0;  // Each byte at most once, so GM still has its value. 0: unclaimed.
    int core = 0;
    bool held = false;  // In the core's cache.
  };
  struct Page {
    Allocation allocation;
    std::array<Line, kLinesPerPage> lines = {};
    std::vector<Run> runs;
    int64_t size = 0;

    Line& LineAt(int64_t offset) { return lines[offset % kPageBytes / kCacheLineBytes]; }
  };
  using Pages = std::map<LinePlace, Page>;

  static LinePlace PageOf(uint32_t allocation, int64_t offset);
  static Run& Append(Page& page, const Stamp& stamp, Range range, Action action,
                     const Clock* clock);
  static void FlushLine(Page& page, const Stamp& flush, int64_t offset);

  bool MayClaim(const Allocation& allocation, int64_t line, const Viewpoint& view);
  void Play(const Page& page);
  void Play(const Allocation& allocation, const Run& run, int index);
  Pages::iterator Erase(Pages::iterator page);

  ScalarCache& cache_;
  GmSignals& signals_;
  Pages pages_;
  Pages::iterator last_written_ = pages_.end();
  std::map<int, std::set<LinePlace>> held_;  // By core: the pages in which it may hold a line.
  int64_t size_ = 0;
  std::vector<Conflict> conflicts_;
};

}  // namespace vnpu::check
