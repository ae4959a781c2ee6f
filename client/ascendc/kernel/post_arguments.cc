#include "client/ascendc/kernel/post_arguments.h"

#include <algorithm>

#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/matmul/hooks.h"
#include "common/isa/describe.h"
#include "common/isa/table.h"
#include "vnpu/ascendc/element.h"
#include "vnpu/ascendc/pipe.h"

namespace vnpu::ascendc {
namespace {

Instruction WithOperands(Instruction instruction, std::initializer_list<Operand> operands,
                         Line line) {
  const OperandRules& rules = FindRow(instruction)->operands;
  for (int i = 0; const Operand& operand : operands) {
    if (!rules.each[i].optional) RequireBuffer(operand, line);
    instruction.operands[i++] = operand;
  }
  return instruction;
}

// Kernels that place a matrix by hand often leave its padding out of the tensor's size, which the
// device never looks at. If it does reach a neighbour, that shows as a race.
void ForgetSizeIfPlacedByHand(Operand& operand) {
  if (operand.memory <= Memory::UB) return;
  const AscendC::TPipe* pipe = KernelCore::Current().registers.pipe;
  if (pipe == nullptr || operand.offset >= pipe->BytesUsed(operand.memory)) operand.limit = 0;
}

bool IsForOtherKindOfCore(const Instruction& instruction) {
  const KernelCore& core = KernelCore::Current();
  const bool touches_ub = std::ranges::any_of(
      instruction.operands, [](const Operand& operand) { return operand.memory == Memory::UB; });
  if (core.is_cube()) return touches_ub;
  return core.is_vector() && core.launch().cores.type != KernelType::kAiv && !touches_ub;
}

}  // namespace

Instruction InstructionOf(CubeOp op, std::initializer_list<Operand> operands, Line line) {
  Instruction instruction = WithOperands(Instruction::Of(Kind::kCube, op), operands, line);
  std::ranges::for_each(instruction.operands, ForgetSizeIfPlacedByHand);
  return instruction;
}

Instruction InstructionOf(VectorOp op, std::initializer_list<Operand> operands, Line line) {
  return WithOperands(Instruction::Of(Kind::kVector, op), operands, line);
}

void PostOrRefuse(const Instruction& instruction, std::optional<std::string>&& refusal, Line line) {
  if (!refusal && matmul::HandOverCopy(instruction, line)) return;
  if (IsForOtherKindOfCore(instruction)) return;
  if (!refusal) return Post(instruction, line);
  refusal->insert(0, Describe(instruction) + ": ");
  Fault(FindingKind::kBadArgument, std::move(*refusal), line);
}

}  // namespace vnpu::ascendc
