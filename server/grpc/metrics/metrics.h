#pragma once

#include <memory>
#include <string>

#include "server/service/stats.h"

namespace prometheus {
class Collectable;
class Exposer;
}  // namespace prometheus

namespace vnpu {

// Serves a server's figures to Prometheus, over HTTP at /metrics. `stats` must outlive it.
// Its port stays taken until the process ends.
class MetricsEndpoint {
 public:
  // Throws Unavailable if it cannot listen on `host` and `port`. Port 0 picks one.
  MetricsEndpoint(const std::string& host, int port, const ServerStats& stats);
  ~MetricsEndpoint();

  int port() const;

 private:
  std::shared_ptr<prometheus::Collectable> collector_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace vnpu
