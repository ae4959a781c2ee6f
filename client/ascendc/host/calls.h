// How the vendor's host calls, which name no runtime, reach the current owner's.
#pragma once

#include <functional>
#include <optional>

#include "client/ascendc/host/owner.h"

namespace vnpu::ascendc {

// The program, unless another has been set.
Owner& CurrentOwner();
void SetOwner(Owner& owner);

// Does nothing after the runtime was closed. An Error goes to Fail, with `line`.
void WithRuntime(const std::function<void(Runtime&)>& action, std::optional<Line> line = {});

// Returns when the launch is over. The owner hears of its findings, or of why it was not made.
void LaunchKernel(const KernelLaunch& launch);

}  // namespace vnpu::ascendc
