#include "server/analysis/redundancy/checks.h"

#include "server/analysis/redundancy/redundancy.h"

namespace vnpu::analysis {

record::MakeLaunchCheck RedundancyChecks() {
  return [lines = std::shared_ptr<SyncLines>()](device::Device& device, const Limits& limits,
                                                std::atomic<int64_t>& server_gm_bytes) mutable {
    if (!lines) lines = std::make_shared<SyncLines>();
    return std::make_unique<RedundancyCheck>(device, limits, server_gm_bytes, lines);
  };
}

}  // namespace vnpu::analysis
