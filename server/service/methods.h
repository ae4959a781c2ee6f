// The service's unary methods, with what it takes to admit and route a call of each.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "vnpu/error.h"

namespace google::protobuf {
class Message;
}

namespace vnpu::service {

using Message = google::protobuf::Message;

enum class Method : uint8_t {
  kSetFlag,
  kWaitFlag,
  kIBSet,
  kIBWait,
  kAttach,
  kWithdraw,
  kFinish,
  kRenew,
  kGetServerInfo,
  kCreateDevice,
  kListDevices,
  kGetState,
  kResetDevice,
  kDeleteDevice,
  kExport,
  kJoinRun,
  kLeaveRun,
  kAttend,
  kAllocate,
  kFindAllocation,
  kFree,
  kWriteMemory,
  kReadMemory,
  kExpectMemory,
  kStartLaunch,
  kEndLaunch,
  kAwaitReport,
  kInterruptLaunch,
};

struct MethodInfo {
  Method id;
  const char* name;
  Message* (*new_request)();
  // Empty if the request names none.
  std::string_view (*device_of)(const Message& request);
  // Its request holds data or a roster, and so may be as large as any message.
  bool is_bulky;
};

std::span<const MethodInfo> UnaryMethods();

// The refusal of a request that takes `bytes` on the wire, if that is too many.
std::optional<Error> RefusalOfSize(const Message& request, int64_t bytes, bool is_bulky,
                                   int64_t max_message_bytes);

}  // namespace vnpu::service
