#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "server/check/access.h"
#include "server/check/clock.h"
#include "server/check/gm_line.h"

namespace vnpu::check {

// Bytes that take the place of those at `offset` in an allocation.
struct Patch {
  Patch(int64_t at, std::span<const std::byte> values)
      : offset(at), bytes(values.begin(), values.end()) {}

  int64_t offset;
  boost::container::small_vector<std::byte, kCacheLineBytes / 2> bytes;
};

// What one read finds of the signals in its bytes.
struct Sighting {
  // A write that changed the bytes, and that nothing else orders before the read.
  struct Signal {
    // Has `clock` learn what seeing the write proves to be complete.
    void OrderBefore(Clock& clock) const;

    Access write;
    Range range;
    std::shared_ptr<const Clock> start;
  };

  std::vector<Signal> signals;
  // The older values that the read is to return instead.
  std::vector<Patch> older;
  // If the core tries again what it has just read: the source line of that earlier read.
  std::optional<uint32_t> retried_line;
};

// Follows the small writes to GM with which cores may signal to each other, and finds the loops
// that wait for them.
//
// A wait that succeeds at once looks just like a racing read. So a read that could have come before
// a signal first gets the value from before it, and a kernel that waits then shows that by reading
// again.
class GmSignals {
 public:
  struct Read {
    const Viewpoint& view;
    uint32_t source_line;  // Its LineKey; 0 if it has none.
    uint32_t allocation;
    std::span<const std::byte> memory;  // The whole allocation.
    Range extent;
    Tick last_scalar;  // The core's last scalar access before it.
    Tick outputs;      // Changes whenever the core issues a write to GM.
  };
  // A write that left its bytes as they were.
  struct IdleWrite {
    Stamp stamp;
    uint32_t allocation;
    Range range;
  };

  bool empty() const { return lines_.empty(); }
  // How many writes and reads it remembers.
  int64_t size() const { return size_; }
  bool Has(LinePlace line) const { return lines_.contains(line); }

  // Call once `memory`, the whole allocation, has been written. `replaced` is what it held.
  void Write(uint32_t allocation, std::span<const std::byte> memory, const Patch& replaced,
             Mode mode, const Viewpoint& view);
  // The two halves of that, for a write of `values`. The first returns whether it changed a byte.
  bool AddChanges(uint32_t allocation, const Patch& replaced, std::span<const std::byte> values,
                  Mode mode, const Viewpoint& view);
  void AddIdle(const IdleWrite& write) {
    idle_writes_[{write.stamp.core, write.stamp.site}] = write;
  }
  // Adds what the read finds in one of its pieces to `sighting`.
  void Sight(const Read& read, Range piece, Sighting& sighting);

  // These two return whether it is news.
  bool MarkLoop(uint32_t source_line) { return loops_.insert(source_line).second; }
  bool MarkAwaited(uint32_t allocation, Range range);
  bool IsLoop(uint32_t source_line) const { return loops_.contains(source_line); }
  // Whether loops wait on all of the bytes.
  bool IsAwaited(uint32_t allocation, Range range) const;

  // The last of each of the core's sites.
  std::vector<IdleWrite> IdleWritesOf(int core) const;
  // The host has written the bytes, or freed them.
  void Forget(uint32_t allocation, Range range);

 private:
  using LineBytes = std::array<std::byte, kCacheLineBytes>;

  struct Change {
    Access write;
    Patch replaced;  // Lies within one line.
    LineMask live;   // The bytes that it changed, and that still show it.
    std::shared_ptr<const Clock> start;

    Range range() const { return {replaced.offset, replaced.offset + std::ssize(replaced.bytes)}; }
  };
  // A core's last read of bytes for which it has been given older values.
  struct Attempt {
    Stamp stamp;
    uint32_t source_line = 0;
    Range extent;
    Tick outputs = 0;
    LineMask bytes = 0;
    LineMask held_back = 0;
    LineBytes older = {};
    int times = 0;
  };
  struct Line {
    std::vector<Change> changes;  // The latest is last.
    std::vector<Attempt> attempts;
    LineMask awaited = 0;
  };
  // A line as it was before the changes that a read does not follow.
  struct Past {
    LineBytes bytes = {};
    LineMask undone = 0;
    LineMask may_hold_back = 0;
  };

  void Add(Line& line, Change change);
  static Past PastOf(const Read& read, int64_t at, const Line& line, LineMask bytes);
  void FindSignals(const Read& read, int64_t at, const Line& line, LineMask bytes, const Past& past,
                   Sighting& sighting) const;
  void HoldBack(const Read& read, int64_t at, Line& line, LineMask bytes, const Past& past,
                Sighting& sighting);
  std::shared_ptr<const Clock> Share(const Viewpoint& view);

  std::map<LinePlace, Line> lines_;
  int64_t size_ = 0;
  std::set<uint32_t> loops_;                                 // Source lines.
  std::map<std::pair<int, SiteId>, IdleWrite> idle_writes_;  // By core and site.
  std::map<int, std::shared_ptr<const Clock>> last_starts_;  // By core.
};

}  // namespace vnpu::check
