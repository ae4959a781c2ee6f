#pragma once

#include <string>

#include "vnpu/detail/instruction.h"

namespace vnpu {

// An instruction's name and, if it synchronises, its arguments: "WaitFlag MTE2_V 0".
std::string Describe(const Instruction& instruction);

}  // namespace vnpu
