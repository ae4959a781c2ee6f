#include "server/device/exec/scratch.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/isa/arguments.h"
#include "common/isa/describe.h"
#include "common/isa/names.h"
#include "server/device/exec/operands.h"

namespace vnpu::device {
namespace {

using ScratchPart = TakenScratch::Part;

constexpr int64_t kReservedUbBytes = 8 << 10;

// AddDeqRelu needs only an int32 for each element.
Range ReservedUbOf(const Work& work) {
  const Instruction& in = work.instruction;
  const int64_t begin = work.regions[0]->size() - kReservedUbBytes;
  const bool needs_less = in.Is(Kind::kVector, VectorOp::kAddDeqRelu) && in.count > 0;
  return {begin, begin + std::min(needs_less ? 4 * in.count : kReservedUbBytes, kReservedUbBytes)};
}

// Empty unless `work` uses the reserved UB, or is a library call that was given no scratch space.
Range ScratchTakenBy(const Work& work) {
  if (work.regions[0] == nullptr) return {};
  if (UsesReservedUb(work.instruction)) return ReservedUbOf(work);
  if (!IsLibraryCall(work.instruction)) return {};
  const auto arguments = ArgumentsOf<LibraryArguments>(work.instruction);
  if (!arguments.scratch_is_taken) return {};
  const int64_t begin = arguments.scratch_block * LibraryArguments::kBlockBytes;
  return {begin, begin + arguments.scratch_bytes};
}

// What the scratch space of `work` will be once it has run. What an earlier call took stays its.
std::vector<ScratchPart> ScratchAfter(const Core& core, const Work& work) {
  const Range taken = ScratchTakenBy(work);
  if (taken.empty()) return {};
  TakenScratch after;
  const auto put = [&](const ScratchPart& part) {
    after.Remove(part.range);
    after.Add({&part, 1});
  };
  // The reserved UB is not written in the shadow memory, so only its lost values need remembering.
  if (IsLibraryCall(work.instruction)) put({taken, work.stamp});
  work.regions[0]->shadow.ForEach(taken, [&](Range range, const check::Shadow::History& history) {
    if (history.written()) {
      put({range, work.stamp, /*held_value=*/true, UsesReservedUb(work.instruction)});
    }
  });
  for (const ScratchPart& earlier : core.taken_scratch.parts()) {
    if (earlier.range.Overlaps(taken))
      put({earlier.range & taken, earlier.call, earlier.held_value, earlier.is_reserved});
  }
  return {after.parts().begin(), after.parts().end()};
}

void ReportLostValue(Machine& machine, const Work& read, const check::MemoryRange& bytes,
                     const ScratchPart& part) {
  const Stamp stamps[] = {read.stamp, part.call};
  check::Diagnosis* found =
      machine.findings.Count(FindingKind::kOverlap, check::Severity::kError, stamps);
  if (found == nullptr) return;
  found->bytes = bytes;
  found->message =
      fmt::format("{} reads {}, but a library call has overwritten what the kernel kept there",
                  Name(read.pipe()), bytes.Describe());
  found->sites[0].access = check::Mode::kRead;
  found->sites[1].access = check::Mode::kWrite;
  if (part.is_reserved) {
    found->sites[1].note = "this call keeps scratch data in the last 8 KiB of UB";
    return;
  }
  found->sites[1].note = "this call takes its scratch space from the UB that the TPipe has left";
  found->fix = "give the call a scratch tensor, or get these bytes from InitBuffer";
}

void CheckOperandsLeaveReservedUb(Machine& machine, const Work& work) {
  const Range reserved = ScratchTakenBy(work);
  for (int i = 0; i < kMaxOperands; ++i) {
    if (!work.RangeOf(i).Overlaps(reserved)) continue;
    const std::vector<Range> ranges = FootprintOf(work, i);
    const auto inside =
        std::ranges::find_if(ranges, [&](Range range) { return range.Overlaps(reserved); });
    if (inside == ranges.end()) continue;
    if (check::Diagnosis* found = machine.findings.Count(
            FindingKind::kOverlap, check::Severity::kError, {&work.stamp, 1})) {
      found->bytes = work.regions[i]->Locate(*inside & reserved);
      found->message =
          fmt::format("{}: operand {} has {}, in the last 8 KiB of UB, where it keeps scratch data",
                      Describe(work.instruction), i, found->bytes->Describe());
    }
    return;
  }
}

// Calls visit(range) for the ranges of an operand, if any of them may lie in scratch space.
template <typename Visit>
void ForEachRangeNearScratch(const Core& core, const Work& work, int operand, Visit visit) {
  const Storage* region = work.regions[operand];
  const auto is_near = [&](const ScratchPart& part) {
    return part.range.Overlaps(work.RangeOf(operand));
  };
  if (region == nullptr || region->memory != Memory::UB ||
      std::ranges::none_of(core.taken_scratch.parts(), is_near)) {
    return;
  }
  std::ranges::for_each(FootprintOf(work, operand), visit);
}

}  // namespace

[[gnu::noinline]] void FollowScratch(Machine& machine, Core& core, const Work& work) {
  if (UsesReservedUb(work.instruction)) CheckOperandsLeaveReservedUb(machine, work);
  for (int i = 0; i < kMaxOperands; ++i) {
    if (!work.extents[i].read) continue;
    ForEachRangeNearScratch(core, work, i, [&](Range range) {
      for (const ScratchPart& part : core.taken_scratch.parts()) {
        if (!part.held_value || !part.range.Overlaps(range)) continue;
        ReportLostValue(machine, work, work.regions[i]->Locate(part.range & range), part);
      }
    });
  }
  const std::vector<ScratchPart> taken = ScratchAfter(core, work);
  for (int i = 0; i < kMaxOperands; ++i) {
    if (!work.extents[i].written) continue;
    ForEachRangeNearScratch(core, work, i, [&](Range range) { core.taken_scratch.Remove(range); });
  }
  core.taken_scratch.Add(taken);
}

}  // namespace vnpu::device
