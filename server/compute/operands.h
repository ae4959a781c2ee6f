// Helpers that all instructions share.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "common/isa/footprint.h"
#include "server/compute/extent.h"

namespace vnpu::compute {

// Counts and strides up to this are more than any memory holds, yet cannot overflow.
inline constexpr int64_t kMaxLength = int64_t{1} << 40;

// Sets `why` and returns false. Out of line, to keep the legal path short.
template <typename... Args>
[[gnu::cold, gnu::noinline]] bool Refuse(std::string& why, fmt::format_string<Args...> format,
                                         Args... args) {
  why = fmt::vformat(format, fmt::make_format_args(args...));
  return false;
}

// An offset that lengths can be added to. One that this changes is out of bounds either way.
inline int64_t SafeOffset(const Operand& operand) {
  constexpr int64_t kFar = int64_t{1} << 61;
  return std::clamp(operand.offset, -kFar, kFar);
}

// Only for an operand that is in use, as no other offset has been checked.
inline std::byte* AddressOf(const Instruction& instruction, const Buffers& buffers, int operand) {
  return buffers[operand].data() + instruction.operands[operand].offset;
}

// The rows of a tile in GM lie pages apart, where the processor does not fetch ahead by itself.
inline void PrefetchAfter(const std::byte* piece, int64_t bytes, int64_t stride, int64_t left) {
  constexpr int64_t kPiecesAhead = 8;
  constexpr int64_t kMostBytes = 512;
  constexpr int64_t kLineBytes = 64;
  for (int64_t at = 0; left > kPiecesAhead && at < std::min(bytes, kMostBytes); at += kLineBytes) {
    __builtin_prefetch(piece + kPiecesAhead * stride + at, 0, 2);
  }
}

inline void AppendRanges(const Footprint& footprint, int64_t offset, std::vector<Range>& ranges) {
  const Footprint merged = footprint.Merged();
  merged.ForEachPiece(
      [&](int64_t at) { ranges.push_back({offset + at, offset + at + merged.bytes}); });
}

}  // namespace vnpu::compute
