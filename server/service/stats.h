#pragma once

#include <atomic>
#include <cstdint>

namespace vnpu {

// Levels and running totals, which any thread may read.
struct ServerStats {
  std::atomic<int64_t> devices = 0;
  std::atomic<int64_t> gm_bytes = 0;
  std::atomic<int64_t> recording_bytes = 0;
  std::atomic<int64_t> parked_calls = 0;
  std::atomic<int64_t> leases = 0;
  std::atomic<int64_t> calls_total = 0;
  std::atomic<int64_t> failed_calls_total = 0;
  std::atomic<int64_t> instructions_total = 0;
  std::atomic<int64_t> launches_total = 0;
  std::atomic<int64_t> findings_total = 0;
  std::atomic<int64_t> lost_leases_total = 0;
};

}  // namespace vnpu
