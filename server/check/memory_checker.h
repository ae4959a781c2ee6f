#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "server/check/findings.h"
#include "server/check/gm_signals.h"
#include "server/check/race_advice.h"
#include "server/check/range_set.h"
#include "server/check/scalar_cache.h"
#include "server/check/scalar_log.h"
#include "server/check/shadow.h"
#include "server/check/workspace_zeroing.h"

namespace vnpu::check {

// One allocation of GM or one local memory of a core, with what is known about its bytes.
struct Region {
  std::string name;
  Memory memory = Memory::kNone;
  uint32_t allocation = 0;
  std::span<std::byte> bytes;
  Shadow shadow;         // This launch's accesses.
  RangeSet initialised;  // What the host or an earlier launch wrote.
  RangeSet unspecified;  // Last written with whatever the chip likes. Kept only for `uninit-read`.

  MemoryRange Locate(Range range) const { return {name, memory, allocation, range}; }
  // "ub[0:256)"
  std::string Describe(Range range) const;
  // The first part of `range` that nothing has written; empty if there is none.
  Range FirstUnwritten(Range range) const;
};

// Turns the accesses of one launch into `race`, `stale-cache` and `uninit-read` findings.
// For each instruction: Touch its reads, Touch its writes, change the bytes, then Conclude.
class MemoryChecker {
 public:
  // It calls `await_bytes` before it looks at a region's bytes, which must then be up to date.
  MemoryChecker(const RaceAdvisor& advisor, const SiteTable& sites, const Topology& topology,
                FindingLog& findings, bool check_uninit, std::function<void()> await_bytes);

  // An access that does not go through the scalar cache's bookkeeping. Returns how many shadow
  // ranges it covers, which is its cost.
  int64_t Touch(Region& region, Range range, Mode mode, const Viewpoint& view) {
    if (region.memory == Memory::GM && !(cache_.empty() && scalar_log_.empty())) {
      ShowToCache(region, range, mode, view);
    }
    return Record(region, range, mode, view);
  }
  // Must come before any other look at the shadow or the signals of bytes in GM.
  void CatchUp(const Region& region, Range range) {
    if (!scalar_log_.empty()) scalar_log_.CatchUp(region.allocation, range);
  }

  // A scalar read of GM, whose clock gains the sighting's if it is a poll.
  void ScalarGmRead(Region& region, Range range, Mode mode, bool cached, const Stamp& stamp,
                    Clock& clock, const Sighting& sighting);
  // Also follows the write as a signal, if it may be one.
  void ScalarGmWrite(Region& region, Range range, std::span<const std::byte> value, bool cached,
                     const Viewpoint& view);
  void Flush(const Stamp& flush, uint32_t allocation, int64_t offset);
  void FlushAll(const Stamp& flush);
  // Comes before the Touch of a read that may be a poll. If it turns out to be in a waiting loop,
  // this takes back the races of that loop with the signals that it waits for.
  void NotePoll(const Region& region, std::span<const Range> pieces, const Stamp& read,
                const Sighting& sighting);
  // The first round of a soft SyncAll is complete. If every core had zeroed all of its `slots`,
  // takes back the races of doing so and returns true.
  bool ExcuseZeroing(const Region& region, Range slots, std::span<const Stamp> arrivals);

  // How many ranges it remembers beside the regions' own.
  int64_t size() const { return cache_.size() + signals_.size() + scalar_log_.size(); }
  bool MayHaveSignals() const { return !signals_.empty() || !scalar_log_.empty(); }
  GmSignals& signals() { return signals_; }
  const GmSignals& signals() const { return signals_; }

  // Whether Conclude will look at the bytes that the instruction writes.
  bool needs_written_bytes() const { return needs_written_bytes_; }
  void Conclude(const RecentSync& recent) {
    if (!pending_.empty() || !stale_.empty()) Report(recent);
  }

  // The core's block has left the chip.
  void Retire(int core);
  // The allocation is about to be freed.
  void Forget(uint32_t allocation);
  // Completes the findings whose advice needs the whole launch. `completed`: the launch was not
  // stopped.
  void Finish(const UsedIds& used, bool completed);

 private:
  struct PendingRace {
    Access earlier;
    Access current;
    const Region* region;
    Range range;
    Race::Cause cause;
    std::optional<std::vector<std::byte>> overwritten;  // If both write: the earlier one's bytes.
  };
  // The two line keys, the lower first, and whether both accesses are on one core.
  using RaceKey = std::tuple<uint32_t, uint32_t, bool>;
  struct KnownRace {
    Race race;
    Diagnosis* diagnosis;
    // What could make it harmless, if that holds for each occurrence.
    bool may_be_wait = true;
    bool may_be_zeroing = true;
    Range hull = race.bytes.range;
  };

  int64_t Record(Region& region, Range range, Mode mode, const Viewpoint& view) {
    if (check_uninit_ && (!Writes(mode) || mode == Mode::kAtomic)) {
      CheckInitialised(region, range, mode, view.stamp);
    }
    if (check_uninit_ && Writes(mode)) region.unspecified.Remove(range);
    const int64_t parts = region.shadow.Record(range, mode, view, conflicts_);
    if (!conflicts_.empty()) KeepConflicts(region, mode, view);
    return parts;
  }
  void ShowToCache(const Region& region, Range range, Mode mode, const Viewpoint& view);
  void CheckInitialised(const Region& region, Range range, Mode mode, const Stamp& stamp);
  void KeepConflicts(const Region& region, Mode mode, const Viewpoint& view);
  bool IsWait(const Access& a, const Access& b, uint32_t allocation, Range range) const;
  bool NoteZeroing(const PendingRace& pending, bool meets_arrival);
  void Report(const RecentSync& recent);
  void ReportRace(const PendingRace& pending, bool same_bytes, bool zeroing,
                  const RecentSync& recent);
  void ReportStale();

  const RaceAdvisor& advisor_;
  const SiteTable& sites_;
  const Topology& topology_;
  FindingLog& findings_;
  const bool check_uninit_;
  const std::function<void()> await_bytes_;

  std::vector<Conflict> conflicts_;
  std::vector<PendingRace> pending_;
  bool needs_written_bytes_ = false;
  std::vector<StalePair> stale_;
  ScalarCache cache_{stale_};
  GmSignals signals_;
  ScalarLog scalar_log_{cache_, signals_};
  WorkspaceZeroing zeroing_;
  std::map<uint32_t, std::string> allocation_names_;  // Of those that the cache has seen.
  std::map<RaceKey, std::vector<KnownRace>> races_;
};

}  // namespace vnpu::check
