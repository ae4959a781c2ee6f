// The rounding that tiling functions share. A divisor of 0 does not trap.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

namespace Ops::Base {

template <typename T>
constexpr std::enable_if_t<std::is_integral_v<T>, T> FloorDiv(T value, T divisor) {
  return divisor == 0 ? value : value / divisor;
}

template <typename T>
constexpr std::enable_if_t<std::is_integral_v<T>, T> CeilDiv(T value, T divisor) {
  if (divisor == 0) return value;
  const bool rounded_down = value % divisor != 0 && (value > 0) == (divisor > 0);
  return value / divisor + (rounded_down ? 1 : 0);
}

template <typename T>
constexpr std::enable_if_t<std::is_integral_v<T>, T> FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}

template <typename T>
constexpr std::enable_if_t<std::is_integral_v<T>, T> CeilAlign(T value, T unit) {
  return CeilDiv(value, unit) * unit;
}

template <typename T>
std::enable_if_t<std::is_floating_point_v<T>, bool> IsFloatEqual(T a, T b) {
  return std::abs(a - b) <= std::numeric_limits<T>::epsilon();
}

}  // namespace Ops::Base
