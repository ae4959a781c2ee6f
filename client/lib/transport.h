#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "client/lib/embedded_server.h"
#include "client/lib/pacer.h"
#include "common/isa/level.h"
#include "vnpu/error.h"
#include "vnpu/options.h"

namespace google::protobuf {
class Duration;
class Message;
}  // namespace google::protobuf

namespace grpc {
class Channel;
class ClientContext;
class Status;
}  // namespace grpc

namespace vnpu {

// The channel to one run of one server, and what to do when it breaks. Any thread may use it.
class Transport {
 public:
  using Message = google::protobuf::Message;

  // A call that nobody waits for. Destroying it cancels it.
  class OpenCall {
   public:
    virtual ~OpenCall() = default;
    // Whether a broken link has ended it. Does not block.
    virtual bool IsBroken() = 0;
  };

  explicit Transport(const ConnectOptions& options);
  explicit Transport(std::unique_ptr<EmbeddedServer> server);

  // Calls a method of vnpu.v1.Npu, and again whenever a broken link heals within the lease.
  // Throws its status. Only an embedded server can be lent bytes.
  void Call(std::string_view method, const Message& request, Message& response,
            LentBytes lent = {});
  template <typename Response>
  Response Call(std::string_view method, const Message& request, LentBytes lent = {}) {
    Response response;
    Call(method, request, response, lent);
    return response;
  }
  // These two are for a server elsewhere. One try, for a call whose outcome does not matter.
  void Notify(std::string_view method, const Message& request, Duration timeout);
  std::unique_ptr<OpenCall> Open(std::string_view method, const Message& request);

  bool embedded() const { return server_ != nullptr; }
  EmbeddedServer& embedded_server() const { return *server_; }
  Duration lease() const { return options_.lease; }
  // How long a link may stay broken. A lease that never ends is no reason to wait for ever.
  Duration patience() const {
    return lease() > Duration::zero() ? lease() : ConnectOptions().lease;
  }
  // How much of GM one message may carry.
  int64_t chunk_bytes() const { return chunk_bytes_; }
  // The server's instruction level. It also tells which calls and settings the server has.
  int level() const { return level_; }
  // On one device. 0 if the server does not say.
  int64_t max_allocations() const { return max_allocations_; }
  Pacer& pacer() { return pacer_; }

  // For streams to a server elsewhere.
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  void Prepare(grpc::ClientContext& context) const;
  bool IsBrokenLink(const grpc::Status& status) const;
  Error ErrorOf(const grpc::Status& status) const;
  // Gives the server up, for all users of this transport.
  Error Lose();
  bool lost() const { return lost_; }

 private:
  grpc::Status Try(std::string_view method, const Message& request, Message& response,
                   std::optional<Duration> patience);
  // Waits for the server to answer, and returns the last status.
  grpc::Status Reach(Duration patience, Message& info);

  const ConnectOptions options_;
  const std::unique_ptr<EmbeddedServer> server_;
  std::shared_ptr<grpc::Channel> channel_;
  std::string incarnation_;
  int64_t chunk_bytes_ = 1 << 20;
  int64_t max_allocations_ = 0;
  int level_ = kInstructionLevel;
  std::atomic<bool> lost_ = false;
  Pacer pacer_;
};

// Throws InvalidArgument if it is negative.
void SetDuration(google::protobuf::Duration& field, Duration value);

}  // namespace vnpu
