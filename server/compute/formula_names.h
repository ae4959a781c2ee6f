// The element-wise formulas, which formulas.h defines.
#pragma once

#include <cstdint>

namespace vnpu::compute {

// What becomes of an element d of the destination, given elements a and b of the sources.
enum class Formula : uint8_t {
  kFirst,
  kSecond,
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMax,
  kMin,
  kAddRelu,
  kSubRelu,
  kMulAddDst,        // a * b + d
  kFusedMulAdd,      // a * d + b
  kFusedMulAddRelu,  // likewise, and at least 0
  kAbs,
  kRelu,
  kLeakyRelu,
  kExp,
  kLn,
  kSqrt,
  kRsqrt,
  kReciprocal,
  kNot,
  kAnd,
  kOr,
  kShiftLeft,
  kShiftRight,
  kShiftRightRounded,
};
inline constexpr int kFormulas = static_cast<int>(Formula::kShiftRightRounded) + 1;

}  // namespace vnpu::compute
