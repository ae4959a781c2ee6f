// The live state of a server, as the protocol's messages.
#pragma once

#include <string>

#include "vnpu/connection.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu {

v1::ListDevicesResponse ListDevices(const Connection& connection);
v1::DeviceState GetState(const Connection& connection, const std::string& device);

}  // namespace vnpu
