#include "server/grpc/calls.h"

#include <deque>

namespace vnpu::rpc {
namespace {

namespace health = grpc::health::v1;
using service::Message;
using service::MethodInfo;

// A client with this many responses unsent is not read until it catches up.
constexpr size_t kMaxUnsentResponses = 16;

template <typename Service>
int NumberOf(const char* method) {
  const auto* pool = google::protobuf::DescriptorPool::generated_pool();
  return pool->FindServiceByName(Service::service_full_name())->FindMethodByName(method)->index();
}

// Stands for one kind of operation of a call, which has at most one of that kind in flight.
class Tag {
 public:
  explicit Tag(std::function<void(bool ok)> on_done) : on_done_(std::move(on_done)) {}

  // Keeps `call` alive until the operation is done or abandoned.
  void* For(std::shared_ptr<void> call) {
    call_ = std::move(call);
    return this;
  }
  void Abandon() { call_.reset(); }
  void Complete(bool ok) {
    const std::shared_ptr<void> call = std::move(call_);
    on_done_(ok);
  }

 private:
  const std::function<void(bool ok)> on_done_;
  std::shared_ptr<void> call_;
};

// Counts the call, and tells a hook if it is cancelled.
class CallBase : public std::enable_shared_from_this<CallBase> {
 public:
  explicit CallBase(Reception& reception) : reception_(reception), count_(reception) {}
  virtual ~CallBase() = default;

 protected:
  // Must also expect the next call of its method.
  virtual void OnStart() = 0;

  grpc::ServerCompletionQueue* queue() const { return reception_.queue.get(); }
  // For asking gRPC for a call.
  void* StartTag() {
    context_.AsyncNotifyWhenDone(done_.For(shared_from_this()));
    return start_.For(shared_from_this());
  }
  // For the call's last operation.
  void* LastTag() { return last_.For(shared_from_this()); }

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
  // gRPC never delivers `done_` for a call that did not start.
  Tag start_{[this](bool ok) { ok ? OnStart() : done_.Abandon(); }};
  Tag done_{[this](bool /*ok*/) { OnDone(); }};
  Tag last_{[](bool /*ok*/) {}};
  std::mutex hook_mutex_;
  std::function<void()> hook_;
  bool cancelled_ = false;

 protected:
  grpc::ServerContext context_;
};

template <typename Kind, typename... Arguments>
void Expect(Reception& reception, const Arguments&... arguments) {
  std::make_shared<Kind>(reception, arguments...)->Request();
}

class UnaryCall : public CallBase, public service::Call {
 public:
  UnaryCall(Reception& reception, const MethodInfo& method, int number)
      : CallBase(reception), method_(method), number_(number), request_(method.new_request()) {}

  void Request() {
    reception_.npu.RequestAsyncUnary(number_, &context_, &bytes_, &writer_, queue(), queue(),
                                     StartTag());
  }

  const MethodInfo& method() const override { return method_; }
  const Message& request() const override { return *request_; }
  void DropRequest() override { request_.reset(); }
  std::string peer() const override { return context_.peer(); }
  void Reply(const Message& response) override {
    if (!answered_.test_and_set()) writer_.Finish(response, grpc::Status::OK, LastTag());
  }
  void Fail(const Error& error) override { Refuse(reception_.StatusOf(error)); }
  void OnCancel(std::function<void()> hook) override { SetCancelHook(std::move(hook)); }

 private:
  void Refuse(const grpc::Status& status) {
    if (!answered_.test_and_set()) writer_.FinishWithError(status, LastTag());
  }

  void OnStart() override {
    Expect<UnaryCall>(reception_, method_, number_);
    grpc::Status status = reception_.Admit(context_);
    if (status.ok()) status = reception_.Parse(bytes_, method_.is_bulky, *request_);
    if (!status.ok()) return Refuse(status);
    reception_.router.Route(service::CallPtr(shared_from_this(), this));
  }

  const MethodInfo& method_;
  const int number_;
  grpc::ByteBuffer bytes_;
  std::unique_ptr<Message> request_;
  grpc::ServerAsyncResponseWriter<Message> writer_{&context_};
  std::atomic_flag answered_;
};

class ExecuteCall : public CallBase, public service::Stream {
 public:
  using CallBase::CallBase;

  void Request() {
    reception_.npu.RequestAsyncBidiStreaming(NumberOf<v1::Npu>("Execute"), &context_, &stream_,
                                             queue(), queue(), StartTag());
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

  void OnStart() override {
    Expect<ExecuteCall>(reception_);
    if (const grpc::Status status = reception_.Admit(context_); !status.ok())
      return CloseWith(status);
    Read();
  }

  // Nothing at the stream's end, which a message that is refused brings about too.
  std::optional<v1::ExecuteRequest> TakeRequest(bool ok) {
    if (!ok) return std::nullopt;
    std::optional<v1::ExecuteRequest> request(std::in_place);
    if (const grpc::Status status = reception_.Parse(bytes_, true, *request); !status.ok()) {
      CloseWith(status);
      request.reset();
    }
    return request;
  }

  void OnRead(bool ok) {
    std::optional<v1::ExecuteRequest> request = TakeRequest(ok);
    if (on_request_) return on_request_(std::move(request));
    if (!request) return Close(std::nullopt);
    reception_.router.Route(service::StreamPtr(shared_from_this(), this), *std::move(request));
  }

  void OnWritten(bool ok) {
    Update([&] {
      writing_ = false;
      unsent_.pop_front();
      if (!ok) unsent_.clear();
    });
  }

  // Changes the state, then starts whatever operations it now allows: one write at a time, and
  // nothing after the status.
  template <typename Change>
  void Update(Change change) {
    const std::lock_guard lock(mutex_);
    change();
    Advance();
  }

  void Advance() {
    if (finished_) return;
    if (!writing_ && !unsent_.empty()) {
      writing_ = true;
      stream_.Write(unsent_.front(), write_.For(shared_from_this()));
    }
    if (status_ && !writing_) {
      finished_ = true;
      stream_.Finish(*status_, LastTag());
    } else if (!status_ && unsent_.size() < kMaxUnsentResponses &&
               std::exchange(wants_read_, false)) {
      stream_.Read(&bytes_, read_.For(shared_from_this()));
    }
  }

  grpc::ServerAsyncReaderWriter<v1::ExecuteResponse, grpc::ByteBuffer> stream_{&context_};
  Tag read_{[this](bool ok) { OnRead(ok); }};
  Tag write_{[this](bool ok) { OnWritten(ok); }};
  // These two are touched only while no read is in flight.
  grpc::ByteBuffer bytes_;
  decltype(Listener::on_request) on_request_;

  std::mutex mutex_;  // Guards all below. No gRPC operation runs our code before it returns.
  std::deque<v1::ExecuteResponse> unsent_;
  std::optional<grpc::Status> status_;
  bool wants_read_ = false;
  bool writing_ = false;
  bool finished_ = false;
};

// The server is healthy for as long as it runs.
health::HealthCheckResponse HealthOf(const Reception& reception, grpc::ByteBuffer& bytes) {
  health::HealthCheckRequest request;
  const bool is_ours =
      reception.Parse(bytes, false, request).ok() &&
      (request.service().empty() || request.service() == v1::Npu::service_full_name());
  health::HealthCheckResponse response;
  response.set_status(is_ours ? health::HealthCheckResponse::SERVING
                              : health::HealthCheckResponse::SERVICE_UNKNOWN);
  return response;
}

class HealthCheck : public CallBase {
 public:
  using CallBase::CallBase;

  void Request() {
    reception_.health.RequestAsyncUnary(NumberOf<health::Health>("Check"), &context_, &bytes_,
                                        &writer_, queue(), queue(), StartTag());
  }

 private:
  void OnStart() override {
    Expect<HealthCheck>(reception_);
    const health::HealthCheckResponse response = HealthOf(reception_, bytes_);
    if (response.status() != health::HealthCheckResponse::SERVING) {
      return writer_.FinishWithError({grpc::NOT_FOUND, "no such service"}, LastTag());
    }
    writer_.Finish(response, grpc::Status::OK, LastTag());
  }

  grpc::ByteBuffer bytes_;
  grpc::ServerAsyncResponseWriter<Message> writer_{&context_};
};

// A watcher hears once and then waits.
class HealthWatch : public CallBase {
 public:
  using CallBase::CallBase;

  void Request() {
    reception_.health.RequestAsyncServerStreaming(NumberOf<health::Health>("Watch"), &context_,
                                                  &bytes_, &writer_, queue(), queue(), StartTag());
  }

 private:
  void OnStart() override {
    Expect<HealthWatch>(reception_);
    writer_.Write(HealthOf(reception_, bytes_), LastTag());
  }

  grpc::ByteBuffer bytes_;
  grpc::ServerAsyncWriter<health::HealthCheckResponse> writer_{&context_};
};

}  // namespace

void ExpectCalls(Reception& reception) {
  for (const MethodInfo& method : service::UnaryMethods()) {
    Expect<UnaryCall>(reception, method, NumberOf<v1::Npu>(method.name));
  }
  Expect<ExecuteCall>(reception);
  Expect<HealthCheck>(reception);
  Expect<HealthWatch>(reception);
}

void Complete(void* tag, bool ok) { static_cast<Tag*>(tag)->Complete(ok); }

}  // namespace vnpu::rpc
