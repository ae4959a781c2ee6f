// The client's side of an Execute stream, when the link breaks at a chosen moment.
#include "client/lib/execute_stream.h"

#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "tests/client/cutting_proxy.h"
#include "vnpu/v1/npu.grpc.pb.h"

namespace vnpu {
namespace {

constexpr std::chrono::minutes kStreamPatience(2);  // Only a hang takes this long.

// Answers batch 1 without reading it, as a server does that had it from an earlier stream.
class HastyServer : public v1::Npu::Service {
 public:
  using Stream = grpc::ServerReaderWriter<v1::ExecuteResponse, v1::ExecuteRequest>;

  grpc::Status GetServerInfo(grpc::ServerContext* /*context*/,
                             const v1::GetServerInfoRequest* /*request*/,
                             v1::ServerInfo* /*info*/) override {
    return grpc::Status::OK;
  }

  grpc::Status Execute(grpc::ServerContext* /*context*/, Stream* stream) override {
    const bool is_first = ++streams == 1;
    v1::ExecuteResponse response;
    for (v1::ExecuteRequest request; stream->Read(&request);) {
      response.set_sequence(is_first ? 1 : request.sequence());
      if (is_first) may_answer.get_future().wait();
      stream->Write(response);
      if (!is_first) continue;
      may_end.get_future().wait();
      break;
    }
    return grpc::Status::OK;
  }

  std::atomic<int> streams = 0;
  std::promise<void> may_answer;
  std::promise<void> may_end;
};

TEST(ExecuteStream, ReconnectsWhenTheWriteOfAnAnsweredBatchFails) {
  HastyServer service;
  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  const auto server = builder.RegisterService(&service).BuildAndStart();
  CuttingProxy proxy("127.0.0.1:" + std::to_string(port), 1);
  Transport transport({.server = proxy.address(), .lease = kStreamPatience});
  const auto stream = ExecuteStream::Open(transport, "client");

  // Too large for the stream's window, so that its write is still under way when the link breaks.
  v1::ExecuteRequest large;
  large.mutable_packed()->resize(16 << 20);
  stream->Send(large);
  while (service.streams == 0) stream->Poll();
  stream->Poll();
  service.may_answer.set_value();
  stream->AwaitRoom();
  proxy.SetDown(true);
  service.may_end.set_value();
  while (proxy.refusals() == 0) std::this_thread::yield();
  proxy.SetDown(false);

  // Nothing is due to the client now, and yet it must notice.
  const auto deadline = std::chrono::steady_clock::now() + kStreamPatience;
  while (service.streams == 1 && std::chrono::steady_clock::now() < deadline) stream->Poll();
  ASSERT_EQ(service.streams, 2);
  v1::ExecuteRequest last;
  last.set_finish(true);
  stream->Send(last);
  EXPECT_EQ(stream->AwaitAnswer().sequence(), 2);
}

}  // namespace
}  // namespace vnpu
