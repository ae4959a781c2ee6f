#include "server/compute/pool.h"

#include <sched.h>

#include <cfenv>
#include <utility>

#include "server/compute/compute.h"

namespace vnpu::compute {
namespace {

// What a job counts as beside its bytes, so that the backlog bounds their number too.
constexpr int64_t kWorkOfAnyJob = 4096;
constexpr size_t kMostSpareBatches = 256;

}  // namespace

int CountProcessors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

Pool::~Pool() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Pool::Serve() {
  fesetmode(FE_DFL_MODE);  // A thread starts with the rounding of whoever started it.
  Lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [&] { return stopping_ || !ready_.empty(); });
    if (stopping_) return;
    ready_.front()->TakeTurn(lock);
  }
}

void Pool::Help(Lock& lock) {
  ready_.empty() ? turn_ended_.wait(lock) : ready_.front()->TakeTurn(lock);
}

void Pool::Lend(Batches& to) {
  if (spare_.empty()) spare_.emplace_back();
  to.splice(to.end(), spare_, spare_.begin());
}

void Pool::Retire(Batches& batches) {
  for (Batch& batch : batches) {
    backlog_ -= std::exchange(batch.work, 0);
    batch.jobs.clear();
  }
  spare_.splice(spare_.begin(), batches);
  if (spare_.size() > kMostSpareBatches) spare_.resize(kMostSpareBatches);
}

Queue::Queue(Pool& pool, Registers& registers) : pool_(pool), registers_(registers) {
  const Pool::Lock lock(pool_.mutex_);
  pool_.Lend(collecting_);
}

Queue::~Queue() {
  Pool::Lock lock(pool_.mutex_);
  collected().work = 0;  // It is not in the backlog yet.
  pool_.Retire(collecting_);
  pool_.Retire(handed_over_);
  std::erase(pool_.ready_, this);
  pool_.turn_ended_.notify_all();
  pool_.turn_ended_.wait(lock, [&] { return !in_turn_; });
}

void Queue::Add(const Instruction& instruction, const Buffers& buffers, int64_t work) {
  collected().jobs.push_back({instruction, buffers});
  collected().work += work + kWorkOfAnyJob;
  ++added_;
  if (collected().work >= pool_.grain_.batch) HandOver();
}

void Queue::HandOver() {
  if (collected().jobs.empty()) return;
  Pool::Lock lock(pool_.mutex_);
  pool_.Lend(collecting_);
  if (handed_over_.empty() && !in_turn_) pool_.ready_.push_back(this);
  pool_.backlog_ += collected().work;
  handed_over_.splice(handed_over_.end(), collecting_, collecting_.begin());
  if (pool_.backlog_ < pool_.grain_.batch) return;

  while (std::ssize(pool_.threads_) < pool_.own_threads_) {
    pool_.threads_.emplace_back(&Pool::Serve, &pool_);
  }
  pool_.has_work_.notify_one();
  while (pool_.backlog_ > pool_.grain_.backlog) pool_.Help(lock);
}

void Queue::Finish(uint64_t jobs) {
  if (done() >= jobs) return;
  if (done() + collected().jobs.size() == added_) {
    // The pool has none of them, and waking a thread only to wait for it would gain nothing.
    const std::exception_ptr failure = Execute(collected());
    collected().jobs.clear();
    collected().work = 0;
    if (!failure) return done_.store(added_, std::memory_order_release);
    const Pool::Lock lock(pool_.mutex_);
    failure_ = failure;
  }
  HandOver();
  Pool::Lock lock(pool_.mutex_);
  while (done() < jobs) {
    if (failure_) std::rethrow_exception(failure_);
    in_turn_ ? pool_.Help(lock) : TakeTurn(lock);
  }
}

std::exception_ptr Queue::Execute(const Pool::Batch& batch) {
  try {
    for (const auto& job : batch.jobs) compute::Execute(job.instruction, job.buffers, registers_);
    return nullptr;
  } catch (const std::exception&) {
    return std::current_exception();
  }
}

void Queue::TakeTurn(Pool::Lock& lock) {
  std::erase(pool_.ready_, this);
  Pool::Batches batches = std::exchange(handed_over_, {});
  in_turn_ = true;
  std::exception_ptr failure = failure_;
  lock.unlock();
  for (const Pool::Batch& batch : batches) {
    if (!failure) failure = Execute(batch);
    if (!failure) done_.fetch_add(batch.jobs.size(), std::memory_order_release);
  }
  lock.lock();
  if (failure) failure_ = failure;
  in_turn_ = false;
  pool_.Retire(batches);
  if (!handed_over_.empty()) {
    pool_.ready_.push_back(this);
    pool_.has_work_.notify_one();
  }
  pool_.turn_ended_.notify_all();
}

}  // namespace vnpu::compute
