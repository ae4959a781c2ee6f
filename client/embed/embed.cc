#include "vnpu/embed.h"

#include <unistd.h>

#include "client/lib/transport.h"
#include "server/grpc/server.h"

namespace vnpu {

Connection Embed() {
  ServiceOptions options{.blocks = 1, .lease = {}, .launch_timeout = {}, .idle_expiry = {}};
  // A program is welcome to most of its own machine. GM is faulted in at once, so with any more a
  // mistyped size would get the process killed and not refused.
  options.limits.device_gm_bytes = options.limits.total_gm_bytes =
      sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4 * 3;
  const auto server = std::make_shared<Server>(ServerOptions{.service = options});
  return Connection(std::make_shared<Transport>(server->InProcessChannel(), server));
}

Connection ConnectOrEmbed(const ConnectOptions& options) {
  return options.server.empty() ? Embed() : Connection(options);
}

}  // namespace vnpu
