// Libraries of kernels that the user of the C interface loads and launches.
#pragma once

#include <span>

#include "vnpu/ascendc/c_interface.h"

namespace vnpu::ascendc {

// The result lasts as long as the process. Throws BadCall.
std::span<const vnpu_kernel> LoadLibrary(const char* path);

void LaunchLoaded(const vnpu_launch_request& request);

}  // namespace vnpu::ascendc
