// Workloads on generated stubs: vnpu's unary calls, and the clients of the bare relay.
#include <absl/synchronization/mutex.h>
#include <grpcpp/create_channel.h>

#include <cstdio>
#include <deque>

#include "relay.grpc.pb.h"
#include "tests/bench/workloads.h"
#include "vnpu/v1/npu.grpc.pb.h"

namespace vnpu::bench {
namespace {

constexpr int kOperationsInABatch = 1024;

// With the same savings as vnpu's own client makes.
std::shared_ptr<grpc::Channel> Dial(const Job& job) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_CHANNELZ, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 4 << 20);
  return grpc::CreateCustomChannel(job.address, grpc::InsecureChannelCredentials(), arguments);
}

template <typename Stub, typename Request, typename Response>
Response Call(Stub& stub,
              grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
              const Request& request) {
  grpc::ClientContext context;
  Response response;
  const grpc::Status status = (stub.*method)(&context, request, &response);
  if (!status.ok()) Require(false, status.error_message());
  return response;
}

Signal SignalOf(const Job& job, bool set, bool wait) {
  Signal signal;
  signal.set_side(job.side);
  signal.set_set(set);
  signal.set_wait(wait);
  return signal;
}

class Exchange {
 public:
  explicit Exchange(const Job& job) : stub_(Dial(job)), stream_(stub_.Exchange(&context_)) {}
  ~Exchange() { context_.TryCancel(); }

  void Trade(const Signal& signal) {
    if (!stream_->Write(signal) || !stream_->Read(&reply_)) Require(false, "the stream broke");
  }

 private:
  Relay::Stub stub_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<Signal, Empty>> stream_;
  Empty reply_;
};

}  // namespace

void UnaryPingPong(const Job& job) {
  using Stub = v1::Npu::Stub;
  Stub stub(Dial(job));
  v1::AttachRequest attach;
  attach.set_core(job.side);
  v1::SlotRequest request;
  request.set_client(Call(stub, &Stub::Attach, attach).client());
  const auto call = [&](auto method, int block_idx) {
    request.set_block_idx(block_idx);
    request.set_sequence(request.sequence() + 1);
    Call(stub, method, request);
  };
  if (job.side == 1) call(&Stub::IBWait, 0);
  TimeRounds(job, 2, [&] {
    call(&Stub::IBSet, job.side);
    call(&Stub::IBWait, 1 - job.side);
  });
  if (job.side == 0) call(&Stub::IBSet, 0);
  v1::FinishRequest finish;
  finish.set_client(request.client());
  Call(stub, &Stub::Finish, finish);
}

void ParkCalls(const Job& job) {
  using Stub = v1::Npu::Stub;
  struct Parked {
    grpc::ClientContext context;
    v1::Done done;
    grpc::Status status;
  };
  Stub stub(Dial(job));
  grpc::CompletionQueue queue;
  std::deque<Parked> calls(job.size);
  v1::FlagRequest request;
  request.set_event(v1::MTE2_V);
  request.mutable_timeout()->set_seconds(3600);
  for (Parked& call : calls) {
    stub.AsyncWaitFlag(&call.context, request, &queue)->Finish(&call.done, &call.status, &call);
  }
  while (std::cmp_less(Call(stub, &Stub::GetState, v1::DeviceRequest()).parked_calls(), job.size)) {
  }
  std::puts("parked");
  std::fflush(stdout);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  Require(false, "a parked call ended: " + static_cast<Parked*>(tag)->status.error_message());
}

void BareStreamPingPong(const Job& job) {
  Exchange exchange(job);
  const Signal both = SignalOf(job, true, true);
  if (job.side == 1) exchange.Trade(SignalOf(job, false, true));
  TimeRounds(job, 2, [&] { exchange.Trade(both); });
  if (job.side == 0) exchange.Trade(SignalOf(job, true, false));
}

void BareUnaryPingPong(const Job& job) {
  Relay::Stub stub(Dial(job));
  const Signal set = SignalOf(job, true, false);
  const Signal wait = SignalOf(job, false, true);
  if (job.side == 1) Call(stub, &Relay::Stub::Unary, wait);
  TimeRounds(job, 2, [&] {
    Call(stub, &Relay::Stub::Unary, set);
    Call(stub, &Relay::Stub::Unary, wait);
  });
  if (job.side == 0) Call(stub, &Relay::Stub::Unary, set);
}

void BareRoundTrips(const Job& job) {
  Exchange exchange(job);
  const Signal nothing = SignalOf(job, false, false);
  TimeRounds(job, 1, [&] { exchange.Trade(nothing); });
}

void BareBatches(const Job& job) {
  Relay::Stub stub(Dial(job));
  Call(stub, &Relay::Stub::Unary, SignalOf(job, false, false));
  const int64_t batches = job.count / kOperationsInABatch;
  Time(batches * kOperationsInABatch, [&] {
    grpc::ClientContext context;
    Empty reply;
    const auto stream = stub.Drop(&context, &reply);
    Batch batch;  // Clearing it keeps its nested messages for the next round.
    for (int64_t sent = 0; sent < batches; ++sent) {
      batch.Clear();
      for (int i = 0; i < kOperationsInABatch; ++i) {
        // As in the stream that it is compared with, one in three touches memory.
        Batch::Operation& operation = *batch.add_operations();
        operation.set_kind(1 + i % 12);
        operation.set_id(i / 12 % 2);
        operation.set_address(i % 3 == 0 ? 256 * i : 0);
        operation.set_length(i % 3 == 0 ? 256 : 0);
      }
      stream->Write(batch);
    }
    stream->WritesDone();
    Require(stream->Finish().ok(), "the stream broke");
  });
}

}  // namespace vnpu::bench
