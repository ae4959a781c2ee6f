// The host's bfloat16, which is a type apart from the kernel's.
#pragma once

#include "vnpu/ascendc/scalar_types.h"

namespace op {

struct bfloat16 : bfloat16_t {
  using bfloat16_t::bfloat16_t;
};

}  // namespace op
