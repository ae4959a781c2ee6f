// The scalar unit's built-ins on the bits of a 64-bit word.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/builtins/call.h"

namespace vnpu::ascendc::built_in {

VNPU_BUILT_IN constexpr uint64_t sbitset0(uint64_t bits, int64_t index) {
  return bits & ~(uint64_t{1} << (index & 63));
}
VNPU_BUILT_IN constexpr uint64_t sbitset1(uint64_t bits, int64_t index) {
  return bits | uint64_t{1} << (index & 63);
}

VNPU_BUILT_IN constexpr int64_t bcnt0(uint64_t bits) { return __builtin_popcountll(~bits); }
VNPU_BUILT_IN constexpr int64_t bcnt1(uint64_t bits) { return __builtin_popcountll(bits); }

// The index of the lowest 0 or 1, or -1 if there is none.
VNPU_BUILT_IN constexpr int64_t sff1(uint64_t bits) {
  return bits == 0 ? -1 : __builtin_ctzll(bits);
}
VNPU_BUILT_IN constexpr int64_t sff0(uint64_t bits) { return sff1(~bits); }

VNPU_BUILT_IN constexpr int64_t clz(uint64_t bits) {
  return bits == 0 ? 64 : __builtin_clzll(bits);
}

// How many bits after the sign repeat it, or -1 if all do.
VNPU_BUILT_IN constexpr int64_t sflbits(int64_t value) {
  return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

}  // namespace vnpu::ascendc::built_in
