// Plays a recording again, on a device of its own.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/device/state/limits.h"
#include "server/record/launch_check.h"

namespace vnpu::v1 {
class Recording;
class Report;
}  // namespace vnpu::v1

namespace vnpu::device {
class Launch;
class Observer;
}  // namespace vnpu::device

namespace vnpu::record {

// Follows a replay from launch to launch.
class Watcher {
 public:
  virtual ~Watcher() = default;

  // Comes before the launch's first instruction. Returns who is to observe it, or null.
  virtual device::Observer* Begin(const device::Launch& launch) = 0;
  // Comes once for each Begin. The launch is over and its sites are complete, and it may be gone
  // once this returns.
  virtual void End(const device::Launch& launch) = 0;
};

struct ReplayOptions {
  // These add to what each launch had.
  std::vector<std::string> allow;
  std::vector<std::string> checks;
  // These take the place of what each launch with a roster had.
  std::string schedule;
  std::optional<uint64_t> seed;

  Limits limits;
  // Counts its GM with that of a server's devices. Null: it is on its own.
  std::atomic<int64_t>* server_gm_bytes = nullptr;
  // For launches with the check "redundant".
  MakeLaunchCheck redundancy_checks;
};

// Replays what the recording holds when this is made; it may grow meanwhile.
class Replay {
 public:
  Replay(std::shared_ptr<const v1::Recording> recording, ReplayOptions options,
         Watcher* watcher = nullptr);
  ~Replay();

  // Does about `budget` instructions' worth of work, and returns true if there is more to do.
  // Like the constructor, throws the device's error for an entry or an option that it refuses.
  bool Step(int64_t budget);
  // Does all the steps.
  const v1::Report& Finish();

  // Of all launches and expectations together, once there is no more to do.
  const v1::Report& report() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace vnpu::record
