#pragma once

#include "common/base/enum_set.h"
#include "vnpu/detail/vector_op.h"
#include "vnpu/types.h"

namespace vnpu {

// The modes of a Cast on the A2 and A3; empty if they cannot convert between these types.
EnumSet<Rounding> RoundingsOnA2(DataType from, DataType to);

}  // namespace vnpu
