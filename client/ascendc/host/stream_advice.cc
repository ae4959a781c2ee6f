#include "client/ascendc/host/stream_advice.h"

#include <fmt/core.h>

#include <string>
#include <utility>

#include "common/base/text.h"

namespace vnpu::ascendc {
namespace {

bool IsByHost(const RacingAccess& side) { return side.timing.kind != Timing::Kind::kOnStream; }
bool IsWrite(const RacingAccess& side) { return check::Writes(side.access.mode); }

std::string SubjectOf(const RacingAccess& side) {
  if (IsByHost(side)) return "the host";
  if (side.task.kind == Task::Kind::kCopy) return "an asynchronous copy";
  if (side.task.kind == Task::Kind::kFill) return "an asynchronous memset";
  return side.task.kernel.empty() ? "a kernel" : "kernel " + Printable(side.task.kernel);
}

const char* VerbOf(const RacingAccess& side) {
  if (side.task.kind == Task::Kind::kFree) return "frees";
  return IsWrite(side) ? "writes" : "reads";
}

void AddAccessSite(const RacingAccess& side, std::string note, v1::Finding& finding) {
  v1::FindingSite& site = *finding.add_sites();
  site = side.access.kernel_site ? *side.access.kernel_site : side.task.call.Site();
  site.set_access(IsWrite(side) ? "write" : "read");
  site.set_note(std::move(note));
}

void AddLaunchSite(const RacingAccess& side, const char* which, v1::Finding& finding) {
  if (side.task.kind != Task::Kind::kLaunch) return;
  v1::FindingSite& site = *finding.add_sites() = side.task.call.Site();
  site.set_note(fmt::format("the {} launch is made here{}", which,
                            side.timing.stream == nullptr ? ", on the default stream" : ""));
}

}  // namespace

v1::Finding DescribeRace(const RacingAccess& first, const RacingAccess& second,
                         check::Range bytes) {
  v1::Finding finding;
  const std::string range = SetBytes(finding, second.access.allocation, bytes.begin, bytes.end);
  finding.set_message(fmt::format("{} {} {} while {}{} may still be {} it", SubjectOf(second),
                                  VerbOf(second), range, SubjectOf(first),
                                  IsByHost(second) ? "" : " on another stream",
                                  IsWrite(first) ? "writing" : "reading"));
  finding.set_hazard(!IsWrite(second) ? "read-after-write"
                     : IsWrite(first) ? "write-after-write"
                                      : "write-after-read");
  finding.set_launch(second.task.launch);
  const std::string& kernel = (second.task.kernel.empty() ? first : second).task.kernel;
  if (!kernel.empty()) finding.set_kernel(Printable(kernel));
  AddAccessSite(first, fmt::format("{} {} it here", SubjectOf(first), VerbOf(first)), finding);
  AddAccessSite(second, "", finding);
  AddLaunchSite(first, "earlier", finding);
  AddLaunchSite(second, "later", finding);
  finding.set_fix(IsByHost(second)
                      ? "first call aclrtSynchronizeStream on the earlier work's stream"
                      : "use one stream for both, or call aclrtRecordEvent on the earlier one's "
                        "and aclrtStreamWaitEvent on the later one's between them");
  return finding;
}

v1::Finding DescribeUnawaitedCopy(const Task& copy) {
  v1::Finding finding;
  const Task::Access& source = copy.accesses.front();
  finding.set_message(fmt::format(
      "the host never waits for this copy of {}, so it may use the result before it is there",
      SetBytes(finding, source.allocation, source.ranges[0].begin, source.ranges[0].end)));
  finding.set_hazard("read-after-write");
  finding.set_launch(copy.launch);
  *finding.add_sites() = copy.call.Site();
  finding.set_fix("call aclrtSynchronizeStream on the copy's stream before using the result");
  return finding;
}

}  // namespace vnpu::ascendc
