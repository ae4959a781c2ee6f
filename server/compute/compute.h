// What Copy and Vector instructions do to bytes. Pure functions: no state, thread or clock.
//
// The device calls Inspect on every such instruction, whatever a client put in its fields. It then
// checks memories, alignment and bounds from the result, and only then calls Execute.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "vnpu/detail/instruction.h"

namespace vnpu::compute {

// How an instruction uses one operand. Offsets count from the start of the operand's memory.
struct Extent {
  // No byte outside [begin, end) is touched; empty if the operand is unused.
  int64_t begin = 0;
  int64_t end = 0;
  // The power of two that the operand's offset must be a multiple of.
  int32_t alignment = 1;
  bool read = false;
  bool written = false;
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
};

// What a core's vector instructions leave for later ones, in the order of its V pipe.
struct Registers {
  uint64_t compare[2] = {};
  uint64_t sum = 0;
  uint64_t extreme = 0;
  uint64_t extreme_index = 0;
};

bool ReadsRegisters(const Instruction& instruction);
bool WritesRegisters(const Instruction& instruction);

// Fills `extents`, which must come in cleared. If the instruction is illegal, returns false and
// sets `why` to the field at fault and what is allowed. Vector operands must be in UB.
bool Inspect(const Instruction& instruction, Extents& extents, std::string& why);

// Appends the exact bytes touched in a sparse operand, ascending, with neighbours merged.
// All extents but the data-dependent ones lie inside their buffers.
void Trace(const Instruction& instruction, int operand, const Buffers& buffers,
           std::vector<Range>& ranges);

// Changes the bytes, all of which lie inside their buffers. Returns the instruction's value, or 0.
uint64_t Execute(const Instruction& instruction, const Buffers& buffers, Registers& registers);

}  // namespace vnpu::compute
