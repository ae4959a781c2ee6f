// What copies, vector and cube instructions do to bytes. Pure functions: no state, thread or clock.
//
// The device calls Inspect on every such instruction, whatever a client put in its fields. It then
// checks the chip, alignment and bounds from the result, and only then calls Execute.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/compute/extent.h"
#include "vnpu/detail/instruction.h"

namespace vnpu::compute {

bool ReadsRegisters(const Instruction& instruction);
bool WritesRegisters(const Instruction& instruction);

// Fills `extents`, which must come in cleared. If the instruction is illegal, returns false and
// sets `why` to the field at fault and what is allowed.
bool Inspect(const Instruction& instruction, Extents& extents, std::string& why);

// Appends the exact bytes touched in a sparse operand, ascending, with neighbours merged.
// All extents but the data-dependent ones lie inside their buffers.
void Trace(const Instruction& instruction, int operand, const Buffers& buffers,
           std::vector<Range>& ranges);

// Changes the bytes, all of which lie inside their buffers. Returns the instruction's value, or 0.
uint64_t Execute(const Instruction& instruction, const Buffers& buffers, Registers& registers);

}  // namespace vnpu::compute
