#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <utility>

#include "server/rpc/call.h"

namespace vnpu::rpc {

// Makes numbered host operations outside a run take effect once. Only for use on one strand.
class Retries {
 public:
  // Answers `call` and returns null if that number has succeeded before. Otherwise returns the call
  // to perform in its place, which must not be answered after this object has gone.
  CallPtr Screen(const CallPtr& call, uint64_t number);

 private:
  class RememberedCall;

  std::deque<std::pair<uint64_t, std::unique_ptr<Message>>> responses_;  // The newest is last.
};

}  // namespace vnpu::rpc
