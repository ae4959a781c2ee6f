#include "server/rpc/grpc_calls.h"

#include <fmt/core.h>

#include <deque>
#include <string_view>

namespace vnpu::rpc {
namespace {

namespace health = grpc::health::v1;

// A client with this many responses unsent is not read until it catches up.
constexpr size_t kMaxUnsentResponses = 16;

std::string_view Header(const grpc::ServerContext& context, const char* name) {
  const auto found = context.client_metadata().find(name);
  if (found == context.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

// Takes as long wherever the two differ.
bool IsSameSecret(std::string_view given, std::string_view secret) {
  size_t difference = given.size() ^ secret.size();
  for (size_t i = 0; i < given.size(); ++i) difference |= given[i] ^ secret[i % secret.size()];
  return difference == 0;
}

bool IsOurService(const std::string& name) {
  return name.empty() || name == v1::Npu::service_full_name();
}

// Counts the call, and tells a hook if it is cancelled.
class CallBase : public std::enable_shared_from_this<CallBase> {
 public:
  explicit CallBase(Reception& reception) : reception_(reception), count_(reception) {}
  virtual ~CallBase() = default;

 protected:
  // Returns the tag for asking gRPC for a call; `on_start` runs when one comes.
  void* StartTag(std::function<void()> on_start) {
    auto* const done =
        static_cast<Tag*>(NewTag([self = shared_from_this()](bool /*ok*/) { self->OnDone(); }));
    context_.AsyncNotifyWhenDone(done);
    return NewTag([self = shared_from_this(), done, on_start = std::move(on_start)](bool ok) {
      // gRPC never delivers `done` for a call that did not start.
      if (!ok) return std::default_delete<Tag>()(done);
      on_start();
    });
  }
  void* KeepAliveTag() {
    return NewTag([self = shared_from_this()](bool /*ok*/) {});
  }

  void SetCancelHook(std::function<void()> hook) {
    {
      const std::lock_guard lock(hook_mutex_);
      if (!cancelled_) return hook_.swap(hook);
    }
    hook();
  }

  Reception& reception_;

 private:
  // Declared before the context, so that the server outlives that.
  class Count {
   public:
    explicit Count(Reception& reception) : reception_(reception) {
      const std::lock_guard lock(reception_.mutex);
      ++reception_.calls;
    }
    ~Count() {
      const std::lock_guard lock(reception_.mutex);
      if (--reception_.calls == 0) reception_.no_calls.notify_all();
    }

   private:
    Reception& reception_;
  };

  void OnDone() {
    std::function<void()> hook;
    const bool cancelled = context_.IsCancelled();
    {
      const std::lock_guard lock(hook_mutex_);
      cancelled_ = cancelled;
      hook.swap(hook_);
    }
    if (cancelled && hook) hook();
  }

  Count count_;
  std::mutex hook_mutex_;
  std::function<void()> hook_;
  bool cancelled_ = false;

 protected:
  grpc::ServerContext context_;
};

class UnaryCall : public CallBase, public Call {
 public:
  UnaryCall(Reception& reception, const google::protobuf::MethodDescriptor& method)
      : CallBase(reception),
        method_(method),
        request_(google::protobuf::MessageFactory::generated_factory()
                     ->GetPrototype(method.input_type())
                     ->New()) {}

  void Expect() {
    grpc::ServerCompletionQueue* queue = reception_.queue.get();
    void* tag = StartTag([this] { OnStart(); });
    if (IsHealth()) {
      reception_.health.RequestAsyncUnary(method_.index(), &context_, request_.get(), &writer_,
                                          queue, queue, tag);
    } else {
      reception_.npu.RequestAsyncUnary(method_.index(), &context_, request_.get(), &writer_, queue,
                                       queue, tag);
    }
  }

  const std::string& method() const override { return method_.name(); }
  const Message& request() const override { return *request_; }
  std::string peer() const override { return context_.peer(); }
  void Reply(const Message& response) override {
    if (!answered_.test_and_set()) writer_.Finish(response, grpc::Status::OK, KeepAliveTag());
  }
  void Fail(const Error& error) override { Refuse(reception_.StatusOf(error)); }
  void OnCancel(std::function<void()> hook) override { SetCancelHook(std::move(hook)); }

 private:
  bool IsHealth() const { return method_.input_type() == health::HealthCheckRequest::descriptor(); }

  void Refuse(const grpc::Status& status) {
    if (!answered_.test_and_set()) writer_.FinishWithError(status, KeepAliveTag());
  }

  void OnStart() {
    ExpectUnary(reception_, method_);
    if (IsHealth()) return CheckHealth();
    if (const grpc::Status status = reception_.Admit(context_); !status.ok()) return Refuse(status);
    if (const grpc::Status status = reception_.CheckSize(*request_); !status.ok()) {
      return Refuse(status);
    }
    reception_.router.Route(CallPtr(shared_from_this(), this));
  }

  void CheckHealth() {
    if (!IsOurService(As<health::HealthCheckRequest>().service())) {
      return Refuse({grpc::NOT_FOUND, "no such service"});
    }
    health::HealthCheckResponse response;
    response.set_status(health::HealthCheckResponse::SERVING);
    Reply(response);
  }

  const google::protobuf::MethodDescriptor& method_;
  const std::unique_ptr<Message> request_;
  grpc::ServerAsyncResponseWriter<Message> writer_{&context_};
  std::atomic_flag answered_;
};

class ExecuteCall : public CallBase, public Stream {
 public:
  using CallBase::CallBase;

  void Expect() {
    grpc::ServerCompletionQueue* queue = reception_.queue.get();
    reception_.npu.RequestExecute(&context_, &stream_, queue, queue,
                                  StartTag([this] { OnStart(); }));
  }

  void Listen(Listener listener) override {
    on_request_ = std::move(listener.on_request);
    SetCancelHook(std::move(listener.on_broken));
  }
  void Read() override {
    Update([&] { wants_read_ = true; });
  }
  void Write(v1::ExecuteResponse response) override {
    Update([&] {
      if (!status_) unsent_.push_back(std::move(response));
    });
  }
  void Close(std::optional<Error> error) override { CloseWith(reception_.StatusOf(error)); }

 private:
  void CloseWith(const grpc::Status& status) {
    Update([&] {
      if (!status_) status_ = status;
    });
  }

  void OnStart() {
    ExpectExecute(reception_);
    if (const grpc::Status status = reception_.Admit(context_); !status.ok())
      return CloseWith(status);
    Read();
  }

  void OnRead(bool ok) {
    if (const grpc::Status status = ok ? reception_.CheckSize(request_) : grpc::Status::OK;
        !status.ok()) {
      CloseWith(status);
      ok = false;
    }
    if (on_request_) return on_request_(ok ? std::optional(std::move(request_)) : std::nullopt);
    if (!ok) return Close(std::nullopt);
    reception_.router.Route(StreamPtr(shared_from_this(), this), std::move(request_));
  }

  // Changes the state, then starts whatever operations it now allows: one write at a time, and
  // nothing after the status.
  void Update(const std::function<void()>& change) {
    const std::lock_guard lock(mutex_);
    change();
    if (finished_) return;
    const auto self = std::static_pointer_cast<ExecuteCall>(shared_from_this());
    if (!writing_ && !unsent_.empty()) {
      writing_ = true;
      stream_.Write(unsent_.front(), NewTag([self](bool ok) {
                      self->Update([&] {
                        self->writing_ = false;
                        self->unsent_.pop_front();
                        if (!ok) self->unsent_.clear();
                      });
                    }));
    }
    if (status_ && !writing_) {
      finished_ = true;
      stream_.Finish(*status_, KeepAliveTag());
    } else if (!status_ && unsent_.size() < kMaxUnsentResponses &&
               std::exchange(wants_read_, false)) {
      stream_.Read(&request_, NewTag([self](bool ok) { self->OnRead(ok); }));
    }
  }

  grpc::ServerAsyncReaderWriter<v1::ExecuteResponse, v1::ExecuteRequest> stream_{&context_};
  // These two are touched only while no read is in flight.
  v1::ExecuteRequest request_;
  decltype(Listener::on_request) on_request_;

  std::mutex mutex_;  // Guards all below. No gRPC operation runs our code before it returns.
  std::deque<v1::ExecuteResponse> unsent_;
  std::optional<grpc::Status> status_;
  bool wants_read_ = false;
  bool writing_ = false;
  bool finished_ = false;
};

// The server is healthy for as long as it runs, so a watcher hears once and then waits.
class HealthWatch : public CallBase {
 public:
  using CallBase::CallBase;

  void Expect() {
    grpc::ServerCompletionQueue* queue = reception_.queue.get();
    reception_.health.RequestWatch(&context_, &request_, &writer_, queue, queue, StartTag([this] {
      ExpectHealthWatch(reception_);
      health::HealthCheckResponse response;
      response.set_status(IsOurService(request_.service())
                              ? health::HealthCheckResponse::SERVING
                              : health::HealthCheckResponse::SERVICE_UNKNOWN);
      writer_.Write(response, KeepAliveTag());
    }));
  }

 private:
  health::HealthCheckRequest request_;
  grpc::ServerAsyncWriter<health::HealthCheckResponse> writer_{&context_};
};

}  // namespace

grpc::Status Reception::Admit(const grpc::ServerContext& context) const {
  ++stats.calls_total;
  // This comes first, because a restarted server may have made up a new token.
  const std::string_view expected = Header(context, "vnpu-incarnation");
  if (!expected.empty() && expected != incarnation) {
    ++stats.failed_calls_total;
    return {grpc::DATA_LOSS, "the server was restarted, and its devices are gone"};
  }
  if (!token.empty() && !IsSameSecret(Header(context, "authorization"), "Bearer " + token)) {
    return StatusOf(Unauthenticated(
        "the token is missing or wrong; send 'authorization: Bearer TOKEN', or set VNPU_TOKEN"));
  }
  return grpc::Status::OK;
}

grpc::Status Reception::CheckSize(const Message& request) const {
  const auto bytes = static_cast<int64_t>(request.ByteSizeLong());
  if (bytes <= max_message_bytes) return grpc::Status::OK;
  return StatusOf(ResourceExhausted(
      fmt::format("the message has {} bytes, past the limit of {} (--max-message-size)", bytes,
                  max_message_bytes)));
}

grpc::Status Reception::StatusOf(const std::optional<Error>& error) const {
  if (!error) return grpc::Status::OK;
  ++stats.failed_calls_total;
  return {static_cast<grpc::StatusCode>(error->code()), StatusMessage(error->what())};
}

void Reception::AwaitNoCalls() {
  std::unique_lock lock(mutex);
  no_calls.wait(lock, [&] { return calls == 0; });
}

void ExpectUnary(Reception& reception, const google::protobuf::MethodDescriptor& method) {
  std::make_shared<UnaryCall>(reception, method)->Expect();
}

void ExpectExecute(Reception& reception) { std::make_shared<ExecuteCall>(reception)->Expect(); }

void ExpectHealthWatch(Reception& reception) { std::make_shared<HealthWatch>(reception)->Expect(); }

}  // namespace vnpu::rpc
