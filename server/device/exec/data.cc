#include "server/device/exec/data.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/isa/describe.h"
#include "common/isa/views.h"
#include "server/device/exec/legality.h"
#include "server/device/exec/operands.h"
#include "server/device/exec/scratch.h"
#include "server/device/exec/strict.h"

namespace vnpu::device {
namespace {

using check::Mode;

// An instruction costs one unit of the budget, and one more for this many bytes or small steps.
constexpr int64_t kBytesPerUnit = 1024;
constexpr int64_t kStepsPerUnit = 8;
// With strides of 0, a cube instruction can do much work on few bytes.
constexpr int64_t kUnitsPerCubeInstruction = 64;

Mode WriteModeOf(const Work& work) {
  if (work.instruction.kind == Kind::kAccess) return Mode::kPretendedWrite;
  return work.extents[0].atomic ? Mode::kAtomic : Mode::kWrite;
}

// A load of whole fractals also moves the padding of a matrix, which nothing need have written.
void ExcusePadding(const Work& work) {
  Storage* source = work.regions[1];
  if (source == nullptr || source->memory != Memory::L1) return;
  const std::vector<Range> ranges = FootprintOf(work, 1);
  const auto is_unwritten = [&](Range range) {
    return source->FirstUnwritten(range).size() == range.size();
  };
  if (std::ranges::all_of(ranges, is_unwritten)) return;
  for (const Range range : ranges) source->initialised.Add({range.begin, range.end});
}

bool PassesLimit(const Operand& tensor, Range range) {
  return range.end > tensor.limit && tensor.limit > 0 && tensor.memory != Memory::GM;
}

[[gnu::cold]] void ReportPastLimit(Machine& machine, const Work& work, int operand, Range range) {
  const Operand& tensor = work.instruction.operands[operand];
  if (check::Diagnosis* found = machine.findings.Count(FindingKind::kOutOfBounds,
                                                       check::Severity::kError, {&work.stamp, 1})) {
    found->bytes = work.regions[operand]->Locate(range);
    found->message =
        fmt::format("{} touches {}, but its tensor ends at byte {}", Describe(work.instruction),
                    found->bytes->Describe(), tensor.limit);
  }
}

// Bytes that depend on data, as a gather's do, are known only now.
[[gnu::noinline]] bool GathersInBounds(Machine& machine, Work& work) {
  for (int i = 0; i < kMaxOperands; ++i) {
    if (!work.extents[i].data_dependent) continue;
    for (const Range range : FootprintOf(work, i)) {
      if (range.begin < 0 || range.end > work.regions[i]->size()) {
        Fault fault = OutOfBounds(work, *work.regions[i], range);
        machine.Answer(work, {.error = ErrorCode::kAborted, .message = fault.message});
        machine.Raise(std::move(fault), work);
        return false;
      }
      if (PassesLimit(work.instruction.operands[i], range))
        ReportPastLimit(machine, work, i, range);
    }
  }
  if (IsStrict(machine)) CheckDataAgainstManual(machine, work, BuffersOf(work));
  return true;
}

[[gnu::noinline]] void TouchPieces(Machine& machine, const Work& work, int operand, Mode mode,
                                   const check::Viewpoint& view) {
  thread_local std::vector<compute::Range> pieces;  // Keeps its capacity.
  pieces.clear();
  compute::Trace(work.instruction, operand, BuffersOf(work), pieces);
  for (const auto [begin, end] : pieces) {
    const int64_t parts = machine.checker.Touch(*work.regions[operand], {begin, end}, mode, view);
    machine.budget -= 1 + parts / kStepsPerUnit;
  }
}

void TouchOperand(Machine& machine, const Work& work, int operand, Mode mode,
                  const check::Viewpoint& view) {
  Storage* region = work.regions[operand];
  if (region == nullptr) return;
  if (work.extents[operand].sparse) return TouchPieces(machine, work, operand, mode, view);
  const Range range = work.RangeOf(operand);
  const int64_t parts = machine.checker.Touch(*region, range, mode, view);
  machine.budget -= (parts * (kBytesPerUnit / kStepsPerUnit) + range.size()) / kBytesPerUnit;
}

// GM is left out, as an extent there may be mostly gaps.
int64_t LocalBytesOf(const Work& work) {
  int64_t bytes = 0;
#pragma GCC unroll kMaxOperands
  for (int i = 0; i < kMaxOperands; ++i) {
    if (work.instruction.operands[i].memory != Memory::GM) bytes += work.RangeOf(i).size();
  }
  return bytes;
}

// Whether the checks or its caller need bytes or registers as they are just before or after it.
bool NeedsItsBytesNow(const Work& work) {
  return work.call.ticket != 0 || work.stamp.may_signal || work.depends_on_data() ||
         work.instruction.kind == Kind::kAccess;
}

}  // namespace

[[gnu::noinline]] void AwaitOperands(Machine& machine, const Work& work, bool is_deferred) {
  if (!is_deferred) machine.deferred.AwaitCore(work.stamp.core);
  for (int i = 0; i < kMaxOperands; ++i) {
    Storage* region = work.regions[i];
    const bool writes = work.extents[i].written;
    if (region == nullptr || region->memory != Memory::GM) continue;
    if (!writes && !region->shadow.may_have_writes()) continue;
    for (const Range range : FootprintOf(work, i)) {
      machine.deferred.AwaitGm(*region, range, writes, work.stamp.core);
    }
  }
}

void CheckTensorLimits(Machine& machine, const Work& work) {
#pragma GCC unroll kMaxOperands
  for (int i = 0; i < kMaxOperands; ++i) {
    if (PassesLimit(work.instruction.operands[i], work.RangeOf(i)) && work.regions[i] != nullptr &&
        !work.extents[i].data_dependent && !work.RangeOf(i).empty()) {
      ReportPastLimit(machine, work, i, work.RangeOf(i));
    }
  }
}

[[gnu::flatten]] void CompleteData(Machine& machine, Core& core, Work& work, const Clock& clock) {
  const Instruction& in = work.instruction;
  const check::Viewpoint view{work.stamp, clock, IsOrdered(machine, work)};
  const int64_t budget_before = machine.budget;
  const bool may_defer =
      machine.deferred.Wants(core.number, LocalBytesOf(work)) && !NeedsItsBytesNow(work);
  if (!machine.deferred.empty()) AwaitOperands(machine, work, may_defer);
  if (in.kind == Kind::kVector && work.depends_on_data() && !GathersInBounds(machine, work)) return;
  if (in.kind == Kind::kCube && machine.config.check_uninit) ExcusePadding(work);
  if (MayTouchScratch(core, work)) FollowScratch(machine, core, work);
  const Mode write_mode = WriteModeOf(work);
#pragma GCC unroll kMaxOperands
  for (int i = 0; i < kMaxOperands; ++i) {
    const compute::Extent& extent = work.extents[i];
    if (extent.read && !extent.atomic) {
      TouchOperand(machine, work, i, Mode::kRead, view);
    }
  }
#pragma GCC unroll kMaxOperands
  for (int i = 0; i < kMaxOperands; ++i) {
    if (work.extents[i].written) TouchOperand(machine, work, i, write_mode, view);
  }
  if (machine.config.check_uninit && in.Has(kSpoils)) MarkUnspecified(work);
  if (in.kind == Kind::kCube) machine.budget -= kUnitsPerCubeInstruction;
  if (in.kind == Kind::kCopy) machine.budget -= CopyView(in).pieces() / kStepsPerUnit;
  uint64_t value = 0;
  if (may_defer && !machine.checker.needs_written_bytes()) {
    machine.deferred.Add(work.stamp, in, BuffersOf(work),
                         (budget_before - machine.budget) * kBytesPerUnit, core.registers);
  } else if (in.kind != Kind::kAccess) {
    value = compute::Execute(in, BuffersOf(work), core.registers);
  }
  if (in.operands[0].memory == Memory::GM && in.kind != Kind::kAccess &&
      work.regions[0] != nullptr) {
    machine.WroteGm(*work.regions[0], work.RangeOf(0));
  }
  machine.checker.Conclude(core.recent);
  if (work.call.ticket != 0) machine.Answer(work, {.value = value});
}

}  // namespace vnpu::device
