#include "client/lib/kept_threads.h"

#include <pthread.h>

#include <utility>

namespace vnpu {

KeptThreads::~KeptThreads() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  for (Worker& worker : workers_) worker.changed.notify_one();
  for (Worker& worker : workers_) worker.thread.join();
}

void KeptThreads::Start(std::function<void()> job) {
  Job next{.run = std::move(job)};
  pthread_sigmask(SIG_SETMASK, nullptr, &next.signal_mask);
  fegetmode(&next.floating_point_mode);

  std::unique_lock lock(mutex_);
  if (idle_.empty()) {
    // It joins the others only once it has a thread.
    std::list<Worker> fresh(1);
    fresh.front().job = std::move(next);
    fresh.front().thread = std::thread(&KeptThreads::Serve, this, std::ref(fresh.front()));
    return workers_.splice(workers_.end(), fresh);
  }
  Worker& worker = *idle_.back();
  idle_.pop_back();
  worker.job = std::move(next);
  lock.unlock();
  worker.changed.notify_one();
}

void KeptThreads::Serve(Worker& worker) {
  std::unique_lock lock(mutex_);
  while (worker.job) {
    {
      const Job job = *std::exchange(worker.job, std::nullopt);
      lock.unlock();
      pthread_sigmask(SIG_SETMASK, &job.signal_mask, nullptr);
      fesetmode(&job.floating_point_mode);
      job.run();
    }
    lock.lock();
    idle_.push_back(&worker);
    worker.changed.wait(lock, [&] { return worker.job || stopping_; });
  }
}

}  // namespace vnpu
