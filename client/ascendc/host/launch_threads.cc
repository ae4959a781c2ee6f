#include "client/ascendc/host/launch_threads.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>

#include <chrono>
#include <future>
#include <utility>
#include <vector>

#include "client/ascendc/host/faults.h"
#include "client/ascendc/kernel/stale_state.h"
#include "client/ascendc/kernel/unchecked.h"
#include "client/ascendc/support/modules.h"
#include "client/lib/launch.h"
#include "common/base/text.h"

namespace vnpu::ascendc {
namespace {

constexpr std::chrono::milliseconds kWatchPeriod(100);
constexpr std::chrono::milliseconds kStopPeriod(10);
constexpr int kStopAttempts = 200;
constexpr size_t kNamedCores = 4;

}  // namespace

LaunchThreads::LaunchThreads(std::shared_ptr<KeptThreads> threads, Launch launch,
                             LaunchContext context, std::function<void()> kernel)
    : threads_(std::move(threads)),
      launch_(std::move(launch)),
      context_(std::move(context)),
      kernel_(std::move(kernel)) {}

LaunchResult LaunchThreads::Run(const std::function<bool()>& is_over) {
  threads_->Start([this] { RunAllCores(); });
  std::unique_lock lock(mutex_);
  while (!self_if_abandoned_ && !changed_.wait_for(lock, kWatchPeriod, [&] { return finished_; })) {
    lock.unlock();
    const bool over = is_over();
    lock.lock();
    if (over) StopCores(lock);
  }
  if (failure_) std::rethrow_exception(failure_);
  if (self_if_abandoned_) report_ = launch_.AwaitReport();
  return {report_, report_.Has("timeout") ? DescribeLastLines() : ""};
}

void LaunchThreads::RunAllCores() {
  Report report;
  std::exception_ptr failure;
  try {
    report = RunOn(*threads_, launch_, [&](Core& client) {
      KernelsHaveThreadLocals() ? RunCoreOnNewThread(client.issuer()) : RunCore(client.issuer());
    });
  } catch (...) {
    failure = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  report_ = report;
  failure_ = failure;
  finished_ = true;
  changed_.notify_all();
}

// Only a new thread has __BLOCK_LOCAL__ variables as they were initialised.
void LaunchThreads::RunCoreOnNewThread(Issuer& issuer) {
  std::async(std::launch::async, [&] { RunCore(issuer); }).get();
}

void LaunchThreads::RunCore(Issuer& issuer) {
  KernelCore core(issuer, context_);
  {
    const std::scoped_lock lock(mutex_);
    running_.insert(&core);
  }
  const absl::Cleanup leave = [&] {
    std::unique_lock lock(mutex_);
    // The host has gone on, and RunOn must not ask for the report a second time.
    changed_.wait(lock, [&] { return !self_if_abandoned_; });
    running_.erase(&core);
    if (core.was_stopped()) NoteLastLine(core);
  };
  core.Run([&] {
    kernel_();
    WarnOfStaleState(core);
    WarnOfUncheckedCode(core);
  });
}

void LaunchThreads::StopCores(std::unique_lock<std::mutex>& lock) {
  for (int attempt = 0; attempt < kStopAttempts && !running_.empty(); ++attempt) {
    for (KernelCore* core : running_) {
      core->RequestStop();
      SignalToStop(core->thread());
    }
    changed_.wait_for(lock, kStopPeriod);
  }
  for (const KernelCore* core : running_) NoteLastLine(*core);
  if (!running_.empty()) self_if_abandoned_ = shared_from_this();
}

void LaunchThreads::NoteLastLine(const KernelCore& core) {
  const Line line = core.LastLine();
  cores_by_last_line_[{line.file, line.number}].insert(core.number());
}

std::string LaunchThreads::DescribeLastLines() const {
  const Topology topology(context_.chip, context_.cores.type, context_.blocks);
  std::string notes;
  for (const auto& [line, cores] : cores_by_last_line_) {
    std::vector<std::string> names;
    for (const int core : cores) {
      if (names.size() < kNamedCores) names.push_back(topology.NameOf(core));
    }
    const size_t others = cores.size() - names.size();
    notes += fmt::format("{}:{}: note: the code of {}{} had got this far\n", Printable(line.first),
                         line.second, fmt::join(names, ", "),
                         others > 0 ? fmt::format(" and {} more", others) : "");
  }
  return notes;
}

}  // namespace vnpu::ascendc
