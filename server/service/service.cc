#include "server/service/service.h"

#include <algorithm>

#include "server/compute/pool.h"
#include "server/service/directory.h"
#include "server/service/tokens.h"

namespace vnpu::service {
namespace {

// More would only wait for the one thread that checks a launch.
constexpr int kMostProcessors = 32;

ServiceOptions WithPool(ServiceOptions options) {
  const int processors = std::min(compute::CountProcessors(), kMostProcessors);
  // Even with no thread it pays, since each core's jobs then run together, in a warm cache.
  if (!options.limits.pool) {
    options.limits.pool = std::make_shared<compute::Pool>(processors - 1, compute::Pool::Grain());
  }
  return options;
}

}  // namespace

struct Service::Parts {
  ServerContext context;
  const std::string incarnation = RandomName();
  DeviceDirectory directory{context, incarnation};
};

Service::Service(const ServiceOptions& options) : parts_(new Parts{{WithPool(options)}}) {}

Service::~Service() {
  Shutdown();
  parts_->context.executor.Stop();
}

Router& Service::router() { return parts_->directory; }

ServerStats& Service::stats() { return parts_->context.stats; }

const std::string& Service::incarnation() const { return parts_->incarnation; }

void Service::Shutdown() { parts_->directory.Shutdown(); }

}  // namespace vnpu::service
