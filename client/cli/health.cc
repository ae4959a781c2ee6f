#include <fmt/core.h>
#include <grpcpp/channel.h>

#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/lib/transport.h"
#include "grpc/health/v1/health.grpc.pb.h"

namespace vnpu::cli {

// A Connection would need the token, which a server may have made up itself.
int Health(const ConnectOptions& options) {
  namespace health = grpc::health::v1;
  constexpr Duration kOneTry = std::chrono::seconds(1);
  grpc::ClientContext context;
  context.set_wait_for_ready(true);
  context.set_deadline(std::chrono::system_clock::now() +
                       std::max(options.connect_timeout, kOneTry));
  health::HealthCheckResponse response;
  const grpc::Status status = health::Health::Stub(Dial(options)).Check(&context, {}, &response);
  if (!status.ok()) {
    throw Unavailable(
        fmt::format("no vnpu server answers at {} ({})", options.server, status.error_message()));
  }
  if (response.status() != health::HealthCheckResponse::SERVING) {
    throw Unavailable(fmt::format("the server at {} is not serving", options.server));
  }
  Print("serving\n");
  return kClean;
}

}  // namespace vnpu::cli
