#include "server/device/exec/warnings.h"

#include <string>

#include "common/isa/warning.h"

namespace vnpu::device {
namespace {

bool AnyIsWritten(const GlobalMemory& gm) {
  bool written = false;
  for (const auto& [id, allocation] : gm.allocations()) {
    allocation->shadow.ForEach(
        {0, allocation->size()},
        [&](Range, const check::Shadow::History& history) { written |= history.written(); });
  }
  return written;
}

}  // namespace

void AddWarning(Machine& machine, Work& work) {
  machine.Answer(work, {});
  const Warning warning = WarningOf(work.instruction, machine.sites[work.stamp.site].note);
  const auto severity =
      OnlyWarns(warning.kind) ? check::Severity::kWarning : check::Severity::kError;
  check::Diagnosis* found = machine.findings.Count(warning.kind, severity, {&work.stamp, 1});
  if (found == nullptr) return;
  found->message = warning.message;
  found->fix = warning.fix;
  if (warning.void_if_gm_is_written) machine.void_if_gm_is_written.push_back(found);
}

void SettleWarnings(Machine& machine, bool stopped) {
  if (machine.void_if_gm_is_written.empty() || (!stopped && !AnyIsWritten(machine.gm))) return;
  for (check::Diagnosis* diagnosis : machine.void_if_gm_is_written) diagnosis->count = 0;
}

}  // namespace vnpu::device
