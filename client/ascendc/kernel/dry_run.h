// A call of a kernel on the host's thread, which gets only as far as the kernel needs no core.
#pragma once

#include <functional>

namespace vnpu::ascendc {

void DryRun(const std::function<void()>& kernel);
// Jumps out of this thread's dry run. Returns if it is in none.
void LeaveDryRun();

}  // namespace vnpu::ascendc
