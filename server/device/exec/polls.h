// Signalling through GM: the writes that may be signals, and the reads that may wait for them.
#pragma once

#include "server/device/state/machine.h"

namespace vnpu::device {

// Of an instruction whose first operand is in GM.
bool MaySignal(const Machine& machine, const Work& work);

// Whether `work` is a copy that needs CompleteWatchedCopy.
inline bool IsWatchedCopy(const Machine& machine, const Work& work) {
  return work.stamp.may_signal ||
         (machine.checker.MayHaveSignals() && work.instruction.kind == Kind::kCopy &&
          work.instruction.operands[1].memory == Memory::GM);
}
// As CompleteData.
void CompleteWatchedCopy(Machine& machine, Core& core, Work& work, const Clock& clock);

// What a scalar read of GM finds.
check::Sighting SightByScalar(Machine& machine, const Core& core, const Work& read);
// The issuer reads local memory, and so learns of the signals that its copies have brought there.
void LookAtCopiedSignals(Machine& machine, Core& core, const Work& read);

// Doing it twice restores both.
void Exchange(Machine& machine, Storage& region, std::vector<check::Patch>& patches);

}  // namespace vnpu::device
