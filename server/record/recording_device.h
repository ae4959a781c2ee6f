#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "server/device/device.h"
#include "server/record/launch_check.h"

namespace vnpu::v1 {
class Recording;
class Recording_Entry;  // NOLINT(readability-identifier-naming): protoc named it.
}  // namespace vnpu::v1

namespace vnpu::record {

class PollOrderNotes;
class Tape;

// One step of a replay may copy all of GM, so it waits for a slice that is meant for long work.
inline constexpr int64_t kLeastBudgetOfLongWork = 1024;

// A Device that keeps its inputs: all of them if its spec says `record`, and those of a launch with
// the check "redundant" until Run has also done that check. Otherwise it only passes them on.
class RecordingDevice : private device::Device {
 public:
  // `server_recording_bytes` counts the recordings of all devices.
  RecordingDevice(const v1::DeviceSpec& spec, const Limits& limits,
                  std::atomic<int64_t>& server_gm_bytes,
                  std::atomic<int64_t>& server_recording_bytes, MakeLaunchCheck redundancy_checks);
  ~RecordingDevice();

  // As if its spec had said `record`, unless it is too late for that.
  void RecordIfUnused();

  v1::Allocation Allocate(const v1::AllocateRequest& request);
  void Free(uint32_t allocation);
  void Write(const v1::WriteMemoryRequest& request, std::span<const std::byte> data);
  v1::Report Expect(const v1::ExpectMemoryRequest& request);
  v1::StartLaunchResponse StartLaunch(const v1::LaunchSpec& spec);
  void Reset(const std::string& why);

  device::ClientId Attach(const Role& role, const std::string& host, device::Ticket ticket);
  bool Detach(device::ClientId client);
  void Submit(device::ClientId client, device::Batch batch);
  void SubmitAnonymous(const Role& role, const Instruction& instruction, const check::Site& site,
                       device::Call call);
  void Withdraw(const Role& role, device::Ticket ticket, ErrorCode code);
  void Lose(device::ClientId client, const std::string& why);
  void LoseRank(int rank, int ranks, const std::string& why);
  void TimeOut(const std::string& cause);
  void End();
  void Abort(const std::string& why);
  bool Run(int64_t budget);

  using Device::FindAllocation;
  using Device::outbox;
  using Device::Read;
  using Device::State;
  using Device::Summary;
  const device::Launch* launch() const { return Device::launch(); }
  void CheckLaunch(const v1::LaunchSpec& spec) const;
  // The latest launch is over, and has been checked if it asked for that.
  bool HasReport() const;
  v1::Report Report() const;

  // Later inputs are added to it. Throws FailedPrecondition if none was asked for, and
  // ResourceExhausted if it has passed a limit.
  std::shared_ptr<const v1::Recording> Recording() const;

 private:
  using Entry = v1::Recording_Entry;

  template <typename Input, typename Describe>
  void Take(Input input, Describe describe);
  template <typename Input, typename Describe>
  void TakeForLaunch(Input input, Describe describe);
  void BeginRecording();
  void Add(Entry&& entry);
  void AddOutcomes(size_t first_reply);
  void BeginCheck();
  void EndCheck();

  const v1::DeviceSpec spec_;
  const Limits& limits_;
  std::atomic<int64_t>& server_gm_bytes_;
  std::atomic<int64_t>& server_recording_bytes_;
  bool is_unused_ = true;
  bool records_all_ = false;    // It was asked to, in time.
  bool is_whole_ = false;       // It has all inputs since the device's creation.
  std::shared_ptr<Tape> tape_;  // Null while nothing is kept.
  std::string passed_limit_;    // Why the last one was dropped.

  // Of the latest launch.
  int start_entry_ = 0;
  bool running_ = false;
  bool has_work_ = false;
  std::map<device::ClientId, device::Ticket> clients_;
  std::unique_ptr<PollOrderNotes> poll_order_;
  std::unique_ptr<LaunchCheck> check_;
  std::unique_ptr<v1::Report> checked_report_;

  const MakeLaunchCheck fresh_checks_;
  MakeLaunchCheck make_check_ = fresh_checks_;
};

}  // namespace vnpu::record
