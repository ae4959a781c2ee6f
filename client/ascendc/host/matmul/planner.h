// Chooses how a product is cut up: first among the cores, then into base blocks.
#pragma once

#include "vnpu/ascendc/matmul/host_tiling.h"

namespace vnpu::ascendc::matmul {

// Throws InvalidArgument, with the cause, if no plan meets the request.
TCubeTiling MakePlan(PlanRequest request);

}  // namespace vnpu::ascendc::matmul
