#include "client/cli/output.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "client/lib/exit_status.h"
#include "client/lib/report_file.h"
#include "client/lib/terminal.h"
#include "common/base/text.h"
#include "vnpu/error.h"

namespace vnpu::cli {
namespace {

std::string Summary(const Report& report, bool colour) {
  const std::vector<Finding> findings = report.findings();
  const size_t errors = std::ranges::count_if(findings, &Finding::is_error);
  const size_t warnings = findings.size() - errors;
  std::string text = findings.empty() ? "no findings" : "";
  if (errors > 0) text += Counted(errors, "error") + (warnings > 0 ? ", " : "");
  if (warnings > 0) text += Counted(warnings, "warning");
  if (colour) {
    text = fmt::format("\033[1;{}m{}\033[0m", errors > 0 ? 31 : warnings > 0 ? 33 : 32, text);
  }
  return text + (report.stopped() ? "; the launch was stopped" : "");
}

}  // namespace

void Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InvalidArgument(fmt::format("cannot write to stdout: {}", std::strerror(errno)));
  }
}

void CheckOutputsSpare(const std::string& input, std::vector<std::string> outputs) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(input, missing)) return;
  outputs.push_back(ReportPath());
  for (const std::string& output : outputs) {
    if (std::filesystem::equivalent(input, output, missing)) {
      throw InvalidArgument(
          fmt::format("{} is the input; give the output another name", Printable(output)));
    }
  }
}

int Publish(const Report& report, std::string_view subject, bool json) {
  const bool colour = WantsColour(stdout);
  Print(json ? JsonLines(report)
             : fmt::format("{}{}: {}\n", report.Text(colour), subject, Summary(report, colour)));
  SaveReport(report);
  return report.HasErrors() ? kErrorFound : kClean;
}

}  // namespace vnpu::cli
