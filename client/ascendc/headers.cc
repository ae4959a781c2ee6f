// Holds the headers that only kernels include to the project's warnings and lint.
#include "ascendc/host_api/tiling/template_argument.h"
#include "c_api/asc_simd.h"
#include "kernel_operator.h"
#include "register/tilingdata_base.h"
#include "runtime/rt_ffts.h"
#include "vnpu/ascendc/launch_by_name.h"
#include "vnpu/ascendc/prelude.h"
