#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/service/context.h"
#include "server/service/job.h"

namespace vnpu::service {

// A request to join that has been passed on by a run with a rival.
class RivalJoin : public ForwardedCall {
 public:
  using ForwardedCall::ForwardedCall;
};

// Who belongs to one run: it admits ranks, keeps their leases, and knows when the run is over.
// Only for use on the device's strand. Methods throw the status of a call that they refuse.
//
// A rank's place is filled once. The hard case is a vacant place in a run that has failed, because
// whoever comes for it may be late for this run or early for its retry. A rank number that comes a
// second time settles that: it is a retry, and the run is closed.
class Members {
 public:
  enum class Admission : uint8_t {
    kNow,
    kLater,      // Ask again; by then the device may hold the next run.
    kElsewhere,  // Only for unnamed ranks. The answer never changes.
  };

  using OnGone = std::function<void(int rank)>;

  Members(DeviceContext& context, const v1::JoinRunRequest& first, OnGone on_gone);
  Members(const Members&) = delete;
  Members& operator=(const Members&) = delete;
  ~Members();

  // With kNow, the call has been answered.
  Admission Join(const CallPtr& call);
  void Attend(const CallPtr& call);
  void Heartbeat(const std::string& token);
  // `how` continues "rank 1 on HOST ...".
  void Depart(int rank, const std::string& how);
  // The same for a rank that has not left of its own accord, which fails the run.
  void Lose(int rank, const std::string& how);
  void NoteFailure() { failed_ = true; }
  // Admits nobody more.
  void Close() { closed_ = true; }

  bool IsMember(const std::string& token) const;
  // Renews the member's lease.
  int RankOf(const std::string& token);

  int ranks() const { return static_cast<int>(places_.size()); }
  bool arrived(int rank) const { return places_[rank].join != nullptr; }
  bool gone(int rank) const { return places_[rank].gone.has_value(); }
  std::optional<int> FirstAbsent() const;
  bool over() const { return gone_ == arrived_ && (closed_ || arrived_ == ranks()); }

  // These for a rank that has arrived.
  const std::shared_ptr<Lease>& LeaseOf(int rank) const { return places_[rank].lease; }
  std::string NameOf(int rank) const;
  std::string WhyGone(int rank) const;
  // How long it waits for another rank. Zero: for ever.
  Duration TimeoutOf(int rank) const;
  // It has no lease, has chosen no timeout, and its heartbeat has stopped.
  bool MayBeInDebugger(int rank) const;
  // Whether neither a name nor its arguments show that it is of rank 0's job.
  bool MayBeOfAnotherJob(int rank) const;
  // Whether two live processes have claimed one rank, which proves that two jobs overlap.
  bool has_rival() const { return has_rival_; }
  // How long a rival may take to show itself.
  Duration WaitForRival() const;

 private:
  struct Place {
    std::unique_ptr<v1::JoinRunRequest> join;  // Null while it is vacant.
    std::string host;
    std::shared_ptr<Lease> lease;     // While it is present.
    std::optional<std::string> gone;  // How.
    std::optional<TimePoint> last_heartbeat;
    CallPtr attendance;
    bool disconnected = false;
    bool closed_while_alive =
        false;  // Its connection closed while it was running, as when it is killed.
  };

  Admission Judge(const v1::JoinRunRequest& request);
  Admission JudgeSecondArrival(int rank, bool same_program);
  Admission JudgeForVacancy(Likeness likeness);
  void Admit(const Call& call);
  static bool IsOutOfTouch(const Place& place);
  Admission NextRun() const { return unnamed_ ? Admission::kElsewhere : Admission::kLater; }
  // False until `time` has passed since the first call with this `since`.
  static bool HasWaited(std::optional<TimePoint>& since, Duration time);

  DeviceContext& context_;
  const OnGone on_gone_;
  const v1::JoinRunRequest first_;
  const bool unnamed_;
  // How long a vacant place is kept once all who came have gone.
  const Duration grace_length_;

  std::vector<Place> places_;
  int arrived_ = 0;
  int gone_ = 0;
  bool failed_ = false;  // A rank was lost.
  bool closed_ = false;
  bool has_rival_ = false;
  std::optional<Lease> grace_;
  std::optional<TimePoint> waiting_for_retry_since_;
  std::optional<TimePoint> waiting_for_equals_since_;
};

}  // namespace vnpu::service
