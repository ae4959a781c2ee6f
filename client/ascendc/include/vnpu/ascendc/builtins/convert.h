// The built-ins that convert between element types. A suffix names the rounding: r to the nearest
// and ties to even, a ties away from zero, f floor, c ceiling, z toward zero, o to odd.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/builtins/vector_forms.h"
#include "vnpu/ascendc/vector_dequant.h"

namespace vnpu::ascendc {

// A conversion takes its 4-bit integers through a void pointer.
inline const Int4* Convertible(const void* elements) { return static_cast<const Int4*>(elements); }
template <typename T, typename = std::enable_if_t<!std::is_void_v<T>>>
const T* Convertible(const T* elements) {
  return elements;
}

// From int16_t into one half of each block of `dst`, by the DEQSCALE register or by its table.
inline VectorWork Requantisation(const Strided& dst, const Strided& src, bool by_table,
                                 bool high_half) {
  const auto* table = static_cast<const uint64_t*>(PointerTo(ScaleTable().offset));
  return {VectorOp::kRequantise, {dst, src, by_table ? Strided(table) : Strided()}, high_half};
}

}  // namespace vnpu::ascendc

// The C API shares this form.
#define VNPU_REQUANTISE_REPEATS(name, by_table, high_half)                                        \
  VNPU_DEFINE(name,                                                                               \
              (T * dst, const int16_t* src, int64_t repeat, int64_t dst_block, int64_t src_block, \
               int64_t dst_repeat, int64_t src_repeat),                                           \
              PostRepeats(Requantisation({dst, dst_block, dst_repeat},                            \
                                         {src, src_block, src_repeat}, by_table, high_half),      \
                          repeat, caller))

namespace vnpu::ascendc::built_in {

#define VNPU_CONVERT(name, Dst, Src, rounding)                                      \
  VNPU_DEFINE(vconv_##name,                                                         \
              (Pointer<Dst> dst, const Src* src, int64_t repeat, int64_t dst_block, \
               int64_t src_block, int64_t dst_repeat, int64_t src_repeat),          \
              PostRepeats({VectorOp::kCast,                                         \
                           {{Convertible(dst), dst_block, dst_repeat},              \
                            {Convertible(src), src_block, src_repeat}},             \
                           uint8_t(Rounding::rounding)},                            \
                          repeat, caller))
#define VNPU_CONVERT_ROUNDED(name, Dst, Src) \
  VNPU_CONVERT(name##r, Dst, Src, kRint)     \
  VNPU_CONVERT(name##a, Dst, Src, kRound)    \
  VNPU_CONVERT(name##f, Dst, Src, kFloor)    \
  VNPU_CONVERT(name##c, Dst, Src, kCeil)     \
  VNPU_CONVERT(name##z, Dst, Src, kTrunc)
VNPU_CONVERT(bf162f32, float, bfloat16_t, kNone)
VNPU_CONVERT(deq, half, int32_t, kNone)
VNPU_CONVERT(f162f32, float, half, kNone)
VNPU_CONVERT(f162s4, void, half, kNone)
VNPU_CONVERT(f162s8, int8_t, half, kNone)
VNPU_CONVERT(f162u8, uint8_t, half, kNone)
VNPU_CONVERT(f322f16, half, float, kNone)
VNPU_CONVERT(f322f16o, half, float, kOdd)
VNPU_CONVERT(s162f16, half, int16_t, kNone)
VNPU_CONVERT(s162f32, float, int16_t, kNone)
VNPU_CONVERT(s322f32, float, int32_t, kNone)
VNPU_CONVERT(s322s16, int16_t, int32_t, kNone)
VNPU_CONVERT(s322s64, int64_t, int32_t, kNone)
VNPU_CONVERT(s42f16, half, void, kNone)
VNPU_CONVERT(s642s32, int32_t, int64_t, kNone)
VNPU_CONVERT(s82f16, half, int8_t, kNone)
VNPU_CONVERT(u82f16, half, uint8_t, kNone)
VNPU_CONVERT_ROUNDED(bf162s32, int32_t, bfloat16_t)
VNPU_CONVERT_ROUNDED(f162s16, int16_t, half)
VNPU_CONVERT_ROUNDED(f162s32, int32_t, half)
VNPU_CONVERT_ROUNDED(f162s4, void, half)
VNPU_CONVERT_ROUNDED(f162s8, int8_t, half)
VNPU_CONVERT_ROUNDED(f162u8, uint8_t, half)
VNPU_CONVERT_ROUNDED(f322bf16, bfloat16_t, float)
VNPU_CONVERT_ROUNDED(f322f16, half, float)
VNPU_CONVERT_ROUNDED(f322f32, float, float)
VNPU_CONVERT_ROUNDED(f322s16, int16_t, float)
VNPU_CONVERT_ROUNDED(f322s32, int32_t, float)
VNPU_CONVERT_ROUNDED(f322s64, int64_t, float)
VNPU_CONVERT_ROUNDED(s162f16, half, int16_t)
VNPU_CONVERT_ROUNDED(s322f32, float, int32_t)
VNPU_CONVERT_ROUNDED(s642f32, float, int64_t)
#undef VNPU_CONVERT_ROUNDED
#undef VNPU_CONVERT

VNPU_REQUANTISE_REPEATS(vconv_deqs162b8l, false, false)
VNPU_REQUANTISE_REPEATS(vconv_deqs162b8h, false, true)
VNPU_REQUANTISE_REPEATS(vconv_vdeqs162b8l, true, false)
VNPU_REQUANTISE_REPEATS(vconv_vdeqs162b8h, true, true)

#define VNPU_RELU_CONVERT(name, Dst, Src, op)                                                 \
  VNPU_DEFINE(name,                                                                           \
              (Pointer<Dst> dst, const Src* src0, const Src* src1, int64_t repeat,            \
               VNPU_BINARY_STRIDES, bool high_half = false),                                  \
              if (high_half) NotImplemented(#name " into the high half of each block", line); \
              PostRepeats({VectorOp::op,                                                      \
                           {{dst, dst_block, dst_repeat},                                     \
                            {src0, src0_block, src0_repeat},                                  \
                            {src1, src1_block, src1_repeat}}},                                \
                          repeat, caller))
VNPU_RELU_CONVERT(vaddreluconv_f162s8, int8_t, half, kAddReluCast)
VNPU_RELU_CONVERT(vaddreluconv_f322f16, half, float, kAddReluCast)
VNPU_RELU_CONVERT(vaddreluconv_s162s8, int8_t, int16_t, kAddReluCast)
VNPU_RELU_CONVERT(vsubreluconv_f162s8, int8_t, half, kSubReluCast)
VNPU_RELU_CONVERT(vsubreluconv_f322f16, half, float, kSubReluCast)
VNPU_RELU_CONVERT(vsubreluconv_s162s8, int8_t, int16_t, kSubReluCast)
#undef VNPU_RELU_CONVERT

}  // namespace vnpu::ascendc::built_in
