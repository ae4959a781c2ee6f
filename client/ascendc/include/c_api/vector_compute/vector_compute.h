// The C API's vector calls. Most have a form for the first `count` elements, the same with _sync,
// and a form with repeats and strides, which runs under the mask register.
#pragma once

#include "vnpu/ascendc/builtins/c_arithmetic.h"
#include "vnpu/ascendc/builtins/c_convert.h"
#include "vnpu/ascendc/builtins/c_rearrange.h"
#include "vnpu/ascendc/builtins/c_sort.h"
