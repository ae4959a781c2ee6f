// The conversions that scale by the DEQSCALE register, and the calls that set it.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vnpu/ascendc/vector_call.h"
#include "vnpu/ascendc/vector_state.h"

namespace AscendC {

inline constexpr int32_t VDEQ_TENSOR_SIZE = 16;

// A scale, an offset and a sign for each element of a block of int16_t.
struct VdeqInfo {
  VdeqInfo() = default;
  VdeqInfo(const float* scales, const int16_t* offsets, const bool* signs) {
    for (int i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
      vdeqScale[i] = scales[i];
      vdeqOffset[i] = offsets[i];
      vdeqSignMode[i] = signs[i];
    }
  }

  float vdeqScale[VDEQ_TENSOR_SIZE] = {};
  int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
  bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

}  // namespace AscendC

namespace vnpu::ascendc {

// The three as the register, or an entry of a table, holds them.
uint64_t PackScale(float scale, int16_t offset, bool is_signed);
// Writes 16 entries to `table`, and puts its address in the register.
void SetScaleTable(Operand table, const AscendC::VdeqInfo& entries, Line line);
// The table whose address is in the register.
Operand ScaleTable();

// From int32_t there is neither a table nor a choice of half.
template <typename Source>
VectorCall DequantCall(const Operand& dst, const Operand& src,
                       const AscendC::UnaryRepeatParams& params, bool by_table, bool high_half,
                       Line line) {
  constexpr bool kToBytes = std::is_same_v<Source, int16_t>;
  VectorCall call(kToBytes ? VectorOp::kRequantise : VectorOp::kCastDequant, line);
  call.With(dst, src, params).Mode(kToBytes && high_half);
  if (kToBytes && by_table) call.With(ScaleTable());
  return call;
}

}  // namespace vnpu::ascendc

namespace AscendC {

// The factor of every later conversion from int32_t to half.
inline void SetDeqScale(half scale) {
  vnpu::ascendc::CurrentVectorState().deq_scale = vnpu::ascendc::BitsOf(scale);
}

// These two are for conversions from int16_t to 8 bits.
inline void SetDeqScale(float scale, int16_t offset, bool is_signed) {
  vnpu::ascendc::CurrentVectorState().deq_scale =
      vnpu::ascendc::PackScale(scale, offset, is_signed);
}

template <typename T>
void SetDeqScale(const LocalTensor<T>& table, const VdeqInfo& entries,
                 vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::SetScaleTable(table.operand(), entries, line);
}

#define VNPU_CAST_DEQUANT(Name)                                                                    \
  template <typename T, typename U, bool kByTable = true, bool kHighHalf = true>                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count,                  \
            vnpu::ascendc::Line line = {}) {                                                       \
    vnpu::ascendc::DequantCall<U>(dst.operand(), src.operand(), {}, kByTable, kHighHalf, line)     \
        .Count(count);                                                                             \
  }                                                                                                \
  template <typename T, typename U, bool kSetMask = true, bool kByTable = true,                    \
            bool kHighHalf = true>                                                                 \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, vnpu::ascendc::Mask mask,        \
            vnpu::ascendc::Narrow8 repeat, const UnaryRepeatParams& params,                        \
            vnpu::ascendc::Line line = {}) {                                                       \
    vnpu::ascendc::DequantCall<U>(dst.operand(), src.operand(), params, kByTable, kHighHalf, line) \
        .Repeat(mask, repeat, kSetMask);                                                           \
  }

VNPU_CAST_DEQUANT(CastDequant)
VNPU_CAST_DEQUANT(CastDeq)
#undef VNPU_CAST_DEQUANT

}  // namespace AscendC
