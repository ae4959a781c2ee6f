#include "client/lib/channel.h"

#include <absl/synchronization/mutex.h>
#include <fmt/core.h>
#include <grpcpp/create_channel.h>
#include <openssl/crypto.h>

#include <algorithm>

#include "common/base/file.h"
#include "common/base/text.h"

namespace vnpu {
namespace {

// A cut link is noticed within the sum of these two.
constexpr int kPingAfterMs = 1000;
constexpr int kPingTimeoutMs = 2000;
constexpr int kFirstRetryMs = 10;
constexpr int kLongestRetryMs = 200;
constexpr int kStreamWindowBytes = 4 << 20;

bool UsesTls(const ConnectOptions& options) {
  return !options.tls_ca.empty() || !options.tls_cert.empty() || !options.tls_key.empty();
}

std::shared_ptr<grpc::ChannelCredentials> CredentialsOf(const ConnectOptions& options) {
  if (!UsesTls(options)) return grpc::InsecureChannelCredentials();
  if (options.tls_cert.empty() != options.tls_key.empty()) {
    throw InvalidArgument("mutual TLS needs both a certificate and its key");
  }
  // Keeps OpenSSL from cleaning up at exit, when gRPC's threads may still be in a handshake. It has
  // no effect in a process that has used OpenSSL already.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  const auto read = [](const std::string& path) { return path.empty() ? "" : ReadFile(path); };
  return grpc::SslCredentials(
      {read(options.tls_ca), read(options.tls_key), read(options.tls_cert)});
}

// A server cannot say why it ends a handshake, so this goes by how far the connection came.
// Empty if nothing points to TLS.
std::string_view TlsAdvice(const ConnectOptions& options, std::string_view cause) {
  const auto says = [&](std::string_view words) { return cause.find(words) != cause.npos; };
  const bool hung_up = says("Socket closed") || says("reset by peer") || says("Broken pipe");
  if (!UsesTls(options)) return hung_up ? "if the server there uses TLS, give --tls-ca" : "";
  if (says("not in peer certificate")) return "its TLS certificate is for another name";
  if (says("Ssl handshake") || says("Handshake") || says("Tls handshake")) {
    return "the TLS handshake failed: the server has no certificate from the authority of "
           "--tls-ca, "
           "does not trust ours, or does not use TLS";
  }
  if (says("Empty update") || says("empty address list")) {
    return "a TLS certificate or key of ours cannot be read as PEM";
  }
  if (!hung_up) return "";
  return options.tls_cert.empty()
             ? "it ended the TLS handshake; it may want a client certificate (--tls-cert)"
             : "it ended the TLS handshake; it may not trust our certificate";
}

}  // namespace

std::shared_ptr<grpc::Channel> Dial(const ConnectOptions& options) {
  if (options.server.empty()) throw InvalidArgument("no server address was given");
  if (options.server.starts_with("http://") || options.server.starts_with("https://")) {
    throw InvalidArgument(
        fmt::format("the server's address '{}' must be HOST:PORT", Printable(options.server)));
  }
  CheckToken(options.token);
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
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS,
                   kConnectAttempt / std::chrono::milliseconds(1));
  // A server's name may come to exist only after its clients have started.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, kLongestRetryMs);
  return grpc::CreateCustomChannel(options.server, CredentialsOf(options), arguments);
}

Unavailable CannotConnect(const ConnectOptions& options, std::string_view cause) {
  const std::string_view advice = TlsAdvice(options, cause);
  return Unavailable(fmt::format("no vnpu server answers at {}{}{} ({})", Printable(options.server),
                                 advice.empty() ? "" : ": ", advice, Printable(cause)));
}

// gRPC aborts on a header that HTTP does not allow.
void CheckToken(std::string_view token) {
  const auto* const bad = std::ranges::find_if(token, [](char c) { return c < ' ' || c > '~'; });
  if (bad == token.end()) return;
  throw InvalidArgument(
      fmt::format("the token must be printable ASCII, since it travels in an HTTP header, but its "
                  "byte {} is 0x{:02x}",
                  bad - token.begin() + 1, static_cast<unsigned char>(*bad)));
}

}  // namespace vnpu
