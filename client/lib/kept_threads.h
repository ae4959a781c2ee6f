#pragma once

#include <cfenv>
#include <condition_variable>
#include <csignal>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace vnpu {

// Runs each job on a thread of its own, and keeps the thread asleep for a later one. Any thread may
// start a job, and so may a job.
class KeptThreads {
 public:
  KeptThreads() = default;
  // Waits for the jobs in hand, which must start no more.
  ~KeptThreads();

  // As on a new thread, `job` has the caller's signal mask and floating-point mode, and must not
  // throw. But it may find thread-local variables as an earlier job left them. Throws
  // std::system_error if no thread is to be had.
  void Start(std::function<void()> job);

 private:
  struct Job {
    std::function<void()> run;
    sigset_t signal_mask;
    femode_t floating_point_mode;
  };

  struct Worker {
    std::optional<Job> job;
    std::condition_variable changed;
    std::thread thread;
  };

  void Serve(Worker& worker);

  std::mutex mutex_;  // Guards all below, and the workers' jobs.
  std::list<Worker> workers_;
  std::vector<Worker*> idle_;  // The last has the warmest stack.
  bool stopping_ = false;
};

}  // namespace vnpu
