#pragma once

#include "client/ascendc/kernel/kernel_core.h"

namespace vnpu::ascendc {

// At the end of the core's kernel: `unchecked` if it passed over the code that a verdict is about.
void WarnOfUncheckedCode(KernelCore& core);

}  // namespace vnpu::ascendc
