#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <unordered_set>

#include "vnpu/device.h"

namespace vnpu::ascendc {

// g++'s hooks announce an access and cannot redirect it, so it needs real memory at GM's address.
// All cores of a launch share those pages: each holds the lock from a hook until its access is
// made.
class GmMirror {
 public:
  explicit GmMirror(const Device& device) : device_(device) {}

  const Device& device() const { return device_; }

  void Lock() { mutex_.lock(); }
  void Unlock() { mutex_.unlock(); }

  // Makes bytes inside an allocation accessible until the launch ends. Hold the lock. Throws Error.
  void Open(const void* address, size_t bytes);

 private:
  const Device& device_;
  std::mutex mutex_;
  std::unordered_set<int64_t> open_pages_;  // By position.
};

}  // namespace vnpu::ascendc
