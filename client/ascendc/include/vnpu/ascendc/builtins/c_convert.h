// The C API's conversions. A suffix names the rounding: rn to the nearest and ties to even, rna
// ties away from zero, rd down, ru up, rz toward zero, ro to odd.
#pragma once

#include "vnpu/ascendc/builtins/c_api.h"

namespace vnpu::ascendc::built_in {

#define VNPU_CONVERT(name, Dst, Src, rounding) \
  VNPU_C_UNARY(asc_##name, Dst, Src, VectorOp::kCast, Rounding::rounding)
#define VNPU_CONVERT_ROUNDED(name, Dst, Src) \
  VNPU_CONVERT(name##_rn, Dst, Src, kRint)   \
  VNPU_CONVERT(name##_rna, Dst, Src, kRound) \
  VNPU_CONVERT(name##_rd, Dst, Src, kFloor)  \
  VNPU_CONVERT(name##_ru, Dst, Src, kCeil)   \
  VNPU_CONVERT(name##_rz, Dst, Src, kTrunc)
VNPU_CONVERT(bfloat162float, float, bfloat16_t, kNone)
VNPU_CONVERT(deq_int322half, half, int32_t, kNone)
VNPU_CONVERT(float2half, half, float, kNone)
VNPU_CONVERT(float2half_ro, half, float, kOdd)
VNPU_CONVERT(half2float, float, half, kNone)
VNPU_CONVERT(half2int4, int4b_t, half, kNone)
VNPU_CONVERT(half2int8, int8_t, half, kNone)
VNPU_CONVERT(half2uint8, uint8_t, half, kNone)
VNPU_CONVERT(int162float, float, int16_t, kNone)
VNPU_CONVERT(int162half, half, int16_t, kNone)
VNPU_CONVERT(int322float, float, int32_t, kNone)
VNPU_CONVERT(int322int16, int16_t, int32_t, kNone)
VNPU_CONVERT(int322int64, int64_t, int32_t, kNone)
VNPU_CONVERT(int42half, half, int4b_t, kNone)
VNPU_CONVERT(int642int32, int32_t, int64_t, kNone)
VNPU_CONVERT(int82half, half, int8_t, kNone)
VNPU_CONVERT(uint82half, half, uint8_t, kNone)
VNPU_CONVERT_ROUNDED(bfloat162int32, int32_t, bfloat16_t)
VNPU_CONVERT_ROUNDED(float2bfloat16, bfloat16_t, float)
VNPU_CONVERT_ROUNDED(float2float, float, float)
VNPU_CONVERT_ROUNDED(float2half, half, float)
VNPU_CONVERT_ROUNDED(float2int16, int16_t, float)
VNPU_CONVERT_ROUNDED(float2int32, int32_t, float)
VNPU_CONVERT_ROUNDED(float2int64, int64_t, float)
VNPU_CONVERT_ROUNDED(half2int16, int16_t, half)
VNPU_CONVERT_ROUNDED(half2int32, int32_t, half)
VNPU_CONVERT_ROUNDED(half2int4, int4b_t, half)
VNPU_CONVERT_ROUNDED(half2int8, int8_t, half)
VNPU_CONVERT_ROUNDED(half2uint8, uint8_t, half)
VNPU_CONVERT_ROUNDED(int162half, half, int16_t)
VNPU_CONVERT_ROUNDED(int322float, float, int32_t)
VNPU_CONVERT_ROUNDED(int642float, float, int64_t)
#undef VNPU_CONVERT_ROUNDED
#undef VNPU_CONVERT

VNPU_C_BINARY(asc_mul_cast_half2int8, int8_t, half, VectorOp::kMulCast)
VNPU_C_BINARY(asc_mul_cast_half2uint8, uint8_t, half, VectorOp::kMulCast)

#define VNPU_REQUANTISE(name, by_table, high_half)                                               \
  VNPU_DEFINE_WITH_SYNC(name, (T * dst, const int16_t* src, int64_t count),                      \
                        PostCount(Requantisation(dst, src, by_table, high_half), count, caller)) \
  VNPU_REQUANTISE_REPEATS(name, by_table, high_half)
VNPU_REQUANTISE(asc_deq_int162b8_l, false, false)
VNPU_REQUANTISE(asc_deq_int162b8_h, false, true)
VNPU_REQUANTISE(asc_vdeq_int162b8_l, true, false)
VNPU_REQUANTISE(asc_vdeq_int162b8_h, true, true)
#undef VNPU_REQUANTISE

inline constexpr int ASC_VDEQ_SIZE = AscendC::VDEQ_TENSOR_SIZE;

VNPU_BUILT_IN void asc_set_deq_scale(half scale) { AscendC::SetDeqScale(scale); }
VNPU_BUILT_IN void asc_set_deq_scale(float scale, int16_t offset, bool is_signed) {
  AscendC::SetDeqScale(scale, offset, is_signed);
}
VNPU_DEFINE(asc_set_deq_scale,
            (uint64_t* table, const float* scales, const int16_t* offsets, const bool* signs),
            SetScaleTable(OperandAt<uint64_t>(Memory::UB, table, caller), {scales, offsets, signs},
                          line))

}  // namespace vnpu::ascendc::built_in
