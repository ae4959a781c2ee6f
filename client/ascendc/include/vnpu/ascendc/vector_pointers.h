// Lets kernels pass a vector call as a function pointer, as in `Apply<float, Add>`. The calls
// themselves do not fit such a pointer, because of their last parameter, the caller's line.
#pragma once

#include <type_traits>

#include "vnpu/ascendc/vector_arithmetic.h"
#include "vnpu/ascendc/vector_cast.h"
#include "vnpu/ascendc/vector_move.h"
#include "vnpu/ascendc/vector_reduce.h"

namespace vnpu::ascendc {

// The innermost line of the user's source on this core's stack.
Line CallersLine();

}  // namespace vnpu::ascendc

namespace AscendC {

// Only a pointer's type can tell what `Void` is, so a plain call never chooses this overload.
#define VNPU_ADDRESSABLE(Name)                                 \
  template <typename T, typename Void, typename... Rest,       \
            std::enable_if_t<std::is_void_v<Void>, int> = 0>   \
  Void Name(const LocalTensor<T>& dst, Rest... rest) {         \
    AscendC::Name(dst, rest..., vnpu::ascendc::CallersLine()); \
  }

VNPU_ADDRESSABLE(Abs)
VNPU_ADDRESSABLE(Add)
VNPU_ADDRESSABLE(Adds)
VNPU_ADDRESSABLE(And)
VNPU_ADDRESSABLE(Axpy)
VNPU_ADDRESSABLE(BlockReduceMax)
VNPU_ADDRESSABLE(BlockReduceMin)
VNPU_ADDRESSABLE(BlockReduceSum)
VNPU_ADDRESSABLE(Cast)
VNPU_ADDRESSABLE(Div)
VNPU_ADDRESSABLE(Duplicate)
VNPU_ADDRESSABLE(Exp)
VNPU_ADDRESSABLE(FusedMulAdd)
VNPU_ADDRESSABLE(LeakyRelu)
VNPU_ADDRESSABLE(Ln)
VNPU_ADDRESSABLE(Max)
VNPU_ADDRESSABLE(Maxs)
VNPU_ADDRESSABLE(Min)
VNPU_ADDRESSABLE(Mins)
VNPU_ADDRESSABLE(Mul)
VNPU_ADDRESSABLE(MulAddDst)
VNPU_ADDRESSABLE(Muls)
VNPU_ADDRESSABLE(Not)
VNPU_ADDRESSABLE(Or)
VNPU_ADDRESSABLE(Reciprocal)
VNPU_ADDRESSABLE(ReduceMax)
VNPU_ADDRESSABLE(ReduceMin)
VNPU_ADDRESSABLE(ReduceSum)
VNPU_ADDRESSABLE(Relu)
VNPU_ADDRESSABLE(Rsqrt)
VNPU_ADDRESSABLE(ShiftLeft)
VNPU_ADDRESSABLE(ShiftRight)
VNPU_ADDRESSABLE(Sqrt)
VNPU_ADDRESSABLE(Sub)
VNPU_ADDRESSABLE(WholeReduceMax)
VNPU_ADDRESSABLE(WholeReduceMin)
#undef VNPU_ADDRESSABLE

}  // namespace AscendC
