#include "server/compute/family.h"

#include <algorithm>
#include <cctype>

#include "common/isa/names.h"

namespace vnpu::compute {
namespace {

// With strides of 0, only these bound an instruction's work. Both exceed what UB has room for.
constexpr int64_t kMaxMaskedRepeats = 4096;
constexpr int64_t kMaxWholeRepeats = 16384;

// Likewise for footprints whose pieces lie on each other.
constexpr int64_t kMaxPieces = 1 << 20;
constexpr int64_t kMaxWrittenBytes = 16 << 20;

// "L1 or L0A"
std::string Places(const OperandRule& rule) {
  std::string text;
  for (const auto& [memory, name] : Names<Memory>()) {
    if (!rule.memories.Has(memory)) continue;
    if (!text.empty()) text += " or ";
    for (const char letter : name) text += static_cast<char>(std::toupper(letter));
  }
  return text;
}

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

bool Plan::CheckRow(const Row& row) const {
  for (int i = 0; i < kMaxOperands; ++i) {
    const Operand& operand = instruction.operands[i];
    const OperandRule& rule = row.operands.each[i];
    if (!Has(i)) {
      if (rule.optional) continue;
      return Refuse(why, "operand {} is missing; it must be in {}", i, Places(rule));
    }
    if (rule.memories.empty()) return CheckPresent(i, false);
    if (!rule.memories.Has(operand.memory)) {
      return Refuse(why, "operand {} is in {}; it must be in {}", i, Name(operand.memory),
                    Places(rule));
    }
    if (row.has_lanes && (operand.stride < 0 || operand.stride > UINT16_MAX)) {
      return Refuse(why, "the stride of operand {} is {}; it must be from 0 to {}", i,
                    operand.stride, UINT16_MAX);
    }
  }
  if (row.has_lanes && (instruction.count < 0 || instruction.count > kMaxLength)) {
    return Refuse(why, "count is {}; it must be from 0 to {}", instruction.count, kMaxLength);
  }
  for (const Field& field : row.fields()) {
    const int64_t value = GetArgument(instruction, field.first_bit, field.bits());
    if (const auto wrong = CheckArgument(field, value)) return Refuse(why, "{}", *wrong);
  }
  return row.types.operand < 0 ||
         CheckType(row.types.operand, row.types.on_a2 | row.types.elsewhere);
}

bool Plan::CheckPresent(int operand, bool wanted) const {
  if (Has(operand) == wanted) return true;
  return wanted ? Refuse(why, "operand {} is missing; it must be in UB", operand)
                : Refuse(why, "operand {} must be absent", operand);
}

bool Plan::CheckType(int operand, EnumSet<DataType> allowed) const {
  return allowed.Has(TypeOf(operand)) || Refuse(why, "operand {} has type {}; it must be one of {}",
                                                operand, Name(TypeOf(operand)), NamesIn(allowed));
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

void Plan::Read(int operand, const Footprint& footprint) {
  uses[operand].read = true;
  if (!footprint.empty()) uses[operand].footprints.push_back(footprint);
}

void Plan::Write(int operand, const Footprint& footprint) {
  uses[operand].written = true;
  if (!footprint.empty()) uses[operand].footprints.push_back(footprint);
}

bool Plan::CheckWork() const {
  for (int i = 0; i < kMaxOperands; ++i) {
    for (const Footprint& footprint : uses[i].footprints) {
      const int64_t pieces = footprint.pieces();
      // One that reaches this far is out of bounds, which is the better thing to say.
      if (MemoryOf(i) != Memory::GM && footprint.end() > kLargestLocalMemory) return true;
      if (pieces > kMaxPieces ||
          (uses[i].written && pieces > 1 && pieces * footprint.bytes > kMaxWrittenBytes)) {
        return Refuse(why, "operand {} has {} pieces of {} bytes, more than a core can hold", i,
                      pieces, footprint.bytes);
      }
    }
  }
  return true;
}

Extent Plan::ExtentOf(int operand) const {
  const int64_t offset = SafeOffset(instruction.operands[operand]);
  const Use& use = uses[operand];
  if (use.footprints.empty()) return layouts[operand].ExtentAt(offset);
  const auto& all = use.footprints;
  const int alignment = use.alignment != 0 ? use.alignment : AlignmentOf(MemoryOf(operand));
  return {.begin = offset + std::ranges::min(all, {}, &Footprint::start).start,
          .end = offset + std::ranges::max(all, {}, &Footprint::end).end(),
          .alignment = static_cast<int16_t>(alignment),
          .read = use.read,
          .written = use.written,
          .atomic = use.atomic,
          .sparse = all.size() > 1 || all[0].Merged().pieces() > 1 || use.data_dependent,
          .data_dependent = use.data_dependent};
}

void Plan::Trace(int operand, std::vector<Range>& ranges) const {
  const int64_t offset = instruction.operands[operand].offset;
  layouts[operand].Trace(offset, ranges);
  for (const Footprint& footprint : uses[operand].footprints) {
    AppendRanges(footprint, offset, ranges);
  }
}

bool Plan::touches_nothing() const {
  return sweep.total() == 0 &&
         std::ranges::all_of(uses, [](const Use& use) { return use.footprints.empty(); });
}

bool CheckBlocksAreApart(const Instruction& instruction, std::string& why) {
  const Operand& to = instruction.operands[0];
  if (!instruction.Has(kMasked) || to.block_stride != 0) return true;
  const int in_block = 8 * kBlockBytes / BitsOf(to.type);
  const bool one_block =
      instruction.count > 0
          ? instruction.count <= in_block
          : instruction.repeat == 0 ||
                LaneSet(instruction.mask, kRepeatBlocks * in_block).Next(in_block, true) ==
                    kMaxLanes;
  return one_block || Refuse(why, "the destination's block stride is 0, which is undefined");
}

}  // namespace vnpu::compute
