// What `vnpu cc` puts before every source, in place of what the vendor's compiler has built in.
#pragma once

#ifdef __cplusplus

#include "vnpu/ascendc/branch_notes.h"
#include "vnpu/ascendc/keywords.h"
#include "vnpu/ascendc/launch.h"

#ifdef __VNPU_CHIP__
static const bool kVnpuChipDeclared = vnpu::ascendc::DeclareChip(__VNPU_CHIP__);
#endif

#endif
