// Scalar arithmetic: rounding up, counting bits and conversions.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vnpu/ascendc/scalar_types.h"
#include "vnpu/ascendc/vector_params.h"

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

namespace vnpu::ascendc {

// Saturates, and turns NaN into 0.
int32_t RoundToInt32(float value, AscendC::RoundMode mode);
// An inexact result has an odd last bit.
half RoundToOddHalf(float value);

}  // namespace vnpu::ascendc

namespace AscendC {

// Templates only so that a kernel's own helper of the same signature wins.
template <typename = void>
constexpr uint32_t DivCeil(uint32_t a, uint32_t b) {
  return b == 0 ? 0 : static_cast<uint32_t>((uint64_t{a} + b - 1) / b);
}
template <typename = void>
constexpr uint32_t Ceil(uint32_t a, uint32_t b) {
  return DivCeil(a, b);
}
template <typename = void>
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) {
  return DivCeil(a, b) * b;
}
template <typename = void>
constexpr int32_t CeilDivision(int32_t a, int32_t b) {
  return b == 0 ? 0 : (a + b - 1) / b;
}

constexpr int64_t CountLeadingZero(uint64_t value) {
  return value == 0 ? 64 : __builtin_clzll(value);
}
// How many bits after the sign equal it; -1 if all do.
constexpr int64_t CountBitsCntSameAsSignBit(int64_t value) {
  return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}
template <int kBit>
constexpr int64_t GetBitCount(uint64_t value) {
  return __builtin_popcountll(kBit == 1 ? value : ~value);
}
// The place of the lowest bit that equals kBit; -1 if none does.
template <int kBit>
constexpr int64_t GetSFFValue(uint64_t value) {
  return __builtin_ffsll(static_cast<int64_t>(kBit == 1 ? value : ~value)) - 1;
}

constexpr float Cast(bfloat16_t value) { return value; }
constexpr bfloat16_t Cast(float value) { return value; }
template <typename From, typename To, RoundMode kMode>
To Cast(From value) {
  static_assert(std::is_same_v<From, float>, "a scalar Cast with a mode takes a float");
  if constexpr (std::is_same_v<To, half>) {
    static_assert(kMode == RoundMode::CAST_ODD, "a scalar Cast to half takes only CAST_ODD");
    return vnpu::ascendc::RoundToOddHalf(value);
  } else {
    static_assert(std::is_same_v<To, int32_t>, "a scalar Cast gives half or int32_t");
    static_assert(kMode >= RoundMode::CAST_RINT && kMode <= RoundMode::CAST_ROUND,
                  "a scalar Cast to int32_t takes CAST_RINT, _FLOOR, _CEIL or _ROUND");
    return vnpu::ascendc::RoundToInt32(value, kMode);
  }
}

// Their older names.

constexpr int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }
template <int kBit>
constexpr int64_t ScalarGetCountOfValue(uint64_t value) {
  return GetBitCount<kBit>(value);
}
template <int kBit>
constexpr int64_t ScalarGetSFFValue(uint64_t value) {
  return GetSFFValue<kBit>(value);
}
template <typename From, typename To, RoundMode kMode>
To ScalarCast(From value) {
  return Cast<From, To, kMode>(value);
}
constexpr float ToFloat(bfloat16_t value) { return value; }
// Or a half would be rounded to a bfloat16_t first.
template <typename T, std::enable_if_t<std::is_same_v<T, half>, int> = 0>
constexpr float ToFloat(T value) {
  return value;
}
constexpr bfloat16_t ToBfloat16(float value) { return value; }

}  // namespace AscendC

namespace vnpu::ascendc::built_in {

// The empty pack makes these the last choice, after std's or the kernel's own.
template <typename A, typename B, typename... None>
constexpr auto(min)(A a, B b, None... /*none*/)
    -> std::enable_if_t<sizeof...(None) == 0, decltype(a + b)> {
  return b < a ? static_cast<decltype(a + b)>(b) : static_cast<decltype(a + b)>(a);
}

template <typename A, typename B, typename... None>
constexpr auto(max)(A a, B b, None... /*none*/)
    -> std::enable_if_t<sizeof...(None) == 0, decltype(a + b)> {
  return a < b ? static_cast<decltype(a + b)>(b) : static_cast<decltype(a + b)>(a);
}

}  // namespace vnpu::ascendc::built_in

using namespace vnpu::ascendc::built_in;
