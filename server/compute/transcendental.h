// Exp and Ln. The C library's do not vectorise, and their last place depends on the CPU. These work
// in doubles, without branches, and are accurate to about 2^-40 before they round to float.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace vnpu::compute {

// The sum of coefficient[i] * x^i.
template <typename... Rest>
double Polynomial(double x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return first + x * Polynomial(x, rest...);
  }
}

inline float Exp(float value) {
  // Beyond these the float is 0 or infinite. A NaN passes through.
  const float bounded_below = value < -110 ? -110 : value;
  const double x = bounded_below > 90 ? 90 : bounded_below;
  // The sum's low bits hold the nearest integer k, as a biased exponent.
  constexpr double kShift = 0x1p52 + 1023;
  const double shifted = x * std::numbers::log2e + kShift;
  const double rest = x - (shifted - kShift) * std::numbers::ln2;
  const auto two_to_k = std::bit_cast<double>(std::bit_cast<uint64_t>(shifted) << 52);
  return static_cast<float>(two_to_k * Polynomial(rest, 1, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120,
                                                  1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880,
                                                  1.0 / 3628800));
}

inline float Ln(float value) {
  // value = m * 2^k, with m between the square roots of 1/2 and 2.
  constexpr auto kOne = std::bit_cast<uint64_t>(1.0);
  constexpr auto kLowestM = std::bit_cast<uint64_t>(std::numbers::sqrt2 / 2);
  const auto bits = std::bit_cast<uint64_t>(static_cast<double>(value));
  const uint64_t biased_k = (bits + (kOne - kLowestM)) >> 52;
  const auto m = std::bit_cast<double>(bits - (biased_k << 52) + kOne);
  const double k =
      std::bit_cast<double>(std::bit_cast<uint64_t>(0x1p52) | biased_k) - (0x1p52 + 1023);
  // ln m = 2 atanh s
  const double s = (m - 1) / (m + 1);
  const double atanh =
      s * Polynomial(s * s, 1, 1.0 / 3, 1.0 / 5, 1.0 / 7, 1.0 / 9, 1.0 / 11, 1.0 / 13, 1.0 / 15);
  const auto logarithm = static_cast<float>(k * std::numbers::ln2 + 2 * atanh);
  const float unless_infinite = value < HUGE_VALF ? logarithm : value;
  const float unless_zero = value == 0 ? -HUGE_VALF : unless_infinite;
  return value < 0 ? NAN : unless_zero;
}

}  // namespace vnpu::compute
