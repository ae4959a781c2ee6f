#include "vnpu/embed.h"

#include "client/lib/transport.h"
#include "server/grpc/server.h"
#include "server/service/system_memory.h"

namespace vnpu {

Connection Embed() {
  ServiceOptions options{.blocks = 1, .lease = {}, .launch_timeout = {}, .idle_expiry = {}};
  // A program is welcome to most of its own machine. GM is faulted in at once, so with no budget a
  // mistyped size would get the process killed and not refused.
  options.limits.memory = std::make_shared<MemoryBudget>(DefaultMemoryBudget());
  options.limits.device_gm_bytes = options.limits.total_gm_bytes = options.limits.memory->limit();
  const auto server = std::make_shared<Server>(ServerOptions{.service = options});
  return Connection(
      std::make_shared<Transport>(server->InProcessChannel(), server, options.limits.allocations));
}

Connection ConnectOrEmbed(const ConnectOptions& options) {
  return options.server.empty() ? Embed() : Connection(options);
}

}  // namespace vnpu
