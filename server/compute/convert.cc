// Cast, and the operations that end in one.
#include <algorithm>
#include <string_view>

#include "common/isa/casts.h"
#include "common/isa/names.h"
#include "server/compute/elements.h"
#include "server/compute/family.h"
#include "server/compute/formulas.h"

namespace vnpu::compute {
namespace {

bool IsScaled(VectorOp op) { return op == VectorOp::kCastDequant || op == VectorOp::kAddDeqRelu; }

bool CheckTypes(const Plan& plan) {
  using enum DataType;
  if (IsScaled(plan.op())) return plan.CheckType(1, {kInt32});
  if (plan.op() != VectorOp::kCast) {
    return plan.CheckType(1, {kInt16, kHalf, kFloat});
  }
  if (!plan.CheckType(1, row_terms::kNumbers | TypeSet{kInt4})) return false;
  return SizeOf(plan.TypeOf(0)) < 8 || SizeOf(plan.TypeOf(1)) < 8 ||
         Refuse(plan.why, "at most one operand may have a 64-bit type");
}

bool PrepareConversion(Plan& plan) {
  const bool binary = plan.operation.sources == 2;
  if (!CheckTypes(plan) || (binary && !plan.CheckSameType(2, 1)) ||
      !plan.CheckMode(Rounding::kOdd) ||
      !plan.ChooseLanes(std::ranges::max(plan.TypeOf(0), plan.TypeOf(1), {}, BitsOf))) {
    return false;
  }
  plan.Write(0, plan.Strided(0));
  for (int i = 1; i <= plan.operation.sources; ++i) plan.Read(i, plan.Strided(i));
  return true;
}

// Null if the general way must be taken.
Converter FindConverter(const Instruction& instruction) {
  using enum DataType;
  if (!instruction.Is(Kind::kVector, VectorOp::kCast)) return nullptr;
  const Kernels& kernels = BestKernels();
  const DataType to = instruction.operands[0].type;
  const DataType from = instruction.operands[1].type;
  if (to == kFloat && from == kHalf) return kernels.half_to_float;
  if (to == kFloat && from == kBfloat16) return kernels.bfloat16_to_float;
  if (from != kFloat || static_cast<Rounding>(instruction.mode) > Rounding::kRint) {
    return nullptr;
  }
  if (to == kHalf) return kernels.float_to_half;
  return to == kBfloat16 ? kernels.float_to_bfloat16 : nullptr;
}

double Combine(Formula formula, double a, double b) {
  if (formula == Formula::kAdd) return a + b;
  if (formula == Formula::kAddRelu) return Apply<Formula::kAddRelu>(0.0, a, b);
  return formula == Formula::kSubRelu ? Apply<Formula::kSubRelu>(0.0, a, b) : a * b;
}

void ConvertRepeat(const Plan& plan, const Stage (&sources)[2], Stage& result) {
  const int width = plan.sweep.width;
  const DataType from = plan.TypeOf(1);
  const auto rounding = static_cast<Rounding>(plan.instruction.mode);
  double values[kMaxLanes];
  Widen(sources[0].bytes, from, width, values);
  if (plan.operation.sources == 2) {
    double others[kMaxLanes];
    Widen(sources[1].bytes, from, width, others);
    for (int i = 0; i < width; ++i)
      values[i] = Combine(plan.operation.formula, values[i], others[i]);
  }
  if (IsScaled(plan.op())) {
    const double scale = Widen(plan.instruction.scalar, DataType::kHalf);
    for (int i = 0; i < width; ++i) {
      values[i] *= scale;
      if (plan.op() == VectorOp::kAddDeqRelu) values[i] = Larger(values[i], 0.0);
    }
  } else if (plan.op() == VectorOp::kCast && from == plan.TypeOf(0) &&
             rounding != Rounding::kNone) {
    RoundToIntegers({values, values + width}, rounding);
  }
  Narrow({values, values + width}, plan.TypeOf(0), rounding, result.bytes);
}

uint64_t ExecuteConversion(const Run& run) {
  const Plan& plan = run.plan;
  const Converter converter = FindConverter(plan.instruction);
  const int groups = plan.sweep.width / kGroupLanes;
  int64_t repeat = 0;
  if (converter != nullptr && !plan.instruction.Has(kMasked)) {
    repeat = plan.sweep.repeats - 1;
    converter(run.AddressOf(0), run.AddressOf(1), repeat * groups);
  }
  Stage sources[2];
  Stage result;
  for (; repeat < plan.sweep.repeats; ++repeat) {
    for (int i = 0; i < plan.operation.sources; ++i) run.Load(i + 1, repeat, sources[i]);
    if (converter != nullptr) {
      converter(result.bytes, sources[0].bytes, groups);
    } else {
      ConvertRepeat(plan, sources, result);
    }
    run.Store(result, repeat);
  }
  return 0;
}

bool InspectCountedConversion(const Instruction& instruction, const Operation& /*operation*/,
                              Extents& extents) {
  if (FindConverter(instruction) == nullptr || !HasPlainOperands(instruction, 2) ||
      static_cast<Rounding>(instruction.mode) > Rounding::kOdd)
    return false;
  SetCountedExtents(instruction, 2, extents);
  return true;
}

bool ExecuteCountedConversion(const Instruction& instruction, const Operation& /*operation*/,
                              const Buffers& buffers) {
  const Converter converter = FindConverter(instruction);
  if (converter == nullptr || instruction.count % kGroupLanes != 0) return false;
  converter(AddressOf(instruction, buffers, 0), AddressOf(instruction, buffers, 1),
            instruction.count / kGroupLanes);
  return true;
}

bool CannotConvert(const Instruction& instruction, std::string& why) {
  return Refuse(why, "this chip does not have it from {} to {}", Name(instruction.operands[1].type),
                Name(instruction.operands[0].type));
}

bool CheckRounding(const Instruction& instruction, std::string& why) {
  constexpr std::string_view kNames[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                         "CAST_ROUND", "CAST_TRUNC", "CAST_ODD"};
  const DataType to = instruction.operands[0].type;
  const DataType from = instruction.operands[1].type;
  const EnumSet<Rounding> allowed = RoundingsOnA2(from, to);
  if (allowed.Has(static_cast<Rounding>(instruction.mode))) return true;
  if (allowed.empty()) return CannotConvert(instruction, why);
  std::string modes;
  for (size_t mode = 0; mode < std::size(kNames); ++mode) {
    if (!allowed.Has(static_cast<Rounding>(mode))) continue;
    modes.append(modes.empty() ? "" : ", ").append(kNames[mode]);
  }
  return Refuse(why, "the mode is {}; from {} to {}, this chip has only {}",
                kNames[instruction.mode], Name(from), Name(to), modes);
}

bool CheckWholeBytes(const Instruction& instruction, std::string& why) {
  if (instruction.operands[0].type != DataType::kInt4 &&
      instruction.operands[1].type != DataType::kInt4) {
    return true;
  }
  const auto splits = [](uint64_t mask) { return ((mask ^ mask >> 1) & 0x5555555555555555) != 0; };
  const bool by_mask = instruction.Has(kMasked) && instruction.count == 0;
  return !(by_mask ? std::ranges::any_of(instruction.mask, splits) : instruction.count % 2 != 0) ||
         Refuse(why, "its {} splits a byte of int4; elements must come in pairs",
                by_mask ? "mask" : "count");
}

bool CheckConversionStrictly(const Instruction& instruction, std::string& why) {
  using enum DataType;
  const DataType to = instruction.operands[0].type;
  const DataType from = instruction.operands[1].type;
  switch (static_cast<VectorOp>(instruction.op)) {
    case VectorOp::kCast:
      if (!CheckRounding(instruction, why) || !CheckWholeBytes(instruction, why)) return false;
      break;
    case VectorOp::kAddReluCast:
    case VectorOp::kSubReluCast:
      if (to != (from == kFloat ? kHalf : kInt8)) return CannotConvert(instruction, why);
      break;
    case VectorOp::kMulCast:
      if (from != kHalf || to == kHalf) return CannotConvert(instruction, why);
      break;
    default:
      break;
  }
  return CheckBlocksAreApart(instruction, why);
}

}  // namespace

extern const Family kConversion = {.prepare = PrepareConversion,
                                   .execute = ExecuteConversion,
                                   .inspect_counted = InspectCountedConversion,
                                   .execute_counted = ExecuteCountedConversion,
                                   .check_strictly = CheckConversionStrictly};

}  // namespace vnpu::compute
