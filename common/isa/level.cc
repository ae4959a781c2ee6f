#include "common/isa/level.h"

#include <algorithm>

#include "common/isa/table.h"
#include "vnpu/detail/finding_kind.h"

namespace vnpu {

int LevelOf(const Instruction& instruction) {
  const Row* row = FindRow(instruction);
  // Level 1 has neither the last two memories nor the later kinds of finding.
  const bool has_new_memory = std::ranges::any_of(instruction.operands, [](const Operand& operand) {
    return operand.memory == Memory::BT || operand.memory == Memory::FB;
  });
  const bool has_new_finding = instruction.kind == Kind::kFault &&
                               instruction.op > static_cast<int>(FindingKind::kLimitReached);
  if (has_new_memory || has_new_finding) return std::max(2, row != nullptr ? row->level : 0);
  // One that no level has is refused by every server alike.
  return row != nullptr ? row->level : kFirstInstructionLevel;
}

}  // namespace vnpu
