#include "server/device/exec/autosync.h"

#include <algorithm>

#include "server/device/exec/operands.h"

namespace vnpu::device {
namespace {

using check::Mode;

bool IsAutoSynced(Pipe pipe) {
  return std::ranges::find(kAutoSyncedPipes, pipe) != std::end(kAutoSyncedPipes);
}

// Whether unfinished `work` touches the scalar's bytes, with one of the two writing.
bool Conflicts(const Work& work, const Work& scalar) {
  const Range element = scalar.RangeOf(0);
  for (int i = 0; i < kMaxOperands; ++i) {
    const compute::Extent& extent = work.extents[i];
    if (work.regions[i] != scalar.regions[0] || !work.RangeOf(i).Overlaps(element)) continue;
    if (!extent.written && !scalar.extents[0].written) continue;
    if (!extent.sparse || extent.data_dependent) return true;
    if (std::ranges::any_of(FootprintOf(work, i), [&](Range r) { return r.Overlaps(element); })) {
      return true;
    }
  }
  return false;
}

bool HasConflictingWork(const PipeState& pipe, const Work& scalar) {
  return std::ranges::any_of(pipe.queue, [&](const Work& w) { return Conflicts(w, scalar); }) ||
         std::ranges::any_of(pipe.running,
                             [&](const Running& r) { return Conflicts(r.work, scalar); });
}

// The finished accesses of the same core that `work` would race with.
std::vector<check::Conflict> RacesOf(const Core& core, const Work& work, int operand) {
  std::vector<check::Conflict> conflicts;
  const Mode mode = work.extents[operand].written ? Mode::kWrite : Mode::kRead;
  for (const Range range : FootprintOf(work, operand)) {
    work.regions[operand]->shadow.Probe(range, mode, {work.stamp, core[work.pipe()].clock, true},
                                        conflicts);
  }
  std::erase_if(conflicts, [&](const check::Conflict& c) { return c.earlier.core != core.number; });
  return conflicts;
}

}  // namespace

bool TrySyncScalarAfterPipes(Core& core, Work& work) {
  const Storage* region = work.regions[0];
  if (region == nullptr || (region->memory == Memory::GM && work.extents[0].written)) return true;
  Clock& issuer = core[Pipe::S].clock;
  if (std::ranges::all_of(kAutoSyncedPipes, [&](Pipe pipe) {
        return issuer.Own(pipe) >= core[pipe].issued_access;
      })) {
    return true;
  }

  // Which pipes need a flag is decided only once all conflicting work has run, so that it does not
  // depend on how far they had got.
  work.auto_synced = {};
  for (const Pipe pipe : kAutoSyncedPipes) {
    if (HasConflictingWork(core[pipe], work)) work.auto_synced.Add(pipe);
  }
  if (!work.auto_synced.empty()) return false;
  for (const check::Conflict& conflict : RacesOf(core, work, 0)) {
    if (IsAutoSynced(conflict.earlier.lane)) work.auto_synced.Add(conflict.earlier.lane);
  }
  if (std::ranges::any_of(kAutoSyncedPipes, [&](Pipe pipe) {
        return work.auto_synced.Has(pipe) && !core[pipe].idle();
      })) {
    return false;
  }
  for (const Pipe pipe : kAutoSyncedPipes) {
    if (!work.auto_synced.Has(pipe)) continue;
    issuer.Acquire(core.Drained(pipe));
    core.IssuerWaited();
  }
  return true;
}

void SyncPipeAfterScalars(DeferredWork& deferred, Core& core, const Work& work) {
  Clock& clock = core[work.pipe()].clock;
  if (clock.Own(Pipe::S) >= work.last_scalar || !IsAutoSynced(work.pipe())) return;
  if (work.depends_on_data()) deferred.AwaitCore(core.number);
  for (int i = 0; i < kMaxOperands; ++i) {
    for (const check::Conflict& conflict : RacesOf(core, work, i)) {
      const check::Access& earlier = conflict.earlier;
      const bool writes_gm = work.regions[i]->memory == Memory::GM && Writes(earlier.mode);
      if (earlier.lane == Pipe::S && earlier.tick <= work.last_scalar && !writes_gm) {
        return clock.Advance(Pipe::S, work.last_scalar);
      }
    }
  }
}

}  // namespace vnpu::device
