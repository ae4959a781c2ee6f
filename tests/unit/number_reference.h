// Elements as long doubles, which hold every one exactly. Slow, and unlike the server's code.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "vnpu/detail/vector_op.h"
#include "vnpu/number.h"

namespace vnpu::reference {

using Real = long double;

inline int BitsIn(DataType type) { return type == DataType::kInt4 ? 4 : 8 * SizeOf(type); }
inline uint64_t Ones(int bits) { return ~uint64_t{0} >> (64 - bits); }
inline bool IsFloating(DataType type) { return type >= DataType::kHalf && type != DataType::kInt4; }

inline bool IsSigned(DataType type) {
  using enum DataType;
  return type == kInt4 || type == kInt8 || type == kInt16 || type == kInt32 || type == kInt64;
}

inline Real ValueOf(uint64_t bits, DataType type) {
  bits &= Ones(BitsIn(type));
  if (IsFloating(type)) return Number::FromBits(type, bits).ToDouble();
  const bool negative = IsSigned(type) && bits >> (BitsIn(type) - 1) != 0;
  return negative ? static_cast<Real>(bits) - std::ldexp(1.0L, BitsIn(type)) : bits;
}

// To the nearest, overflowing to infinity, as arithmetic does.
inline uint64_t Nearest(Real value, DataType type) {
  if (std::isnan(value)) return Ones(BitsIn(type) - 1);
  return Number(static_cast<double>(value)).ToBits(type);
}

inline Real Rounded(Real value, DataType type) { return ValueOf(Nearest(value, type), type); }

inline Real ToIntegral(Real value, Rounding rounding) {
  switch (rounding) {
    case Rounding::kFloor:
      return std::floor(value);
    case Rounding::kCeil:
      return std::ceil(value);
    case Rounding::kRound:
      return std::round(value);
    case Rounding::kTrunc:
      return std::trunc(value);
    case Rounding::kOdd:
      return std::fmod(std::floor(value), 2) != 0 ? std::floor(value) : std::ceil(value);
    default:
      return std::nearbyint(value);
  }
}

// As Cast does it. A floating result is found by searching the type's values for the neighbours.
inline uint64_t Converted(Real value, DataType type, Rounding rounding) {
  const int bits = BitsIn(type);
  if (!IsFloating(type)) {
    if (std::isnan(value)) return 0;
    const Real span = std::ldexp(1.0L, bits);
    const Real lowest = IsSigned(type) ? -span / 2 : 0;
    value = std::clamp(ToIntegral(value, rounding), lowest, lowest + span - 1);
    return static_cast<uint64_t>(value < 0 ? value + span : value);
  }
  if (!std::isfinite(value)) return Nearest(value, type);
  const uint64_t sign = std::signbit(value) ? uint64_t{1} << (bits - 1) : 0;
  const uint64_t largest = Nearest(INFINITY, type) - 1;
  uint64_t below = std::min(Nearest(std::abs(value), type), largest);
  while (ValueOf(below, type) > std::abs(value)) --below;
  if (below == largest) return sign | below;
  const Real low = ValueOf(below, type);
  const Real share = (std::abs(value) - low) / (ValueOf(below + 1, type) - low);
  // Only the side of one half matters, and keeping to quarters keeps the sum below exact.
  const Real quarter = share == 0 || share == 0.5L ? share : share < 0.5L ? 0.25L : 0.75L;
  return sign | static_cast<uint64_t>(
                    std::abs(ToIntegral(std::copysign(below + quarter, value), rounding)));
}

}  // namespace vnpu::reference
