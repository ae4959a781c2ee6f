#include "client/lib/inspect.h"

#include "client/lib/transport.h"
#include "common/base/text.h"

namespace vnpu {

int InstructionLevelOf(const Connection& connection) { return connection.transport().level(); }

v1::ListDevicesResponse ListDevices(const Connection& connection) {
  return connection.transport().Call<v1::ListDevicesResponse>("ListDevices",
                                                              v1::ListDevicesRequest());
}

v1::DeviceState GetState(const Connection& connection, const std::string& device) {
  v1::DeviceRequest request;
  request.set_device(Printable(device));
  return connection.transport().Call<v1::DeviceState>("GetState", request);
}

void FreeDevice(const Connection& connection, const std::string& device) {
  v1::DeviceRequest request;
  request.set_device(Printable(device));
  connection.transport().Call<v1::Done>(device == "default" ? "ResetDevice" : "DeleteDevice",
                                        request);
}

}  // namespace vnpu
