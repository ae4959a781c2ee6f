#include "vnpu/report.h"

#include <algorithm>

#include "common/wire/json.h"
#include "common/wire/report.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu {

Report::Report() : Report(v1::Report()) {}

Report::Report(v1::Report message) : message_(std::make_shared<v1::Report>(std::move(message))) {}

std::vector<Finding> Report::findings() const {
  std::vector<Finding> findings;
  for (const v1::Finding& message : message_->findings()) {
    Finding& finding = findings.emplace_back(Finding{.kind = message.kind(),
                                                     .is_error = message.severity() == "error",
                                                     .count = message.count(),
                                                     .message = message.message(),
                                                     .fix = message.fix()});
    for (const v1::FindingSite& site : message.sites()) {
      finding.sites.push_back(
          {site.file(), static_cast<int>(site.line()), site.core(), site.pipe()});
    }
  }
  return findings;
}

bool Report::Has(std::string_view kind) const {
  return std::ranges::any_of(message_->findings(),
                             [&](const v1::Finding& finding) { return finding.kind() == kind; });
}

bool Report::HasErrors() const {
  return std::ranges::any_of(message_->findings(), [](const v1::Finding& finding) {
    return finding.severity() == "error";
  });
}

bool Report::stopped() const { return message_->stopped(); }

void Report::Merge(const Report& other) {
  // A copy for each launch would make a long run quadratic, so only a shared message is copied.
  const std::shared_ptr<const v1::Report> added = other.message_;
  if (message_.use_count() > 1) *this = Report(*message_);
  MergeReport(const_cast<v1::Report&>(*message_), *added);
}

std::string Report::Text(bool colour) const { return ToText(*message_, colour); }

std::string Report::Json() const { return ToJson(*message_); }

}  // namespace vnpu
