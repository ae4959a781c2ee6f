// From the requests that carry instructions to the device's inputs.
#pragma once

#include "common/isa/codec.h"
#include "server/device/state/io.h"
#include "server/service/call.h"
#include "server/service/durations.h"
#include "vnpu/detail/instruction.h"

namespace vnpu::service {

// What SetFlag, WaitFlag, IBSet and IBWait have in common.
struct BlockingCall {
  explicit BlockingCall(const Call& call);

  Instruction instruction;
  check::Site site;
  Role role;
  bool names_core = false;
  std::string client;
  uint64_t sequence = 0;
  Duration timeout = {};

 private:
  template <typename Request>
  void TakeCommonFields(const Request& request, int pipe);
};

// `encoder` is scratch. The batch's call is left for the caller to fill in.
device::Batch BatchOf(const BlockingCall& call, Encoder& encoder);
device::Batch BatchOf(v1::ExecuteRequest& request, Encoder& encoder);

Duration TimeoutOf(const v1::ExecuteRequest& request);

}  // namespace vnpu::service
