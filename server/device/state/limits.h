#pragma once

#include <cstdint>
#include <memory>

#include "server/device/state/memory_budget.h"

namespace vnpu {

namespace compute {
class Pool;
}

// What clients may ask of a server. Past one of these comes a refusal that names its flag.
struct Limits {
  int64_t devices = 1024;                            // --max-devices
  int64_t device_gm_bytes = int64_t{8} << 30;        // --max-device-gm
  int64_t total_gm_bytes = int64_t{16} << 30;        // --max-total-gm
  int64_t allocations = 65536;                       // --max-allocations, on one device
  int64_t blocks = 65535;                            // --max-blocks
  int64_t cores = 1024;                              // --max-cores, blocks that run at once
  int64_t queue_depth = 65536;                       // --max-queue-depth
  int64_t ranks = 4096;                              // --max-ranks
  int64_t parked_calls = 16384;                      // --max-parked-calls, on one device
  int64_t message_bytes = int64_t{16} << 20;         // --max-message-size
  int64_t sites = 1 << 17;                           // --max-sites, source lines in one launch
  int64_t checked_ranges = 1 << 25;                  // --max-checked-ranges, kept for one launch
  int64_t findings = 1000;                           // --max-findings, kept for one launch
  int64_t recording_bytes = int64_t{1} << 30;        // --max-recording-size
  int64_t total_recording_bytes = int64_t{4} << 30;  // --max-total-recording-size
  // --max-memory: for GM, launches, recordings and exports together. Copies share it. Null: none.
  std::shared_ptr<MemoryBudget> memory;
  // The threads that launches share beside their own. Null: none.
  std::shared_ptr<compute::Pool> pool;
};

}  // namespace vnpu
