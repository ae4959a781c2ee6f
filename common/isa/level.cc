#include "common/isa/level.h"

#include "vnpu/detail/vector_op.h"

namespace vnpu {

int LevelOf(const Instruction& instruction) {
  const bool is_first = instruction.kind == Kind::kVector
                            ? instruction.op <= static_cast<uint8_t>(VectorOp::kReadRegister)
                            : instruction.kind <= Kind::kFault;
  return is_first ? kFirstInstructionLevel : kInstructionLevel;
}

}  // namespace vnpu
