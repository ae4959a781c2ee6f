#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "server/device/state/limits.h"

namespace grpc {
class Channel;
}

namespace vnpu {

struct ServerOptions {
  // HOST:PORT, where port 0 picks one. Empty: reachable only inside this process.
  std::string listen;
  // The device named "default", and its open launch.
  std::string chip;
  std::string kernel;
  int blocks = 8;

  std::string token;          // Empty: none is asked for.
  std::string tls_cert;       // PEM files; both turn TLS on.
  std::string tls_key;        //
  std::string tls_client_ca;  // PEM file; clients must then show a certificate.

  // For clients and launches that choose none. Zero: for ever.
  std::chrono::nanoseconds lease = std::chrono::seconds(5);
  std::chrono::nanoseconds launch_timeout = std::chrono::seconds(30);
  // A device goes after this long with no call, stream or progress. Zero: never.
  std::chrono::nanoseconds idle_expiry = std::chrono::minutes(10);

  Limits limits;
};

// Levels and running totals, which any thread may read.
struct ServerStats {
  std::atomic<int64_t> devices = 0;
  std::atomic<int64_t> gm_bytes = 0;
  std::atomic<int64_t> recording_bytes = 0;
  std::atomic<int64_t> parked_calls = 0;
  std::atomic<int64_t> leases = 0;
  std::atomic<int64_t> calls_total = 0;
  std::atomic<int64_t> failed_calls_total = 0;
  std::atomic<int64_t> instructions_total = 0;
  std::atomic<int64_t> launches_total = 0;
  std::atomic<int64_t> findings_total = 0;
  std::atomic<int64_t> lost_leases_total = 0;
};

// The gRPC service with its fixed set of threads. Logs through spdlog's default logger if it
// listens on a port.
class Server {
 public:
  // Serves from the moment it returns. Throws InvalidArgument for bad options, and Unavailable if
  // it cannot listen.
  explicit Server(const ServerOptions& options);
  // Answers every parked call, then stops.
  ~Server();

  // HOST:PORT, with the port that was picked.
  const std::string& address() const;
  const ServerStats& stats() const;
  std::shared_ptr<grpc::Channel> InProcessChannel();

  // Blocks until SIGTERM or SIGINT. Calls `ready` first, once they can no longer kill the process.
  void AwaitStopSignal(const std::function<void()>& ready);

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace vnpu
