// From the protocol's readable messages to the plain types. Whether the chip has an instruction is
// not decided here; these throw InvalidArgument only for what the plain types cannot hold.
#pragma once

#include <vector>

#include "vnpu/detail/instruction.h"
#include "vnpu/types.h"

namespace vnpu {

namespace v1 {
class Instruction;
class Operand;
}  // namespace v1

// These take the numbers of the protocol's enumerations.
Pipe PipeOf(int pipe);
Role RoleOf(int core, int core_kind, int pipe);
Instruction FlagInstruction(SyncOp op, int event, int id);

Operand OperandOf(const v1::Operand& operand);

// Without their site. An Access becomes one instruction for each range.
std::vector<Instruction> InstructionsOf(const v1::Instruction& message);

}  // namespace vnpu
