#include "client/lib/leak_check.h"

#include <fmt/core.h>

#include <utility>

#include "client/lib/sites.h"
#include "common/base/text.h"
#include "common/isa/names.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu {

bool TakeLeakCheck(LaunchOptions& options) {
  const auto is_leak = [](const std::string& check) { return EqualIgnoringCase(check, "leak"); };
  return std::erase_if(options.checks, is_leak) > 0;
}

void UnusedAllocations::NoteLaunch(const Report& report) {
  const v1::Report& message = report.message();
  knows_all_ = knows_all_ && message.has_footprint() && !message.footprint().truncated();
  for (const v1::Footprint::Part& part : message.footprint().parts()) {
    used_.insert(part.allocation());
  }
}

Report UnusedAllocations::Judge(const Tensor& allocation, const std::string& name,
                                const Where& declared) const {
  if (!knows_all_ || used_.contains(allocation.allocation)) return {};
  v1::Report report;
  v1::Finding& finding = *report.add_findings();
  finding.set_kind(std::string(Name(FindingKind::kLeak)));
  finding.set_severity("warning");
  finding.set_count(1);
  finding.set_message(fmt::format("{} is allocated here and never used", name));
  finding.set_fix("remove the allocation");
  FillSite(declared, *finding.add_sites());
  return Report(std::move(report));
}

}  // namespace vnpu
