// The call that starts a kernel of the C API.
#pragma once

#include "vnpu/ascendc/builtins/c_api.h"

namespace vnpu::ascendc::built_in {

VNPU_BUILT_IN void asc_init() { AscendC::InitSocState(); }

}  // namespace vnpu::ascendc::built_in
