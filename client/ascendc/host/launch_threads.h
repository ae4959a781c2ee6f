// Runs the cores of one launch, and sees to it that the host's thread comes back.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "client/ascendc/kernel/kernel_core.h"
#include "client/lib/kept_threads.h"
#include "vnpu/device.h"

namespace vnpu::ascendc {

struct LaunchResult {
  Report report;
  // After a timeout or an interruption: notes on how far each core's code had got.
  std::string last_lines;
};

// A core learns that its launch is over at its next instruction. One that issues no more is
// stopped by a signal, if the process's owner allows that. If it runs on even so, its thread is
// abandoned, and this object then lasts for ever, as do the threads.
class LaunchThreads : public std::enable_shared_from_this<LaunchThreads> {
 public:
  LaunchThreads(std::shared_ptr<KeptThreads> threads, Launch launch, LaunchContext context,
                std::function<void()> kernel);

  // Asks `is_over` at intervals whether the server has ended the launch.
  LaunchResult Run(const std::function<bool()>& is_over);

 private:
  void RunAllCores();
  void RunCoreOnNewThread(Issuer& issuer);
  void RunCore(Issuer& issuer);
  void StopCores(std::unique_lock<std::mutex>& lock);
  void NoteLastLine(const KernelCore& core);
  std::string DescribeLastLines() const;

  const std::shared_ptr<KeptThreads> threads_;
  const Launch launch_;
  const LaunchContext context_;
  const std::function<void()> kernel_;

  std::mutex mutex_;  // Guards all below.
  std::condition_variable changed_;
  std::set<KernelCore*> running_;
  std::map<std::pair<std::string, uint32_t>, std::set<int>> cores_by_last_line_;
  std::shared_ptr<LaunchThreads> self_if_abandoned_;
  bool finished_ = false;
  Report report_;
  std::exception_ptr failure_;
};

}  // namespace vnpu::ascendc
