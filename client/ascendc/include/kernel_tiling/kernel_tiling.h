// The libraries' tiling structs, which hosts fill in and kernels read.
#pragma once

#include "kernel_operator.h"
#include "vnpu/ascendc/matmul/cube_tiling.h"
