#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "vnpu/types.h"

namespace vnpu::compute {

// The fields of a 64-bit quantisation parameter.
struct Scale {
  explicit Scale(uint64_t bits)
      : factor(std::bit_cast<float>(static_cast<uint32_t>(bits) & ~uint32_t{0x1fff})),
        shift((bits >> 36 & 1) != 0 ? static_cast<int>(bits >> 32 & 15) + 1 : 0),
        offset(static_cast<int16_t>(bits >> 37 << 7) >> 7) {}

  float factor = 0;  // Only 10 bits of its fraction count.
  int shift = 0;     // Unless 0, an integer is first shifted right and saturated to 16 bits.
  int offset = 0;
};

// A scaled value as an int8 or a uint8. It saturates to 9 bits before the offset is added.
inline std::byte Quantise(float value, const Scale& scale, DataType type) {
  const float rounded = std::isnan(value) ? 0 : std::nearbyint(std::clamp(value, -256.F, 255.F));
  const int lowest = type == DataType::kInt8 ? INT8_MIN : 0;
  return static_cast<std::byte>(
      std::clamp(static_cast<int>(rounded) + scale.offset, lowest, lowest + UINT8_MAX));
}

}  // namespace vnpu::compute
