#pragma once

#include <cstdint>
#include <deque>
#include <memory>

#include "server/service/call.h"

namespace vnpu::service {

// Makes numbered host operations outside a run take effect once. Only for use on one strand.
// Its methods throw InvalidArgument if `number` was that of another method.
class Retries {
 public:
  // Answers `call` and returns null if that number has succeeded before. Otherwise returns the call
  // to perform in its place, which must be answered at once.
  CallPtr Screen(const CallPtr& call, uint64_t number);
  // For a call that waits for a report: the launch that was the latest at its first try. That try
  // may have ended the launch, whether or not it was answered.
  uint32_t LatestLaunch(const Call& call, uint64_t number, uint32_t latest_now);

 private:
  class RememberedCall;

  struct Operation {
    uint64_t number;
    const MethodInfo* method;
    std::unique_ptr<Message> response;  // Null if it is to be performed again.
    uint32_t latest_launch = 0;
  };

  const Operation* Find(const Call& call, uint64_t number) const;
  void Remember(Operation operation);

  std::deque<Operation> operations_;  // The newest is last.
};

}  // namespace vnpu::service
