#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/service/context.h"
#include "server/service/members.h"

namespace vnpu::service {

// The ranks that share one device, and their collective host operations.
// Only for use on the device's strand. Methods throw the status of a call that they refuse.
class Run {
 public:
  // Performs a host operation and answers the call, now or later.
  using Operation = std::function<void(const CallPtr&)>;
  // `why` continues "the client of aiv1 on HOST ...".
  using OnGone = std::function<void(int rank, const std::string& why)>;

  Run(DeviceContext& context, const v1::JoinRunRequest& first, OnGone on_gone);

  Members& members() { return members_; }
  Members::Admission Join(const CallPtr& call);
  void Leave(const v1::LeaveRunRequest& request);

  // Rank 0 performs the operation; or, with `by_any_rank`, whichever comes first.
  // The request, and with it `step`, may be gone once this returns.
  void Step(const CallPtr& call, const v1::Step& step, bool by_any_rank, Operation operation);

  // The device is at work for some rank, so none counts as stalled.
  void NoteProgress() {
    if (stall_) stall_->Renew();
  }
  // Tells on_gone again of every rank that is gone, for a new launch.
  void RecallGone() const;
  void FailAll(const Error& error);
  bool has_rival() const { return members_.has_rival(); }

 private:
  class SharedCall;

  struct Outcome {
    const MethodInfo* method = nullptr;
    uint64_t digest = 0;
    bool done = false;
    std::unique_ptr<Message> response;
    std::optional<Error> error;
    size_t bytes = 0;
  };
  struct Waiter {
    DeviceContext::Parking parking;
    CallPtr call;
    int rank;
    uint64_t step;
    uint64_t digest;
    Operation operation;  // Null if it may only take the outcome.
  };

  void OnDeparture(int rank);
  // Fails every rank's host operations, and the launch.
  void End(const Error& error, int rank);
  void Record(uint64_t step, const Message* response, std::optional<Error> error);
  void FailForMissingRank();
  bool IsUndecided(uint64_t step) const;
  void ForgetDeliveredOutcomes();
  void Serve();
  bool TryServe(const Waiter& waiter);
  void Dismiss(std::list<Waiter>::iterator waiter);
  void AwaitRival();
  void WatchForStall();
  void OnStall();

  DeviceContext& context_;
  const OnGone on_gone_;
  Members members_;
  std::vector<uint64_t> steps_;    // The latest that each rank has asked for.
  std::optional<Error> failure_;   // Of all operations from now on.
  std::optional<Lease> patience_;  // For ranks that have not arrived.
  bool overdue_ = false;
  std::optional<Lease> stall_;  // For a rank that has arrived, while another waits for it.
  std::optional<Lease> rival_timer_;
  bool is_one_job_ = false;  // Its ranks differ in their data, but no rival came.

  Reservation reservation_{context_.server.options.limits.memory};
  std::map<uint64_t, Outcome> outcomes_;  // That some rank has yet to get.
  size_t outcome_bytes_ = 0;
  std::list<Waiter> waiters_;
  bool serving_ = false;
  bool changed_ = false;
};

}  // namespace vnpu::service
