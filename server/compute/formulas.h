// What each Formula does to one element.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "server/compute/formula_names.h"
#include "server/compute/transcendental.h"

namespace vnpu::compute {

// These move or combine bits, whatever they stand for.
constexpr bool IsBitwise(Formula formula) {
  using enum Formula;
  return formula == kFirst || formula == kSecond || formula == kNot || formula == kAnd ||
         formula == kOr;
}

constexpr bool NeedsIntegers(Formula formula) { return formula >= Formula::kShiftLeft; }

constexpr bool NeedsFloats(Formula formula) {
  using enum Formula;
  return (formula >= kMulAddDst && formula <= kFusedMulAddRelu) ||
         (formula >= kLeakyRelu && formula <= kReciprocal);
}

// A NaN on either side wins.
template <typename T>
T Larger(T a, T b) {
  const T larger = a > b ? a : b;
  return std::isnan(a) ? a : larger;
}

template <typename T>
T Smaller(T a, T b) {
  const T smaller = a < b ? a : b;
  return std::isnan(a) ? a : smaller;
}

template <Formula kFormula, typename T>
  requires std::is_floating_point_v<T>
T Apply(T d, T a, T b) {
  using enum Formula;
  if constexpr (kFormula == kAdd) return a + b;
  if constexpr (kFormula == kSub) return a - b;
  if constexpr (kFormula == kMul) return a * b;
  if constexpr (kFormula == kDiv) return a / b;
  if constexpr (kFormula == kMax) return Larger(a, b);
  if constexpr (kFormula == kMin) return Smaller(a, b);
  if constexpr (kFormula == kAddRelu) return Larger<T>(a + b, 0);
  if constexpr (kFormula == kSubRelu) return Larger<T>(a - b, 0);
  if constexpr (kFormula == kMulAddDst) return a * b + d;
  if constexpr (kFormula == kFusedMulAdd) return a * d + b;
  if constexpr (kFormula == kFusedMulAddRelu) return Larger<T>(a * d + b, 0);
  if constexpr (kFormula == kAbs) return std::abs(a);
  if constexpr (kFormula == kRelu) return Larger<T>(a, 0);
  if constexpr (kFormula == kLeakyRelu) return a < 0 ? a * b : a;
  if constexpr (kFormula == kExp) return Exp(a);
  if constexpr (kFormula == kLn) return Ln(a);
  if constexpr (kFormula == kSqrt) return std::sqrt(a);
  if constexpr (kFormula == kRsqrt) return 1 / std::sqrt(static_cast<double>(a));
  if constexpr (kFormula == kReciprocal) return 1 / a;
}

// Division by zero gives all ones, and the lowest value divided by -1 gives itself.
template <typename T>
T Quotient(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) return 0 - static_cast<uint64_t>(a);
  return a / b;
}

// Shifts by the width or more move every bit out.
template <typename T>
T ShiftedRight(T a, std::make_unsigned_t<T> places) {
  constexpr unsigned kLast = 8 * sizeof(T) - 1;
  return places > kLast ? a >> kLast >> 1 : a >> places;
}

template <Formula kFormula, typename T>
  requires std::is_integral_v<T>
T Apply(T /*d*/, T a, T b) {
  using enum Formula;
  // Unsigned and no narrower than int, so that overflow wraps.
  using Wrapping = std::make_unsigned_t<decltype(+a)>;
  const Wrapping x = +a;
  const Wrapping y = +b;
  const std::make_unsigned_t<T> places = b;
  if constexpr (kFormula == kFirst) return a;
  if constexpr (kFormula == kSecond) return b;
  if constexpr (kFormula == kAdd) return x + y;
  if constexpr (kFormula == kSub) return x - y;
  if constexpr (kFormula == kMul) return x * y;
  if constexpr (kFormula == kDiv) return Quotient(a, b);
  if constexpr (kFormula == kMax) return a > b ? a : b;
  if constexpr (kFormula == kMin) return a < b ? a : b;
  if constexpr (kFormula == kAddRelu) return Apply<kRelu, T>(0, x + y, 0);
  if constexpr (kFormula == kSubRelu) return Apply<kRelu, T>(0, x - y, 0);
  if constexpr (kFormula == kAbs) return std::is_unsigned_v<T> || a > 0 ? x : 0 - x;
  if constexpr (kFormula == kRelu) return a > 0 ? a : 0;
  if constexpr (kFormula == kNot) return ~x;
  if constexpr (kFormula == kAnd) return x & y;
  if constexpr (kFormula == kOr) return x | y;
  if constexpr (kFormula == kShiftLeft) return places < 8 * sizeof(T) ? x << places : 0;
  if constexpr (kFormula == kShiftRight) return ShiftedRight(a, places);
  if constexpr (kFormula == kShiftRightRounded) {
    return places == 0 ? a : ShiftedRight(a, places) + (ShiftedRight(a, places - 1) & 1);
  }
}

}  // namespace vnpu::compute
