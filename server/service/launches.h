#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "server/service/context.h"
#include "server/service/parked_calls.h"
#include "server/service/retries.h"
#include "server/service/sessions.h"

namespace vnpu::service {

// A device's launches, one after another: it starts them, times them out and keeps their reports.
// Only for use on the device's strand. Methods throw the status of a call that they refuse.
class Launches {
 public:
  // With `permanent`, that open launch starts now, and again whenever another has ended.
  Launches(DeviceContext& context, Sessions& sessions, Retries& retries,
           const v1::LaunchSpec* permanent);

  v1::StartLaunchResponse Start(const v1::LaunchSpec& spec);
  void End(const CallPtr& call);
  void AwaitReport(const CallPtr& call);
  void Interrupt(const v1::InterruptLaunchRequest& request);

  struct News {
    bool progressed = false;
    bool ended = false;
    bool timed_out = false;  // It has ended by its timeout, or by an interrupt.
  };
  // Looks at the launch after the device has run, and sends its report if it is over.
  News Follow();
  // For a device that is going.
  void FailAll(const Error& error);

 private:
  uint32_t NumberOf(const Call& call);
  void ReportWhenOver(const CallPtr& call, uint32_t number, bool even_if_full);
  void PublishReport();

  DeviceContext& context_;
  Sessions& sessions_;
  Retries& retries_;
  const bool permanent_;
  std::map<uint32_t, v1::Report> reports_;  // The last few, by launch.

  // Of the latest launch.
  std::optional<v1::LaunchSpec> reopens_as_;
  std::optional<Lease> no_progress_;
  bool timed_out_ = false;
  uint64_t progress_ = 0;
  uint64_t instructions_ = 0;
  ParkedCalls report_waiters_{context_};
};

}  // namespace vnpu::service
