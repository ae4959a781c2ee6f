#include "server/device/device.h"

#include <fmt/core.h>

#include <cstring>

#include "common/base/text.h"
#include "server/device/expect.h"
#include "server/device/launch.h"

namespace vnpu::device {
namespace {

constexpr size_t kMaxNameBytes = 256;

int CoresOf(const v1::DeviceSpec& spec, const Limits& limits) {
  if (spec.cores() > limits.cores) {
    throw ResourceExhausted(
        fmt::format("cores is {}, past the limit of {} (--max-cores)", spec.cores(), limits.cores));
  }
  return static_cast<int>(spec.cores());
}

}  // namespace

Device::Device(const v1::DeviceSpec& spec, const Limits& limits,
               std::atomic<int64_t>& server_gm_bytes)
    : chip_(FindChip(spec.chip())),
      cores_(CoresOf(spec, limits)),
      limits_(limits),
      gm_(limits, server_gm_bytes) {}

Device::~Device() = default;

Launch& Device::CurrentLaunch() const {
  if (!launch_) throw FailedPrecondition("the device has no launch; call StartLaunch first");
  return *launch_;
}

v1::Allocation Device::MessageOf(const Storage& allocation) const {
  v1::Allocation message;
  message.set_id(allocation.allocation);
  if (gm_.IsNamed(allocation)) message.set_name(allocation.name);
  message.set_size(allocation.size());
  return message;
}

v1::Allocation Device::Allocate(const v1::AllocateRequest& request) {
  if (Printable(request.name(), kMaxNameBytes) != request.name()) {
    throw InvalidArgument(
        fmt::format("name must be printable, and at most {} bytes", kMaxNameBytes));
  }
  Storage& allocation = gm_.Allocate(request.size(), request.name(), !request.uninitialized());
  if (launch_ && !launch_->over() && launch_->config().check_uninit) allocation.Poison();
  return MessageOf(allocation);
}

v1::Allocation Device::FindAllocation(const std::string& name) const {
  return MessageOf(gm_.Get(name));
}

void Device::Free(uint32_t allocation) {
  if (launch_) launch_->PrepareToFree(gm_.Get(allocation));
  gm_.Free(allocation);
}

void Device::Write(const v1::WriteMemoryRequest& request, std::span<const std::byte> data) {
  Storage& allocation = gm_.Get(request.allocation());
  const std::span<std::byte> bytes = BytesOf(allocation, request.offset(), std::ssize(data),
                                             request.repeat() == 0 ? 1 : request.repeat());
  const check::Range range{request.offset(), request.offset() + std::ssize(bytes)};
  if (gm_.watcher() != nullptr) gm_.watcher()->WillUse(allocation, range);
  if (bytes.empty()) return;
  if (launch_) launch_->AwaitBytes();
  std::memcpy(bytes.data(), data.data(), data.size());
  for (size_t done = data.size(); done < bytes.size(); done *= 2) {
    std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
  }
  allocation.initialised.Add(range);
  if (launch_) launch_->HostWrote(allocation, range);
}

std::span<const std::byte> Device::Read(uint32_t allocation, int64_t offset, int64_t size) const {
  if (launch_) launch_->AwaitBytes();
  return BytesOf(gm_.Get(allocation), offset, size);
}

v1::Report Device::Expect(const v1::ExpectMemoryRequest& request) {
  if (launch_) launch_->AwaitBytes();
  v1::Report report;
  device::Expect(gm_, request, launch_ ? launch_->number() : 0, report);
  if (gm_.watcher() != nullptr) gm_.watcher()->WillUse(gm_.Get(request.start().allocation()), {});
  return report;
}

LaunchConfig Device::CheckLaunch(const v1::LaunchSpec& spec) const {
  if (launch_ && !launch_->over() && !(launch_->config().open && launch_->idle())) {
    throw FailedPrecondition(
        fmt::format("launch {} is still running; await or end it first", launch_->number()));
  }
  return {spec, chip_, cores_, limits_};
}

v1::StartLaunchResponse Device::StartLaunch(const v1::LaunchSpec& spec) {
  LaunchConfig config = CheckLaunch(spec);
  Abort("another launch was started");
  const uint32_t number = launch_ ? launch_->number() + 1 : 1;
  launch_ = std::make_unique<Launch>(number, std::move(config), gm_, limits_, outbox_);
  v1::StartLaunchResponse response;
  response.set_launch(number);
  response.set_resident_blocks(launch_->config().resident_blocks);
  return response;
}

void Device::Reset(const std::string& why) {
  Abort(why);
  gm_.FreeAll();
}

ClientId Device::Attach(const Role& role, const std::string& host, Ticket ticket) {
  return CurrentLaunch().Attach(role, Printable(host, kMaxNameBytes), ticket);
}

bool Device::Detach(ClientId client) { return CurrentLaunch().Detach(client); }

void Device::Submit(ClientId client, Batch batch) {
  CurrentLaunch().Submit(client, std::move(batch));
}

void Device::SubmitAnonymous(const Role& role, const Instruction& instruction,
                             const check::Site& site, Call call) {
  CurrentLaunch().SubmitAnonymous(role, instruction, site, call);
}

void Device::Withdraw(const Role& role, Ticket ticket, ErrorCode code) {
  CurrentLaunch().Withdraw(role, ticket, code);
}

void Device::Lose(ClientId client, const std::string& why) { CurrentLaunch().Lose(client, why); }

void Device::LoseRank(int rank, int ranks, const std::string& why) {
  if (launch_) launch_->LoseRank(rank, ranks, why);
}

void Device::TimeOut(const std::string& cause) { CurrentLaunch().TimeOut(cause); }

void Device::End() { CurrentLaunch().End(); }

void Device::Abort(const std::string& why) {
  if (launch_) launch_->Abort(why);
}

bool Device::Run(int64_t budget) { return launch_ && launch_->Run(budget); }

v1::Report Device::Report() const {
  v1::Report report;
  CurrentLaunch().FillReport(report);
  return report;
}

v1::DeviceSummary Device::Summary() const {
  v1::DeviceSummary summary;
  summary.set_chip(std::string(chip_.name));
  summary.set_gm_bytes(gm_.bytes());
  summary.set_activity("idle");
  if (launch_) launch_->Summarise(summary);
  return summary;
}

v1::DeviceState Device::State() const {
  v1::DeviceState state;
  *state.mutable_summary() = Summary();
  for (const auto& [id, allocation] : gm_.allocations()) {
    *state.add_allocations() = MessageOf(*allocation);
  }
  if (launch_) launch_->FillState(state);
  return state;
}

}  // namespace vnpu::device
