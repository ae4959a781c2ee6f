// The life of each kind of call on the completion queue.
//
// Every operation in flight owns its call, through its tag, so a call lives exactly as long as gRPC
// or the router can still touch it.
#pragma once

#include "server/grpc/reception.h"

namespace vnpu::rpc {

// Has gRPC deliver the calls of every method, from now until it shuts down.
void ExpectCalls(Reception& reception);
// Takes what the completion queue gives.
void Complete(void* tag, bool ok);

}  // namespace vnpu::rpc
