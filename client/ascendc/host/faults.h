// The signals that end one core's kernel.
#pragma once

#include <pthread.h>

#include <cstdint>

namespace vnpu::ascendc {

// Host code touched the device address at `position`. Returns true if it may try again.
using HostAccessHandler = bool (*)(int64_t position, bool write);

// Takes the signals of the processor's faults, and makes a kernel's fault a finding. Other faults
// go to the handler that was there. Only the process's owner may call it.
void CatchFaults(HostAccessHandler handler);

// Has a core's thread note where it is, and leave its kernel if it was asked to and safely can.
// The first call takes SIGURG. Does nothing before CatchFaults.
void SignalToStop(pthread_t thread);

}  // namespace vnpu::ascendc
