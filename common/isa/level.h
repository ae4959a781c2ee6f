// The instruction set grows by levels, so that a client can tell a server that is too old for it.
#pragma once

#include "vnpu/detail/instruction.h"

namespace vnpu {

// That of vnpu 0.1, whose server states none.
inline constexpr int kFirstInstructionLevel = 1;
// That of this build. Raise it in each release that gives an instruction or a field a new meaning.
inline constexpr int kInstructionLevel = 2;

// The lowest level that has `instruction`.
int LevelOf(const Instruction& instruction);

}  // namespace vnpu
