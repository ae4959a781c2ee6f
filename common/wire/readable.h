// From the protocol's readable messages to the plain types. Whether the chip has an instruction is
// not decided here; these throw InvalidArgument only for what the plain types cannot hold.
#pragma once

#include <string_view>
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

// The number of `type` in the protocol's enumeration, which keeps 0 for "unspecified".
constexpr int NumberOf(DataType type) { return static_cast<int>(type) + 1; }

// For an operand whose elements matter, so that it must name their type.
Operand TypedOperandOf(const v1::Operand& operand, std::string_view field);

// Without their site. An Access becomes one instruction for each range.
std::vector<Instruction> InstructionsOf(const v1::Instruction& message);

}  // namespace vnpu
