// Threads that move and compute bytes, behind the one that checks the instructions.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "server/compute/extent.h"
#include "vnpu/detail/instruction.h"

namespace vnpu::compute {

// The processors that this process may run on.
int CountProcessors();

// Runs the jobs of many queues. Any thread may use it, and whoever would wait for it helps instead.
// Work is measured in bytes, as if all of it were copying.
class Pool {
 public:
  struct Grain {
    int64_t job = 2 << 10;        // A smaller one is done sooner than it is queued.
    int64_t batch = 1 << 20;      // Worth waking a thread for.
    int64_t backlog = 512 << 20;  // Bounds the queues' memory, and any wait for them.
  };

  // Its own threads start with the first batch.
  Pool(int own_threads, Grain grain) : own_threads_(own_threads), grain_(grain) {}
  // Its queues must be gone.
  ~Pool();

  const Grain& grain() const { return grain_; }

 private:
  friend class Queue;
  using Lock = std::unique_lock<std::mutex>;

  struct Job {
    Instruction instruction;
    Buffers buffers;
  };
  struct Batch {
    std::vector<Job> jobs;
    int64_t work = 0;
  };
  using Batches = std::list<Batch>;

  void Serve();
  // Does the jobs of a queue that is ready, or else waits for another thread to finish some.
  void Help(Lock& lock);
  // Appends an empty batch.
  void Lend(Batches& to);
  // Takes batches that are done or dropped out of the backlog.
  void Retire(Batches& batches);

  const int own_threads_;
  const Grain grain_;

  std::mutex mutex_;  // Guards all below, and what the queues have handed over.
  std::condition_variable has_work_;
  std::condition_variable turn_ended_;
  std::deque<class Queue*> ready_;  // They have jobs, and no thread is at them.
  int64_t backlog_ = 0;
  Batches spare_;  // Empty ones keep their memory, as fresh pages cost more than filling them.
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

// One core's jobs, which run one after the other. One thread at a time may call it.
class Queue {
 public:
  Queue(Pool& pool, Registers& registers);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  // Drops the jobs that have not begun.
  ~Queue();

  // Takes what Execute does. Jobs are numbered from 1.
  void Add(const Instruction& instruction, const Buffers& buffers, int64_t work);
  // Lets the pool begin on jobs that are still too few for a batch.
  void HandOver();
  // Returns once so many are done. Throws what any of them threw.
  void Finish(uint64_t jobs);

  uint64_t added() const { return added_; }
  uint64_t done() const { return done_.load(std::memory_order_acquire); }

 private:
  friend class Pool;

  Pool::Batch& collected() { return collecting_.front(); }
  // Returns what a job threw, having skipped the rest.
  std::exception_ptr Execute(const Pool::Batch& batch);
  // Does all that was handed over, with `lock` released meanwhile. The queue must be ready.
  void TakeTurn(Pool::Lock& lock);

  Pool& pool_;
  Registers& registers_;
  Pool::Batches collecting_;  // Always one.
  uint64_t added_ = 0;
  std::atomic<uint64_t> done_ = 0;  // Stops short of a job that threw.

  // Guarded by the pool's mutex.
  Pool::Batches handed_over_;
  bool in_turn_ = false;
  std::exception_ptr failure_;
};

}  // namespace vnpu::compute
