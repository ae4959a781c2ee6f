#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "server/record/recording_device.h"
#include "server/service/call.h"
#include "server/service/lease.h"
#include "server/service/options.h"
#include "server/service/stats.h"
#include "server/service/strand.h"
#include "server/service/tokens.h"

namespace vnpu::service {

// What all devices of a server share.
struct ServerContext {
  void Log(LogLevel level, std::string_view device, std::string_view message) const;

  const ServiceOptions options;
  ServerStats stats;
  Executor executor;
};

// What the parts of one served device share. Only for use on its strand.
class DeviceContext {
 public:
  // Counts a call as parked for as long as it lives.
  using Parking = std::unique_ptr<DeviceContext, void (*)(DeviceContext*)>;

  DeviceContext(ServerContext& server_context, std::string device_name, const v1::DeviceSpec& spec);

  // Throws ResourceExhausted at the limit.
  Parking Park();
  Parking ParkEvenIfFull();
  bool full() const { return parked_ >= server.options.limits.parked_calls; }
  std::string WhyFull() const;
  int64_t parked() const { return parked_; }

  // Has `task` run on the strand if the call is cancelled.
  void OnCancel(Call& call, Strand::Task task) const;

  // Tokens are "DEVICE/INSTANCE.SUFFIX", so a call needs nothing else to find its device, and one
  // from an earlier device of that name is never mistaken.
  std::string Token(std::string_view suffix) const;
  // Throws NotFound unless this device gave the token out.
  std::string_view SuffixOf(std::string_view token) const;

  ServerContext& server;
  const std::string name;
  record::RecordingDevice device;
  std::shared_ptr<Strand> strand;

 private:
  const std::string token_prefix_;
  int64_t parked_ = 0;
};

}  // namespace vnpu::service
