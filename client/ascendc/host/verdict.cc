#include "client/ascendc/host/verdict.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>

#include "common/text.h"

namespace vnpu::ascendc {
namespace {

std::atomic<ExitStatus> earned = ExitStatus::kClean;
const pid_t kProcess = getpid();

// Registered as the library loads, so it runs after all of the program's own exit handlers.
void OverruleStatus(int /*status*/, void* /*argument*/) {
  if (earned == ExitStatus::kClean || getpid() != kProcess) return;
  std::fflush(nullptr);
  _exit(static_cast<int>(earned.load()));
}
[[maybe_unused]] const int kRegistered = on_exit(OverruleStatus, nullptr);

void Earn(ExitStatus status) {
  if (status > earned) earned = status;
}

Report& AllFindings() {
  static Report& report = *new Report;  // Exit handlers read it.
  return report;
}

ExitStatus StatusOf(const Error& error) {
  switch (error.code()) {
    case ErrorCode::kInvalidArgument:
      return ExitStatus::kBadInput;
    default:
      return ExitStatus::kNoServer;
  }
}

// The program's own output comes first, as it was written first.
void PrintToStderr(const std::string& text) {
  std::fflush(stdout);
  std::fputs(text.c_str(), stderr);
}

bool UseColour() {
  const char* refusal = std::getenv("NO_COLOR");
  return isatty(STDERR_FILENO) != 0 && (refusal == nullptr || *refusal == '\0');
}

}  // namespace

void AddToVerdict(const Report& report) {
  if (report.findings().empty()) return;
  if (report.HasErrors()) Earn(ExitStatus::kFinding);
  const size_t known = AllFindings().findings().size();
  AllFindings().Merge(report);
  // Advice that is taken back, which has no fix, is news even if other advice takes its place.
  const bool retracts = std::ranges::any_of(report.findings(), [](const Finding& finding) {
    return finding.kind == "redundant-sync" && finding.fix.empty();
  });
  if (AllFindings().findings().size() == known && !retracts) return;
  PrintToStderr(report.Text(UseColour()));
  // The host may well abort over wrong results before it exits.
  const char* path = std::getenv("VNPU_REPORT");
  std::error_code ignored;
  if (path != nullptr && !std::filesystem::is_other(path, ignored)) WriteReportFile();
}

void WriteReportFile() {
  const char* path = std::getenv("VNPU_REPORT");
  if (path == nullptr || *path == '\0') return;
  std::ofstream file(path);
  file << AllFindings().Json() << std::flush;
  if (!file) {
    throw InvalidArgument(
        fmt::format("VNPU_REPORT: cannot write '{}': {}", path, std::strerror(errno)));
  }
}

void Complain(ExitStatus status, std::string_view message, const std::optional<Line>& line) {
  Earn(status);
  const std::string place =
      line ? fmt::format("{}:{}", Printable(line->file), line->number) : "vnpu";
  PrintToStderr(fmt::format("{}: {}: {}\n", place,
                            status == ExitStatus::kClean ? "warning" : "error",
                            PrintableLines(message)));
}

void Complain(const Error& error, const std::optional<Line>& line) {
  Complain(StatusOf(error), error.what(), line);
}

void Quit(ExitStatus status, std::string_view message, const std::optional<Line>& line) {
  Complain(status, message, line);
  std::exit(static_cast<int>(status));
}

void Quit(const Error& error, const std::optional<Line>& line) {
  Quit(StatusOf(error), error.what(), line);
}

}  // namespace vnpu::ascendc
