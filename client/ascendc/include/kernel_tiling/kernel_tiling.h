// The libraries' tiling structs, which hosts fill in and kernels read.
#pragma once

// A host that another compiler builds must not get the kernels' macros, such as DT_FLOAT.
#ifdef __VNPU_CC__
#include "kernel_operator.h"
#endif
#include "vnpu/ascendc/library/tilings.h"
#include "vnpu/ascendc/matmul/cube_tiling.h"
