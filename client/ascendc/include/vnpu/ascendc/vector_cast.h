// Conversions between element types.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/vector_call.h"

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
          vnpu::ascendc::Mask mask, vnpu::ascendc::Narrow8 repeat, const UnaryRepeatParams& params,
          vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kCast, line)
      .With(dst.operand(), src.operand(), params)
      .Mode(mode)
      .Repeat(mask, repeat, kSetMask);
}

}  // namespace AscendC
