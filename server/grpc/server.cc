#include "server/grpc/server.h"

#include <absl/synchronization/mutex.h>
#include <fmt/core.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>

#include <algorithm>
#include <charconv>
#include <thread>
#include <vector>

#include "common/base/file.h"
#include "server/grpc/calls.h"
#include "server/service/service.h"

namespace vnpu {
namespace {

// A dead client's calls are cancelled, and its lease starts to run, within the sum of these.
constexpr int kPingAfterMs = 1000;
constexpr int kPingTimeoutMs = 2000;
constexpr int kLeastPingIntervalMs = 100;
// What gRPC buffers for a stream that is not being read.
constexpr int kStreamWindowBytes = 1 << 20;
constexpr int64_t kOversizeBytes = 48 << 20;
constexpr auto kTimeToSendLastAnswers = std::chrono::milliseconds(300);

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const ServerOptions& options) {
  if (options.tls_cert.empty() && options.tls_key.empty() && options.tls_client_ca.empty()) {
    return grpc::InsecureServerCredentials();
  }
  if (options.tls_cert.empty() || options.tls_key.empty()) {
    throw InvalidArgument("TLS needs both a certificate and its key");
  }
  grpc::SslServerCredentialsOptions tls;
  tls.pem_key_cert_pairs.push_back({ReadFile(options.tls_key), ReadFile(options.tls_cert)});
  if (!options.tls_client_ca.empty()) {
    tls.pem_root_certs = ReadFile(options.tls_client_ca);
    tls.client_certificate_request = GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY;
  }
  return grpc::SslServerCredentials(tls);
}

// gRPC would take a missing port for 443, and cut a large one to 16 bits.
std::string HostOf(const std::string& address) {
  const size_t colon = address.rfind(':');
  const char* const end = address.data() + address.size();
  uint16_t port = 0;
  const auto parsed = std::from_chars(address.data() + colon + 1, end, port);
  if (colon == std::string::npos || colon == 0 || parsed.ec != std::errc() || parsed.ptr != end) {
    throw InvalidArgument(
        fmt::format("'{}' must be HOST:PORT, with a port from 0 to 65535", address));
  }
  return address.substr(0, colon);
}

void Tune(grpc::ServerBuilder& builder, const Limits& limits) {
  const auto as_int = [](int64_t value) {
    return static_cast<int>(std::min<int64_t>(value, INT32_MAX));
  };
  // gRPC's own refusal cannot name our flag, so it is kept for what is far too large to hold.
  builder.SetMaxReceiveMessageSize(
      as_int(std::min<int64_t>(limits.message_bytes, INT32_MAX) + kOversizeBytes));
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kPingAfterMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMs);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kLeastPingIntervalMs);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kStreamWindowBytes);
  // Room beyond the parked calls, so that the call which would release them can get in.
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS,
                             as_int(2 * limits.parked_calls + 16384));
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
}

void Serve(grpc::ServerCompletionQueue& queue) {
  void* tag = nullptr;
  for (bool ok = false; queue.Next(&tag, &ok);) rpc::Complete(tag, ok);
}

}  // namespace

struct Server::Parts {
  explicit Parts(const ServerOptions& options)
      : service(options.service),
        reception{options.token, service.incarnation(), options.service.limits.message_bytes,
                  service.stats(), service.router()} {}

  service::Service service;
  rpc::Reception reception;
  std::unique_ptr<grpc::Server> server;
  std::string address;
  std::vector<std::jthread> threads;
};

Server::Server(const ServerOptions& options) : parts_(std::make_unique<Parts>(options)) {
  // Debian's Abseil otherwise tracks every lock, which is slow, and aborts on cycles inside gRPC.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  const bool listens = !options.listen.empty();
  const std::string host = listens ? HostOf(options.listen) : "";
  if (listens) grpc::reflection::InitProtoReflectionServerBuilderPlugin();

  rpc::Reception& reception = parts_->reception;
  grpc::ServerBuilder builder;
  int port = 0;
  if (listens) builder.AddListeningPort(options.listen, CredentialsOf(options), &port);
  Tune(builder, options.service.limits);
  builder.RegisterService(&reception.npu);
  builder.RegisterService(&reception.health);
  reception.queue = builder.AddCompletionQueue();
  parts_->server = builder.BuildAndStart();
  if (!parts_->server) {
    reception.queue->Shutdown();
    Serve(*reception.queue);
    throw Unavailable(fmt::format(
        "cannot listen on {}: the port is taken, the host is not this machine{}", options.listen,
        options.tls_cert.empty() ? "" : ", or the certificate or key is bad"));
  }
  if (listens) parts_->address = fmt::format("{}:{}", host, port);

  rpc::ExpectCalls(reception);
  const unsigned threads = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U);
  for (unsigned i = 0; i < threads; ++i)
    parts_->threads.emplace_back(Serve, std::ref(*reception.queue));
}

Server::~Server() {
  parts_->service.Shutdown();
  parts_->server->Shutdown(std::chrono::system_clock::now() + kTimeToSendLastAnswers);
  // Starting an operation on a queue that is shut down is fatal, and only calls start any.
  parts_->reception.AwaitNoCalls();
  parts_->reception.queue->Shutdown();
}

const std::string& Server::address() const { return parts_->address; }

const ServerStats& Server::stats() const { return parts_->service.stats(); }

std::shared_ptr<grpc::Channel> Server::InProcessChannel() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  return parts_->server->InProcessChannel(arguments);
}

}  // namespace vnpu
