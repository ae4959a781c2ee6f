#include "server/check/memory_checker.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>
#include <tuple>
#include <utility>

#include "common/isa/names.h"
#include "server/check/stale_advice.h"

namespace vnpu::check {
namespace {

bool StoresValues(Mode mode) { return mode == Mode::kWrite || mode == Mode::kScalarGmWrite; }

bool AreZeros(std::span<const std::byte> bytes) {
  return std::ranges::all_of(bytes, [](std::byte byte) { return byte == std::byte{0}; });
}

// Whether one of two racing accesses may be a signal, and the other a poll or a copy that polls.
bool MayBeWait(const Access& a, const Access& b) {
  const auto may_poll = [](const Access& read) {
    return read.mode == Mode::kPoll || (read.mode == Mode::kRead && read.lane == Pipe::MTE2);
  };
  return (a.may_signal && may_poll(b)) || (b.may_signal && may_poll(a));
}

// Whether `a`, which ran before `b`, was meant to. If neither program order nor the race's cause
// tells, the answer does not depend on which ran first.
bool ComesFirst(const Access& a, const Access& b, Race::Cause cause) {
  if (cause == Race::Cause::kOvertaken || cause == Race::Cause::kOvertakenInGm) return true;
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
                             const Topology& topology, FindingLog& findings, bool check_uninit,
                             std::function<void()> await_bytes)
    : advisor_(advisor),
      sites_(sites),
      topology_(topology),
      findings_(findings),
      check_uninit_(check_uninit),
      await_bytes_(std::move(await_bytes)) {}

void MemoryChecker::ShowToCache(const Region& region, Range range, Mode mode,
                                const Viewpoint& view) {
  CatchUp(region, range);
  cache_.CopyAccess({region.allocation, range, region.shadow}, mode, view);
}

void MemoryChecker::ScalarGmRead(Region& region, Range range, Mode mode, bool cached,
                                 const Stamp& stamp, Clock& clock, const Sighting& sighting) {
  allocation_names_.try_emplace(region.allocation, region.name);
  CatchUp(region, range);
  const Clock before = clock;
  const Viewpoint view{stamp, before, true};
  if (mode == Mode::kPoll) {
    NotePoll(region, {&range, 1}, stamp, sighting);
    for (const Sighting::Signal& signal : sighting.signals) signal.OrderBefore(clock);
  }
  cache_.ScalarRead({region.allocation, range, region.shadow}, mode, cached, view,
                    {stamp, clock, true});
  Record(region, range, mode, view);
}

void MemoryChecker::NotePoll(const Region& region, std::span<const Range> pieces, const Stamp& read,
                             const Sighting& sighting) {
  for (const Sighting::Signal& signal : sighting.signals) {
    if (signal.write.mode != Mode::kScalarGmWrite) continue;
    cache_.Witness({region.allocation, signal.range, region.shadow}, signal.write,
                   {read, Mode::kPoll});
  }
  const uint32_t line = sites_.LineKey(read.site);
  bool is_news = false;
  if (sighting.retried_line) {
    is_news |= signals_.MarkLoop(*sighting.retried_line);
    is_news |= signals_.MarkLoop(line);
  }
  if (!signals_.IsLoop(line)) return;
  for (const Range piece : pieces) is_news |= signals_.MarkAwaited(region.allocation, piece);
  if (!is_news) return;
  for (auto& [key, races] : races_) {
    for (const KnownRace& known : races) {
      const Race& race = known.race;
      if (known.may_be_wait &&
          IsWait(race.first, race.second, race.bytes.allocation, race.bytes.range)) {
        findings_.TakeBack(*known.diagnosis);
      }
    }
  }
}

bool MemoryChecker::IsWait(const Access& a, const Access& b, uint32_t allocation,
                           Range range) const {
  if (!MayBeWait(a, b)) return false;
  const auto& [read, write] = Writes(a.mode) ? std::tie(b, a) : std::tie(a, b);
  return (read.mode == Mode::kPoll && write.mode == Mode::kAtomic) ||
         signals_.IsLoop(sites_.LineKey(read.site)) || signals_.IsAwaited(allocation, range);
}

// Whether each side of the race either writes zeros by a copy, or writes a slot.
bool MemoryChecker::NoteZeroing(const PendingRace& pending, bool meets_arrival) {
  const auto& [earlier, current, region, range, cause, overwritten] = pending;
  if (region->memory != Memory::GM || earlier.core == current.core) return false;
  for (const Access& access : {earlier, current}) {
    if (access.mode != Mode::kWrite && access.mode != Mode::kSlotWrite) return false;
  }
  if (current.mode == Mode::kWrite && !AreZeros(region->bytes.subspan(range.begin, range.size()))) {
    return false;
  }
  // Once a core has arrived, the earlier copy's bytes are no longer all there.
  if (overwritten && !meets_arrival && !AreZeros(*overwritten) &&
      !zeroing_.Has(region->allocation, earlier.core, range)) {
    return false;
  }
  for (const Access& access : {earlier, current}) {
    if (access.mode == Mode::kWrite) zeroing_.Add(region->allocation, access.core, range);
  }
  return true;
}

bool MemoryChecker::ExcuseZeroing(const Region& region, Range slots,
                                  std::span<const Stamp> arrivals) {
  if (!zeroing_.Take(region.allocation, slots, arrivals)) return false;
  const auto takes_part = [&](const Access& access) {
    return access.mode == Mode::kWrite ||
           std::ranges::find(arrivals, static_cast<const Stamp&>(access)) != arrivals.end();
  };
  for (auto& [key, races] : races_) {
    for (const KnownRace& known : races) {
      if (known.may_be_zeroing && known.race.bytes.allocation == region.allocation &&
          known.hull.Overlaps(slots) && takes_part(known.race.first) &&
          takes_part(known.race.second)) {
        findings_.TakeBack(*known.diagnosis);
      }
    }
  }
  return true;
}

void MemoryChecker::ScalarGmWrite(Region& region, Range range, std::span<const std::byte> value,
                                  bool cached, const Viewpoint& view) {
  allocation_names_.try_emplace(region.allocation, region.name);
  const auto old = region.bytes.subspan(range.begin, range.size());
  if (view.stamp.may_signal && std::ranges::equal(old, value)) {
    signals_.AddIdle({view.stamp, region.allocation, range});
  }
  if (scalar_log_.TryWrite({region.allocation, region.bytes, region.shadow}, range, cached, view)) {
    if (check_uninit_) region.unspecified.Remove(range);
    return;
  }
  CatchUp(region, range);
  cache_.ScalarWrite({region.allocation, range, region.shadow}, cached, view);
  Record(region, range, Mode::kScalarGmWrite, view);
  if (!view.stamp.may_signal) return;
  signals_.AddChanges(region.allocation, {range.begin, old}, value, Mode::kScalarGmWrite, view);
}

void MemoryChecker::Flush(const Stamp& flush, uint32_t allocation, int64_t offset) {
  cache_.Flush(flush, allocation, offset);
  scalar_log_.Flush(flush, allocation, offset);
}

void MemoryChecker::FlushAll(const Stamp& flush) {
  cache_.FlushAll(flush);
  scalar_log_.FlushAll(flush);
}

void MemoryChecker::CheckInitialised(const Region& region, Range range, Mode mode,
                                     const Stamp& stamp) {
  if (mode == Mode::kSlotRead) return;  // That is `dirty-workspace`.
  const Range unspecified = region.unspecified.FirstIn(range);
  const Range unwritten = unspecified.empty() ? region.FirstUnwritten(range) : unspecified;
  if (unwritten.empty()) return;
  if (Diagnosis* found =
          findings_.Count(FindingKind::kUninitRead, Severity::kWarning, {&stamp, 1})) {
    found->bytes = region.Locate(unwritten);
    found->sites[0].access = Mode::kRead;
    found->message =
        fmt::format("{} reads {}, which {}", Name(stamp.pipe()), found->bytes->Describe(),
                    unspecified.empty() ? "nothing has written"
                                        : "is padding or scratch space, and may hold anything");
  }
}

void MemoryChecker::KeepConflicts(const Region& region, Mode mode, const Viewpoint& view) {
  const Access current{view.stamp, mode};
  for (const Conflict& conflict : conflicts_) {
    const Access& earlier = conflict.earlier;
    const Range range = conflict.range;
    if (IsWait(earlier, current, region.allocation, range)) continue;
    PendingRace& race = pending_.emplace_back(
        PendingRace{earlier, current, &region, range, CauseOf(conflict, mode, view)});
    if (Writes(earlier.mode) && Writes(mode) && !std::exchange(needs_written_bytes_, true)) {
      await_bytes_();
    }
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
  const bool meets_arrival = std::ranges::any_of(
      pending_, [](const PendingRace& race) { return race.earlier.mode == Mode::kSlotWrite; });
  for (auto first = pending_.begin(); first != pending_.end();) {
    bool same_bytes = true;
    bool zeroing = true;
    auto next = first;
    for (; next != pending_.end() && partner(*next) == partner(*first); ++next) {
      const auto now = next->region->bytes.subspan(next->range.begin, next->range.size());
      same_bytes &= next->overwritten && std::ranges::equal(*next->overwritten, now);
      zeroing = zeroing && NoteZeroing(*next, meets_arrival);
      if (next->region == first->region && next->range.begin == first->range.end &&
          next->current.mode == first->current.mode) {
        first->range.end = next->range.end;
      }
    }
    ReportRace(*first, same_bytes, zeroing, recent);
    first = next;
  }
  pending_.clear();
  needs_written_bytes_ = false;
  ReportStale();
}

void MemoryChecker::ReportRace(const PendingRace& pending, bool same_bytes, bool zeroing,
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
  }
  const auto known = races_.find(key);
  if (known == races_.end()) return;
  for (KnownRace& entry : known->second) {
    entry.race.same_bytes &= same_bytes;
    entry.race.both_ways |= one_issuer && sites_.LineKey(entry.race.first.site) != first_line;
    entry.race.other_cores |=
        !one_core && std::minmax(first.core, second.core) !=
                         std::minmax(entry.race.first.core, entry.race.second.core);
    entry.may_be_wait &= MayBeWait(first, second);
    entry.may_be_zeroing &= zeroing;
    entry.hull = {std::min(entry.hull.begin, pending.range.begin),
                  std::max(entry.hull.end, pending.range.end)};
  }
}

void MemoryChecker::ReportStale() {
  std::set<std::tuple<int, Tick, int, Tick>> pairs;
  for (const StalePair& pair : stale_) {
    // A copy that was in no waiting loop after all has its race instead.
    if (pair.second.mode == Mode::kPoll && pair.second.lane != Pipe::S &&
        !signals_.IsLoop(sites_.LineKey(pair.second.site))) {
      continue;
    }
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
  scalar_log_.Retire(core);
  cache_.Retire(core);
  ReportStale();
}

void MemoryChecker::Forget(uint32_t allocation) {
  scalar_log_.Forget(allocation);
  cache_.Forget(allocation);
  ReportStale();
  allocation_names_.erase(allocation);
  signals_.Forget(allocation, {0, std::numeric_limits<int64_t>::max()});
  zeroing_.Forget(allocation);
}

void MemoryChecker::Finish(const UsedIds& used, bool completed) {
  scalar_log_.Finish();
  if (completed) cache_.Finish();
  ReportStale();
  std::set<uint32_t> racing_reads;
  for (const auto& [key, races] : races_) {
    for (const KnownRace& known : races) {
      if (known.diagnosis->count == 0) continue;
      const Race& race = known.race;
      advisor_.Describe(race, used, *known.diagnosis);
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
