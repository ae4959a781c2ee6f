#include "vnpu/connection.h"

#include "client/lib/device_link.h"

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

}  // namespace vnpu
