#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/service/served_device.h"

namespace vnpu::service {

// The server's devices by name. Sends each call to its device, making one where the call asks for
// that. Any thread may use it.
class DeviceDirectory : public ServedDevice::Directory {
 public:
  DeviceDirectory(ServerContext& server, std::string incarnation);

  void Route(CallPtr call) override;
  void Route(StreamPtr stream, v1::ExecuteRequest first) override;
  void Remove(const ServedDevice& device) override;
  void PassOn(const CallPtr& join, const ServedDevice& device) override;

  // Returns once every call that waited has been answered. Later calls are refused.
  void Shutdown();

 private:
  using DevicePtr = std::shared_ptr<ServedDevice>;

  void CreateDefault();
  void Serve(const CallPtr& call);
  v1::ServerInfo Info();
  void List(const CallPtr& call);
  DevicePtr Find(std::string_view name);
  // With `may_exist`, returns the device of that name if there is one.
  DevicePtr Create(ServedDevice::Setup setup, bool may_exist);
  // The oldest run with a serial above `after` that the rank may belong to, or else a new one.
  DevicePtr NextUnnamedRun(const v1::JoinRunRequest& request, uint64_t after);
  // The caller holds the mutex.
  DevicePtr Add(ServedDevice::Setup setup);
  std::vector<DevicePtr> All();

  ServerContext& server_;
  const std::string incarnation_;

  std::mutex mutex_;  // Guards all below.
  std::map<std::string, DevicePtr, std::less<>> devices_;
  std::map<std::pair<std::string, uint64_t>, DevicePtr> unnamed_runs_;  // By meeting point, serial.
  uint64_t last_serial_ = 0;
  bool shut_down_ = false;
};

}  // namespace vnpu::service
