#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "server/device/requests.h"
#include "server/device/state/global_memory.h"
#include "server/device/state/io.h"
#include "server/device/state/limits.h"
#include "vnpu/detail/instruction.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu::device {

class Launch;
struct LaunchConfig;

// A virtual NPU, as a pure state machine: it knows no socket, thread or clock, and the same inputs
// give the same run. Every non-const method is an input, a timeout or a lost client as much as an
// instruction; replies collect in the outbox. One that throws an Error has changed nothing.
//
// Launch documents the methods that it shares. They concern the latest launch.
class Device {
 public:
  // `server_gm_bytes` counts the GM of all devices.
  Device(const v1::DeviceSpec& spec, const Limits& limits, std::atomic<int64_t>& server_gm_bytes);
  ~Device();

  v1::Allocation Allocate(const v1::AllocateRequest& request);
  void Free(uint32_t allocation);
  void Write(const v1::WriteMemoryRequest& request) {
    Write(request, std::as_bytes(std::span(request.data())));
  }
  // With `data` in place of the request's own.
  void Write(const v1::WriteMemoryRequest& request, std::span<const std::byte> data);
  v1::Report Expect(const v1::ExpectMemoryRequest& request);
  // Takes the place of an open launch that is idle.
  v1::StartLaunchResponse StartLaunch(const v1::LaunchSpec& spec);
  // Aborts the launch and frees all GM.
  void Reset(const std::string& why);

  ClientId Attach(const Role& role, const std::string& host, Ticket ticket);
  bool Detach(ClientId client);
  void Submit(ClientId client, Batch batch);
  void SubmitAnonymous(const Role& role, const Instruction& instruction, const check::Site& site,
                       Call call);
  void Withdraw(const Role& role, Ticket ticket, ErrorCode code);
  void Lose(ClientId client, const std::string& why);
  void LoseRank(int rank, int ranks, const std::string& why);
  void TimeOut(const std::string& cause);
  void End();
  void Abort(const std::string& why);
  bool Run(int64_t budget);

  Outbox& outbox() { return outbox_; }
  Launch* launch() { return launch_.get(); }
  // For a snapshot to watch, or to restore.
  GlobalMemory& gm() { return gm_; }

  v1::Allocation FindAllocation(const std::string& name) const;
  std::span<const std::byte> Read(uint32_t allocation, int64_t offset, int64_t size) const;
  // Throws what StartLaunch would, or returns the settings that the launch would have.
  LaunchConfig CheckLaunch(const v1::LaunchSpec& spec) const;
  // Null before the first.
  const Launch* launch() const { return launch_.get(); }
  // Of the latest launch, once it is over.
  v1::Report Report() const;
  v1::DeviceSummary Summary() const;
  v1::DeviceState State() const;

 private:
  Launch& CurrentLaunch() const;
  v1::Allocation MessageOf(const Storage& allocation) const;

  const Chip& chip_;
  const int cores_;
  const Limits& limits_;
  GlobalMemory gm_;
  Outbox outbox_;
  std::unique_ptr<Launch> launch_;
};

}  // namespace vnpu::device
