// The bare relay. Like vnpu's server on a small machine, it is one thread on one completion queue.
#include <absl/synchronization/mutex.h>
#include <fmt/core.h>
#include <grpcpp/server_builder.h>

#include <cstdio>

#include "relay.grpc.pb.h"
#include "tests/bench/workloads.h"

namespace vnpu::bench {
namespace {

// A call with one operation in flight at a time, whose tag it is.
class Handler {
 public:
  virtual ~Handler() = default;
  virtual void Proceed(bool ok) = 0;
  virtual void Answer() {}
};

struct Hub {
  void Relay(const Signal& signal, Handler& caller) {
    if (signal.set()) {
      Side& other = sides[1 - signal.side()];
      if (other.waiter == nullptr) {
        ++other.signals;
      } else {
        std::exchange(other.waiter, nullptr)->Answer();
      }
    }
    Side& own = sides[signal.side()];
    if (signal.wait() && own.signals == 0) {
      own.waiter = &caller;
      return;
    }
    own.signals -= signal.wait() ? 1 : 0;
    caller.Answer();
  }

  struct Side {
    int signals = 0;
    Handler* waiter = nullptr;
  };
  Side sides[2];
  bench::Relay::AsyncService service;
  std::unique_ptr<grpc::ServerCompletionQueue> queue;
};

class UnaryHandler : public Handler {
 public:
  explicit UnaryHandler(Hub& hub) : hub_(hub) {
    hub.service.RequestUnary(&context_, &signal_, &writer_, hub.queue.get(), hub.queue.get(), this);
  }
  void Proceed(bool /*ok*/) override {
    if (std::exchange(started_, true)) return std::default_delete<Handler>()(this);
    new UnaryHandler(hub_);
    hub_.Relay(signal_, *this);
  }
  void Answer() override { writer_.Finish({}, grpc::Status::OK, this); }

 private:
  Hub& hub_;
  grpc::ServerContext context_;
  grpc::ServerAsyncResponseWriter<Empty> writer_{&context_};
  Signal signal_;
  bool started_ = false;
};

class ExchangeHandler : public Handler {
 public:
  explicit ExchangeHandler(Hub& hub) : hub_(hub) {
    hub.service.RequestExchange(&context_, &stream_, hub.queue.get(), hub.queue.get(), this);
  }
  void Proceed(bool ok) override {
    if (!std::exchange(started_, true)) new ExchangeHandler(hub_);
    if (!ok) return std::default_delete<Handler>()(this);
    reading_ = !reading_;
    if (reading_) return stream_.Read(&signal_, this);
    hub_.Relay(signal_, *this);
  }
  void Answer() override { stream_.Write({}, this); }

 private:
  Hub& hub_;
  grpc::ServerContext context_;
  grpc::ServerAsyncReaderWriter<Empty, Signal> stream_{&context_};
  Signal signal_;
  bool started_ = false;
  bool reading_ = false;
};

class DropHandler : public Handler {
 public:
  explicit DropHandler(Hub& hub) : hub_(hub) {
    hub.service.RequestDrop(&context_, &stream_, hub.queue.get(), hub.queue.get(), this);
  }
  void Proceed(bool ok) override {
    if (!std::exchange(started_, true)) new DropHandler(hub_);
    if (finished_) return std::default_delete<Handler>()(this);
    if (ok) return stream_.Read(&batch_, this);
    finished_ = true;
    stream_.Finish({}, grpc::Status::OK, this);
  }

 private:
  Hub& hub_;
  grpc::ServerContext context_;
  grpc::ServerAsyncReader<Empty, Batch> stream_{&context_};
  Batch batch_;  // Reused, so decoding allocates nothing.
  bool started_ = false;
  bool finished_ = false;
};

}  // namespace

void ServeRelay(const Job& job) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  Hub hub;
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort(job.address + ":0", grpc::InsecureServerCredentials(), &port);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 1 << 20);
  builder.RegisterService(&hub.service);
  hub.queue = builder.AddCompletionQueue();
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  fmt::print("listening on {}:{}\n", job.address, port);
  std::fflush(stdout);

  new UnaryHandler(hub);
  new ExchangeHandler(hub);
  new DropHandler(hub);
  void* tag = nullptr;
  for (bool ok = false; hub.queue->Next(&tag, &ok);) static_cast<Handler*>(tag)->Proceed(ok);
}

}  // namespace vnpu::bench
