#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

namespace vnpu {

// The memory that all devices of a server share. Any thread may use it.
class MemoryBudget {
 public:
  explicit MemoryBudget(int64_t limit) : limit_(limit) {}

  int64_t limit() const { return limit_; }
  int64_t used() const { return used_; }

 private:
  friend class Reservation;

  const int64_t limit_;
  std::atomic<int64_t> used_ = 0;
};

// What one user of memory has taken from a budget, until it is destroyed.
//
// The last eighth of a budget is kept for small reservations. So one that grows without end is the
// one that is refused, and the small jobs beside it go on.
class Reservation {
 public:
  // With no budget, nothing is refused.
  explicit Reservation(std::shared_ptr<MemoryBudget> budget) : budget_(std::move(budget)) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { Set(0); }

  // Returns false, and changes nothing, if the budget has no room for the growth.
  [[nodiscard]] bool TrySet(int64_t bytes);
  // For memory that is in use already.
  void Set(int64_t bytes);

  int64_t bytes() const { return bytes_; }
  // After a refusal: "the server's memory budget of ...".
  std::string DescribeBudget() const;

 private:
  const std::shared_ptr<MemoryBudget> budget_;
  int64_t bytes_ = 0;
};

}  // namespace vnpu
