#include "server/compute/family.h"

#include "common/isa/names.h"

namespace vnpu::compute {
namespace {

// With strides of 0, only these bound an instruction's work. Both exceed what UB has room for.
constexpr int64_t kMaxMaskedRepeats = 4096;
constexpr int64_t kMaxWholeRepeats = 16384;

int WidthOf(DataType type) { return kRepeatBytes / SizeOf(type); }

bool CheckRepeat(const Plan& plan, int64_t most) {
  return plan.instruction.repeat <= most ||
         Refuse(plan.why, "repeat is {}; it must be at most {}", plan.instruction.repeat, most);
}

bool CheckTotal(const Plan& plan) {
  return plan.sweep.total() <= kMaxWholeRepeats ||
         Refuse(plan.why, "count is {}, which takes {} repeats; it must take at most {}",
                plan.instruction.count, plan.sweep.total(), kMaxWholeRepeats);
}

}  // namespace

bool Plan::CheckOperands(EnumSet<int> required, EnumSet<int> optional) const {
  for (int i = 0; i < kMaxOperands; ++i) {
    const Operand& operand = instruction.operands[i];
    if (!Has(i)) {
      if (required.Has(i)) return Refuse(why, "operand {} is missing; it must be in UB", i);
    } else if (!required.Has(i) && !optional.Has(i)) {
      return Refuse(why, "operand {} must be absent", i);
    } else if (operand.memory != Memory::UB) {
      return Refuse(why, "operand {} is in {}; it must be in UB", i, Name(operand.memory));
    } else if (operand.stride < 0 || operand.stride > UINT16_MAX) {
      return Refuse(why, "the stride of operand {} is {}; it must be from 0 to {}", i,
                    operand.stride, UINT16_MAX);
    }
  }
  return true;
}

bool Plan::CheckType(int operand, EnumSet<DataType> allowed) const {
  if (allowed.Has(TypeOf(operand))) return true;
  std::string names;
  for (const auto& [type, name] : Names<DataType>()) {
    if (allowed.Has(type)) names.append(names.empty() ? "" : ", ").append(name);
  }
  return Refuse(why, "operand {} has type {}; it must be one of {}", operand, Name(TypeOf(operand)),
                names.c_str());
}

bool Plan::CheckSameType(int operand, int model) const {
  return TypeOf(operand) == TypeOf(model) ||
         Refuse(why, "operand {} has type {}; it must be {}, like operand {}", operand,
                Name(TypeOf(operand)), Name(TypeOf(model)), model);
}

bool Plan::ChooseLanes(DataType type) {
  const int width = WidthOf(type);
  strided_ = instruction.Has(kMasked);
  if (strided_ && instruction.count == 0) {
    sweep = Sweep::Repeated(instruction.repeat, width, LaneSet(instruction.mask, width));
    return CheckRepeat(*this, kMaxMaskedRepeats);
  }
  sweep = Sweep::Counted(instruction.count, width);
  return !strided_ || CheckTotal(*this);
}

bool Plan::ChooseRows(DataType type) {
  if (instruction.count == 0) return ChooseWholeRepeats(WidthOf(type));
  in_rows_ = true;
  sweep = Sweep::Counted(instruction.count, WidthOf(type));
  sweep.rows = instruction.repeat;
  return CheckRepeat(*this, kMaxWholeRepeats) && CheckTotal(*this);
}

bool Plan::ChooseWholeRepeats(int width) {
  sweep = Sweep::Repeated(instruction.repeat, width, LaneSet::First(width));
  return CheckRepeat(*this, kMaxWholeRepeats);
}

Layout Plan::Strided(int operand) const {
  Layout layout = Layout::Packed(sweep, BitsOf(TypeOf(operand)));
  if (!strided_) return layout;
  const int64_t step = instruction.operands[operand].stride * kBlockBytes;
  layout.block_step = instruction.operands[operand].block_stride * kBlockBytes;
  layout.repeat_step = in_rows_ ? kRepeatBlocks * layout.block_step : step;
  layout.row_step = step;
  return layout;
}

void Plan::Read(int operand, const Layout& layout) {
  layouts[operand] = layout;
  layouts[operand].read = true;
}

void Plan::Write(int operand, const Layout& layout) {
  layouts[operand] = layout;
  layouts[operand].written = true;
}

}  // namespace vnpu::compute
