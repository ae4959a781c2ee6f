#include "server/device/state/memory_budget.h"

#include <fmt/core.h>
#include <malloc.h>

namespace vnpu {
namespace {

// Fractions of the budget.
constexpr int kSmallReservation = 64;
constexpr int kKeptForSmall = 8;

}  // namespace

bool Reservation::TrySet(int64_t bytes) {
  if (!budget_ || bytes <= bytes_) {
    Set(bytes);
    return true;
  }
  const int64_t limit = budget_->limit_;
  const int64_t room = bytes <= limit / kSmallReservation ? limit : limit - limit / kKeptForSmall;
  const int64_t growth = bytes - bytes_;
  int64_t used = budget_->used_;
  do {
    if (growth > room - used) return false;
  } while (!budget_->used_.compare_exchange_weak(used, used + growth));
  bytes_ = bytes;
  return true;
}

void Reservation::Set(int64_t bytes) {
  const int64_t growth = bytes - std::exchange(bytes_, bytes);
  if (!budget_) return;
  // malloc keeps freed pages for the thread that had them, where they would count twice.
  if (-growth > budget_->limit_ / kSmallReservation) malloc_trim(0);
  budget_->used_ += growth;
}

std::string Reservation::DescribeBudget() const {
  return fmt::format(
      "the server's memory budget of {} bytes (--max-memory), of which {} are in use",
      budget_->limit(), budget_->used());
}

}  // namespace vnpu
