// Synchronisation between the pipes of one core: SetFlag and WaitFlag, and the 950's Mutex.
#pragma once

#include "server/device/state/machine.h"

namespace vnpu::device {

// What program order alone tells, when a Set or a Wait is issued.
void IssueFlag(Machine& machine, Core& core, const Work& work);
void WithdrawWait(Core& core, const Work& work);
// `clock` is all that is complete once the earlier work of the Set's pipe is.
void CompleteSet(Machine& machine, Core& core, const Work& work, Clock clock);
bool TryWait(Machine& machine, Core& core, const Work& work);
// Judges, issues and completes in one step a core client's posted flag under the eager schedule, if
// it is of the common sort that cannot wait or be a finding. Otherwise changes nothing.
bool TryFlagAtOnce(Machine& machine, Core& core, const Instruction& in, check::SiteId site);
void ReportUnconsumedFlags(Machine& machine, const Core& core);

void IssueMutex(Core& core, Work& work);
void WithdrawLock(Core& core, const Work& work);
void CompleteUnlock(Core& core, const Work& work, Clock clock);
bool TryLock(Machine& machine, Core& core, const Work& work);

}  // namespace vnpu::device
