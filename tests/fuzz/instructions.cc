// Whatever its inputs, a device refuses only with an Error, never throws while it runs, comes to
// rest, and answers every ticket exactly once.
#include <atomic>
#include <set>
#include <vector>

#include "common/isa/codec.h"
#include "common/isa/names.h"
#include "server/device/device.h"
#include "server/device/launch.h"
#include "tests/fuzz/choices.h"
#include "tests/fuzz/fuzz.h"

namespace vnpu::fuzz {
namespace {

constexpr int64_t kAllocationBytes = 1024;
constexpr int kMostSlices = 100'000;

v1::DeviceSpec ADeviceSpec(Choices& choose) {
  v1::DeviceSpec spec;
  spec.set_chip(choose.Pick({"a2", "a2", "a2", "950", "950", "a3", "310b", "310p", "310p-vec",
                             "910", "kirin-x90", "kirin-9030"}));
  spec.set_cores(choose.Pick({4, 4, 4, 1}));
  return spec;
}

v1::LaunchSpec ALaunchSpec(Choices& choose) {
  v1::LaunchSpec spec;
  spec.set_blocks(1 + choose.Below(3));
  spec.set_kernel(choose.Pick({"aiv", "aiv", "aiv", "aic", "mix1:1", "mix1:2"}));
  spec.set_autosync(choose.OneIn(3));
  spec.set_queue_depth(choose.Pick({0, 1, 2}));
  if (choose.OneIn(3)) spec.add_checks("uninit");
  if (choose.OneIn(3)) spec.add_checks("redundant");
  if (choose.OneIn(2)) spec.add_checks("strict");
  if (choose.OneIn(3)) return spec;
  if (choose.OneIn(4)) {
    for (const v1::Pipe pipe : {v1::S, v1::V, v1::MTE2}) {
      spec.mutable_roster()->add_clients()->set_pipe(pipe);
    }
  } else {
    spec.mutable_roster()->set_all_cores(true);
  }
  if (choose.OneIn(3)) {
    spec.set_schedule(choose.Pick({"eager", "lazy", "random"}));
    spec.set_seed(choose.Below(256));
  }
  return spec;
}

class Player {
 public:
  explicit Player(Choices& choose)
      : choose_(choose), device_(ADeviceSpec(choose), limits_, gm_bytes_) {}

  void Play() {
    for (int i = 0; i < 2; ++i) Allocate();
    while (!choose_.empty()) {
      const bool is_running = device_.launch() != nullptr && !device_.launch()->over();
      Refusable([&] { is_running ? Input() : StartLaunch(); });
      if (choose_.OneIn(4)) {
        device_.Run(1 + choose_.Below(8));
        Collect();
      } else {
        RunToRest();
      }
    }
    if (device_.launch() != nullptr) {
      device_.End();
      RunToRest();
      Require(device_.launch()->over(), "a launch that is ended is over");
      Require(device_.Report().SerializeAsString().size() < 1 << 24, "a report can be sent");
    }
    Require(unanswered_.empty(), "every ticket is answered");
    device_.Reset("reset");
    Require(gm_bytes_ == 0, "all GM is given back");
  }

 private:
  template <typename Step>
  static void Refusable(Step step) {
    try {
      step();
    } catch (const Error& error) {
      Require(error.code() != ErrorCode::kInternal, "a refusal is the caller's fault");
    }
  }

  void Allocate() {
    v1::AllocateRequest request;
    request.set_size(kAllocationBytes);
    request.set_uninitialized(choose_.OneIn(4));
    device_.Allocate(request);
  }

  void StartLaunch() {
    if (device_.launch() != nullptr) device_.Report();
    clients_.clear();
    device_.StartLaunch(ALaunchSpec(choose_));
    calls_.clear();
    if (choose_.OneIn(4)) return;
    for (const device::Seat seat : device_.launch()->config().roster) {
      const Topology& topology = device_.launch()->config().topology;
      Attach({topology.IndexOf(seat.core), seat.pipe, topology.KindOf(seat.core)});
    }
  }

  Role ARole() {
    return {choose_.Below(3), choose_.OneIn(3) ? static_cast<Pipe>(choose_.Below(9)) : Pipe::kNone,
            choose_.OneIn(4) ? CoreKind::kAic : CoreKind::kDefault};
  }

  void Attach(const Role& role) {
    clients_.emplace_back(device_.Attach(role, "host", ++last_ticket_), role);
    unanswered_.insert(last_ticket_);
  }

  device::Call ACall() {
    const bool for_value = choose_.OneIn(3);
    return {++last_ticket_, for_value, !for_value && choose_.OneIn(3)};
  }

  void Expect(const Role& role, const device::Call& call) {
    if (call.ticket == 0) return;
    unanswered_.insert(call.ticket);
    calls_.emplace_back(call.ticket, role);
  }

  void Submit(device::ClientId client, const Role& role) {
    device::Batch batch{.sites_are_its_own = choose_.OneIn(4), .finish = choose_.OneIn(16)};
    batch.sites.push_back({"f", static_cast<uint32_t>(choose_.Below(8)), "", choose_.OneIn(8)});
    if (choose_.OneIn(16)) {
      batch.packed = choose_.Bytes(choose_.Below(64));
    } else {
      for (int count = choose_.Below(5); count > 0; --count) {
        const Instruction instruction = choose_.AnInstruction();
        encoder_.Add(instruction, instruction.site);
      }
      batch.packed = encoder_.Take();
    }
    const device::Call call = batch.call = choose_.OneIn(2) ? ACall() : device::Call();
    device_.Submit(client, std::move(batch));
    Expect(role, call);
  }

  // Only the four blocking calls can be anonymous.
  void SubmitAnonymous() {
    const Instruction instruction = choose_.AnInstruction();
    const bool is_blocking = instruction.kind == Kind::kFlag || instruction.kind == Kind::kSlot;
    if (!is_blocking || instruction.op > 1) return;
    if (instruction.kind == Kind::kFlag && !IsEvent(instruction.event)) return;
    const Role role = ARole();
    const device::Call call{.ticket = ++last_ticket_, .try_only = choose_.OneIn(3)};
    device_.SubmitAnonymous(role, instruction, {}, call);
    Expect(role, call);
  }

  void Write() {
    v1::WriteMemoryRequest request;
    request.set_allocation(1 + choose_.Below(2));
    request.set_offset(int64_t{32} * choose_.Below(8));
    request.set_data(std::string(1, static_cast<char>(choose_.Below(3))));
    device_.Write(request);
  }

  void RareInput() {
    switch (choose_.Below(8)) {
      case 0:
        return device_.End();
      case 1:
        return device_.TimeOut("a while");
      case 2:
        return device_.LoseRank(choose_.Below(2), 2, "was lost");
      case 3:
        return device_.Free(1 + choose_.Below(2));
      case 4:
        if (!clients_.empty()) device_.Detach(clients_.back().first);
        return;
      case 5:
        if (!clients_.empty()) device_.Lose(clients_.front().first, "was lost");
        return;
      default:
        return Write();
    }
  }

  void Input() {
    const int kind = choose_.Below(16);
    if (kind < 9 && !clients_.empty()) {
      const auto& [client, role] = clients_[choose_.Below(static_cast<int>(clients_.size()))];
      Submit(client, role);
    } else if (kind < 11) {
      SubmitAnonymous();
    } else if (kind < 13) {
      Attach(ARole());
    } else if (kind == 13 && !calls_.empty()) {
      const auto& [ticket, role] = calls_.rbegin()[choose_.Below(3) % calls_.size()];
      device_.Withdraw(role, ticket,
                       choose_.Pick({ErrorCode::kCancelled, ErrorCode::kDeadlineExceeded}));
    } else if (kind == 14) {
      device_.State();
    } else {
      RareInput();
    }
  }

  void RunToRest() {
    for (int slices = 0; device_.Run(64); ++slices) {
      Require(slices < kMostSlices, "the device comes to rest");
    }
    Collect();
  }

  void Collect() {
    for (const device::Reply& reply : std::exchange(device_.outbox(), {}).replies) {
      Require(unanswered_.erase(reply.ticket) == 1, "no ticket is answered twice");
    }
  }

  Choices& choose_;
  const Limits limits_;
  std::atomic<int64_t> gm_bytes_ = 0;
  device::Device device_;
  Encoder encoder_;
  device::Ticket last_ticket_ = 0;
  std::set<device::Ticket> unanswered_;
  // Of the latest launch.
  std::vector<std::pair<device::ClientId, Role>> clients_;
  std::vector<std::pair<device::Ticket, Role>> calls_;
};

}  // namespace
}  // namespace vnpu::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  vnpu::fuzz::Choices choices({data, size});
  vnpu::fuzz::Player(choices).Play();
  return 0;
}
