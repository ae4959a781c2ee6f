#pragma once

#include <memory>
#include <string>

#include "server/rpc/call.h"
#include "server/rpc/server.h"

namespace vnpu::rpc {

// The gRPC server: it listens, checks who is calling, and hands calls to the router.
// Its few threads serve one completion queue, so a waiting call holds none of them.
class FrontEnd {
 public:
  FrontEnd(const ServerOptions& options, const std::string& incarnation, ServerStats& stats,
           Router& router);
  // The router must have answered, or let go of, every call.
  ~FrontEnd();

  const std::string& address() const;
  std::shared_ptr<grpc::Channel> InProcessChannel();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace vnpu::rpc
