// The `main` side of a compiled program. It opens the runtime at first use and closes it at exit,
// prints findings, takes signals, and sets the exit status.
#pragma once

#include "client/ascendc/host/owner.h"

namespace vnpu::ascendc {

Owner& TheProgram();

}  // namespace vnpu::ascendc
