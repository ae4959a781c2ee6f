// Synchronisation through the cores' counters: cross-core flags and the hard SyncAll.
#pragma once

#include <vector>

#include "server/device/state/machine.h"

namespace vnpu::device {

// The cores that must all give one Set, with this mode and id, for a counter to gain 1.
struct Senders {
  int mode;
  int id;
  std::vector<int> cores;
};

// Every way in which the wait could get its signal.
std::vector<Senders> SourcesOf(const Machine& machine, const Core& core, const Instruction& wait);
bool HasUnmatchedSet(const Core& core, const Senders& senders);

void CompleteCrossCoreSet(Machine& machine, Core& core, const Work& work, Clock clock);
bool TryCrossCoreWait(Machine& machine, Core& core, const Work& work);
void ReportUnconsumedSignals(Machine& machine, const Core& core);

// Whether `other` must reach the SyncAll that `core` is in.
bool TakesPart(const Core& other, const Core& core, const Instruction& sync_all);
// Whether the next instruction of `core` is a hard SyncAll that meets `sync_all`.
bool IsAt(const Machine& machine, const Core& core, const Instruction& sync_all);
bool TrySyncAll(Machine& machine, Core& core, Work& work);

}  // namespace vnpu::device
