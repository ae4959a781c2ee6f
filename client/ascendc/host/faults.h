#pragma once

#include <cstdint>

namespace vnpu::ascendc {

// Host code touched the device address at `position`. Returns true if it may try again.
using HostAccessHandler = bool (*)(int64_t position, bool write);

// Takes the signals of the processor's faults, and makes a kernel's fault a finding. Other faults
// go to the handler that was there. Only the process's owner may call it.
void CatchFaults(HostAccessHandler handler);

}  // namespace vnpu::ascendc
