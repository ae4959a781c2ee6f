#include "client/ascendc/host/verdict.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "client/lib/report_file.h"
#include "client/lib/terminal.h"
#include "common/base/text.h"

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

bool IsStream(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_other(path, ignored);
}

void AddToVerdict(const Report& report) {
  if (report.findings().empty()) return;
  if (report.HasErrors()) Earn(kErrorFound);
  const size_t known = AllFindings().findings().size();
  AllFindings().Merge(report);
  // Advice that is taken back, which has no fix, is news even if other advice takes its place.
  const bool retracts = std::ranges::any_of(report.findings(), [](const Finding& finding) {
    return finding.kind == "redundant-sync" && finding.fix.empty();
  });
  if (AllFindings().findings().size() == known && !retracts) return;
  PrintToStderr(report.Text(WantsColour(stderr)));
  // The host may well abort over wrong results before it exits.
  if (!IsStream(ReportPath())) WriteReportFile();
}

void WriteReportFile() {
  if (earned == kClean || !AllFindings().findings().empty()) SaveReport(AllFindings());
}

void Complain(ExitStatus status, std::string_view message, const std::optional<Line>& line) {
  Earn(status);
  const std::string place =
      line ? fmt::format("{}:{}", Printable(line->file), line->number) : "vnpu";
  PrintToStderr(fmt::format("{}: {}: {}\n", place, status == kClean ? "warning" : "error",
                            PrintableLines(message)));
}

void Complain(const Error& error, const std::optional<Line>& line) {
  Complain(StatusFor(error.code()), error.what(), line);
}

void Quit(ExitStatus status, std::string_view message, const std::optional<Line>& line) {
  Complain(status, message, line);
  std::exit(status);
}

void Quit(const Error& error, const std::optional<Line>& line) {
  Quit(StatusFor(error.code()), error.what(), line);
}

}  // namespace vnpu::ascendc
