#include "client/ascendc/host/reporter.h"

#include "client/ascendc/host/settings.h"
#include "client/ascendc/host/verdict.h"
#include "client/lib/exec_inbox.h"
#include "client/lib/report_file.h"

namespace vnpu::ascendc {

void Reporter::Switch(bool on) {
  const std::scoped_lock lock(mutex_);
  if (on && !was_on_) PrepareOutputs(RunSettings());
  was_on_ = was_on_ || on;
  on_ = on;
}

void Reporter::Add(const Report& report) {
  const std::scoped_lock lock(mutex_);
  if (!on_ || report.findings().empty()) return;
  findings_.Merge(report);
  // The process may well die before it closes the runtime.
  if (!IsStream(ReportPath())) SaveReport(findings_);
}

void Reporter::Add(const Problem& problem) {
  const std::scoped_lock lock(mutex_);
  if (!on_ || problem.status == kClean) return;
  failed_ = true;
  SendToExec(problem.Text());
}

void Reporter::Finish() {
  const std::scoped_lock lock(mutex_);
  // A report without findings must not vouch for a process that failed.
  if (was_on_ && (!failed_ || !findings_.findings().empty())) SaveReport(findings_);
}

}  // namespace vnpu::ascendc
