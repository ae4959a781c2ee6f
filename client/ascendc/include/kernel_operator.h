// Ascend C for the virtual NPU, written from the vendor's documented behaviour.
// docs/ascend-c-api.md lists what works.
#pragma once

// Kernels and their hosts count on these arriving with this header.
#include <math.h>  // NOLINT(modernize-deprecated-headers): for the global sqrt(float).

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "vnpu/ascendc/constants.h"
#include "vnpu/ascendc/control.h"
#include "vnpu/ascendc/copy.h"
#include "vnpu/ascendc/cpu_debug.h"
#include "vnpu/ascendc/cross_core.h"
#include "vnpu/ascendc/debug.h"
#include "vnpu/ascendc/dump.h"
#include "vnpu/ascendc/internals.h"
#include "vnpu/ascendc/intrinsics.h"
#include "vnpu/ascendc/keywords.h"
#include "vnpu/ascendc/layout.h"
#include "vnpu/ascendc/library/library.h"
#include "vnpu/ascendc/matrix.h"
#include "vnpu/ascendc/pipe.h"
#include "vnpu/ascendc/profiling.h"
#include "vnpu/ascendc/sync.h"
#include "vnpu/ascendc/system.h"
#include "vnpu/ascendc/tensor.h"
#include "vnpu/ascendc/tiling.h"
#include "vnpu/ascendc/traits.h"
#include "vnpu/ascendc/utility.h"
#include "vnpu/ascendc/vector.h"
