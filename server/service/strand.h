#pragma once

#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "server/service/executor.h"

namespace vnpu::service {

// Runs one device's tasks, its timeouts and its own work, one at a time and with no thread of its
// own. A short task runs on the thread that brings it, which saves a blocking call two thread
// switches. Anything longer moves to the workers, in slices, so that devices take turns,
// unless that thread is a Guest with nothing else to do.
class Strand : public std::enable_shared_from_this<Strand> {
 public:
  using Task = std::function<void()>;
  // Follows every task. Does about `budget` of work, and returns whether there is more.
  using Work = std::function<bool(int64_t budget)>;
  // Gets what a task or the work throws, unless the strand has stopped.
  using OnFailure = std::function<void(const std::exception_ptr&)>;
  using Alarm = std::pair<TimePoint, uint64_t>;

  enum class Length : uint8_t { kShort, kLong };

  static std::shared_ptr<Strand> Make(Executor& executor, Work work, OnFailure on_failure);
  Strand(Executor& executor, Work work, OnFailure on_failure)
      : executor_(executor), work_(std::move(work)), on_failure_(std::move(on_failure)) {}

  // These from any thread. The second is for tasks that point into what Stop lets go.
  void Dispatch(Task task, Length length = Length::kShort);
  void DispatchUnlessStopped(Task task, Length length = Length::kShort);

  // These only from its own tasks.
  Alarm At(TimePoint when, Task task);
  void Cancel(const Alarm& alarm) { alarms_.erase(alarm); }
  // Drops the work and the alarms, and with them whatever they own. Tasks still run.
  void Stop();

 private:
  void Drain(bool on_worker);
  void PassToWorker();
  // Runs the task, if any, and then the work. Returns whether there is more of that.
  bool Turn(const Task& task, int64_t budget);
  void RingAlarms();

  Executor& executor_;
  Work work_;
  const OnFailure on_failure_;
  bool stopped_ = false;
  std::map<Alarm, Task> alarms_;
  uint64_t last_alarm_ = 0;
  std::unique_ptr<Executor::Timer> timer_;
  TimePoint timer_due_ = TimePoint::max();

  std::mutex mutex_;  // Guards the two below.
  std::deque<std::pair<Task, Length>> tasks_;
  bool draining_ = false;
};

}  // namespace vnpu::service
