#include "client/lib/report_file.h"
#include "client/lib/baseline_file.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>
#include <vector>

#include "client/lib/environment.h"
#include "client/lib/exec_inbox.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "vnpu/error.h"

namespace vnpu {
namespace {

namespace fs = std::filesystem;

// Such as /dev/stdout, which may stand for a file that is not ours to replace.
bool IsStream(const std::string& path) {
  std::error_code missing;
  return fs::is_other(path, missing) || path.starts_with("/dev/std") ||
         path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

// Neither needs to exist yet.
bool AreOneFile(const std::string& first, const std::string& second) {
  std::error_code missing;
  const auto resolve = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, missing), missing);
  };
  return fs::equivalent(first, second, missing) ||
         (!resolve(first).empty() && resolve(first) == resolve(second));
}

void Discard(const std::string& path) {
  // Writing the new report will name whatever is wrong with the path.
  std::error_code ignored;
  if (path.empty() || IsStream(path) || !fs::is_regular_file(path, ignored)) return;
  if (fs::is_symlink(path, ignored) || !fs::remove(path, ignored))
    fs::resize_file(path, 0, ignored);
}

}  // namespace

std::string ReportPath() { return std::string(Variable("VNPU_REPORT")); }

void PrepareOutputs(const RunOptions& options) {
  std::vector<std::pair<const char*, std::string>> outputs = {{"recording", options.record_file},
                                                              {"page", options.html_file},
                                                              {"trace", options.trace_file},
                                                              {"report", ReportPath()}};
  std::erase_if(
      outputs, [](const auto& output) { return output.second.empty() || IsStream(output.second); });
  const std::string baseline = CheckedBaselinePath();
  for (auto first = outputs.begin(); first != outputs.end(); ++first) {
    if (!baseline.empty() && AreOneFile(baseline, first->second)) {
      throw InvalidArgument(fmt::format("{} is the baseline; give the {} another name",
                                        Printable(baseline), first->first));
    }
    for (auto second = first + 1; second != outputs.end(); ++second) {
      if (!AreOneFile(first->second, second->second)) continue;
      throw InvalidArgument(
          fmt::format("the {} and the {} would both be written to {}; give each its own file",
                      first->first, second->first, Printable(second->second)));
    }
  }
  Discard(ReportPath());
}

std::string JsonLines(const Report& report) {
  const std::string json = report.Json();
  return json.ends_with('\n') ? json : json + "\n";
}

void SaveReport(const Report& report) {
  SendToExec(report);
  const std::string path = ReportPath();
  if (path.empty()) return;
  try {
    WriteFile(path, JsonLines(report));
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("VNPU_REPORT: {}", error.what()));
  }
}

}  // namespace vnpu
