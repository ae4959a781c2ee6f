#pragma once

#include "client/lib/embedded_server.h"
#include "server/service/call.h"

namespace vnpu {

// Hands a unary call to a service in this process, and waits for the answer. Throws its status.
void CallDirectly(service::Router& router, const service::MethodInfo& method,
                  const service::Message& request, service::Message& response, LentBytes lent);

}  // namespace vnpu
