// The element-wise calls, each in its count form and its mask/repeat form.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vnpu/ascendc/vector_call.h"

namespace AscendC {

#define VNPU_UNARY(Name)                                                                    \
  template <typename T>                                                                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count,            \
            vnpu::ascendc::Line line = {}) {                                                \
    vnpu::ascendc::VectorCall(vnpu::VectorOp::k##Name, line)                                \
        .With(dst.operand())                                                                \
        .With(src.operand())                                                                \
        .Count(count);                                                                      \
  }                                                                                         \
  template <typename T, bool kSetMask = true>                                               \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, vnpu::ascendc::Mask mask, \
            vnpu::ascendc::Narrow8 repeat, const UnaryRepeatParams& params,                 \
            vnpu::ascendc::Line line = {}) {                                                \
    vnpu::ascendc::VectorCall(vnpu::VectorOp::k##Name, line)                                \
        .With(dst.operand(), src.operand(), params)                                         \
        .Repeat(mask, repeat, kSetMask);                                                    \
  }

VNPU_UNARY(Abs)
VNPU_UNARY(Exp)
VNPU_UNARY(Ln)
VNPU_UNARY(Not)
VNPU_UNARY(Reciprocal)
VNPU_UNARY(Relu)
VNPU_UNARY(Rsqrt)
VNPU_UNARY(Sqrt)
#undef VNPU_UNARY

// The sources have type `Source`, and the other arguments declare the template's types.
#define VNPU_BINARY_OF(Name, Op, Source, ...)                                                \
  template <__VA_ARGS__>                                                                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,                      \
            const LocalTensor<Source>& src1, int32_t count, vnpu::ascendc::Line line = {}) { \
    vnpu::ascendc::VectorCall(vnpu::VectorOp::Op, line)                                      \
        .UseReservedUb(vnpu::VectorOp::Op == vnpu::VectorOp::kAddDeqRelu)                    \
        .With(dst.operand())                                                                 \
        .With(src0.operand())                                                                \
        .With(src1.operand())                                                                \
        .Count(count);                                                                       \
  }                                                                                          \
  template <__VA_ARGS__, bool kSetMask = true>                                               \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,                      \
            const LocalTensor<Source>& src1, vnpu::ascendc::Mask mask,                       \
            vnpu::ascendc::Narrow8 repeat, const BinaryRepeatParams& params,                 \
            vnpu::ascendc::Line line = {}) {                                                 \
    vnpu::ascendc::VectorCall(vnpu::VectorOp::Op, line)                                      \
        .UseReservedUb(vnpu::VectorOp::Op == vnpu::VectorOp::kAddDeqRelu)                    \
        .With(dst.operand(), src0.operand(), src1.operand(), params)                         \
        .Repeat(mask, repeat, kSetMask);                                                     \
  }

#define VNPU_BINARY(Name) VNPU_BINARY_OF(Name, k##Name, T, typename T)

#define VNPU_CONVERTING(Name) VNPU_BINARY_OF(Name, k##Name, U, typename T, typename U)

VNPU_BINARY(Add)
VNPU_BINARY(AddRelu)
VNPU_BINARY(And)
VNPU_BINARY(Div)
VNPU_BINARY(FusedMulAdd)
VNPU_BINARY(Max)
VNPU_BINARY(Min)
VNPU_BINARY(Mul)
VNPU_BINARY(MulAddRelu)
VNPU_BINARY(Or)
VNPU_BINARY(Sub)
VNPU_BINARY(SubRelu)
VNPU_BINARY_OF(FusedMulAddRelu, kMulAddRelu, T, typename T)
VNPU_CONVERTING(AddDeqRelu)
VNPU_CONVERTING(AddReluCast)
VNPU_CONVERTING(MulAddDst)
VNPU_CONVERTING(MulCast)
VNPU_CONVERTING(SubReluCast)
#undef VNPU_CONVERTING
#undef VNPU_BINARY
#undef VNPU_BINARY_OF

template <bool kSetMask>
void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0,
                const LocalTensor<int32_t>& src1, vnpu::ascendc::Mask mask,
                vnpu::ascendc::Narrow8 repeat, const BinaryRepeatParams& params,
                vnpu::ascendc::Line line = {}) {
  AddDeqRelu<half, int32_t, kSetMask>(dst, src0, src1, mask, repeat, params, line);
}

// The scalar has type `Value`, and the source type `Source`.
#define VNPU_WITH_SCALAR_OF(Name, Source, Value, ...)                                       \
  template <__VA_ARGS__, bool kSetMask = true>                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src, PrimT<Value> scalar, \
            int32_t count, vnpu::ascendc::Line line = {}) {                                 \
    vnpu::ascendc::VectorCall(vnpu::VectorOp::k##Name, line)                                \
        .With(dst.operand())                                                                \
        .With(src.operand())                                                                \
        .Scalar(vnpu::ascendc::BitsOf<PrimT<Source>>(scalar))                               \
        .Count(count, kSetMask);                                                            \
  }                                                                                         \
  template <__VA_ARGS__, bool kSetMask = true>                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src, PrimT<Value> scalar, \
            vnpu::ascendc::Mask mask, vnpu::ascendc::Narrow8 repeat,                        \
            const UnaryRepeatParams& params, vnpu::ascendc::Line line = {}) {               \
    vnpu::ascendc::VectorCall(vnpu::VectorOp::k##Name, line)                                \
        .With(dst.operand(), src.operand(), params)                                         \
        .Scalar(vnpu::ascendc::BitsOf<PrimT<Source>>(scalar))                               \
        .Repeat(mask, repeat, kSetMask);                                                    \
  }

// Callers may spell the scalar's type out as a second template argument.
#define VNPU_WITH_SCALAR(Name)                \
  VNPU_WITH_SCALAR_OF(Name, T, T, typename T) \
  VNPU_WITH_SCALAR_OF(Name, T, U, typename T, typename U)

VNPU_WITH_SCALAR(Adds)
VNPU_WITH_SCALAR(LeakyRelu)
VNPU_WITH_SCALAR(Maxs)
VNPU_WITH_SCALAR(Mins)
VNPU_WITH_SCALAR(Muls)
VNPU_WITH_SCALAR(ShiftLeft)
VNPU_WITH_SCALAR(ShiftRight)
VNPU_WITH_SCALAR_OF(Axpy, U, U, typename T, typename U)
#undef VNPU_WITH_SCALAR
#undef VNPU_WITH_SCALAR_OF

template <typename T, bool kSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> places,
                vnpu::ascendc::Mask mask, vnpu::ascendc::Narrow8 repeat,
                const UnaryRepeatParams& params, bool round, vnpu::ascendc::Line line = {}) {
  using vnpu::VectorOp;
  vnpu::ascendc::VectorCall(
      round && std::is_signed_v<PrimT<T>> ? VectorOp::kShiftRightRounded : VectorOp::kShiftRight,
      line)
      .With(dst.operand(), src.operand(), params)
      .Scalar(vnpu::ascendc::BitsOf(places))
      .Repeat(mask, repeat, kSetMask);
}

template <typename T, typename U, bool kSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<U> places,
                vnpu::ascendc::Mask mask, vnpu::ascendc::Narrow8 repeat,
                const UnaryRepeatParams& params, bool round, vnpu::ascendc::Line line = {}) {
  ShiftRight<T, kSetMask>(dst, src, places, mask, repeat, params, round, line);
}

}  // namespace AscendC
