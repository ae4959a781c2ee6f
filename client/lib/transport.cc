#include "client/lib/transport.h"

#include <absl/synchronization/mutex.h>
#include <fmt/core.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <algorithm>
#include <thread>

#include "client/lib/old_server.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu {
namespace {

using Clock = std::chrono::steady_clock;

// A cut link is noticed within the sum of these two.
constexpr int kPingAfterMs = 1000;
constexpr int kPingTimeoutMs = 2000;
constexpr int kFirstRetryMs = 10;
constexpr int kLongestRetryMs = 200;
constexpr int kConnectAttemptMs = 2000;
constexpr int kMaxOddFailures = 100;
constexpr int kStreamWindowBytes = 4 << 20;

std::shared_ptr<grpc::ChannelCredentials> CredentialsOf(const ConnectOptions& options) {
  if (options.tls_ca.empty() && options.tls_cert.empty() && options.tls_key.empty()) {
    return grpc::InsecureChannelCredentials();
  }
  if (options.tls_cert.empty() != options.tls_key.empty()) {
    throw InvalidArgument("mutual TLS needs both a certificate and its key");
  }
  const auto read = [](const std::string& path) { return path.empty() ? "" : ReadFile(path); };
  return grpc::SslCredentials(
      {read(options.tls_ca), read(options.tls_key), read(options.tls_cert)});
}

}  // namespace

std::shared_ptr<grpc::Channel> Dial(const ConnectOptions& options) {
  if (options.server.empty()) throw InvalidArgument("no server address was given");
  if (options.server.starts_with("http://") || options.server.starts_with("https://")) {
    throw InvalidArgument(
        fmt::format("the server's address '{}' must be HOST:PORT", Printable(options.server)));
  }
  // gRPC aborts on a header that HTTP does not allow.
  if (!std::ranges::all_of(options.token, [](char c) { return c >= ' ' && c <= '~'; })) {
    throw InvalidArgument("the token must be printable ASCII");
  }
  // Debian's Abseil otherwise tracks every lock, which is slow, and aborts on cycles inside gRPC.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_CHANNELZ, 0);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kPingAfterMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMs);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kStreamWindowBytes);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, kFirstRetryMs);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, kLongestRetryMs);
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kConnectAttemptMs);
  // A server's name may come to exist only after its clients have started.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, kLongestRetryMs);
  return grpc::CreateCustomChannel(options.server, CredentialsOf(options), arguments);
}

Transport::Transport(const ConnectOptions& options) : options_(options), channel_(Dial(options)) {
  v1::ServerInfo info;
  const grpc::Status status = Reach(options.connect_timeout, info);
  if (status.error_code() == grpc::UNAUTHENTICATED) {
    throw Unauthenticated(fmt::format("the server at {} refused us: {}", Printable(options.server),
                                      Printable(status.error_message())));
  }
  if (!status.ok()) {
    throw Unavailable(fmt::format("no vnpu server answers at {} ({})", Printable(options.server),
                                  Printable(status.error_message())));
  }
  incarnation_ = Printable(info.incarnation());
  level_ = std::max(static_cast<int>(info.instruction_level()), kFirstInstructionLevel);
  chunk_bytes_ = std::clamp<int64_t>(info.max_message_bytes() / 2, 1, chunk_bytes_);
}

Transport::Transport(std::shared_ptr<grpc::Channel> channel, std::shared_ptr<void> server)
    : server_(std::move(server)), channel_(std::move(channel)) {}

void Transport::Prepare(grpc::ClientContext& context) const {
  if (!options_.token.empty()) context.AddMetadata("authorization", "Bearer " + options_.token);
  if (!incarnation_.empty()) context.AddMetadata("vnpu-incarnation", incarnation_);
}

grpc::Status Transport::Try(std::string_view method, const Message& request, Message& response,
                            std::optional<Duration> patience) {
  grpc::ClientContext context;
  Prepare(context);
  if (patience) context.set_deadline(std::chrono::system_clock::now() + *patience);
  grpc::CompletionQueue queue;
  grpc::TemplatedGenericStub<Message, Message> stub(channel_);
  const auto call =
      stub.PrepareUnaryCall(&context, fmt::format("/vnpu.v1.Npu/{}", method), request, &queue);
  grpc::Status status;
  call->StartCall();
  call->Finish(&response, &status, &status);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  return status;
}

grpc::Status Transport::Reach(Duration patience, Message& info) {
  constexpr Duration kOneTry = std::chrono::milliseconds(kConnectAttemptMs);
  const Clock::time_point deadline = Clock::now() + patience;
  while (true) {
    grpc::Status status = Try("GetServerInfo", v1::GetServerInfoRequest(), info,
                              std::max<Duration>(deadline - Clock::now(), kOneTry));
    if (!IsBrokenLink(status) || Clock::now() >= deadline || lost_) return status;
    // The channel makes its attempts only while somebody waits on it.
    const auto pause =
        std::chrono::system_clock::now() + std::chrono::milliseconds(kFirstRetryMs * 5);
    const grpc_connectivity_state state = channel_->GetState(true);
    if (state == GRPC_CHANNEL_READY) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    } else {
      channel_->WaitForStateChange(state, pause);
    }
  }
}

void Transport::Call(std::string_view method, const Message& request, Message& response) {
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

void Transport::Notify(std::string_view method, const Message& request, Duration timeout) {
  v1::Done done;
  if (!lost_) Try(method, request, done, timeout);
}

bool Transport::IsBrokenLink(const grpc::Status& status) const {
  if (embedded()) return false;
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
