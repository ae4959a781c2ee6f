// The scalar unit's accesses to memory, and the flushes of its cache.
#pragma once

#include "server/device/state/machine.h"

namespace vnpu::device {

// Checks an access that started at `clock`, carries it out, and answers its call.
void CompleteScalar(Machine& machine, Core& core, Work& work, const Clock& clock);
void FlushCache(Machine& machine, Core& core, const Work& work);

// Call when anything else follows the core's last scalar access or flush, or nothing will.
void Settle(Machine& machine, Core& core);

}  // namespace vnpu::device
