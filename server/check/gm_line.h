// The 64-byte lines in which the scalar cache and the signals are followed.
#pragma once

#include <cstdint>
#include <utility>

#include "server/check/access.h"

namespace vnpu::check {

inline constexpr int64_t kCacheLineBytes = 64;

using LinePlace = std::pair<uint32_t, int64_t>;  // An allocation and a line's offset in it.
using LineMask = uint64_t;                       // A bit for each byte of a line.

inline int64_t LineOf(int64_t offset) { return offset / kCacheLineBytes * kCacheLineBytes; }

inline Range BytesOfLine(int64_t line) { return {line, line + kCacheLineBytes}; }

// `range` must overlap the line.
inline LineMask MaskOf(Range range, int64_t line) {
  const Range part = range & BytesOfLine(line);
  return ~LineMask{0} >> (kCacheLineBytes - part.size()) << (part.begin - line);
}

}  // namespace vnpu::check
