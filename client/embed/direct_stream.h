#pragma once

#include <memory>
#include <string>

#include "client/lib/execute_stream.h"
#include "server/service/call.h"

namespace vnpu {

// A client's stream to a service in this process. Batches are moved, and none is ever sent twice.
std::unique_ptr<ExecuteStream> OpenDirectStream(service::Router& router, std::string client);

}  // namespace vnpu
