#pragma once

#include <grpcpp/grpcpp.h>

#include <condition_variable>
#include <mutex>

#include "grpc/health/v1/health.grpc.pb.h"
#include "server/service/call.h"
#include "server/service/stats.h"
#include "vnpu/v1/npu.grpc.pb.h"

namespace vnpu::rpc {

// Lets any method of a generated service be asked for by its number, with its request unparsed.
template <typename Generated>
class AnyMethodService : public Generated {
 public:
  using Generated::RequestAsyncBidiStreaming;
  using Generated::RequestAsyncServerStreaming;
  using Generated::RequestAsyncUnary;
};

// Access control, and what else every call needs from the server.
struct Reception {
  // Not OK if the caller lacks the token, or thinks it is talking to an earlier server.
  grpc::Status Admit(const grpc::ServerContext& context) const;
  // A parsed message can be many times its size, so that is checked first. Empties `bytes`.
  grpc::Status Parse(grpc::ByteBuffer& bytes, bool is_bulky, service::Message& request) const;
  grpc::Status StatusOf(const std::optional<Error>& error) const;
  void AwaitNoCalls();

  const std::string token;
  const std::string incarnation;
  const int64_t max_message_bytes;
  ServerStats& stats;
  service::Router& router;
  AnyMethodService<v1::Npu::AsyncService> npu;
  AnyMethodService<grpc::health::v1::Health::AsyncService> health;
  std::unique_ptr<grpc::ServerCompletionQueue> queue;

  std::mutex mutex;
  std::condition_variable no_calls;
  int64_t calls = 0;
};

}  // namespace vnpu::rpc
