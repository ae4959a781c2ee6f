// Asks a kernel about itself, by calling it once on the host.
#pragma once

#include <string>

#include "client/ascendc/host/runtime.h"

namespace vnpu::ascendc {

// Fills in the kernel's name, parameters and auto-sync, and returns its cores. Throws
// InvalidArgument if it wants something that vnpu cannot give.
CoreChoice ProbeKernel(KernelLaunch& launch);

// During a probe: makes it throw.
void RefuseLaunch(std::string reason);

}  // namespace vnpu::ascendc
