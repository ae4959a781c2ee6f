#pragma once

#include <memory>
#include <string>

#include "server/service/call.h"
#include "server/service/options.h"
#include "server/service/stats.h"

namespace vnpu::service {

// All devices, with the threads that run them. A transport brings it calls, from any thread.
class Service {
 public:
  // Throws InvalidArgument for bad options.
  explicit Service(const ServiceOptions& options);
  ~Service();

  Router& router();
  ServerStats& stats();
  // New at each start.
  const std::string& incarnation() const;

  // Returns once every call that waited has been answered. Later calls are refused.
  void Shutdown();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace vnpu::service
