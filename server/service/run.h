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

namespace vnpu::service {

// The ranks that share one device, and their collective host operations.
// Only for use on the device's strand. Methods throw the status of a call that they refuse.
class Run {
 public:
  // Performs a host operation and answers the call, now or later.
  using Operation = std::function<void(const CallPtr&)>;
  // `why` continues "the client of aiv1 on HOST ...".
  using OnGone = std::function<void(int rank, const std::string& why)>;

  // Throws if the request could not be that of any rank.
  static void Check(const v1::JoinRunRequest& request, const Limits& limits);

  Run(DeviceContext& context, const v1::JoinRunRequest& first, OnGone on_gone);

  ~Run();

  // False if a rank of that number has been and gone, so that the call is for the next run.
  bool Join(const CallPtr& call);
  void Leave(const v1::LeaveRunRequest& request);
  bool IsMember(const std::string& token) const;
  // Renews the member's lease.
  int RankOf(const std::string& token);
  const std::shared_ptr<Lease>& LeaseOf(int rank) const { return members_[rank].lease; }

  // Rank 0 performs the operation; or, with `by_any_rank`, whichever comes first.
  // The request, and with it `step`, may be gone once this returns.
  void Step(const CallPtr& call, const v1::Step& step, bool by_any_rank, Operation operation);

  // Tells on_gone again of every rank that is gone, for a new launch.
  void RecallGone() const;
  void FailAll(const Error& error);

  int ranks() const { return static_cast<int>(members_.size()); }
  // Every rank has left or is lost, or the missing ones are no longer waited for.
  bool over() const { return gone_ == ranks() || abandoned_; }

 private:
  class SharedCall;

  struct Member {
    bool arrived = false;
    std::string host;
    std::string nonce;
    std::shared_ptr<Lease> lease;     // While it is present.
    std::optional<std::string> gone;  // "has left", or how it was lost.
    uint64_t step = 0;                // The latest that it has asked for.
  };
  struct Outcome {
    const MethodInfo* method = nullptr;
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
    Operation operation;  // Null if it may only take the outcome.
  };

  void Depart(int rank, const std::string& how);
  std::string WhyGone(int rank) const;
  void Record(uint64_t step, const Message* response, std::optional<Error> error);
  void FailForMissingRank();
  bool IsUndecided(uint64_t step) const;
  void ForgetDeliveredOutcomes();
  void Serve();
  bool TryServe(const Waiter& waiter);
  void Dismiss(std::list<Waiter>::iterator waiter);

  DeviceContext& context_;
  const OnGone on_gone_;
  const std::string fingerprint_;
  std::vector<Member> members_;
  int arrived_ = 0;
  int gone_ = 0;
  std::optional<Error> failure_;   // Of all operations from now on.
  std::optional<Lease> patience_;  // For ranks that have not arrived.
  bool overdue_ = false;
  std::optional<Lease> grace_;  // For the same, once all the others have gone.
  bool abandoned_ = false;

  std::map<uint64_t, Outcome> outcomes_;  // That some rank has yet to get.
  size_t outcome_bytes_ = 0;
  std::list<Waiter> waiters_;
  bool serving_ = false;
  bool changed_ = false;
};

}  // namespace vnpu::service
