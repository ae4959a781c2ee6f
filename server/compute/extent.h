// What an instruction acts on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "vnpu/detail/instruction.h"

namespace vnpu::compute {

// How an instruction uses one operand. Offsets count from the start of the operand's memory.
struct Extent {
  // No byte outside [begin, end) is touched; empty if the operand is unused.
  int64_t begin = 0;
  int64_t end = 0;
  // The power of two that the operand's offset must be a multiple of.
  int16_t alignment = 1;
  bool read = false;
  bool written = false;
  bool atomic = false;  // It is read and written in one step.
  // Not all of the extent is touched, so only Trace gives the exact bytes.
  bool sparse = false;
  // The bytes depend on data, as a gather's do. The extent is then a guess that is not checked
  // against bounds; what Trace gives is. Implies `sparse`.
  bool data_dependent = false;
};

using Extents = std::array<Extent, kMaxOperands>;

// The whole memory or allocation that each operand lies in.
using Buffers = std::array<std::span<std::byte>, kMaxOperands>;

struct Range {
  int64_t begin;
  int64_t end;

  bool operator==(const Range&) const = default;
};

// What a core's instructions leave for later ones, outside its memories.
struct Registers {
  uint64_t compare[2] = {};
  uint64_t sum = 0;
  uint64_t extreme = 0;
  uint64_t extreme_index = 0;
  uint64_t merged = 0;
  // Two bits for each byte of L0B, once LoadDataWithSparse has run.
  std::vector<std::byte> sparse_indices;
};

}  // namespace vnpu::compute
