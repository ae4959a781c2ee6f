#pragma once

#include <memory>

#include "server/device/state/memory_budget.h"
#include "server/grpc/listener.h"
#include "server/service/stats.h"

namespace vnpu {

// Serves a server's figures to Prometheus, over HTTP at /metrics. No connection holds a thread, so
// idle ones keep nobody waiting. `stats` and `memory` must outlive it.
class MetricsEndpoint {
 public:
  // Throws Unavailable if it cannot listen.
  MetricsEndpoint(const Address& address, const ServerStats& stats, const MemoryBudget& memory);
  ~MetricsEndpoint();

  // With the port that was picked.
  const Address& address() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace vnpu
