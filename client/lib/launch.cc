#include "client/lib/launch.h"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "client/lib/baseline_file.h"
#include "client/lib/device_link.h"
#include "client/lib/old_server.h"
#include "client/lib/stream_issuer.h"
#include "common/base/text.h"

namespace vnpu {
namespace {

Report ReportOf(DeviceLink& link, std::string_view method, uint32_t launch) {
  v1::LaunchRequest request;
  request.set_launch(launch);
  return WithBaseline(link.HostCall<v1::Report>(method, request));
}

// Keeps the first exception of several threads, and ends the run with it.
class FirstFailure {
 public:
  explicit FirstFailure(DeviceLink& link) : link_(link) {}

  // Returns false if `step` threw.
  template <typename Step>
  bool Guard(Step step) {
    try {
      step();
      return true;
    } catch (const Aborted&) {  // NOLINT(bugprone-empty-catch)
      // The report says why.
    } catch (const std::exception& error) {
      Keep(error.what());
    } catch (...) {
      Keep("a client threw an exception");
    }
    return false;
  }

  void Rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  void Keep(const std::string& reason) {
    std::call_once(once_, [&] {
      exception_ = std::current_exception();
      link_.Refuse(reason.empty() ? "a client failed" : reason);
    });
  }

  DeviceLink& link_;
  std::once_flag once_;
  std::exception_ptr exception_;
};

// Plays clients on up to `most_threads` threads, each of which takes the next when it is free. A
// thread starts one more as it takes its first. So all are soon there if clients wait for each
// other, but short clients are done before many threads have been woken.
class Players {
 public:
  // `play` gets a client's number, and returns false if its thread should take no more.
  Players(KeptThreads& threads, size_t most_threads, size_t clients, FirstFailure& failure,
          std::function<bool(size_t)> play)
      : threads_(threads),
        most_threads_(most_threads),
        clients_(clients),
        failure_(failure),
        play_(std::move(play)) {}

  void PlayAll() {
    StartThread(0);
    std::unique_lock lock(mutex_);
    none_left_.wait(lock, [&] { return playing_ == 0; });
  }

 private:
  void StartThread(size_t number) {
    if (number == most_threads_ || next_ >= clients_) return;
    Count(1);
    if (!failure_.Guard([&] { threads_.Start([this, number] { Play(number); }); })) Count(-1);
  }

  void Play(size_t number) {
    size_t client = next_++;
    StartThread(number + 1);
    while (client < clients_ && play_(client)) client = next_++;
    Count(-1);
  }

  void Count(int change) {
    const std::lock_guard lock(mutex_);
    playing_ += change;
    if (playing_ == 0) none_left_.notify_one();
  }

  KeptThreads& threads_;
  const size_t most_threads_;
  const size_t clients_;
  FirstFailure& failure_;
  const std::function<bool(size_t)> play_;
  std::atomic<size_t> next_ = 0;

  std::mutex mutex_;  // Guards the count.
  std::condition_variable none_left_;
  int playing_ = 0;
};

}  // namespace

Launch::Launch(std::shared_ptr<DeviceLink> link, uint32_t number, size_t threads,
               std::vector<Role> share)
    : link_(std::move(link)), number_(number), threads_(threads), share_(std::move(share)) {}

Core Launch::Attach(const Role& role) const {
  return Core(LimitToLevel(AttachIssuer(link_, number_, role), link_->transport().level()));
}

Report RunOn(KeptThreads& threads, const Launch& launch, const std::function<void(Core&)>& body) {
  FirstFailure failure(*launch.link_);
  Players(threads, launch.threads_, launch.share_.size(), failure, [&](size_t client) {
    std::optional<Core> core;
    if (!failure.Guard([&] { core = launch.Attach(launch.share_[client]); })) return false;
    // A failure must end the run before its client finishes, or the peers would see a deadlock.
    failure.Guard([&] { body(*core); });
    failure.Guard([&] { core->Finish(); });
    return true;
  }).PlayAll();
  failure.Rethrow();
  return launch.AwaitReport();
}

// The body's thread-local variables are the caller's affair, so its threads end with the launch.
Report Launch::Run(const std::function<void(Core&)>& body) const {
  KeptThreads threads;
  return RunOn(threads, *this, body);
}

Report Launch::AwaitReport() const { return ReportOf(*link_, "AwaitReport", number_); }

Report Launch::End() const { return ReportOf(*link_, "EndLaunch", number_); }

void Launch::Interrupt(const std::string& reason) const {
  const int level = link_->transport().level();
  if (level == kFirstInstructionLevel) ThrowServerTooOld("interrupting a launch", level, level + 1);
  v1::InterruptLaunchRequest request;
  request.set_device(link_->options().device);
  request.set_launch(number_);
  request.set_reason(Printable(reason, 256));
  link_->Call<v1::Done>("InterruptLaunch", request);
}

}  // namespace vnpu
