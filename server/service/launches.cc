#include "server/service/launches.h"

#include <fmt/core.h>

#include "server/device/launch.h"

namespace vnpu::service {
namespace {

constexpr size_t kRememberedReports = 16;
constexpr size_t kMaxReasonBytes = 256;

// Of a call for a report. The run has then counted the ranks' own calls as parked.
bool IsCollective(const Call& call) {
  return !call.As<v1::LaunchRequest>().step().member().empty();
}

}  // namespace

Launches::Launches(DeviceContext& context, Sessions& sessions, Retries& retries,
                   const v1::LaunchSpec* permanent)
    : context_(context), sessions_(sessions), retries_(retries), permanent_(permanent != nullptr) {
  if (permanent_) Start(reopens_as_.emplace(*permanent));
}

v1::StartLaunchResponse Launches::Start(const v1::LaunchSpec& spec) {
  if (permanent_ && spec.has_roster()) {
    throw FailedPrecondition(fmt::format(
        "the launch of device '{}' is always open; create a device for one with a roster",
        context_.name));
  }
  const Duration timeout = DurationOf(spec.has_timeout(), spec.timeout(),
                                      context_.server.options.launch_timeout, "timeout");
  context_.device.CheckLaunch(spec);
  if (const device::Launch* last = context_.device.launch();
      last != nullptr && !reports_.contains(last->number())) {
    context_.device.Abort("another launch was started");
    PublishReport();
  }
  v1::StartLaunchResponse response = context_.device.StartLaunch(spec);
  ++context_.server.stats.launches_total;
  progress_ = instructions_ = 0;
  timed_out_ = false;
  // The permanent device is everyone's, so one caller's settings last for one launch.
  if (!permanent_) reopens_as_ = spec.has_roster() ? std::nullopt : std::optional(spec);
  if (spec.has_roster()) {
    no_progress_.emplace(*context_.strand, timeout, [this, timeout] {
      timed_out_ |= !context_.device.launch()->over();
      context_.device.TimeOut(Describe(timeout));
    });
  }
  return response;
}

void Launches::End(const CallPtr& call) {
  const uint32_t number = NumberOf(*call);
  const device::Launch& launch = *context_.device.launch();
  const bool ends_it = number == launch.number() && !launch.over();
  ReportWhenOver(call, number, ends_it || IsCollective(*call));
  if (ends_it) context_.device.End();
}

void Launches::AwaitReport(const CallPtr& call) {
  ReportWhenOver(call, NumberOf(*call), IsCollective(*call));
}

void Launches::Interrupt(const v1::InterruptLaunchRequest& request) {
  const device::Launch* launch = context_.device.launch();
  if (launch == nullptr) throw FailedPrecondition("the device has had no launch");
  if (request.launch() != 0 && request.launch() != launch->number()) return;
  timed_out_ |= !launch->over();
  const std::string reason = Printable(request.reason(), kMaxReasonBytes);
  context_.device.TimeOut(reason.starts_with(device::kInterrupted)
                              ? reason
                              : fmt::format("{} ({})", device::kInterrupted, reason));
}

Launches::News Launches::Follow() {
  const device::Launch* launch = context_.device.launch();
  if (launch == nullptr) return {};
  context_.server.stats.instructions_total += launch->instructions() - instructions_;
  instructions_ = launch->instructions();
  News news{.progressed = std::exchange(progress_, launch->progress()) != launch->progress(),
            .ended = context_.device.HasReport() && !reports_.contains(launch->number())};
  news.timed_out = news.ended && timed_out_;
  if (news.progressed && no_progress_) no_progress_->Renew();
  if (news.ended) PublishReport();
  if (news.ended && reopens_as_) Start(v1::LaunchSpec(*reopens_as_));
  return news;
}

void Launches::FailAll(const Error& error) {
  no_progress_.reset();
  for (const CallPtr& call : report_waiters_.Take()) call->Fail(error);
}

uint32_t Launches::NumberOf(const Call& call) {
  const device::Launch* launch = context_.device.launch();
  if (launch == nullptr) throw FailedPrecondition("the device has had no launch");
  const auto& request = call.As<v1::LaunchRequest>();
  const uint32_t latest =
      IsCollective(call) ? launch->number()
                         : retries_.LatestLaunch(call, request.step().number(), launch->number());
  return request.launch() == 0 ? latest : request.launch();
}

void Launches::ReportWhenOver(const CallPtr& call, uint32_t number, bool even_if_full) {
  const device::Launch* launch = context_.device.launch();
  if (const auto report = reports_.find(number); report != reports_.end()) {
    return call->Reply(report->second);
  }
  if (number != launch->number()) {
    throw NotFound(fmt::format("there is no report of launch {}; the latest launch is {}", number,
                               launch->number()));
  }
  report_waiters_.Add(call, even_if_full);
}

void Launches::PublishReport() {
  const device::Launch& launch = *context_.device.launch();
  no_progress_.reset();
  sessions_.Deliver();
  sessions_.EndAll(Aborted(launch.epitaph()));
  if (reports_.size() == kRememberedReports) reports_.erase(reports_.begin());
  const v1::Report& report = reports_[launch.number()] = context_.device.Report();
  context_.server.stats.findings_total += report.findings_size();
  context_.server.Log(
      LogLevel::kInfo, context_.name,
      fmt::format("launch {} ended with {} finding{}: {}", launch.number(), report.findings_size(),
                  report.findings_size() == 1 ? "" : "s", launch.epitaph()));
  for (const CallPtr& call : report_waiters_.Take()) call->Reply(report);
}

}  // namespace vnpu::service
