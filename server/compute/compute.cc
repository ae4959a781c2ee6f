#include "server/compute/compute.h"

#include <algorithm>

#include "server/compute/copy.h"
#include "server/compute/operations.h"
#include "vnpu/detail/vector_op.h"

namespace vnpu::compute {
namespace {

// Sorts the ranges from `first` on, and merges those that touch.
void Coalesce(std::vector<Range>& ranges, size_t first) {
  const std::span<Range> added = std::span(ranges).subspan(first);
  if (added.empty()) return;
  if (!std::ranges::is_sorted(added, {}, &Range::begin)) {
    std::ranges::sort(added, {}, &Range::begin);
  }
  size_t last = 0;
  for (const Range range : added) {
    if (range.begin <= added[last].end) {
      added[last].end = std::max(added[last].end, range.end);
    } else {
      added[++last] = range;
    }
  }
  ranges.resize(first + last + 1);
}

}  // namespace

bool ReadsRegisters(const Instruction& in) {
  const bool selects = in.Is(Kind::kVector, VectorOp::kSelect) &&
                       (in.operands[1].memory == Memory::kNone ||
                        static_cast<Selection>(in.mode) == Selection::kRegisterScalar);
  return selects || in.Is(Kind::kVector, VectorOp::kGetCmpMask) ||
         in.Is(Kind::kVector, VectorOp::kReadRegister);
}

bool WritesRegisters(const Instruction& in) {
  if (in.kind != Kind::kVector) return false;
  switch (static_cast<VectorOp>(in.op)) {
    case VectorOp::kCompare:
    case VectorOp::kCompares:
      return in.operands[0].memory == Memory::kNone;
    case VectorOp::kReduceSum:
    case VectorOp::kReduceMax:
    case VectorOp::kReduceMin:
    case VectorOp::kWholeReduceMax:
    case VectorOp::kWholeReduceMin:
    case VectorOp::kSetCmpMask:
    case VectorOp::kMrgSort:
    case VectorOp::kAccumulate:
      return true;
    default:
      return false;
  }
}

bool Inspect(const Instruction& instruction, Extents& extents, std::string& why) {
  if (instruction.kind == Kind::kCopy) return InspectCopy(instruction, extents, why);
  return InspectOperation(instruction, extents, why);
}

void Trace(const Instruction& instruction, int operand, const Buffers& buffers,
           std::vector<Range>& ranges) {
  const size_t first = ranges.size();
  if (instruction.kind == Kind::kCopy) {
    TraceCopy(instruction, operand, ranges);
  } else {
    TraceOperation(instruction, operand, buffers, ranges);
  }
  Coalesce(ranges, first);
}

uint64_t Execute(const Instruction& instruction, const Buffers& buffers, Registers& registers) {
  if (instruction.kind != Kind::kCopy) return ExecuteOperation(instruction, buffers, registers);
  ExecuteCopy(instruction, buffers);
  return 0;
}

}  // namespace vnpu::compute
