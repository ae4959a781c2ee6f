#include <fmt/core.h>
#include <grpcpp/channel.h>

#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/lib/channel.h"
#include "grpc/health/v1/health.grpc.pb.h"

namespace vnpu::cli {

// A Connection would need the token, which a server may have made up itself.
int Health(const ConnectOptions& options) {
  namespace health = grpc::health::v1;
  using Clock = std::chrono::system_clock;
  constexpr Duration kOneTry = std::chrono::seconds(1);
  health::Health::Stub stub(Dial(options));
  health::HealthCheckResponse response;
  const auto check = [&](bool waits, Duration patience) {
    grpc::ClientContext context;
    context.set_wait_for_ready(waits);
    context.set_deadline(Clock::now() + patience);
    return stub.Check(&context, {}, &response);
  };
  grpc::Status status = check(true, std::max(options.connect_timeout, kOneTry));
  // Only a call that does not wait is told why the connection failed.
  if (!status.ok()) status = check(false, kOneTry / 4);
  if (!status.ok()) throw CannotConnect(options, status.error_message());
  if (response.status() != health::HealthCheckResponse::SERVING) {
    throw Unavailable(fmt::format("the server at {} is not serving", options.server));
  }
  Print("serving\n");
  return kClean;
}

}  // namespace vnpu::cli
