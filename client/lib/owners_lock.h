#pragma once

#include <atomic>
#include <thread>

namespace vnpu {

// A lock that one thread takes for every instruction, at half the cost of a mutex. Any other thread
// must only try it, and hold it briefly, because the owner waits by spinning.
class OwnersLock {
 public:
  void lock() {
    while (!try_lock()) std::this_thread::yield();
  }
  bool try_lock() { return !held_.exchange(true, std::memory_order_acquire); }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace vnpu
