// Conversions between element types.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/vector_call.h"
#include "vnpu/ascendc/vector_state.h"

namespace AscendC {

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, uint32_t count,
          vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kCast, line)
      .With(dst.operand())
      .With(src.operand())
      .Mode(mode)
      .Count(count);
}

template <typename T, typename U, bool kSetMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode,
          vnpu::ascendc::Mask mask, uint8_t repeat, const UnaryRepeatParams& params,
          vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kCast, line)
      .With(dst.operand(), src.operand(), params)
      .Mode(mode)
      .Repeat(mask, repeat, kSetMask);
}

// The factor of every later conversion from int32_t to half.
inline void SetDeqScale(half scale) {
  vnpu::ascendc::CurrentVectorState().deq_scale = vnpu::ascendc::BitsOf(scale);
}

inline void SetDeqScale(float /*scale*/, int16_t /*offset*/, bool /*is_signed*/,
                        vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::NotImplemented("SetDeqScale with an offset", line);
}

#define VNPU_CAST_DEQUANT(Name)                                                               \
  template <typename T, typename U, bool kVector = true, bool kHalfBlock = true>              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count,             \
            vnpu::ascendc::Line line = {}) {                                                  \
    vnpu::ascendc::VectorCall(vnpu::VectorOp::kCastDequant, line)                             \
        .With(dst.operand())                                                                  \
        .With(src.operand())                                                                  \
        .Count(count);                                                                        \
  }                                                                                           \
  template <typename T, typename U, bool kSetMask = true, bool kVector = true,                \
            bool kHalfBlock = true>                                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, vnpu::ascendc::Mask mask,   \
            uint8_t repeat, const UnaryRepeatParams& params, vnpu::ascendc::Line line = {}) { \
    vnpu::ascendc::VectorCall(vnpu::VectorOp::kCastDequant, line)                             \
        .With(dst.operand(), src.operand(), params)                                           \
        .Repeat(mask, repeat, kSetMask);                                                      \
  }

VNPU_CAST_DEQUANT(CastDequant)
VNPU_CAST_DEQUANT(CastDeq)
#undef VNPU_CAST_DEQUANT

}  // namespace AscendC
