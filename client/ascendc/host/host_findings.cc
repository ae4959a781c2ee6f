#include "client/ascendc/host/host_findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "client/ascendc/host/settings.h"
#include "client/ascendc/support/source_line.h"
#include "client/lib/baseline_file.h"
#include "client/lib/sites.h"
#include "common/isa/names.h"
#include "common/wire/report.h"
#include "server/check/allow.h"

namespace vnpu::ascendc {
namespace {

bool IsAllowed(FindingKind kind, const v1::Finding& finding) {
  check::AllowList list;
  for (const std::string& rule : LaunchSettings().allow) list.Add(rule);
  return std::ranges::any_of(finding.sites(), [&](const v1::FindingSite& site) {
    return list.Allows(kind, {.file = site.file(), .line = site.line()});
  });
}

}  // namespace

HostCall HostCall::Here() {
  std::array<uintptr_t, 48> addresses;
  HostCall call;
  call.stack_.assign(addresses.begin(), addresses.begin() + CaptureStack(addresses));
  return call;
}

HostCall::HostCall(Line line) : file_(line.file), line_(line.number) {}

v1::FindingSite HostCall::Site() const {
  const std::vector<SourceFrame> frames = UserFramesAt(stack_);
  Where where(file_.c_str(), line_);
  CallStack stack;
  if (!frames.empty()) {
    where = Where(frames[0].line.file, frames[0].line.number);
    where.stack = &stack;
    stack.function = frames[0].function;
    for (const SourceFrame& caller : frames | std::views::drop(1)) {
      stack.callers.push_back({caller.function, caller.line.file, caller.line.number});
    }
  }
  v1::FindingSite site;
  FillSite(where, site);
  return site;
}

void HostFindings::Add(FindingKind kind, bool is_error, v1::Finding finding) {
  finding.set_kind(std::string(Name(kind)));
  finding.set_severity(is_error && !IsAllowed(kind, finding) ? "error" : "warning");
  finding.set_count(1);
  v1::Report one;
  *one.add_findings() = std::move(finding);
  MergeReport(report_, one);
}

Report HostFindings::Take() { return WithBaseline(std::exchange(report_, {})); }

std::string SetBytes(v1::Finding& finding, uint32_t allocation, int64_t begin, int64_t end) {
  v1::MemoryRange& bytes = *finding.mutable_bytes();
  bytes.set_name(fmt::format("gm#{}", allocation));
  bytes.set_memory(v1::GM);
  bytes.set_allocation(allocation);
  bytes.set_begin(begin);
  bytes.set_end(end);
  finding.set_range(fmt::format("{}[{}:{})", bytes.name(), begin, end));
  return finding.range();
}

}  // namespace vnpu::ascendc
