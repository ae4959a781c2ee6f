#include "client/lib/baseline_file.h"

#include <fmt/core.h>

#include <utility>

#include "client/lib/environment.h"
#include "common/base/text.h"
#include "common/isa/names.h"
#include "common/wire/baseline.h"
#include "common/wire/report_json.h"
#include "vnpu/error.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu {
namespace {

std::string BaselinePath() { return std::string(Variable("VNPU_BASELINE")); }

v1::Report ReadBaseline() {
  try {
    if (BaselinePath().empty()) return {};
    v1::Report baseline = ReadReport(BaselinePath());
    for (int i = 0; i < baseline.findings_size(); ++i) {
      v1::Finding& entry = *baseline.mutable_findings(i);
      const auto kind = Parse<FindingKind>(entry.kind());
      if (!kind) {
        throw InvalidArgument(fmt::format("entry {} of {} has the kind '{}'; the kinds are {}",
                                          i + 1, Printable(BaselinePath()), Printable(entry.kind()),
                                          AllNames<FindingKind>()));
      }
      entry.set_kind(std::string(Name(*kind)));
    }
    return baseline;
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
