// compute.h for Copy instructions. Traces come in any order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/compute/extent.h"

namespace vnpu::compute {

bool InspectCopy(const Instruction& instruction, Extents& extents, std::string& why);
void TraceCopy(const Instruction& instruction, int operand, std::vector<Range>& ranges);
void ExecuteCopy(const Instruction& instruction, const Buffers& buffers);

void CombineAtomically(Atomic atomic, DataType type, std::byte* to, const std::byte* from,
                       int64_t bytes);

}  // namespace vnpu::compute
