// compute.h for Vector instructions. Traces come in any order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/compute/compute.h"

namespace vnpu::compute {

bool InspectVector(const Instruction& instruction, Extents& extents, std::string& why);
void TraceVector(const Instruction& instruction, int operand, const Buffers& buffers,
                 std::vector<Range>& ranges);
uint64_t ExecuteVector(const Instruction& instruction, const Buffers& buffers,
                       Registers& registers);

}  // namespace vnpu::compute
