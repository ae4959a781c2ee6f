#include "server/check/memory_checker.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "common/isa/names.h"
#include "server/check/stale_advice.h"

namespace vnpu::check {
namespace {

bool StoresValues(Mode mode) { return mode == Mode::kWrite || mode == Mode::kScalarGmWrite; }

// Whether `a`, which ran before `b`, was meant to. If neither program order nor the race's cause
// tells, the answer does not depend on which ran first.
bool ComesFirst(const Access& a, const Access& b, Race::Cause cause) {
  if (cause == Race::Cause::kOvertaken) return true;
  if (cause == Race::Cause::kReused) return !Writes(a.mode);
  if (a.core == b.core && a.in_program_order && b.in_program_order) return a.tick < b.tick;
  return std::tuple(!Writes(a.mode), a.core, a.lane, a.tick) <
         std::tuple(!Writes(b.mode), b.core, b.lane, b.tick);
}

}  // namespace

std::string Region::Describe(Range range) const { return Locate(range).Describe(); }

Range Region::FirstUnwritten(Range range) const {
  Range first;
  initialised.ForEachGap(range, [&](Range gap) {
    if (!first.empty()) return;
    first = gap;
    shadow.ForEach(gap, [&](Range part, const Shadow::History& history) {
      if (!history.written()) return;
      if (part.begin == first.begin) {
        first.begin = part.end;
      } else {
        first.end = std::min(first.end, part.begin);
      }
    });
  });
  return first;
}

MemoryChecker::MemoryChecker(const RaceAdvisor& advisor, const SiteTable& sites,
                             const Topology& topology, FindingLog& findings, bool check_uninit)
    : advisor_(advisor),
      sites_(sites),
      topology_(topology),
      findings_(findings),
      check_uninit_(check_uninit) {}

void MemoryChecker::ShowToCache(const Region& region, Range range, Mode mode,
                                const Viewpoint& view) {
  cache_.CopyAccess({region.allocation, range, region.shadow}, mode, view);
}

std::optional<ScalarCache::Sighting> MemoryChecker::Sight(const Region& region, Range range) const {
  return cache_.Sight({region.allocation, range, region.shadow});
}

void MemoryChecker::ScalarGmRead(Region& region, Range range, Mode mode, bool cached,
                                 const Stamp& stamp, Clock& clock,
                                 const std::optional<ScalarCache::Sighting>& sighting) {
  allocation_names_.try_emplace(region.allocation, region.name);
  const ScalarCache::Bytes bytes{region.allocation, range, region.shadow};
  const Clock before = clock;
  const Viewpoint view{stamp, before, true};
  if (mode == Mode::kPoll && sighting && !view.Follows(sighting->write)) {
    cache_.Witness(bytes, sighting->write, {stamp, mode});
    clock.Acquire(sighting->clock);
  }
  const Viewpoint after{stamp, clock, true};
  cache_.ScalarRead(bytes, mode, cached, view, after);
  Record(region, range, mode, after);
}

void MemoryChecker::ScalarGmWrite(Region& region, Range range, bool cached, const Viewpoint& view) {
  allocation_names_.try_emplace(region.allocation, region.name);
  cache_.ScalarWrite({region.allocation, range, region.shadow}, cached, view);
  Record(region, range, Mode::kScalarGmWrite, view);
}

void MemoryChecker::CheckInitialised(const Region& region, Range range, Mode mode,
                                     const Stamp& stamp) {
  if (mode == Mode::kSlotRead) return;  // That is `dirty-workspace`.
  const Range unwritten = region.FirstUnwritten(range);
  if (unwritten.empty()) return;
  if (Diagnosis* found =
          findings_.Count(FindingKind::kUninitRead, Severity::kWarning, {&stamp, 1})) {
    found->bytes = region.Locate(unwritten);
    found->sites[0].access = Mode::kRead;
    found->message = fmt::format("{} reads {}, which nothing has written", Name(stamp.pipe()),
                                 found->bytes->Describe());
  }
}

void MemoryChecker::KeepConflicts(const Region& region, Mode mode, const Viewpoint& view) {
  const Access current{view.stamp, mode};
  for (const Conflict& conflict : conflicts_) {
    const Access& earlier = conflict.earlier;
    const Range range = conflict.range;
    PendingRace& race = pending_.emplace_back(
        PendingRace{earlier, current, &region, range, CauseOf(conflict, mode, view)});
    if (StoresValues(earlier.mode) && StoresValues(current.mode)) {
      const auto bytes = region.bytes.subspan(range.begin, range.size());
      race.overwritten.emplace(bytes.begin(), bytes.end());
    }
  }
  conflicts_.clear();
}

void MemoryChecker::Report(const RecentSync& recent) {
  // However many ranges two instructions share, they are one occurrence.
  const auto partner = [](const PendingRace& race) {
    return std::tuple(race.earlier.core, race.earlier.lane, race.earlier.tick, race.earlier.site);
  };
  std::ranges::stable_sort(pending_, {}, partner);
  // The cache sees a strided copy piece by piece, and so cannot tell that another piece races.
  std::erase_if(stale_, [&](const StalePair& pair) {
    const Access& store = pair.first;
    return std::ranges::binary_search(
        pending_, std::tuple(store.core, store.lane, store.tick, store.site), {}, partner);
  });
  for (auto first = pending_.begin(); first != pending_.end();) {
    bool same_bytes = true;
    auto next = first;
    for (; next != pending_.end() && partner(*next) == partner(*first); ++next) {
      const auto now = next->region->bytes.subspan(next->range.begin, next->range.size());
      same_bytes &= next->overwritten && std::ranges::equal(*next->overwritten, now);
      if (next->region == first->region && next->range.begin == first->range.end &&
          next->current.mode == first->current.mode) {
        first->range.end = next->range.end;
      }
    }
    ReportRace(*first, same_bytes, recent);
    first = next;
  }
  pending_.clear();
  ReportStale();
}

void MemoryChecker::ReportRace(const PendingRace& pending, bool same_bytes,
                               const RecentSync& recent) {
  const bool in_order = ComesFirst(pending.earlier, pending.current, pending.cause);
  const Access& first = in_order ? pending.earlier : pending.current;
  const Access& second = in_order ? pending.current : pending.earlier;
  const bool one_core = first.core == second.core;
  const bool one_issuer = one_core && second.in_program_order;
  const uint32_t first_line = sites_.LineKey(first.site);
  const uint32_t second_line = sites_.LineKey(second.site);
  const RaceKey key{std::min(first_line, second_line), std::max(first_line, second_line), one_core};

  const Stamp stamps[] = {first, second};
  if (Diagnosis* diagnosis = findings_.Count(FindingKind::kRace, Severity::kError, stamps)) {
    races_[key].push_back({{first, second, pending.region->Locate(pending.range), pending.cause,
                            one_issuer ? advisor_.NearMiss(first, second, recent) : "", same_bytes},
                           diagnosis});
  } else if (const auto known = races_.find(key); known != races_.end()) {
    for (KnownRace& entry : known->second) {
      entry.race.same_bytes &= same_bytes;
      entry.race.both_ways |= one_issuer && sites_.LineKey(entry.race.first.site) != first_line;
    }
  }
}

void MemoryChecker::ReportStale() {
  std::set<std::tuple<int, Tick, int, Tick>> pairs;
  for (const StalePair& pair : stale_) {
    const auto a = std::pair(pair.first.core, pair.first.tick);
    const auto b = std::pair(pair.second.core, pair.second.tick);
    if (!pairs.insert(std::tuple_cat(std::min(a, b), std::max(a, b))).second) continue;
    const Stamp stamps[] = {pair.first, pair.second};
    Diagnosis* found = findings_.Count(FindingKind::kStaleCache, Severity::kError, stamps);
    if (found == nullptr) continue;
    found->bytes = {allocation_names_[pair.allocation], Memory::GM, pair.allocation, pair.range};
    DescribeStale(pair, cache_.FlushBeside(pair), sites_, topology_, *found);
  }
  stale_.clear();
}

void MemoryChecker::Retire(int core) {
  cache_.Retire(core);
  ReportStale();
}

void MemoryChecker::Forget(uint32_t allocation) {
  cache_.Forget(allocation);
  ReportStale();
  allocation_names_.erase(allocation);
}

void MemoryChecker::Finish(const UsedIds& used, bool completed) {
  if (completed) cache_.Finish();
  ReportStale();
  std::set<uint32_t> racing_reads;
  for (const auto& [key, races] : races_) {
    for (const auto& [race, diagnosis] : races) {
      advisor_.Describe(race, used, *diagnosis);
      for (const Access& access : {race.first, race.second}) {
        if (!Writes(access.mode) || access.mode == Mode::kAtomic) {
          racing_reads.insert(sites_.LineKey(access.site));
        }
      }
    }
  }
  // Whether a racing read found its bytes written is a matter of timing, and the race says it all.
  for (Diagnosis& diagnosis : findings_.diagnoses()) {
    if (diagnosis.kind == FindingKind::kUninitRead &&
        racing_reads.contains(sites_.LineKey(diagnosis.sites[0].stamp.site))) {
      diagnosis.count = 0;
    }
  }
}

}  // namespace vnpu::check
