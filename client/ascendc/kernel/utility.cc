#include "vnpu/ascendc/utility.h"

#include <algorithm>
#include <cmath>

namespace vnpu::ascendc {
namespace {

double Rounded(double value, AscendC::RoundMode mode) {
  switch (mode) {
    case AscendC::RoundMode::CAST_FLOOR:
      return std::floor(value);
    case AscendC::RoundMode::CAST_CEIL:
      return std::ceil(value);
    case AscendC::RoundMode::CAST_ROUND:
      return std::round(value);
    default:
      return std::nearbyint(value);
  }
}

}  // namespace

int32_t RoundToInt32(float value, AscendC::RoundMode mode) {
  if (std::isnan(value)) return 0;
  return static_cast<int32_t>(std::clamp<double>(Rounded(value, mode), INT32_MIN, INT32_MAX));
}

half RoundToOddHalf(float value) {
  const half nearest = value;
  if (std::isnan(value) || nearest.ToFloat() == value) return nearest;
  const bool rounded_up = std::abs(nearest.ToFloat()) > std::abs(value);
  return FromBits<half>((BitsOf(nearest) - (rounded_up ? 1 : 0)) | 1);
}

}  // namespace vnpu::ascendc
