#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "server/record/recording_device.h"
#include "server/rpc/call.h"
#include "server/rpc/lease.h"
#include "server/rpc/server.h"
#include "server/rpc/strand.h"

namespace vnpu::rpc {

// What all devices of a server share.
struct ServerContext {
  enum class Level : uint8_t { kDebug, kInfo, kWarning };

  // An embedded server says nothing: the program's stderr is not ours.
  void Log(Level level, std::string_view device, std::string_view message) const;

  const ServerOptions options;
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

// Only this much of a nonce is compared.
inline constexpr size_t kMaxNonceBytes = 256;

std::string_view DeviceOfToken(std::string_view token);
std::string RandomName();

// `fallback` if the field is unset. Throws InvalidArgument if it is negative.
Duration DurationOf(bool is_set, const google::protobuf::Duration& value, Duration fallback,
                    std::string_view field);
// "1.5 s"
std::string Describe(Duration duration);

}  // namespace vnpu::rpc
