#pragma once

#include <memory>
#include <string>

#include "server/service/options.h"
#include "server/service/stats.h"

namespace vnpu {

struct ServerOptions {
  // HOST:PORT, where port 0 picks one.
  std::string listen;

  std::string token;          // Empty: none is asked for.
  std::string tls_cert;       // PEM files; both turn TLS on.
  std::string tls_key;        //
  std::string tls_client_ca;  // PEM file; clients must then show a certificate.

  ServiceOptions service;
};

// The service behind gRPC: it listens, checks who is calling, and passes the calls on.
// Its few threads serve one completion queue, so a waiting call holds none of them.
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

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace vnpu
