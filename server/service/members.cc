#include "server/service/members.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "common/base/text.h"

namespace vnpu::service {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLongestGrace = 1min;
// How long a rank that comes to a failed run waits for the other ranks of a retry.
constexpr Duration kWaitForRetry = 10s;
// How long a rank whose arguments differ by its number waits for ranks with equal ones.
constexpr Duration kWaitForEquals = 2s;
constexpr Duration kWaitForRival = 3s;
constexpr Duration kThreeHeartbeats = 1500ms;
constexpr size_t kMaxHostBytes = 256;

Duration GraceFor(Duration launch_timeout) {
  return launch_timeout == 0s ? kLongestGrace : std::min(kLongestGrace, 2 * launch_timeout);
}

void EndAttendance(CallPtr& call) {
  if (call) std::exchange(call, nullptr)->Reply(v1::Done::default_instance());
}

}  // namespace

Members::Members(DeviceContext& context, const v1::JoinRunRequest& first, OnGone on_gone)
    : context_(context),
      on_gone_(std::move(on_gone)),
      first_(first),
      unnamed_(IsUnnamed(first)),
      grace_length_(GraceFor(context.server.options.launch_timeout)),
      places_(RanksOf(first)) {}

Members::~Members() {
  context_.server.stats.leases -= arrived_ - gone_;
  for (Place& place : places_) EndAttendance(place.attendance);
}

Members::Admission Members::Join(const CallPtr& call) {
  const auto& request = call->As<v1::JoinRunRequest>();
  const Admission admission = Judge(request);
  if (admission != Admission::kNow) return admission;
  has_rival_ |= dynamic_cast<const RivalJoin*>(call.get()) != nullptr;
  if (!arrived(static_cast<int>(request.rank()))) Admit(*call);
  v1::JoinRunResponse response;
  response.set_device(context_.name);
  response.set_member(context_.Token(fmt::format("rank{}", request.rank())));
  call->Reply(response);
  return admission;
}

Members::Admission Members::Judge(const v1::JoinRunRequest& request) {
  const int rank = static_cast<int>(request.rank());
  const Likeness likeness = CompareCommandLines(request, first_);
  const bool same_program = ProgramOf(request) == ProgramOf(first_);
  const bool is_taken = rank < ranks() && arrived(rank);
  if (is_taken && same_program && !gone(rank) && !request.nonce().empty() &&
      request.nonce() == places_[rank].join->nonce()) {
    return Admission::kNow;
  }
  if (IsUnnamed(request) != unnamed_) {
    throw AlreadyExists(
        fmt::format("device '{}' is in use by another job; choose another name", context_.name));
  }
  if (unnamed_ && likeness == Likeness::kDifferent) return Admission::kElsewhere;
  if (is_taken) return JudgeSecondArrival(rank, same_program);
  // All who came have gone, and another program has come in place of a missing rank.
  if (!same_program && gone_ == arrived_ && arrived_ > 0) Close();
  if (closed_) return NextRun();
  // Whether the run is still alive will be known within a lease.
  if (std::ranges::any_of(places_, IsOutOfTouch)) return Admission::kLater;
  if (same_program) return JudgeForVacancy(likeness);
  throw FailedPrecondition(fmt::format(
      "device '{}' is in use by a run of another script or program, or with other settings or "
      "another number of ranks",
      context_.name));
}

Members::Admission Members::JudgeSecondArrival(int rank, bool same_program) {
  const Place& place = places_[rank];
  if (!gone(rank)) {
    // No lease would ever end this one. An unnamed rank may be somebody else's, in a debugger.
    const bool is_dead_with_no_lease = place.lease->length() == 0s && IsOutOfTouch(place) &&
                                       (place.closed_while_alive || !unnamed_);
    if (is_dead_with_no_lease || (!unnamed_ && (failed_ || closed_))) {
      Lose(rank, "was replaced by a new process of that rank");
    }
  }
  if (failed_ || (unnamed_ && place.closed_while_alive)) Close();
  has_rival_ |= same_program && gone_ == 0 && !IsOutOfTouch(place);
  if (unnamed_ || gone(rank) || IsOutOfTouch(place)) return NextRun();
  if (!same_program) {
    throw FailedPrecondition(fmt::format(
        "device '{}' is in use by a run of another script or program, whose {} is there",
        context_.name, NameOf(rank)));
  }
  throw AlreadyExists(
      fmt::format("device '{0}' has a rank {1} already, on {2}; if that run is dead, end it with "
                  "'vnpu free {0}'",
                  context_.name, rank, place.host));
}

Members::Admission Members::JudgeForVacancy(Likeness likeness) {
  const bool must_wait =
      (failed_ && gone_ == arrived_ &&
       !HasWaited(waiting_for_retry_since_, std::min(kWaitForRetry, grace_length_ / 4))) ||
      (unnamed_ && likeness != Likeness::kEqual &&
       !HasWaited(waiting_for_equals_since_, std::min(kWaitForEquals, grace_length_ / 4)));
  return must_wait ? Admission::kLater : Admission::kNow;
}

bool Members::HasWaited(std::optional<TimePoint>& since, Duration time) {
  const TimePoint now = TimePoint::clock::now();
  if (!since) since = now;
  return now - *since >= time;
}

bool Members::IsOutOfTouch(const Place& place) {
  if (!place.lease) return false;
  return place.disconnected || (place.join->sends_heartbeats() &&
                                TimePoint::clock::now() - *place.last_heartbeat > kLongestSilence);
}

void Members::Admit(const Call& call) {
  const auto& request = call.As<v1::JoinRunRequest>();
  const int rank = static_cast<int>(request.rank());
  const Duration lease =
      DurationOf(request.has_lease(), request.lease(), context_.server.options.lease, "lease");
  Place& place = places_[rank];
  place.join = std::make_unique<v1::JoinRunRequest>(request);
  place.host = Printable(request.host().empty() ? call.peer() : request.host(), kMaxHostBytes);
  place.lease = std::make_shared<Lease>(*context_.strand, lease, [this, rank, lease] {
    ++context_.server.stats.lost_leases_total;
    Lose(rank, fmt::format("sent nothing for its lease of {}", Describe(lease)));
  });
  if (request.sends_heartbeats()) {
    place.lease->ExpectHeartbeats();
    place.last_heartbeat = TimePoint::clock::now();
  }
  ++arrived_;
  ++context_.server.stats.leases;
  grace_.reset();
}

void Members::Attend(const CallPtr& call) {
  Place& place = places_[RankOf(call->As<v1::RenewRequest>().holder())];
  EndAttendance(place.attendance);
  place.attendance = call;
  place.disconnected = place.closed_while_alive = false;
  context_.OnCancel(*call, [&place, cancelled = std::weak_ptr(call)] {
    if (!place.attendance || place.attendance != cancelled.lock()) return;
    place.attendance = nullptr;
    place.disconnected = true;
    place.closed_while_alive =
        place.last_heartbeat && TimePoint::clock::now() - *place.last_heartbeat < kThreeHeartbeats;
  });
}

void Members::Heartbeat(const std::string& token) {
  places_[RankOf(token)].last_heartbeat = TimePoint::clock::now();
}

void Members::Lose(int rank, const std::string& how) {
  failed_ = true;
  Depart(rank, how);
}

void Members::Depart(int rank, const std::string& how) {
  Place& place = places_[rank];
  place.gone = how;
  ++gone_;
  --context_.server.stats.leases;
  EndAttendance(place.attendance);
  on_gone_(rank);
  place.lease.reset();
  if (gone_ == arrived_) grace_.emplace(*context_.strand, grace_length_, [this] { Close(); });
}

bool Members::IsMember(const std::string& token) const {
  return context_.SuffixOf(token).starts_with("rank");
}

int Members::RankOf(const std::string& token) {
  const std::string_view suffix = context_.SuffixOf(token);
  int rank = -1;
  if (IsMember(token)) std::from_chars(suffix.begin() + 4, suffix.end(), rank);
  if (rank < 0 || rank >= ranks() || !arrived(rank)) {
    throw NotFound(fmt::format("'{}' is no member of this run", token));
  }
  if (gone(rank)) throw Aborted("the server has given this process up: " + WhyGone(rank));
  places_[rank].lease->Renew();
  return rank;
}

std::optional<int> Members::FirstAbsent() const {
  for (int rank = 0; rank < ranks(); ++rank) {
    if (!arrived(rank)) return rank;
  }
  return std::nullopt;
}

std::string Members::NameOf(int rank) const {
  return fmt::format("rank {} on {}", rank, places_[rank].host);
}

std::string Members::WhyGone(int rank) const {
  return fmt::format("{} {}", NameOf(rank), places_[rank].gone.value());
}

Duration Members::TimeoutOf(int rank) const {
  const v1::JoinRunRequest& join = *places_[rank].join;
  return DurationOf(join.has_timeout(), join.timeout(), context_.server.options.launch_timeout,
                    "timeout");
}

bool Members::MayBeInDebugger(int rank) const {
  const Place& place = places_[rank];
  return place.lease->length() == 0s && !place.join->has_timeout() && place.last_heartbeat &&
         TimePoint::clock::now() - *place.last_heartbeat > kThreeHeartbeats;
}

Duration Members::WaitForRival() const { return std::min(kWaitForRival, grace_length_ / 4); }

bool Members::MayBeOfAnotherJob(int rank) const {
  if (!arrived(0)) return false;
  return unnamed_ ||
         CompareCommandLines(*places_[rank].join, *places_[0].join) == Likeness::kDifferent;
}

}  // namespace vnpu::service
