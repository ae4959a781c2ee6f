// The life of each kind of call on the completion queue.
//
// Every operation in flight owns its call, through its Tag, so a call lives exactly as long as gRPC
// or the router can still touch it.
#pragma once

#include <grpcpp/grpcpp.h>

#include <condition_variable>
#include <mutex>

#include "grpc/health/v1/health.grpc.pb.h"
#include "server/rpc/call.h"
#include "server/rpc/server.h"
#include "vnpu/v1/npu.grpc.pb.h"

namespace vnpu::rpc {

using Tag = std::function<void(bool ok)>;

template <typename OnDone>
void* NewTag(OnDone on_done) {
  return new Tag(std::move(on_done));
}

// Lets any method of a generated service be asked for by its number, with one type for all.
template <typename Generated>
class AnyMethodService : public Generated {
 public:
  using Generated::RequestAsyncUnary;
};

// What every call needs from the server.
struct Reception {
  // Not OK if the caller lacks the token, or thinks it is talking to an earlier server.
  grpc::Status Admit(const grpc::ServerContext& context) const;
  grpc::Status CheckSize(const Message& request) const;
  grpc::Status StatusOf(const std::optional<Error>& error) const;
  void AwaitNoCalls();

  const std::string token;
  const std::string incarnation;
  const int64_t max_message_bytes;
  ServerStats& stats;
  Router& router;
  AnyMethodService<v1::Npu::AsyncService> npu;
  AnyMethodService<grpc::health::v1::Health::AsyncService> health;
  std::unique_ptr<grpc::ServerCompletionQueue> queue;

  std::mutex mutex;
  std::condition_variable no_calls;
  int64_t calls = 0;
};

// Each has gRPC deliver the next call of its method, and then calls itself again.
void ExpectUnary(Reception& reception, const google::protobuf::MethodDescriptor& method);
void ExpectExecute(Reception& reception);
void ExpectHealthWatch(Reception& reception);

}  // namespace vnpu::rpc
