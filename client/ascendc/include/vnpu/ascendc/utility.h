// Constants, type traits and scalar helpers.
#pragma once

#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "vnpu/ascendc/scalar_types.h"

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

namespace AscendC {

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr uint8_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr int32_t BLOCK_CUBE = 16;

namespace Std {
using namespace std;
}

template <typename A, typename B>
using IsSameType = std::is_same<A, B>;
template <bool kCondition, typename A, typename B>
using Conditional = std::conditional<kCondition, A, B>;
template <typename T>
using PrimT = T;

template <typename T, typename... Supported>
constexpr bool SupportType() {
  return (std::is_same_v<T, Supported> || ...);
}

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

constexpr float ToFloat(bfloat16_t value) { return value; }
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
