#include "client/lib/transport.h"

#include <fmt/core.h>
#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <algorithm>
#include <thread>

#include "client/lib/channel.h"
#include "client/lib/old_server.h"
#include "common/base/text.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration kBetweenTries = std::chrono::milliseconds(50);
constexpr int kMaxOddFailures = 100;

// One try of a call of vnpu.v1.Npu.
class UnaryCall final : public Transport::OpenCall {
 public:
  using Message = Transport::Message;

  // Without `response`, the method's must be Done.
  UnaryCall(const Transport& transport, std::string_view method, const Message& request,
            Message* response, std::optional<Duration> patience)
      : transport_(transport) {
    transport.Prepare(context_);
    if (patience) context_.set_deadline(std::chrono::system_clock::now() + *patience);
    grpc::TemplatedGenericStub<Message, Message> stub(transport.channel());
    call_ =
        stub.PrepareUnaryCall(&context_, fmt::format("/vnpu.v1.Npu/{}", method), request, &queue_);
    call_->StartCall();
    call_->Finish(response != nullptr ? response : &done_, &status_, &status_);
  }
  ~UnaryCall() override {
    if (!ended_) context_.TryCancel();
    Await();
  }

  const grpc::Status& Await() {
    HasEnded(gpr_inf_future(GPR_CLOCK_MONOTONIC));
    return status_;
  }
  bool IsBroken() override {
    return HasEnded(gpr_inf_past(GPR_CLOCK_MONOTONIC)) && transport_.IsBrokenLink(status_);
  }

 private:
  bool HasEnded(gpr_timespec deadline) {
    void* tag = nullptr;
    bool ok = false;
    if (!ended_) ended_ = queue_.AsyncNext(&tag, &ok, deadline) == grpc::CompletionQueue::GOT_EVENT;
    return ended_;
  }

  const Transport& transport_;
  grpc::ClientContext context_;
  grpc::CompletionQueue queue_;
  std::unique_ptr<grpc::ClientAsyncResponseReader<Message>> call_;
  v1::Done done_;
  grpc::Status status_;
  bool ended_ = false;
};

}  // namespace

Transport::Transport(const ConnectOptions& options) : options_(options), channel_(Dial(options)) {
  v1::ServerInfo info;
  const grpc::Status status = Reach(options.connect_timeout, info);
  if (status.error_code() == grpc::UNAUTHENTICATED) {
    throw Unauthenticated(fmt::format("the server at {} refused us: {}", Printable(options.server),
                                      Printable(status.error_message())));
  }
  if (!status.ok()) throw CannotConnect(options, status.error_message());
  incarnation_ = Printable(info.incarnation());
  max_allocations_ = info.max_allocations();
  level_ = std::max(static_cast<int>(info.instruction_level()), kFirstInstructionLevel);
  chunk_bytes_ = std::clamp<int64_t>(info.max_message_bytes() / 2, 1, chunk_bytes_);
}

Transport::Transport(std::unique_ptr<EmbeddedServer> server)
    : server_(std::move(server)),
      chunk_bytes_(server_->max_message_bytes()),
      max_allocations_(server_->max_allocations()) {}

void Transport::Prepare(grpc::ClientContext& context) const {
  if (!options_.token.empty()) context.AddMetadata("authorization", "Bearer " + options_.token);
  if (!incarnation_.empty()) context.AddMetadata("vnpu-incarnation", incarnation_);
}

grpc::Status Transport::Try(std::string_view method, const Message& request, Message& response,
                            std::optional<Duration> patience) {
  return UnaryCall(*this, method, request, &response, patience).Await();
}

grpc::Status Transport::Reach(Duration patience, Message& info) {
  const Clock::time_point deadline = Clock::now() + patience;
  while (true) {
    grpc::Status status = Try("GetServerInfo", v1::GetServerInfoRequest(), info,
                              std::max<Duration>(deadline - Clock::now(), kConnectAttempt));
    if (!IsBrokenLink(status) || Clock::now() >= deadline || lost_) return status;
    // The channel makes its attempts only while somebody waits on it.
    const auto pause = std::chrono::system_clock::now() + kBetweenTries;
    const grpc_connectivity_state state = channel_->GetState(true);
    if (state == GRPC_CHANNEL_READY) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    } else {
      channel_->WaitForStateChange(state, pause);
    }
  }
}

void Transport::Call(std::string_view method, const Message& request, Message& response,
                     LentBytes lent) {
  if (embedded()) return server_->Call(method, request, response, lent);
  for (int odd_failures = 0; !lost_;) {
    grpc::Status status = Try(method, request, response, std::nullopt);
    if (status.ok()) return;
    // A breaking link can give any of several codes, but so can a message that cannot be read.
    if (status.error_code() != grpc::UNAVAILABLE) ++odd_failures;
    if (IsBrokenLink(status) && odd_failures < kMaxOddFailures) {
      v1::ServerInfo info;
      status = Reach(patience(), info);
      if (status.ok()) continue;
      if (IsBrokenLink(status)) break;
    }
    const Error error = ErrorOf(status);
    ThrowError(error.code(), error.what());
  }
  throw Unavailable(Lose().what());
}

std::unique_ptr<Transport::OpenCall> Transport::Open(std::string_view method,
                                                     const Message& request) {
  return std::make_unique<UnaryCall>(*this, method, request, nullptr, std::nullopt);
}

void Transport::Notify(std::string_view method, const Message& request, Duration timeout) {
  v1::Done done;
  if (!lost_) Try(method, request, done, timeout);
}

bool Transport::IsBrokenLink(const grpc::Status& status) const {
  switch (status.error_code()) {
    case grpc::UNAVAILABLE:
    case grpc::CANCELLED:
    case grpc::UNKNOWN:
      return true;
    case grpc::DEADLINE_EXCEEDED:  // Only our own probes have a deadline.
    case grpc::INTERNAL:           // The server's own begin in a way of their own.
      return !status.error_message().starts_with("a bug in vnpu");
    default:
      return false;
  }
}

Error Transport::ErrorOf(const grpc::Status& status) const {
  if (status.error_code() == grpc::DATA_LOSS) {
    return Unavailable(fmt::format("the server at {} was restarted, and its devices are gone",
                                   Printable(options_.server)));
  }
  // Another rank's refusal comes as INVALID_ARGUMENT, which would blame our input.
  if (SaysServerIsTooOld(status.error_message())) {
    return FailedPrecondition(PrintableLines(status.error_message()));
  }
  return {static_cast<ErrorCode>(status.error_code()), PrintableLines(status.error_message())};
}

Error Transport::Lose() {
  lost_ = true;
  return Unavailable(fmt::format("the server at {} was lost: it has not answered for {:g} s",
                                 Printable(options_.server),
                                 std::chrono::duration<double>(patience()).count()));
}

void SetDuration(google::protobuf::Duration& field, Duration value) {
  if (value < Duration::zero()) throw InvalidArgument("a timeout or lease cannot be negative");
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(value);
  field.set_seconds(seconds.count());
  field.set_nanos(static_cast<int32_t>((value - seconds).count()));
}

}  // namespace vnpu
