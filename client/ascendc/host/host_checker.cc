#include "client/ascendc/host/host_checker.h"

#include <boost/algorithm/string/predicate.hpp>
#include <utility>

#include "client/ascendc/host/settings.h"
#include "client/ascendc/support/address_space.h"
#include "client/lib/leak_check.h"

namespace vnpu::ascendc {

HostChecker::HostChecker() {
  LaunchOptions settings = LaunchSettings();
  if (TakeLeakCheck(settings)) leaks_.emplace(findings_);
}

void HostChecker::Add(Task task, Timing timing) {
  task.launch = launches_;
  if (leaks_ && task.kind != Task::Kind::kFree) leaks_->Add(task);
  order_.Add(std::move(task), timing);
}

void HostChecker::Allocated(const Tensor& allocation, int64_t asked_bytes) {
  if (leaks_) leaks_->Allocated(allocation.allocation, asked_bytes, HostCall::Here());
}

void HostChecker::Freed(const Tensor& allocation, Timing timing) {
  Task task{Task::Kind::kFree, HostCall::Here()};
  task.Add(allocation, check::Mode::kWrite);
  Add(std::move(task), timing);
  if (leaks_) leaks_->Freed(allocation.allocation);
}

void HostChecker::Copied(const std::optional<Tensor>& to, const std::optional<Tensor>& from,
                         const void* to_address, Timing timing) {
  Task task{Task::Kind::kCopy, HostCall::Here()};
  if (from) task.Add(*from, check::Mode::kRead);
  if (to) task.Add(*to, check::Mode::kWrite);
  if (from && !to) task.host_destination = to_address;
  Add(std::move(task), timing);
}

void HostChecker::Filled(const Tensor& bytes, Timing timing) {
  Task task{Task::Kind::kFill, HostCall::Here()};
  task.Add(bytes, check::Mode::kWrite);
  Add(std::move(task), timing);
}

void HostChecker::Launched(const KernelContext& names, Line line, const Report& report,
                           Timing timing) {
  ++launches_;
  const v1::Report& message = report.message();
  Task task{Task::Kind::kLaunch, HostCall(line), names.kernel()};
  task.Add(message.footprint());
  Add(std::move(task), timing);
  if (!leaks_) return;
  if (message.stopped() || !message.has_footprint() || message.footprint().truncated()) {
    leaks_->AssumeAllUsed();
  }
  for (const KernelContext::Buffer& parameter : names.buffers()) {
    const int64_t end = parameter.begin + kSystemWorkspaceBytes;
    if (end <= parameter.end && boost::icontains(parameter.name, "workspace")) {
      leaks_->AssumeUsed(parameter.allocation, end);
    }
  }
}

}  // namespace vnpu::ascendc
