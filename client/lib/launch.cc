#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

#include "client/lib/baseline_file.h"
#include "client/lib/device_link.h"
#include "client/lib/old_server.h"
#include "client/lib/stream_issuer.h"
#include "common/base/text.h"
#include "vnpu/device.h"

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

}  // namespace

Launch::Launch(std::shared_ptr<DeviceLink> link, uint32_t number, size_t threads,
               std::vector<Role> share)
    : link_(std::move(link)), number_(number), threads_(threads), share_(std::move(share)) {}

Core Launch::Attach(const Role& role) const {
  return Core(LimitToLevel(AttachIssuer(link_, number_, role), link_->transport().level()));
}

Report Launch::Run(const std::function<void(Core&)>& body) const {
  FirstFailure failure(*link_);
  std::atomic<size_t> next = 0;
  const auto play_clients = [&] {
    for (size_t i = next++; i < share_.size(); i = next++) {
      std::optional<Core> core;
      if (!failure.Guard([&] { core = Attach(share_[i]); })) return;
      // A failure must end the run before its client finishes, or the peers would see a deadlock.
      failure.Guard([&] { body(*core); });
      failure.Guard([&] { core->Finish(); });
    }
  };
  {
    std::vector<std::jthread> threads;
    failure.Guard([&] {
      while (threads.size() < threads_) threads.emplace_back(play_clients);
    });
  }
  failure.Rethrow();
  return AwaitReport();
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
