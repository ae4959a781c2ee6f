// Of the tiling API, vnpu has the platform query.
#pragma once

#include "register/tilingdata_base.h"
#include "securec.h"
#include "tiling/platform/platform_ascendc.h"
#include "vnpu/ascendc/library/host_tiling.h"
#include "vnpu/ascendc/matmul/host_tiling.h"
