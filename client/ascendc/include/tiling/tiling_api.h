// The host's side of the libraries: the platform query, and their tiling.
#pragma once

#include "register/tilingdata_base.h"
#include "securec.h"
#include "tiling/platform/platform_ascendc.h"
#include "vnpu/ascendc/library/host_tiling.h"
#include "vnpu/ascendc/matmul/host_tiling.h"
