// compute.h for the instructions whose rows name a family. Traces come in any order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/compute/extent.h"

namespace vnpu::compute {

struct Operation;
// Its family is null if the op is unknown.
const Operation& OperationOf(const Instruction& instruction);

bool InspectOperation(const Instruction& instruction, Extents& extents, std::string& why);
void TraceOperation(const Instruction& instruction, int operand, const Buffers& buffers,
                    std::vector<Range>& ranges);
uint64_t ExecuteOperation(const Instruction& instruction, const Buffers& buffers,
                          Registers& registers);

}  // namespace vnpu::compute
