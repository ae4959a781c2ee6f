#include "server/service/strand.h"

#include <thread>

#include "server/service/guest.h"

namespace vnpu::service {
namespace {

// In instructions: some microseconds after a task, and under a millisecond for a slice.
constexpr int64_t kBudgetAfterTask = 64;
constexpr int64_t kBudgetOfSlice = 2048;
constexpr int kTasksInOneTurn = 16;

bool GuestWaits() { return Guest::Offer() == Guest::Help::kUntilAnswered; }

}  // namespace

std::shared_ptr<Strand> Strand::Make(Executor& executor, Work work, OnFailure on_failure) {
  auto strand = std::make_shared<Strand>(executor, std::move(work), std::move(on_failure));
  strand->timer_ = executor.MakeTimer([weak = std::weak_ptr(strand)] {
    if (const auto self = weak.lock()) {
      self->DispatchUnlessStopped([self] { self->RingAlarms(); });
    }
  });
  return strand;
}

void Strand::Dispatch(Task task, Length length) {
  {
    const std::lock_guard lock(mutex_);
    tasks_.emplace_back(std::move(task), length);
    if (std::exchange(draining_, true)) return;
  }
  if (Guest::Offer() == Guest::Help::kNone) return PassToWorker();
  shared_from_this()->Drain(false);
}

void Strand::DispatchUnlessStopped(Task task, Length length) {
  Dispatch(
      [this, task = std::move(task)] {
        if (!stopped_) task();
      },
      length);
}

bool Strand::Turn(const Task& task, int64_t budget) {
  try {
    if (task) task();
    return !stopped_ && work_(budget);
  } catch (const std::exception&) {
    if (!stopped_) on_failure_(std::current_exception());
    return false;
  }
}

void Strand::Drain(bool on_worker) {
  executor_.ServesOnly(this);
  const auto has_time = [&] { return on_worker || GuestWaits(); };
  bool slice_is_due = on_worker;
  // While no other device wants a turn, staying on one worker keeps its caches warm.
  do {
    bool more = std::exchange(slice_is_due, true) && Turn(nullptr, kBudgetOfSlice);
    for (int turn = 0;; ++turn) {
      // Not before now: Stop may have been called from inside the work.
      if (stopped_) work_ = nullptr;
      Task task;
      {
        const std::lock_guard lock(mutex_);
        if (tasks_.empty() && !(more && work_)) {
          draining_ = false;
          return;
        }
        if (tasks_.empty() || turn == kTasksInOneTurn) break;
        if (tasks_.front().second == Length::kLong && !has_time()) break;
        task = std::move(tasks_.front().first);
        tasks_.pop_front();
      }
      more = Turn(task, GuestWaits() ? kBudgetOfSlice : kBudgetAfterTask);
    }
  } while (has_time() && executor_.ServesOnly(this));
  // The other device's threads should not have to wait out our whole time slice.
  if (on_worker) std::this_thread::yield();
  PassToWorker();
}

void Strand::PassToWorker() {
  executor_.Post([self = shared_from_this()] { self->Drain(true); });
}

Strand::Alarm Strand::At(TimePoint when, Task task) {
  const Alarm alarm{when, ++last_alarm_};
  if (stopped_) return alarm;
  alarms_.emplace(alarm, std::move(task));
  // Most alarms are cancelled long before they are due, so the timer is only ever brought forward.
  if (when < timer_due_) timer_->Set(timer_due_ = when);
  return alarm;
}

void Strand::RingAlarms() {
  const TimePoint now = TimePoint::clock::now();
  while (!alarms_.empty() && alarms_.begin()->first.first <= now) {
    alarms_.extract(alarms_.begin()).mapped()();
  }
  timer_due_ = alarms_.empty() ? TimePoint::max() : alarms_.begin()->first.first;
  if (!alarms_.empty()) timer_->Set(timer_due_);
}

void Strand::Stop() {
  stopped_ = true;
  alarms_.clear();
  timer_.reset();
}

}  // namespace vnpu::service
