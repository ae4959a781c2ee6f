#include "vnpu/connection.h"

#include "client/lib/device_link.h"
#include "client/lib/inspect.h"
#include "common/base/text.h"

namespace vnpu {

Connection::Connection(const ConnectOptions& options)
    : transport_(std::make_shared<Transport>(options)) {}

Connection::Connection(std::shared_ptr<Transport> transport) : transport_(std::move(transport)) {}

Device Connection::Join(const RunOptions& options) const {
  return Device(std::make_shared<DeviceLink>(transport_, options));
}

Device Connection::OpenDevice(const std::string& name) const {
  return Device(std::make_shared<DeviceLink>(transport_, name));
}

v1::ListDevicesResponse ListDevices(const Connection& connection) {
  return connection.transport().Call<v1::ListDevicesResponse>("ListDevices",
                                                              v1::ListDevicesRequest());
}

v1::DeviceState GetState(const Connection& connection, const std::string& device) {
  v1::DeviceRequest request;
  request.set_device(Printable(device));
  return connection.transport().Call<v1::DeviceState>("GetState", request);
}

}  // namespace vnpu
