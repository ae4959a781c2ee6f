#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "server/service/durations.h"

namespace vnpu::service {

// The server's worker threads and timers. Any thread may call it.
class Executor {
 public:
  // Runs its function on a worker when the time comes, unless it is set again or destroyed first.
  class Timer {
   public:
    virtual ~Timer() = default;
    virtual void Set(TimePoint when) = 0;
  };

  Executor();
  ~Executor();

  void Post(std::function<void()> work);
  // One thread at a time may use the timer, and it must not outlive the executor.
  std::unique_ptr<Timer> MakeTimer(std::function<void()> on_time);
  // Whether nobody but `user` has asked this since it last did.
  bool ServesOnly(const void* user) {
    return last_user_.exchange(user, std::memory_order_relaxed) == user;
  }
  // Waits for the work in hand; whatever comes later is dropped.
  void Stop();

 private:
  struct Threads;
  std::unique_ptr<Threads> threads_;
  std::atomic<const void*> last_user_ = nullptr;
};

}  // namespace vnpu::service
