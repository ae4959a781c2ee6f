#pragma once

#include <chrono>
#include <ctime>
#include <functional>
#include <optional>

namespace vnpu::ascendc {

// Interrupts the calling thread each time that it has computed for another `period`, to call `tick`
// from a signal handler. A thread that waits, or sits in a debugger, is left alone. A thread can
// have one at a time.
class CpuTimer {
 public:
  CpuTimer(std::chrono::nanoseconds period, std::function<void()> tick);
  CpuTimer(const CpuTimer&) = delete;
  CpuTimer& operator=(const CpuTimer&) = delete;
  ~CpuTimer();

 private:
  std::function<void()> tick_;
  std::optional<timer_t> timer_;  // Nothing if the system has none left.
};

}  // namespace vnpu::ascendc
