#include "server/service/service.h"

#include "server/service/directory.h"
#include "server/service/tokens.h"

namespace vnpu::service {

struct Service::Parts {
  ServerContext context;
  const std::string incarnation = RandomName();
  DeviceDirectory directory{context, incarnation};
};

Service::Service(const ServiceOptions& options) : parts_(new Parts{{options}}) {}

Service::~Service() {
  Shutdown();
  parts_->context.executor.Stop();
}

Router& Service::router() { return parts_->directory; }

ServerStats& Service::stats() { return parts_->context.stats; }

const std::string& Service::incarnation() const { return parts_->incarnation; }

void Service::Shutdown() { parts_->directory.Shutdown(); }

}  // namespace vnpu::service
