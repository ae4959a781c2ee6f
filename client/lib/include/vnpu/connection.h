#pragma once

#include <memory>
#include <string>

#include "vnpu/device.h"
#include "vnpu/error.h"
#include "vnpu/options.h"

namespace vnpu {

class Transport;

// A link to one server. Copies share it, and any thread may use it.
class Connection {
 public:
  // Throws Unavailable, with the address, if no server answers within the connect timeout.
  explicit Connection(const ConnectOptions& options);

  // Joins a run. Its device goes when every rank has left.
  Device Join(const RunOptions& options = RunOptions::FromEnvironment()) const;
  // A device that exists already, such as "default" or another process's.
  Device OpenDevice(const std::string& name) const;

  // For vnpu's own front ends; not a stable interface.
  explicit Connection(std::shared_ptr<Transport> transport);
  Transport& transport() const { return *transport_; }

 private:
  std::shared_ptr<Transport> transport_;
};

}  // namespace vnpu
