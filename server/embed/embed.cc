#include "vnpu/embed.h"

#include "client/lib/transport.h"
#include "server/rpc/server.h"

namespace vnpu {

Connection Embed() {
  ServerOptions options{.blocks = 1, .lease = {}, .launch_timeout = {}, .idle_expiry = {}};
  // A program is welcome to all the memory of its own machine.
  options.limits.device_gm_bytes = options.limits.total_gm_bytes = int64_t{1} << 40;
  const auto server = std::make_shared<Server>(options);
  return Connection(std::make_shared<Transport>(server->InProcessChannel(), server));
}

Connection ConnectOrEmbed(const ConnectOptions& options) {
  return options.server.empty() ? Embed() : Connection(options);
}

}  // namespace vnpu
