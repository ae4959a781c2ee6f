#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

struct KeepTiling {
  uint32_t count;
  int32_t limit;
};

// STRIDE has 1 to 2 as a range, and then 8 and 5.
ASCENDC_TPL_ARGS_DECL(KeepAbove, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_INT32),
                      ASCENDC_TPL_UINT_DECL(STRIDE, 4, ASCENDC_TPL_UI_MIX, 1, 1, 2, 8, 5),
                      ASCENDC_TPL_BOOL_DECL(NEGATE, 0, 1), );
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY),
                                     ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_INT32),
                                     ASCENDC_TPL_UINT_SEL(STRIDE, ASCENDC_TPL_UI_LIST, 1, 2, 5),
                                     ASCENDC_TPL_BOOL_SEL(NEGATE, 0, 1)));
