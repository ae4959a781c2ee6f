// What Matmul changes for the basic API's calls, in a mixed kernel that has registered it.
#pragma once

#include "vnpu/ascendc/runtime.h"

namespace vnpu::ascendc::matmul {

// Stops the launch if Matmul occupies this cross-core id.
void CheckFlagIsFree(int id, Line line);

// True if `copy` is a vector core's copy from GM to L1, which its cube core now makes.
bool HandOverCopy(const Instruction& copy, Line line);

}  // namespace vnpu::ascendc::matmul
