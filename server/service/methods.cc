#include "server/service/methods.h"

#include <fmt/core.h>

#include "server/service/tokens.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu::service {
namespace {

// Of a request that is not bulky. Thousands of them may be parked.
constexpr int64_t kMaxPlainRequestBytes = 16 << 10;

// Every request says which device it is for in the same few fields.
template <typename Request>
std::string_view DeviceOf(const Message& message) {
  const auto& request = static_cast<const Request&>(message);
  if constexpr (requires { request.device(); }) {
    if (!request.device().empty()) return request.device();
  }
  if constexpr (requires { request.client(); }) return DeviceOfToken(request.client());
  if constexpr (requires { request.member(); }) return DeviceOfToken(request.member());
  if constexpr (requires { request.holder(); }) return DeviceOfToken(request.holder());
  if constexpr (requires { request.step(); }) return DeviceOfToken(request.step().member());
  return {};
}

template <typename Request>
constexpr MethodInfo Row(Method id, const char* name, bool is_bulky = false) {
  return {id, name, []() -> Message* { return new Request; }, DeviceOf<Request>, is_bulky};
}

constexpr bool kBulky = true;

constexpr MethodInfo kMethods[] = {
    Row<v1::FlagRequest>(Method::kSetFlag, "SetFlag"),
    Row<v1::FlagRequest>(Method::kWaitFlag, "WaitFlag"),
    Row<v1::SlotRequest>(Method::kIBSet, "IBSet"),
    Row<v1::SlotRequest>(Method::kIBWait, "IBWait"),
    Row<v1::AttachRequest>(Method::kAttach, "Attach"),
    Row<v1::WithdrawRequest>(Method::kWithdraw, "Withdraw"),
    Row<v1::FinishRequest>(Method::kFinish, "Finish"),
    Row<v1::RenewRequest>(Method::kRenew, "Renew"),
    Row<v1::GetServerInfoRequest>(Method::kGetServerInfo, "GetServerInfo"),
    Row<v1::CreateDeviceRequest>(Method::kCreateDevice, "CreateDevice"),
    Row<v1::ListDevicesRequest>(Method::kListDevices, "ListDevices"),
    Row<v1::DeviceRequest>(Method::kGetState, "GetState"),
    Row<v1::DeviceRequest>(Method::kResetDevice, "ResetDevice"),
    Row<v1::DeviceRequest>(Method::kDeleteDevice, "DeleteDevice"),
    Row<v1::ExportRequest>(Method::kExport, "Export"),
    Row<v1::JoinRunRequest>(Method::kJoinRun, "JoinRun"),
    Row<v1::LeaveRunRequest>(Method::kLeaveRun, "LeaveRun"),
    Row<v1::RenewRequest>(Method::kAttend, "Attend"),
    Row<v1::AllocateRequest>(Method::kAllocate, "Allocate"),
    Row<v1::FindAllocationRequest>(Method::kFindAllocation, "FindAllocation"),
    Row<v1::FreeRequest>(Method::kFree, "Free"),
    Row<v1::WriteMemoryRequest>(Method::kWriteMemory, "WriteMemory", kBulky),
    Row<v1::ReadMemoryRequest>(Method::kReadMemory, "ReadMemory"),
    Row<v1::ExpectMemoryRequest>(Method::kExpectMemory, "ExpectMemory", kBulky),
    Row<v1::StartLaunchRequest>(Method::kStartLaunch, "StartLaunch", kBulky),
    Row<v1::LaunchRequest>(Method::kEndLaunch, "EndLaunch"),
    Row<v1::LaunchRequest>(Method::kAwaitReport, "AwaitReport"),
    Row<v1::InterruptLaunchRequest>(Method::kInterruptLaunch, "InterruptLaunch"),
};

}  // namespace

std::span<const MethodInfo> UnaryMethods() { return kMethods; }

std::optional<Error> RefusalOfSize(const Message& request, int64_t bytes, bool is_bulky,
                                   int64_t max_message_bytes) {
  if (bytes > max_message_bytes) {
    return ResourceExhausted(
        fmt::format("the message has {} bytes, past the limit of {} (--max-message-size)", bytes,
                    max_message_bytes));
  }
  if (is_bulky || bytes <= kMaxPlainRequestBytes) return std::nullopt;
  return ResourceExhausted(fmt::format("the message has {} bytes, past the limit of {} for a {}",
                                       bytes, kMaxPlainRequestBytes, request.GetTypeName()));
}

}  // namespace vnpu::service
