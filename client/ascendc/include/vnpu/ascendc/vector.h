// Ascend C's vector API. docs/vector-operations.md lists what it covers.
#pragma once

#include "vnpu/ascendc/vector_arithmetic.h"
#include "vnpu/ascendc/vector_cast.h"
#include "vnpu/ascendc/vector_dequant.h"
#include "vnpu/ascendc/vector_mask.h"
#include "vnpu/ascendc/vector_missing.h"
#include "vnpu/ascendc/vector_move.h"
#include "vnpu/ascendc/vector_operators.h"
#include "vnpu/ascendc/vector_pointers.h"
#include "vnpu/ascendc/vector_reduce.h"
#include "vnpu/ascendc/vector_select.h"
#include "vnpu/ascendc/vector_sort.h"
#include "vnpu/ascendc/vector_trans_data.h"
