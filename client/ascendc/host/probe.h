// Asks a kernel which cores it wants, by calling it once on the host.
#pragma once

#include <functional>

#include "vnpu/ascendc/runtime.h"
#include "vnpu/types.h"

namespace vnpu::ascendc {

struct CoreChoice {
  KernelType type;
  bool by_tiling_key;
};

// Ends the program if the kernel wants something that vnpu cannot give.
CoreChoice ProbeKernel(const std::function<void()>& kernel, Line launch);

// A kernel that the rewriter has not seen does not return when probed. It is left, by this, at the
// first thing it does that needs a core. Does nothing if this thread is not probing.
void LeaveProbe();

}  // namespace vnpu::ascendc
