// A generated stub with gRPC's default settings, which answers pings only every 5 s while idle.
#include <grpcpp/create_channel.h>
#include <gtest/gtest.h>

#include <thread>

#include "server/grpc/server.h"
#include "vnpu/v1/npu.grpc.pb.h"

namespace vnpu {
namespace {

TEST(StockStub, KeepsItsStreamWhileIdle) {
  unsetenv("http_proxy");
  unsetenv("https_proxy");
  const Server server({.listen = "127.0.0.1:0"});
  v1::Npu::Stub stub(grpc::CreateChannel(server.address(), grpc::InsecureChannelCredentials()));
  grpc::ClientContext attaching;
  v1::AttachResponse attached;
  ASSERT_TRUE(stub.Attach(&attaching, {}, &attached).ok());

  grpc::ClientContext executing;
  const auto stream = stub.Execute(&executing);
  v1::ExecuteRequest batch;
  batch.set_client(attached.client());
  batch.set_acknowledge(true);
  v1::ExecuteResponse response;
  ASSERT_TRUE(stream->Write(batch) && stream->Read(&response));
  std::this_thread::sleep_for(std::chrono::seconds(12));
  batch.set_finish(true);
  EXPECT_TRUE(stream->Write(batch) && stream->Read(&response));
  EXPECT_EQ(stream->Finish().error_message(), "");
}

}  // namespace
}  // namespace vnpu
