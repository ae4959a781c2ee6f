#pragma once

#include <string>

#include "vnpu/detail/instruction.h"

namespace vnpu {

// An instruction's name and, if it synchronises, its arguments: "WaitFlag MTE2_V 0".
std::string Describe(const Instruction& instruction);
// Its named arguments as a script gives them: "m=16 n=32 k=16".
std::string DescribeArguments(const Instruction& instruction);

}  // namespace vnpu
