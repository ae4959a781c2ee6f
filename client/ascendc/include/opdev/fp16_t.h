// The host's half, which is a type apart from the kernel's.
#pragma once

#include "vnpu/ascendc/scalar_types.h"

namespace op {

struct fp16_t : half {
  using half::half;
};

}  // namespace op
