#pragma once

#include "client/ascendc/kernel/kernel_core.h"

namespace vnpu::ascendc {

// At the end of the core's kernel: `stale-state` for each mode that the next kernel would inherit.
void WarnOfStaleState(KernelCore& core);

}  // namespace vnpu::ascendc
