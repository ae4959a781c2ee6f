#include "server/grpc/server.h"

#include <absl/synchronization/mutex.h>
#include <fmt/core.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>

#include <algorithm>
#include <optional>
#include <thread>
#include <vector>

#include "common/base/file.h"
#include "server/grpc/calls.h"
#include "server/grpc/listener.h"
#include "server/service/service.h"
#include "server/service/tokens.h"

namespace vnpu {
namespace {

constexpr int kPingAfterMs = 1000;
// A generated C++ stub that is idle answers pings only every 5 s. A dead machine is noticed sooner,
// by the Listener's sockets, and a frozen process by the end of its heartbeats.
constexpr int kPingTimeoutMs = 8000;
constexpr int kLeastPingIntervalMs = 100;
// What gRPC buffers for a stream that is not being read.
constexpr int kStreamWindowBytes = 1 << 20;
constexpr int64_t kOversizeBytes = 48 << 20;
constexpr auto kTimeToSendLastAnswers = std::chrono::milliseconds(300);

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

// gRPC finds fault with a certificate only when it opens a port of its own, so a server with no
// service tries it on a local socket.
bool AreUsable(const std::shared_ptr<grpc::ServerCredentials>& credentials) {
  grpc::ServerBuilder builder;
  builder.AddListeningPort("unix-abstract:vnpu-" + service::RandomName(), credentials);
  const auto queue = builder.AddCompletionQueue();
  const auto server = builder.BuildAndStart();
  if (server) server->Shutdown();
  queue->Shutdown();
  Serve(*queue);
  return server != nullptr;
}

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
  auto credentials = grpc::SslServerCredentials(tls);
  if (AreUsable(credentials)) return credentials;
  throw Unavailable(fmt::format(
      "cannot serve TLS: {} and {} are not a PEM certificate and its key{}", options.tls_cert,
      options.tls_key, options.tls_client_ca.empty() ? "" : ", or the client authority is bad"));
}

}  // namespace

class Server::Parts {
 public:
  explicit Parts(const ServerOptions& options)
      : service(options.service),
        reception_{options.token, service.incarnation(), options.service.limits.message_bytes,
                   service.stats(), service.router()} {
    // Debian's Abseil otherwise tracks every lock, which is slow, and aborts on cycles inside gRPC.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    using Type = grpc::ServerBuilder::experimental_type::ExternalConnectionType;
    acceptor_ =
        builder.experimental().AddExternalConnectionAcceptor(Type::FROM_FD, CredentialsOf(options));
    Tune(builder, options.service.limits);
    builder.RegisterService(&reception_.npu);
    builder.RegisterService(&reception_.health);
    reception_.queue = builder.AddCompletionQueue();
    server = builder.BuildAndStart();

    rpc::ExpectCalls(reception_);
    const unsigned threads = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U);
    for (unsigned i = 0; i < threads; ++i)
      threads_.emplace_back(Serve, std::ref(*reception_.queue));
  }

  ~Parts() {
    listener_.reset();
    service.Shutdown();
    server->Shutdown(std::chrono::system_clock::now() + kTimeToSendLastAnswers);
    // Starting an operation on a queue that is shut down is fatal, and only calls start any.
    reception_.AwaitNoCalls();
    reception_.queue->Shutdown();
    threads_.clear();
    server.reset();
  }

  void Listen(const Address& where) {
    listener_.emplace(where, [this](int socket) {
      grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection{
          .fd = socket};
      acceptor_->HandleNewConnection(&connection);
    });
    address = listener_->address().Text();
  }

  service::Service service;
  std::unique_ptr<grpc::Server> server;
  std::string address;

 private:
  rpc::Reception reception_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::optional<Listener> listener_;
  std::vector<std::jthread> threads_;
};

Server::Server(const ServerOptions& options) : parts_(std::make_unique<Parts>(options)) {
  parts_->Listen(Address::Parse("the address", options.listen));
}

Server::~Server() = default;

const std::string& Server::address() const { return parts_->address; }

const ServerStats& Server::stats() const { return parts_->service.stats(); }

}  // namespace vnpu
