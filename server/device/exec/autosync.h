// The flags that the vendor's compiler inserts between scalar accesses and V, MTE2 and MTE3.
#pragma once

#include "server/device/state/machine.h"

namespace vnpu::device {

inline constexpr Pipe kAutoSyncedPipes[] = {Pipe::V, Pipe::MTE2, Pipe::MTE3};

// For an access of S that is about to start: false while it must wait for a pipe, which it then
// names in `work.auto_synced`.
bool TrySyncScalarAfterPipes(Core& core, Work& work);

// For an access of another pipe that is about to start.
void SyncPipeAfterScalars(DeferredWork& deferred, Core& core, const Work& work);

}  // namespace vnpu::device
