#include "server/record/recording_device.h"

#include <fmt/core.h>

#include "common/isa/codec.h"
#include "server/device/launch.h"
#include "server/record/entries.h"
#include "server/record/poll_order.h"
#include "server/record/tape.h"

namespace vnpu::record {
namespace {

std::shared_ptr<const v1::Recording> RecordingOn(const std::shared_ptr<Tape>& tape) {
  return {tape, &tape->recording()};
}

// A request's device and step say how it reached us, and a step holds its rank's token.
template <typename Request>
void CopyRequest(const Request& request, Request& copy) {
  copy = request;
  copy.clear_device();
  copy.clear_step();
}

}  // namespace

RecordingDevice::RecordingDevice(const v1::DeviceSpec& spec, const Limits& limits,
                                 std::atomic<int64_t>& server_gm_bytes,
                                 std::atomic<int64_t>& server_recording_bytes,
                                 MakeLaunchCheck redundancy_checks)
    : Device(spec, limits, server_gm_bytes),
      spec_(spec),
      limits_(limits),
      server_gm_bytes_(server_gm_bytes),
      server_recording_bytes_(server_recording_bytes),
      fresh_checks_(std::move(redundancy_checks)) {
  if (spec.record()) RecordIfUnused();
}

RecordingDevice::~RecordingDevice() = default;

void RecordingDevice::RecordIfUnused() {
  if (!is_unused_) return;
  records_all_ = is_whole_ = true;
  BeginRecording();
}

void RecordingDevice::BeginRecording() {
  v1::DeviceSpec device;
  device.set_chip(Summary().chip());
  device.set_cores(spec_.cores());
  tape_ = std::make_shared<Tape>(device, limits_, server_recording_bytes_);
}

void RecordingDevice::Add(Entry&& entry) {
  if (!tape_) return;
  const std::optional<std::string> passed_limit = tape_->Add(std::move(entry));
  if (!passed_limit) return;
  passed_limit_ = *passed_limit;
  tape_.reset();
  is_whole_ = false;
  if (running_) Device::launch()->SetGate(nullptr);
}

// Notes what an input or a slice has led to, and whether that was the end of the launch.
void RecordingDevice::AddOutcomes(size_t first_reply) {
  if (!running_) return;
  for (const device::Reply& reply : std::span(outbox().replies).subspan(first_reply)) {
    if (reply.error != ErrorCode::kCancelled && reply.error != ErrorCode::kDeadlineExceeded)
      continue;
    Entry entry;
    entry.set_withdrawn(reply.ticket);
    Add(std::move(entry));
  }
  for (v1::Recording::Precedence& precedence : poll_order_->Take()) {
    Entry entry;
    *entry.mutable_precedence() = std::move(precedence);
    Add(std::move(entry));
  }
  if (!launch()->over()) return;
  Entry entry;
  entry.mutable_launch_over();
  Add(std::move(entry));
  running_ = false;
  poll_order_.reset();
  if (check_) BeginCheck();
}

// `describe` fills in an entry, which is kept unless `input` throws.
template <typename Input, typename Describe>
void RecordingDevice::Take(Input input, Describe describe) {
  is_unused_ = false;
  if (!tape_ && !running_) return input();
  Entry entry;
  describe(entry);
  const size_t replies = outbox().replies.size();
  input();
  has_work_ = true;
  Add(std::move(entry));
  AddOutcomes(replies);
}

// Once a launch is over, its inputs change nothing.
template <typename Input, typename Describe>
void RecordingDevice::TakeForLaunch(Input input, Describe describe) {
  running_ ? Take(input, describe) : input();
}

v1::Allocation RecordingDevice::Allocate(const v1::AllocateRequest& request) {
  v1::Allocation allocation;
  Take([&] { allocation = Device::Allocate(request); },
       [&](Entry& entry) { CopyRequest(request, *entry.mutable_allocate()); });
  return allocation;
}

void RecordingDevice::Free(uint32_t allocation) {
  Take([&] { Device::Free(allocation); }, [&](Entry& entry) { entry.set_free(allocation); });
}

void RecordingDevice::Write(const v1::WriteMemoryRequest& request,
                            std::span<const std::byte> data) {
  Take([&] { Device::Write(request, data); },
       [&](Entry& entry) {
         CopyRequest(request, *entry.mutable_write());
         if (request.data().empty()) entry.mutable_write()->set_data(data.data(), data.size());
       });
}

v1::Report RecordingDevice::Expect(const v1::ExpectMemoryRequest& request) {
  v1::Report report;
  Take([&] { report = Device::Expect(request); },
       [&](Entry& entry) { CopyRequest(request, *entry.mutable_expect()); });
  return report;
}

void RecordingDevice::CheckLaunch(const v1::LaunchSpec& spec) const {
  Device::CheckLaunch(spec);
  if (check_) {
    throw FailedPrecondition(
        fmt::format("launch {} is still being checked; await it first", launch()->number()));
  }
}

v1::StartLaunchResponse RecordingDevice::StartLaunch(const v1::LaunchSpec& spec) {
  CheckLaunch(spec);
  Abort("another launch was started");
  std::unique_ptr<LaunchCheck> check;
  if (Device::CheckLaunch(spec).check_redundant) {
    check = make_check_(*this, limits_, server_gm_bytes_);
  }
  v1::StartLaunchResponse response = Device::StartLaunch(spec);
  is_unused_ = false;
  check_ = std::move(check);
  checked_report_.reset();
  if (check_ && !is_whole_) BeginRecording();
  if (!tape_) return response;

  running_ = has_work_ = true;
  start_entry_ = tape_->recording().entries_size();
  clients_.clear();
  poll_order_ = std::make_unique<PollOrderNotes>();
  Device::launch()->SetGate(poll_order_.get());
  Entry entry;
  *entry.mutable_start_launch() = spec;
  Add(std::move(entry));
  return response;
}

void RecordingDevice::Reset(const std::string& why) {
  Abort(why);
  if (check_) {
    check_->GiveUp(why, *launch());
    EndCheck();
  }
  make_check_ = fresh_checks_;
  Take([&] { Device::Reset(why); }, [](Entry& entry) { entry.mutable_reset(); });
}

device::ClientId RecordingDevice::Attach(const Role& role, const std::string& host,
                                         device::Ticket ticket) {
  device::ClientId client = 0;
  TakeForLaunch([&] { client = Device::Attach(role, host, ticket); },
                [&](Entry& entry) {
                  entry.mutable_attach()->set_client(ticket);
                  entry.mutable_attach()->set_host(host);
                  Fill(role, *entry.mutable_attach()->mutable_role());
                });
  if (running_) clients_[client] = ticket;
  return client;
}

bool RecordingDevice::Detach(device::ClientId client) {
  bool detached = false;
  TakeForLaunch([&] { detached = Device::Detach(client); },
                [&](Entry& entry) { entry.set_detach(clients_.at(client)); });
  return detached;
}

void RecordingDevice::Submit(device::ClientId client, device::Batch batch) {
  TakeForLaunch([&] { Device::Submit(client, std::move(batch)); },
                [&](Entry& entry) {
                  entry.mutable_batch()->set_client(clients_.at(client));
                  Fill(batch, *entry.mutable_batch());
                });
}

void RecordingDevice::SubmitAnonymous(const Role& role, const Instruction& instruction,
                                      const check::Site& site, device::Call call) {
  TakeForLaunch([&] { Device::SubmitAnonymous(role, instruction, site, call); },
                [&](Entry& entry) {
                  v1::Recording::AnonymousCall& message = *entry.mutable_anonymous_call();
                  Encoder encoder;
                  encoder.Add(instruction, 0);
                  message.set_packed(encoder.Take());
                  Fill(role, *message.mutable_role());
                  Fill(site, *message.mutable_site());
                  Fill(call, *message.mutable_call());
                });
}

void RecordingDevice::Withdraw(const Role& role, device::Ticket ticket, ErrorCode code) {
  TakeForLaunch([&] { Device::Withdraw(role, ticket, code); },
                [&](Entry& entry) {
                  entry.mutable_withdraw()->set_call(ticket);
                  entry.mutable_withdraw()->set_timed_out(code == ErrorCode::kDeadlineExceeded);
                  Fill(role, *entry.mutable_withdraw()->mutable_role());
                });
}

void RecordingDevice::Lose(device::ClientId client, const std::string& why) {
  TakeForLaunch([&] { Device::Lose(client, why); },
                [&](Entry& entry) {
                  entry.mutable_lose_client()->set_client(clients_.at(client));
                  entry.mutable_lose_client()->set_why(why);
                });
}

void RecordingDevice::LoseRank(int rank, int ranks, const std::string& why) {
  TakeForLaunch([&] { Device::LoseRank(rank, ranks, why); },
                [&](Entry& entry) {
                  entry.mutable_lose_rank()->set_rank(rank);
                  entry.mutable_lose_rank()->set_ranks(ranks);
                  entry.mutable_lose_rank()->set_why(why);
                });
}

void RecordingDevice::TimeOut(const std::string& cause) {
  TakeForLaunch([&] { Device::TimeOut(cause); }, [&](Entry& entry) { entry.set_time_out(cause); });
}

void RecordingDevice::End() {
  TakeForLaunch([&] { Device::End(); }, [](Entry& entry) { entry.mutable_end_launch(); });
}

void RecordingDevice::Abort(const std::string& why) {
  TakeForLaunch([&] { Device::Abort(why); }, [&](Entry& entry) { entry.set_abort(why); });
}

bool RecordingDevice::Run(int64_t budget) {
  if (!running_) {
    if (!check_) return Device::Run(budget);
    if (budget >= kLeastBudgetOfLongWork && !check_->Step(budget)) EndCheck();
    return check_ != nullptr;
  }
  // Calls that only look at the device must not lengthen the recording.
  if (!has_work_) return false;
  const size_t replies = outbox().replies.size();
  has_work_ = Device::Run(budget);
  Entry entry;
  v1::Recording::Slice& slice = *entry.mutable_slice();
  slice.set_budget(budget);
  slice.set_instructions(launch()->instructions());
  slice.set_replies(outbox().replies.size() - replies);
  slice.set_more(has_work_);
  Add(std::move(entry));
  AddOutcomes(replies);
  return has_work_ || (check_ && !running_);
}

void RecordingDevice::BeginCheck() {
  if (!tape_) return check_->GiveUp("its inputs are " + passed_limit_, *launch());
  const v1::Recording& recording = tape_->recording();
  check_->Begin(RecordingOn(tape_), {recording, start_entry_, recording.entries_size()}, *launch());
  if (!is_whole_) tape_.reset();
}

void RecordingDevice::EndCheck() {
  checked_report_ = std::make_unique<v1::Report>(Device::Report());
  check_->AddAdvice(*checked_report_);
  check_.reset();
}

bool RecordingDevice::HasReport() const {
  return launch() != nullptr && launch()->over() && !check_;
}

v1::Report RecordingDevice::Report() const {
  return checked_report_ ? *checked_report_ : Device::Report();
}

std::shared_ptr<const v1::Recording> RecordingDevice::Recording() const {
  if (is_whole_) return RecordingOn(tape_);
  if (!records_all_) throw FailedPrecondition("the device is not being recorded");
  throw ResourceExhausted("the run's recording grew " + passed_limit_ + ", and was dropped");
}

}  // namespace vnpu::record
