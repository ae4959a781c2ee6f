// Turns what an object's setters have said into work for a cube core.
#pragma once

#include <cstdint>

#include "client/ascendc/kernel/matmul/work.h"
#include "vnpu/ascendc/matmul/object.h"

namespace vnpu::ascendc::matmul {

// These stop the launch if the settings are incomplete, or break the manual's rules.
Product ProductOf(const Object& object, Line line);
// A C in GM has the whole shape's stride; one that stands alone has that of this core's part.
Target TargetOf(const Object& object, const Place& c, uint8_t atomic, Line line);
// Product `index` of those that `batches` describes. `c` is where the first one goes.
MultiplyAll BatchOf(const Object& object, const Batches& batches, int64_t index, const Target& c,
                    bool c_alone, Line line);

}  // namespace vnpu::ascendc::matmul
