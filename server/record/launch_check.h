// A check that needs a whole launch, and so runs on its recording once it is over.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "server/device/state/limits.h"

namespace vnpu::v1 {
class Recording;
class Report;
}  // namespace vnpu::v1

namespace vnpu::device {
class Device;
class Launch;
}  // namespace vnpu::device

namespace vnpu::record {

class LaunchEntries;

class LaunchCheck {
 public:
  virtual ~LaunchCheck() = default;

  // Once the launch is over, one of these two.
  virtual void Begin(std::shared_ptr<const v1::Recording> recording, LaunchEntries entries,
                     const device::Launch& launch) = 0;
  virtual void GiveUp(const std::string& why, const device::Launch& launch) = 0;

  // Does about `budget` instructions' worth of work, and returns true if there is more to do.
  virtual bool Step(int64_t budget) = 0;
  // Once there is no more to do.
  virtual void AddAdvice(v1::Report& report) const = 0;
};

// Makes the check of each launch on one device, just before the launch starts. It may remember the
// earlier launches; a copy made before the first call starts afresh. `server_gm_bytes` counts the
// copies of GM that a check keeps. All but the device must outlive the check.
using MakeLaunchCheck = std::function<std::unique_ptr<LaunchCheck>(
    device::Device& device, const Limits& limits, std::atomic<int64_t>& server_gm_bytes)>;

}  // namespace vnpu::record
