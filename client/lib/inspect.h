// Looking after a server's devices, in the protocol's messages.
#pragma once

#include <string>

#include "vnpu/connection.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu {

// Of the server's instruction set.
int InstructionLevelOf(const Connection& connection);
v1::ListDevicesResponse ListDevices(const Connection& connection);
v1::DeviceState GetState(const Connection& connection, const std::string& device);
// Ends all that runs on the device, and deletes it. "default" is only reset.
void FreeDevice(const Connection& connection, const std::string& device);

}  // namespace vnpu
