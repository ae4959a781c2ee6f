#include "client/lib/kept_threads.h"

#include <gtest/gtest.h>
#include <pthread.h>

#include <atomic>
#include <future>
#include <latch>
#include <memory>

namespace vnpu {
namespace {

template <typename Job>
auto ResultOn(KeptThreads& threads, Job job) {
  const auto task = std::make_shared<std::packaged_task<decltype(job())()>>(job);
  auto result = task->get_future();
  threads.Start([task] { (*task)(); });
  return result.get();
}

// A thread is idle only a moment after its job is done, so a job may well get a new one.
template <typename Job>
auto ResultOnUsedThread(KeptThreads& threads, Job job) {
  while (true) {
    const auto [is_used, result] = ResultOn(threads, [&] {
      thread_local int jobs = 0;
      return std::pair(jobs++ > 0, job());
    });
    if (is_used) return result;
  }
}

TEST(KeptThreads, JobsRunAtOnceAndMayStartJobs) {
  constexpr int kPairs = 10;
  std::latch all_here(2 * kPairs + 1);
  std::atomic<int> done = 0;
  const auto meet = [&] {
    all_here.arrive_and_wait();
    ++done;
  };
  {
    KeptThreads threads;
    for (int pair = 0; pair < kPairs; ++pair) {
      threads.Start([&] {
        threads.Start(meet);
        meet();
      });
    }
    all_here.arrive_and_wait();
  }
  EXPECT_EQ(done, 2 * kPairs);
}

TEST(KeptThreads, AUsedThreadTakesOnTheSignalMaskAndRoundingOfItsStarter) {
  const auto settings = [] {
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, nullptr, &mask);
    return std::pair(sigismember(&mask, SIGUSR1), std::fegetround());
  };
  KeptThreads threads;
  const auto usual = ResultOnUsedThread(threads, settings);
  EXPECT_EQ(usual, settings());

  std::async(std::launch::async, [&] {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &one, nullptr);
    std::fesetround(FE_UPWARD);
    EXPECT_EQ(ResultOnUsedThread(threads, settings), std::pair(1, FE_UPWARD));
  }).get();
  EXPECT_EQ(ResultOnUsedThread(threads, settings), usual);
}

}  // namespace
}  // namespace vnpu
