#include "server/compute/operations.h"

#include <array>

#include "common/isa/table.h"
#include "server/compute/family.h"

namespace vnpu::compute {

#define VNPU_VECTOR(number, Name, level, operands, types, Arguments, script, family, ...) \
  extern const Family family;
#define VNPU_CUBE(number, Name, level, pipe, operands, types, Arguments, script, family) \
  extern const Family family;
#include "common/isa/library/instructions.def"
#include "vnpu/detail/instructions.def"

namespace {

struct Operations {
  std::array<Operation, 256> vector;
  std::array<Operation, 256> cube;
};

constexpr Operations kOperations = [] {
  using namespace row_terms;
  Operations all;
#define VNPU_VECTOR(number, Name, level, operands, types, Arguments, script, family, ...) \
  all.vector[number] = {&(family), (operands).count - 1, __VA_ARGS__};
#define VNPU_CUBE(number, Name, level, pipe, operands, types, Arguments, script, family) \
  all.cube[number] = {&(family), (operands).count - 1};
#include "common/isa/library/instructions.def"  // NOLINT(readability-duplicate-include)
#include "vnpu/detail/instructions.def"         // NOLINT(readability-duplicate-include)
  return all;
}();

bool IsCounted(const Instruction& instruction) {
  return !instruction.Has(kMasked) && instruction.count > 0 && instruction.count <= kMaxLength;
}

// The slow paths are functions of their own, to keep a Plan out of the fast paths' stack frames.
[[gnu::noinline]] bool InspectPlanned(const Instruction& instruction, Extents& extents,
                                      std::string& why) {
  Plan plan(instruction, OperationOf(instruction), why);
  if (!plan.CheckRow(*FindRow(instruction)) || !plan.operation.family->prepare(plan) ||
      !plan.CheckWork()) {
    return false;
  }
  for (int i = 0; i < kMaxOperands; ++i) extents[i] = plan.ExtentOf(i);
  return true;
}

[[gnu::noinline]] uint64_t ExecutePlanned(const Instruction& instruction, const Buffers& buffers,
                                          Registers& registers) {
  std::string why;
  Plan plan(instruction, OperationOf(instruction), why);
  const Family& family = *plan.operation.family;
  if (!family.prepare(plan) || plan.touches_nothing()) return 0;
  return family.execute({plan, buffers, registers});
}

}  // namespace

const Operation& OperationOf(const Instruction& instruction) {
  return (instruction.kind == Kind::kCube ? kOperations.cube : kOperations.vector)[instruction.op];
}

bool InspectOperation(const Instruction& instruction, Extents& extents, std::string& why) {
  const Operation& operation = OperationOf(instruction);
  if (!Computes(instruction.kind) || operation.family == nullptr) {
    return Refuse(why, "op is {}, which is no operation", instruction.op);
  }
  const auto fast_path = operation.family->inspect_counted;
  return (fast_path != nullptr && IsCounted(instruction) &&
          fast_path(instruction, operation, extents)) ||
         InspectPlanned(instruction, extents, why);
}

void TraceOperation(const Instruction& instruction, int operand, const Buffers& buffers,
                    std::vector<Range>& ranges) {
  std::string why;
  Plan plan(instruction, OperationOf(instruction), why);
  if (!plan.operation.family->prepare(plan)) return;
  if (plan.layouts[operand].data_dependent || plan.uses[operand].data_dependent) {
    plan.operation.family->trace(plan, buffers, ranges);
  } else {
    plan.Trace(operand, ranges);
  }
}

uint64_t ExecuteOperation(const Instruction& instruction, const Buffers& buffers,
                          Registers& registers) {
  const Operation& operation = OperationOf(instruction);
  const auto fast_path = operation.family->execute_counted;
  if (fast_path != nullptr && IsCounted(instruction) && fast_path(instruction, operation, buffers))
    return 0;
  return ExecutePlanned(instruction, buffers, registers);
}

}  // namespace vnpu::compute
