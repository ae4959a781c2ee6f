#include "server/compute/vector.h"

#include <algorithm>

#include "server/compute/family.h"

namespace vnpu::compute {
namespace {

using enum VectorOp;

constexpr Operation kOperations[] = {
    {kAdd, &kElementwise, 2, Formula::kAdd},
    {kSub, &kElementwise, 2, Formula::kSub},
    {kMul, &kElementwise, 2, Formula::kMul},
    {kDiv, &kElementwise, 2, Formula::kDiv},
    {kMax, &kElementwise, 2, Formula::kMax},
    {kMin, &kElementwise, 2, Formula::kMin},
    {kAdds, &kElementwise, 1, Formula::kAdd},
    {kMuls, &kElementwise, 1, Formula::kMul},
    {kMaxs, &kElementwise, 1, Formula::kMax},
    {kMins, &kElementwise, 1, Formula::kMin},
    {kDuplicate, &kElementwise, 0, Formula::kSecond},
    {kCreateVecIndex, &kIndices},
    {kCopy, &kElementwise, 1, Formula::kFirst},
    {kAbs, &kElementwise, 1, Formula::kAbs},
    {kRelu, &kElementwise, 1, Formula::kRelu},
    {kExp, &kElementwise, 1, Formula::kExp},
    {kLn, &kElementwise, 1, Formula::kLn},
    {kSqrt, &kElementwise, 1, Formula::kSqrt},
    {kRsqrt, &kElementwise, 1, Formula::kRsqrt},
    {kReciprocal, &kElementwise, 1, Formula::kReciprocal},
    {kNot, &kElementwise, 1, Formula::kNot},
    {kLeakyRelu, &kElementwise, 1, Formula::kLeakyRelu},
    {kAxpy, &kElementwise, 1, Formula::kMulAddDst},
    {kShiftLeft, &kElementwise, 1, Formula::kShiftLeft},
    {kShiftRight, &kElementwise, 1, Formula::kShiftRight},
    {kShiftRightRounded, &kElementwise, 1, Formula::kShiftRightRounded},
    {kAnd, &kElementwise, 2, Formula::kAnd},
    {kOr, &kElementwise, 2, Formula::kOr},
    {kAddRelu, &kElementwise, 2, Formula::kAddRelu},
    {kSubRelu, &kElementwise, 2, Formula::kSubRelu},
    {kMulAddDst, &kElementwise, 2, Formula::kMulAddDst},
    {kFusedMulAdd, &kElementwise, 2, Formula::kFusedMulAdd},
    {kMulAddRelu, &kElementwise, 2, Formula::kFusedMulAddRelu},
    {kCast, &kConversion, 1},
    {kCastDequant, &kConversion, 1},
    {kAddDeqRelu, &kConversion, 2, Formula::kAdd},
    {kAddReluCast, &kConversion, 2, Formula::kAddRelu},
    {kSubReluCast, &kConversion, 2, Formula::kSubRelu},
    {kMulCast, &kConversion, 2, Formula::kMul},
    {kReduceSum, &kFullReduction, 1, Formula::kAdd},
    {kReduceMax, &kFullReduction, 1, Formula::kMax},
    {kReduceMin, &kFullReduction, 1, Formula::kMin},
    {kWholeReduceSum, &kGroupReduction, 1, Formula::kAdd},
    {kWholeReduceMax, &kGroupReduction, 1, Formula::kMax},
    {kWholeReduceMin, &kGroupReduction, 1, Formula::kMin},
    {kBlockReduceSum, &kGroupReduction, 1, Formula::kAdd},
    {kBlockReduceMax, &kGroupReduction, 1, Formula::kMax},
    {kBlockReduceMin, &kGroupReduction, 1, Formula::kMin},
    {kPairReduceSum, &kGroupReduction, 1, Formula::kAdd},
    {kCompare, &kComparison, 2},
    {kCompares, &kComparison, 1},
    {kSelect, &kSelection},
    {kBrcb, &kBlockFill},
    {kTranspose, &kTransposition},
    {kGather, &kOffsetGather},
    {kGatherb, &kOffsetGather},
    {kGatherMask, &kPatternGather},
    {kGetCmpMask, &kRegisterAccess},
    {kSetCmpMask, &kRegisterAccess},
    {kReadRegister, &kRegisterAccess},
};
static_assert(std::ranges::all_of(kOperations, [](const Operation& operation) {
  return &operation == &kOperations[static_cast<int>(operation.op)];
}));

bool IsCounted(const Instruction& instruction) {
  return !instruction.Has(kMasked) && instruction.count > 0;
}

// The slow ways are functions of their own, to keep a Plan out of the fast ways' stack frames.
[[gnu::noinline]] bool InspectPlanned(const Instruction& instruction, Extents& extents,
                                      std::string& why) {
  Plan plan(instruction, kOperations[instruction.op], why);
  if (!plan.operation.family->prepare(plan)) return false;
  for (int i = 0; i < kMaxOperands; ++i) {
    extents[i] = plan.layouts[i].ExtentAt(SafeOffset(instruction.operands[i]));
  }
  return true;
}

[[gnu::noinline]] uint64_t ExecutePlanned(const Instruction& instruction, const Buffers& buffers,
                                          Registers& registers) {
  std::string why;
  Plan plan(instruction, kOperations[instruction.op], why);
  const Family& family = *plan.operation.family;
  if (!family.prepare(plan) || plan.sweep.total() == 0) return 0;
  return family.execute({plan, buffers, registers});
}

}  // namespace

bool InspectVector(const Instruction& instruction, Extents& extents, std::string& why) {
  if (instruction.op >= std::size(kOperations)) {
    return Refuse(why, "op is {}; it must be below {}", instruction.op, std::size(kOperations));
  }
  if (instruction.count < 0 || instruction.count > kMaxLength) {
    return Refuse(why, "count is {}; it must be from 0 to {}", instruction.count, kMaxLength);
  }
  const Operation& operation = kOperations[instruction.op];
  const auto short_cut = operation.family->inspect_counted;
  return (short_cut != nullptr && IsCounted(instruction) &&
          short_cut(instruction, operation, extents)) ||
         InspectPlanned(instruction, extents, why);
}

void TraceVector(const Instruction& instruction, int operand, const Buffers& buffers,
                 std::vector<Range>& ranges) {
  std::string why;
  Plan plan(instruction, kOperations[instruction.op], why);
  if (!plan.operation.family->prepare(plan)) return;
  if (plan.layouts[operand].data_dependent) {
    plan.operation.family->trace(plan, buffers, ranges);
  } else {
    plan.layouts[operand].Trace(instruction.operands[operand].offset, ranges);
  }
}

uint64_t ExecuteVector(const Instruction& instruction, const Buffers& buffers,
                       Registers& registers) {
  const Operation& operation = kOperations[instruction.op];
  const auto short_cut = operation.family->execute_counted;
  if (short_cut != nullptr && IsCounted(instruction) && short_cut(instruction, operation, buffers))
    return 0;
  return ExecutePlanned(instruction, buffers, registers);
}

}  // namespace vnpu::compute
