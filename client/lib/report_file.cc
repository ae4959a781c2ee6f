#include "client/lib/report_file.h"

#include <fmt/core.h>

#include "client/lib/environment.h"
#include "common/base/file.h"
#include "vnpu/error.h"

namespace vnpu {

std::string ReportPath() { return std::string(Variable("VNPU_REPORT")); }

std::string JsonLines(const Report& report) {
  const std::string json = report.Json();
  return json.ends_with('\n') ? json : json + "\n";
}

void SaveReport(const Report& report) {
  const std::string path = ReportPath();
  if (path.empty()) return;
  try {
    WriteFile(path, JsonLines(report));
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("VNPU_REPORT: {}", error.what()));
  }
}

}  // namespace vnpu
