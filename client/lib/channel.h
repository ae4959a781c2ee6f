// Making a connection to a server, and saying why that failed.
#pragma once

#include <memory>
#include <string_view>

#include "vnpu/error.h"
#include "vnpu/options.h"

namespace grpc {
class Channel;
}

namespace vnpu {

inline constexpr Duration kConnectAttempt = std::chrono::seconds(2);

// A channel that connects on first use. Throws InvalidArgument for bad options.
std::shared_ptr<grpc::Channel> Dial(const ConnectOptions& options);

// `cause` is gRPC's message for the last try.
Unavailable CannotConnect(const ConnectOptions& options, std::string_view cause);

// Throws InvalidArgument unless the token can travel in a header.
void CheckToken(std::string_view token);

}  // namespace vnpu
