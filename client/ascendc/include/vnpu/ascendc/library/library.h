// The vector libraries. docs/libraries.md lists them.
#pragma once

#include <cstdint>
#include <tuple>

#include "vnpu/ascendc/library/call.h"
#include "vnpu/ascendc/library/parameters.h"
#include "vnpu/ascendc/library/shapes.h"
#include "vnpu/ascendc/library/single_forms.h"
#include "vnpu/ascendc/library/tilings.h"
#include "vnpu/ascendc/vector_params.h"

// Most calls have two forms: one is given scratch space, and one takes it from what the TPipe has
// left. So calls.inc is read twice, with VNPU_SCRATCH as that parameter and as nothing.
#define VNPU_TENSOR const vnpu::ascendc::AnyTensor&
#define VNPU_LINE vnpu::ascendc::Line line = {}

#define VNPU_SCRATCH const LocalTensor<uint8_t>&scratch,
#define VNPU_CALL(Name) vnpu::ascendc::LibraryCall(vnpu::Library::k##Name, line, scratch)
#include "vnpu/ascendc/library/calls.inc"
#undef VNPU_SCRATCH
#undef VNPU_CALL

#define VNPU_SCRATCH
#define VNPU_CALL(Name) vnpu::ascendc::LibraryCall(vnpu::Library::k##Name, line)
#include "vnpu/ascendc/library/calls.inc"  // NOLINT(readability-duplicate-include)
#undef VNPU_SCRATCH
#undef VNPU_CALL

#undef VNPU_TENSOR
#undef VNPU_LINE
