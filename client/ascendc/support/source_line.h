// Lines for code that could not pass its own: raw memory accesses, and the C interface.
#pragma once

#include <cstdint>
#include <optional>

#include "vnpu/ascendc/runtime.h"

namespace vnpu::ascendc {

// The innermost line of the user's own source on this thread's stack, if the program has line
// tables. `program_counter`, if given, is tried first, which is much quicker.
std::optional<Line> FindUserLine(uintptr_t program_counter = 0);

}  // namespace vnpu::ascendc
