// Ready inference functions.
#pragma once

#include <cstddef>

#include "vnpu/op_host/shape_utilities.h"

namespace Ops::Base {

// False if the two do not broadcast.
bool BroadcastShape(const gert::Shape* a, const gert::Shape* b, gert::Shape* result);

// Each output gets the shape of the first input.
ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context);
// The first output gets the shape that the first `inputs` broadcast to.
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context);

}  // namespace Ops::Base
