#include "server/device/exec/strict.h"

#include <fmt/core.h>

#include "common/isa/describe.h"
#include "common/isa/views.h"
#include "server/compute/strict.h"

namespace vnpu::device {
namespace {

[[gnu::cold]] void ReportBreach(Machine& machine, const Work& work, const compute::Breach& breach) {
  check::Diagnosis* found =
      machine.findings.Count(breach.kind, check::Severity::kError, {&work.stamp, 1});
  if (found == nullptr) return;
  found->message = fmt::format("{}: {}", Describe(work.instruction), breach.why);
  if (breach.kind != FindingKind::kOverlap) return;
  found->bytes = work.regions[0]->Locate({breach.shared.begin, breach.shared.end});
  found->message += fmt::format(" ({})", found->bytes->Describe());
}

void MarkPadding(CopyView copy, Storage& region, Range written) {
  const int64_t stride = copy.destination().stride;
  const int64_t padded = written.size() - (copy.pieces() - 1) * stride;
  for (int64_t piece = 0; piece < copy.pieces(); ++piece) {
    const int64_t start = written.begin + piece * stride;
    region.unspecified.Add({start, start + copy.pad_before()});
    region.unspecified.Add({start + copy.pad_before() + copy.piece_bytes(), start + padded});
  }
}

}  // namespace

[[gnu::noinline]] void CheckAgainstManual(Machine& machine, const Work& work) {
  if (const auto breach = compute::FindBreach(work.instruction, work.extents)) {
    ReportBreach(machine, work, *breach);
  }
}

[[gnu::noinline]] void CheckDataAgainstManual(Machine& machine, const Work& work,
                                              const compute::Buffers& buffers) {
  if (const auto breach = compute::FindBreachInData(work.instruction, buffers)) {
    ReportBreach(machine, work, *breach);
  }
}

[[gnu::noinline]] void MarkUnspecified(const Work& work) {
  const Instruction& in = work.instruction;
  if (work.RangeOf(0).empty()) return;
  if (in.kind == Kind::kCopy && CopyView(in).padding() != Padding::kNone) {
    MarkPadding(CopyView(in), *work.regions[0], work.RangeOf(0));
  } else if (in.kind == Kind::kVector && IsFullReduction(static_cast<VectorOp>(in.op)) &&
             work.regions[2] != nullptr) {
    work.regions[2]->unspecified.Add(work.RangeOf(2));
    work.regions[0]->unspecified.Remove(work.RangeOf(0));  // The result may lie in the scratch.
  }
}

}  // namespace vnpu::device
