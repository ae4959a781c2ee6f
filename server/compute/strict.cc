#include "server/compute/strict.h"

#include "common/isa/names.h"
#include "common/isa/table.h"
#include "common/isa/views.h"
#include "server/compute/family.h"
#include "server/compute/operations.h"
#include "server/compute/overlap.h"

namespace vnpu::compute {
namespace {

bool HasDocumentedType(const Row& row, const Instruction& instruction, std::string& why) {
  if (row.types.operand < 0) return true;
  const DataType type = instruction.operands[row.types.operand].type;
  return row.types.documented.Has(type) ||
         Refuse(why, "this chip does not have it for {}, only for {}", Name(type),
                NamesIn(row.types.documented));
}

// The full reductions loop over their repeats, and the others count them in 8 bits.
bool RepeatFits(const Instruction& instruction, std::string& why) {
  const auto op = static_cast<VectorOp>(instruction.op);
  return !instruction.Has(kMasked) || instruction.count > 0 || IsFullReduction(op) ||
         op == VectorOp::kGatherMask || instruction.repeat <= UINT8_MAX ||
         Refuse(why, "repeat is {}; it must be at most {}", instruction.repeat, UINT8_MAX);
}

[[gnu::noinline]] std::optional<Breach> PlanAndFindOverlap(const Instruction& instruction,
                                                           Sharing sharing) {
  std::string why;
  Plan plan(instruction, OperationOf(instruction), why);
  return plan.operation.family->prepare(plan) ? FindOverlap(plan, sharing) : std::nullopt;
}

// False for nearly every instruction, without the cost of planning it.
bool MayOverlap(const Row& row, const Instruction& instruction, const Extents& extents) {
  const Operand& to = instruction.operands[0];
  for (int i = 1; i < kMaxOperands; ++i) {
    const Operand& from = instruction.operands[i];
    const bool coincide = row.has_lanes && !instruction.Has(kMasked) && from.offset == to.offset &&
                          from.type == to.type && instruction.count > 0;
    if (!coincide && extents[i].begin < extents[0].end && extents[0].begin < extents[i].end) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<Breach> FindBreach(const Instruction& instruction, const Extents& extents) {
  const Row& row = *FindRow(instruction);
  const auto family_allows = OperationOf(instruction).family->check_strictly;
  std::string why;
  if (!HasDocumentedType(row, instruction, why) ||
      (row.has_lanes && !RepeatFits(instruction, why)) ||
      (family_allows != nullptr && !family_allows(instruction, why))) {
    return Breach{FindingKind::kBadArgument, std::move(why)};
  }
  if (row.operands.sharing == Sharing::kAny || !MayOverlap(row, instruction, extents)) return {};
  return PlanAndFindOverlap(instruction, row.operands.sharing);
}

std::optional<Breach> FindBreachInData(const Instruction& instruction, const Buffers& buffers) {
  std::string why;
  Plan plan(instruction, OperationOf(instruction), why);
  const Family& family = *plan.operation.family;
  if (family.check_data == nullptr || !family.prepare(plan)) return {};
  return family.check_data(plan, buffers);
}

}  // namespace vnpu::compute
