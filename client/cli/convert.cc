#include "client/cli/convert.h"

#include <cstdio>

#include "client/cli/output.h"
#include "client/lib/exit_status.h"
#include "common/wire/baseline.h"
#include "common/wire/report.h"
#include "common/wire/report_json.h"
#include "common/wire/sarif.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu::cli {
namespace {

v1::Report ReadAll(const std::vector<std::string>& paths) {
  v1::Report all;
  for (const std::string& path : paths) {
    MergeReport(all, ReadReport(path == "-" ? "/dev/stdin" : path));
  }
  return all;
}

}  // namespace

int PrintBaseline(const std::vector<std::string>& reports) {
  const v1::Report all = ReadAll(reports);
  Print(ToBaseline(all));
  if (all.stopped()) {
    std::fputs("vnpu: note: a launch was stopped, and will fail in spite of the baseline\n",
               stderr);
  }
  if (all.omitted_findings() > 0) {
    std::fputs(
        "vnpu: note: findings past --max-findings are in no report, and so not in the baseline\n",
        stderr);
  }
  return kClean;
}

int PrintSarif(const std::vector<std::string>& reports, const std::string& version) {
  Print(ToSarif(ReadAll(reports), version));
  return kClean;
}

}  // namespace vnpu::cli
