// What each header of the C API starts from.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/debug.h"
#include "vnpu/ascendc/intrinsics.h"
#include "vnpu/ascendc/keywords.h"

// As VNPU_DEFINE, and also defines name_sync, which then waits for every pipe.
#define VNPU_DEFINE_WITH_SYNC(name, parameters, ...) \
  VNPU_DEFINE(name, parameters, __VA_ARGS__)         \
  VNPU_DEFINE(name##_sync, parameters, __VA_ARGS__; PostBarrier(PIPE_ALL, line.ByLibrary()))

// All three forms of a vector call. Dst and Src are element types, which may be T and U.

#define VNPU_C_UNARY(name, Dst, Src, op, mode)                                     \
  VNPU_DEFINE_WITH_SYNC(name, (Pointer<Dst> dst, const Src* src, int64_t count),   \
                        PostCount({op, {dst, src}, uint8_t(mode)}, count, caller)) \
  VNPU_UNARY_REPEATS(VNPU_DEFINE, name, Dst, Src, op, mode)

#define VNPU_C_BINARY(name, Dst, Src, op)                                                          \
  VNPU_DEFINE_WITH_SYNC(name, (Pointer<Dst> dst, const Src* src0, const Src* src1, int64_t count), \
                        PostCount({op, {dst, src0, src1}}, count, caller))                         \
  VNPU_BINARY_REPEATS(VNPU_DEFINE, name, Dst, Src, op, 0)
