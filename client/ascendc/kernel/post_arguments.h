// Posts an instruction whose row has named arguments.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>

#include "common/isa/arguments.h"
#include "vnpu/ascendc/runtime.h"
#include "vnpu/detail/vector_op.h"

namespace vnpu::ascendc {

// These stop the launch if a tensor that the row requires has no buffer.
Instruction InstructionOf(CubeOp op, std::initializer_list<Operand> operands, Line line);
Instruction InstructionOf(VectorOp op, std::initializer_list<Operand> operands, Line line);

// A `bad-argument` if there is a `refusal`. A core of a mixed kernel skips the other kind's work.
void PostOrRefuse(const Instruction& instruction, std::optional<std::string>&& refusal, Line line);

template <typename Op, typename Arguments>
void PostWith(Op op, std::initializer_list<Operand> operands, const Arguments& arguments, Line line,
              uint64_t scalar = 0) {
  Instruction instruction = InstructionOf(op, operands, line);
  instruction.scalar = scalar;
  PostOrRefuse(instruction, Pack(arguments, instruction), line);
}

// `bytes` further on.
inline Operand Advanced(Operand operand, int64_t bytes) {
  operand.offset += bytes;
  return operand;
}

}  // namespace vnpu::ascendc
