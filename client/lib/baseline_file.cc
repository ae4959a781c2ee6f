#include "client/lib/baseline_file.h"

#include <fmt/core.h>

#include <utility>

#include "client/lib/environment.h"
#include "common/wire/baseline.h"
#include "common/wire/report_json.h"
#include "vnpu/error.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu {
namespace {

std::string BaselinePath() { return std::string(Variable("VNPU_BASELINE")); }

v1::Report ReadBaseline() {
  try {
    return BaselinePath().empty() ? v1::Report() : ReadReport(BaselinePath());
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("VNPU_BASELINE: {}", error.what()));
  }
}

}  // namespace

std::string CheckedBaselinePath() {
  ReadBaseline();
  return BaselinePath();
}

Report WithBaseline(v1::Report message) {
  if (!message.findings().empty()) AcceptKnown(ReadBaseline(), message);
  return Report(std::move(message));
}

}  // namespace vnpu
