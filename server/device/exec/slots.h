// Synchronisation through slots in GM: IBSet, IBWait, the soft SyncAll and the library's other
// loops.
#pragma once

#include <cstdint>

#include "server/device/state/machine.h"

namespace vnpu::device {

// Whether `work` is a soft SyncAll that others may have passed on the strength of its arrival.
bool AllHaveArrived(const Machine& machine, const Work& work);

bool TrySlot(Machine& machine, Core& core, Work& work);
void WithdrawSlot(Machine& machine, Core& core, const Work& work);
// Gives the findings of an instruction that will never complete, but would spin on the hardware.
void JudgeStuckSlot(Machine& machine, Core& core, const Work& work);

int32_t ValueAt(const Machine& machine, Storage& workspace, int64_t offset);

// Of a soft SyncAll.
int64_t Participants(const Machine& machine, const Instruction& sync_all);
int64_t OwnSlot(const Machine& machine, const Core& core, const Instruction& sync_all);

}  // namespace vnpu::device
