// Operations that are one Formula, applied lane by lane.
#include "server/compute/elements.h"
#include "server/compute/family.h"

namespace vnpu::compute {
namespace {

bool ReadsDestination(Formula formula) {
  return formula >= Formula::kMulAddDst && formula <= Formula::kFusedMulAddRelu;
}

// Axpy and MulAddDst may add products of halves to floats.
bool Widens(const Plan& plan) {
  return plan.operation.formula == Formula::kMulAddDst && plan.TypeOf(0) == DataType::kFloat &&
         plan.TypeOf(1) == DataType::kHalf;
}

bool PrepareElementwise(Plan& plan) {
  const Instruction& instruction = plan.instruction;
  const int sources = plan.operation.sources;
  const bool in_rows =
      plan.op() == VectorOp::kCopy && instruction.Has(kMasked) && instruction.count > 0;
  if (!(in_rows ? plan.ChooseRows(plan.TypeOf(0)) : plan.ChooseLanes(plan.TypeOf(0)))) return false;
  for (int i = 1; i <= sources; ++i) {
    if (!plan.CheckSameType(i, Widens(plan) ? 1 : 0)) return false;
    plan.Read(i, plan.Strided(i));
  }
  plan.Write(0, plan.Strided(0));
  plan.layouts[0].read = ReadsDestination(plan.operation.formula);
  return true;
}

Stage HalvesAsFloats(const Stage& halves) {
  Stage floats;
  BestKernels().half_to_float(floats.bytes, halves.bytes,
                              kRepeatBytes / sizeof(float) / kGroupLanes);
  return floats;
}

// As on the hardware, each repeat is read in full before it is written, and sees earlier repeats.
uint64_t ExecuteElementwise(const Run& run) {
  const Plan& plan = run.plan;
  const Kernel kernel = BestKernels().Find(plan.operation.formula, plan.TypeOf(0));
  const int sources = plan.operation.sources;
  Stage stages[3];
  if (sources < 2) stages[2] = Stage::Filled(plan.instruction.scalar, plan.TypeOf(sources));
  for (int64_t repeat = 0; repeat < plan.sweep.total(); ++repeat) {
    for (int i = plan.layouts[0].read ? 0 : 1; i <= sources; ++i) run.Load(i, repeat, stages[i]);
    if (Widens(plan)) {
      kernel(stages[0].bytes, HalvesAsFloats(stages[1]).bytes, HalvesAsFloats(stages[2]).bytes,
             /*b_repeats=*/false, kRepeatBytes);
    } else {
      kernel(stages[0].bytes, stages[1].bytes, stages[2].bytes, /*b_repeats=*/false, kRepeatBytes);
    }
    run.Store(stages[0], repeat);
  }
  return 0;
}

bool InspectCountedElementwise(const Instruction& instruction, const Operation& operation,
                               Extents& extents) {
  const DataType type = instruction.operands[0].type;
  const int used = 1 + operation.sources;
  if (!HasPlainOperands(instruction, used) ||
      BestKernels().Find(operation.formula, type) == nullptr)
    return false;
  for (int i = 1; i < used; ++i) {
    if (instruction.operands[i].type != type) return false;
  }
  SetCountedExtents(instruction, used, extents);
  extents[0].read = ReadsDestination(operation.formula);
  return true;
}

bool ExecuteCountedElementwise(const Instruction& instruction, const Operation& operation,
                               const Buffers& buffers) {
  const DataType type = instruction.operands[0].type;
  if (instruction.operands[operation.sources].type != type) return false;
  const Kernel kernel = BestKernels().Find(operation.formula, type);
  const int64_t bytes = instruction.count * SizeOf(type);
  std::byte* d = AddressOf(instruction, buffers, 0);
  const std::byte* a = operation.sources > 0 ? AddressOf(instruction, buffers, 1) : d;
  if (operation.sources == 2) {
    RunKernel(kernel, d, a, AddressOf(instruction, buffers, 2), /*b_repeats=*/false, bytes);
  } else {
    const auto step = Broadcast(instruction.scalar, type);
    RunKernel(kernel, d, a, reinterpret_cast<const std::byte*>(step.data()), /*b_repeats=*/true,
              bytes);
  }
  return true;
}

bool CheckShift(const Instruction& instruction, std::string& why) {
  const DataType type = instruction.operands[0].type;
  const double places = Widen(instruction.scalar, type);
  return (places >= 0 && places <= BitsOf(type)) ||
         Refuse(why, "the shift is {}; it must be from 0 to {}", places, BitsOf(type));
}

bool CheckElementwiseStrictly(const Instruction& instruction, std::string& why) {
  switch (static_cast<VectorOp>(instruction.op)) {
    case VectorOp::kCopy:
      return true;  // Its block strides may be 0.
    case VectorOp::kShiftLeft:
    case VectorOp::kShiftRight:
    case VectorOp::kShiftRightRounded:
      if (!CheckShift(instruction, why)) return false;
      break;
    case VectorOp::kAnd:
    case VectorOp::kOr:
      // Their count forms take any type.
      if (instruction.Has(kMasked) && !row_terms::kBitwise.Has(instruction.operands[0].type)) {
        return Refuse(why, "with a mask, this chip has it only for int16 and uint16");
      }
      break;
    default:
      break;
  }
  return CheckBlocksAreApart(instruction, why);
}

}  // namespace

extern const Family kElementwise = {.prepare = PrepareElementwise,
                                    .execute = ExecuteElementwise,
                                    .inspect_counted = InspectCountedElementwise,
                                    .execute_counted = ExecuteCountedElementwise,
                                    .check_strictly = CheckElementwiseStrictly};

}  // namespace vnpu::compute
