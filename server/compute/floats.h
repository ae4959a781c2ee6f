// The 16-bit floating formats, in portable code. Narrowing rounds to the nearest, ties to even.
#pragma once

#include <bit>
#include <cstdint>

namespace vnpu::compute {

// Every NaN that arithmetic yields is this one, or its leading bits. CPUs differ in which payload
// they pass on, and results must not depend on the server's.
inline constexpr uint32_t kNanBits = 0x7fffffff;

inline float Canonical(float value) {
  return value != value ? std::bit_cast<float>(kNanBits) : value;
}

inline float HalfToFloat(uint16_t half) {
  const uint32_t sign = static_cast<uint32_t>(half & 0x8000) << 16;
  const uint32_t magnitude = half & 0x7fff;
  uint32_t bits = (magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23);
  if (magnitude < 0x400) bits = std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  return std::bit_cast<float>(sign | bits);
}

inline uint16_t FloatToHalf(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t magnitude = bits & 0x7fffffff;
  const uint32_t sign = bits >> 16 & 0x8000;
  if (magnitude > 0x7f800000) return kNanBits >> 16;
  if (magnitude >= 0x47800000) return sign | 0x7c00;
  if (magnitude < 0x38800000) {
    // The last place of 0.5 is that of a subnormal half, so the addition does the rounding.
    return sign | (std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x7ff);
  }
  return sign | (magnitude - (112U << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
}

inline float Bfloat16ToFloat(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

inline uint16_t FloatToBfloat16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return (value != value ? kNanBits : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

}  // namespace vnpu::compute
