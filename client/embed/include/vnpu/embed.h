// The service inside another program, reached by plain calls.
#pragma once

#include "vnpu/connection.h"

namespace vnpu {

// Starts a private server, which lives as long as anything made from the connection. It has no
// leases, and no launch timeout unless one is set, so a kernel can sit in a debugger.
Connection Embed();

// Connects to `options.server`, or embeds a server if that is empty.
Connection ConnectOrEmbed(const ConnectOptions& options = ConnectOptions::FromEnvironment());

}  // namespace vnpu
