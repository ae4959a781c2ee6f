#include "client/ascendc/host/verdict.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "client/lib/exec_inbox.h"
#include "client/lib/report_file.h"
#include "client/lib/terminal.h"

namespace vnpu::ascendc {
namespace {

std::atomic<ExitStatus> earned = kClean;
const pid_t kProcess = getpid();

// Registered as the library loads, so it runs after all of the program's own exit handlers.
void OverruleStatus(int /*status*/, void* /*argument*/) {
  if (earned == kClean || getpid() != kProcess) return;
  std::fflush(nullptr);
  _exit(earned);
}
[[maybe_unused]] const int kRegistered = on_exit(OverruleStatus, nullptr);

// This one runs before that, and before the libraries that we use are shut down.
std::atomic<void (*)()> last_step = nullptr;
[[maybe_unused]] const int kLastStepRegistered = std::atexit([] {
  if (last_step != nullptr) last_step.load()();
});

void Earn(ExitStatus status) {
  if (status > earned) earned = status;
}

Report& AllFindings() {
  static Report& report = *new Report;  // Exit handlers read it.
  return report;
}

// The program's own output comes first, as it was written first.
void PrintToStderr(const std::string& text) {
  std::fflush(stdout);
  std::fputs(text.c_str(), stderr);
}

}  // namespace

void AtVeryEnd(void (*step)()) { last_step = step; }

bool IsStream(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_other(path, ignored);
}

void AddToVerdict(const Report& report, const std::string& notes) {
  if (report.findings().empty()) return;
  if (report.HasErrors()) Earn(kErrorFound);
  const size_t known = AllFindings().findings().size();
  AllFindings().Merge(report);
  // Advice that is taken back, which has no fix, is news even if other advice takes its place.
  const bool retracts = std::ranges::any_of(report.findings(), [](const Finding& finding) {
    return finding.kind == "redundant-sync" && finding.fix.empty();
  });
  if (AllFindings().findings().size() == known && !retracts) return;
  PrintToStderr(report.Text(WantsColour(stderr)) + notes);
  // The host may well abort over wrong results before it exits.
  if (!IsStream(ReportPath())) WriteReportFile();
}

void WriteReportFile() {
  if (earned == kClean || !AllFindings().findings().empty()) SaveReport(AllFindings());
}

void AddToVerdict(const Problem& problem) {
  Earn(problem.status);
  PrintToStderr(problem.Text());
  if (problem.status != kClean) SendToExec(problem.Text());
}

}  // namespace vnpu::ascendc
