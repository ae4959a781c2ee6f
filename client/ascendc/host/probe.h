// Asks a kernel which cores it wants, by calling it once on the host.
#pragma once

#include <functional>

#include "client/ascendc/kernel/kernel_core.h"

namespace vnpu::ascendc {

// Throws InvalidArgument if the kernel wants something that vnpu cannot give.
CoreChoice ProbeKernel(const std::function<void()>& kernel);

}  // namespace vnpu::ascendc
