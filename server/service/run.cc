#include "server/service/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

#include "common/base/text.h"

namespace vnpu::service {
namespace {

// Rank 0 is held back once the others have this much still to get.
constexpr size_t kMaxOutcomeBytes = 64 << 20;
constexpr size_t kOutcomeOverheadBytes = 256;
// How long outcomes wait for a missing rank once all the others have gone.
constexpr Duration kGraceForLatecomers = std::chrono::minutes(1);

uint32_t RanksOf(const v1::JoinRunRequest& request) { return std::max(request.ranks(), 1U); }

// Ranks must agree on all of it.
std::string FingerprintOf(const v1::JoinRunRequest& request) {
  return fmt::format("{} {} {} {}", RanksOf(request), FindChip(request.spec().chip()).name,
                     request.spec().cores(), request.fingerprint());
}

}  // namespace

// Stands in for all ranks' calls while an operation is performed.
class Run::SharedCall : public ForwardedCall {
 public:
  SharedCall(Run& run, uint64_t step, CallPtr first)
      : ForwardedCall(std::move(first)), run_(run), step_(step) {}

  void Reply(const Message& response) override { run_.Record(step_, &response, std::nullopt); }
  void Fail(const Error& error) override { run_.Record(step_, nullptr, error); }
  // The other ranks, and a retry, still need the outcome.
  void OnCancel(std::function<void()> /*hook*/) override {}

 private:
  Run& run_;
  uint64_t step_;
};

void Run::Check(const v1::JoinRunRequest& request, const Limits& limits) {
  if (request.ranks() > limits.ranks) {
    throw ResourceExhausted(fmt::format("ranks is {}, past the limit of {} (--max-ranks)",
                                        request.ranks(), limits.ranks));
  }
  if (request.rank() >= RanksOf(request)) {
    throw InvalidArgument(
        fmt::format("rank is {}; it must be 0 to {}", request.rank(), RanksOf(request) - 1));
  }
  DurationOf(request.has_lease(), request.lease(), {}, "lease");
}

Run::Run(DeviceContext& context, const v1::JoinRunRequest& first, OnGone on_gone)
    : context_(context),
      on_gone_(std::move(on_gone)),
      fingerprint_(FingerprintOf(first)),
      members_(RanksOf(first)) {
  patience_.emplace(*context.strand, context.server.options.launch_timeout, [this] {
    overdue_ = true;
    if (!members_[0].arrived) FailForMissingRank();
    Serve();
  });
}

Run::~Run() { context_.server.stats.leases -= arrived_ - gone_; }

bool Run::Join(const CallPtr& call) {
  const auto& request = call->As<v1::JoinRunRequest>();
  const int rank = static_cast<int>(request.rank());
  const bool is_this_size = std::cmp_equal(RanksOf(request), ranks());
  if (is_this_size && members_[rank].gone) return false;
  if (gone_ == arrived_ && arrived_ > 0 && FingerprintOf(request) != fingerprint_) {
    // All who came have gone, and another program has come in place of a missing rank.
    abandoned_ = true;
    return false;
  }
  if (rank < ranks() && members_[rank].gone) return false;
  if (FingerprintOf(request) != fingerprint_) {
    throw FailedPrecondition(fmt::format(
        "device '{}' is in use by a run of another script or program, or with other settings or "
        "another number of ranks",
        context_.name));
  }
  Member& member = members_[rank];
  const std::string nonce = request.nonce().substr(0, kMaxNonceBytes);
  if (member.arrived && (nonce.empty() || nonce != member.nonce)) {
    throw AlreadyExists(
        fmt::format("device '{}' has a rank {} already, on {}", context_.name, rank, member.host));
  }
  if (!std::exchange(member.arrived, true)) {
    ++arrived_;
    ++context_.server.stats.leases;
    member.host = Printable(request.host().empty() ? call->peer() : request.host(), 256);
    member.nonce = nonce;
    const Duration lease =
        DurationOf(request.has_lease(), request.lease(), context_.server.options.lease, "lease");
    member.lease = std::make_shared<Lease>(*context_.strand, lease, [this, rank, lease] {
      ++context_.server.stats.lost_leases_total;
      Depart(rank, fmt::format("sent nothing for its lease of {}", Describe(lease)));
    });
  }
  v1::JoinRunResponse response;
  response.set_device(context_.name);
  response.set_member(context_.Token(fmt::format("rank{}", rank)));
  call->Reply(response);
  return true;
}

bool Run::IsMember(const std::string& token) const {
  return context_.SuffixOf(token).starts_with("rank");
}

int Run::RankOf(const std::string& token) {
  const std::string_view suffix = context_.SuffixOf(token);
  int rank = -1;
  if (IsMember(token)) std::from_chars(suffix.begin() + 4, suffix.end(), rank);
  if (rank < 0 || rank >= ranks() || !members_[rank].arrived) {
    throw NotFound(fmt::format("'{}' is no member of this run", token));
  }
  if (members_[rank].gone) throw Aborted("the server has given this process up: " + WhyGone(rank));
  members_[rank].lease->Renew();
  return rank;
}

std::string Run::WhyGone(int rank) const {
  return fmt::format("rank {} on {} {}", rank, members_[rank].host, *members_[rank].gone);
}

void Run::Leave(const v1::LeaveRunRequest& request) {
  const int rank = RankOf(request.member());
  if (!request.refusal().empty() && !failure_) {
    FailAll(InvalidArgument(request.refusal()));
    context_.device.Abort(fmt::format("rank {} ended the run", rank));
  }
  Depart(rank, "has left the run");
}

void Run::Depart(int rank, const std::string& how) {
  Member& member = members_[rank];
  member.gone = how;
  for (auto waiter = waiters_.begin(); waiter != waiters_.end();) {
    const auto current = waiter++;
    if (current->rank != rank) continue;
    current->call->Fail(Aborted(WhyGone(rank)));
    Dismiss(current);
  }
  member.lease.reset();
  --context_.server.stats.leases;
  ++gone_;
  on_gone_(rank, "was lost: " + WhyGone(rank));
  Serve();
  if (gone_ == arrived_) {
    grace_.emplace(*context_.strand, kGraceForLatecomers,
                   [this] { abandoned_ = gone_ == arrived_; });
  }
}

void Run::RecallGone() const {
  for (int rank = 0; rank < ranks() && gone_ > 0; ++rank) {
    if (members_[rank].gone) on_gone_(rank, "was lost: " + WhyGone(rank));
  }
}

void Run::FailAll(const Error& error) {
  failure_ = error;
  Serve();
}

void Run::FailForMissingRank() {
  if (failure_) return;
  const auto missing = std::ranges::find(members_, false, &Member::arrived);
  FailAll(Aborted(fmt::format("rank {} has not arrived at device '{}' in {}",
                              missing - members_.begin(), context_.name,
                              Describe(patience_->length()))));
}

void Run::Step(const CallPtr& call, const v1::Step& step, bool by_any_rank, Operation operation) {
  const int rank = RankOf(step.member());
  Member& member = members_[rank];
  if (step.number() < std::max<uint64_t>(member.step, 1) || step.number() > member.step + 1) {
    throw InvalidArgument(
        fmt::format("step is {}; this rank's next is {}", step.number(), member.step + 1));
  }
  if (step.number() > member.step && IsUndecided(member.step)) {
    throw FailedPrecondition(fmt::format("step is {}, but this rank's step {} has no outcome yet",
                                         step.number(), member.step));
  }
  const auto copies = std::ranges::count(waiters_, rank, &Waiter::rank);
  const bool performs = rank == 0 || by_any_rank;
  // A rank's next step is bounded by the number of ranks, and only repeats of it are not.
  waiters_.push_back({copies > 0 ? context_.Park() : context_.ParkEvenIfFull(), call, rank,
                      step.number(), performs ? std::move(operation) : nullptr});
  member.step = step.number();
  if (!performs) call->DropRequest();
  if (copies == kMaxCopiesOfCall) {
    const auto oldest = std::ranges::find(waiters_, rank, &Waiter::rank);
    oldest->call->Fail(Aborted("retries have taken this call's place"));
    Dismiss(oldest);
  }
  member.lease->Hold();
  context_.OnCancel(*call, [this, cancelled = std::weak_ptr(call)] {
    const auto waiter = std::ranges::find(waiters_, cancelled.lock(), &Waiter::call);
    if (waiter != waiters_.end()) Dismiss(waiter);
  });
  Serve();
}

bool Run::IsUndecided(uint64_t step) const {
  if (step == 0 || failure_) return false;
  const auto entry = outcomes_.find(step);
  return entry == outcomes_.end() ? !members_[0].gone : !entry->second.done;
}

// A rank that asks for a step will not ask again for those before it.
void Run::ForgetDeliveredOutcomes() {
  uint64_t oldest = std::numeric_limits<uint64_t>::max();
  for (const Member& other : members_) {
    if (!other.gone) oldest = std::min(oldest, other.step);
  }
  for (const Waiter& waiter : waiters_) oldest = std::min(oldest, waiter.step);
  while (!outcomes_.empty() && outcomes_.begin()->first < oldest) {
    outcome_bytes_ -= outcomes_.extract(outcomes_.begin()).mapped().bytes;
  }
}

void Run::Dismiss(std::list<Waiter>::iterator waiter) {
  members_[waiter->rank].lease->Release();
  waiters_.erase(waiter);
}

void Run::Record(uint64_t step, const Message* response, std::optional<Error> error) {
  const auto entry = outcomes_.find(step);
  if (entry == outcomes_.end() || entry->second.done || failure_) return;
  Outcome& outcome = entry->second;
  outcome.done = true;
  outcome.error = std::move(error);
  if (response != nullptr) {
    outcome.response.reset(response->New());
    outcome.response->CopyFrom(*response);
  }
  outcome.bytes = kOutcomeOverheadBytes + (response != nullptr ? response->ByteSizeLong() : 0);
  outcome_bytes_ += outcome.bytes;
  Serve();
}

void Run::Serve() {
  // An operation that answers at once comes back here.
  changed_ = true;
  if (std::exchange(serving_, true)) return;
  while (std::exchange(changed_, false)) {
    ForgetDeliveredOutcomes();
    for (auto waiter = waiters_.begin(); waiter != waiters_.end();) {
      const auto current = waiter++;
      if (TryServe(*current)) Dismiss(current);
    }
  }
  serving_ = false;
}

bool Run::TryServe(const Waiter& waiter) {
  Call& call = *waiter.call;
  const auto fail = [&](const Error& error) {
    call.Fail(error);
    return true;
  };
  const auto entry = outcomes_.find(waiter.step);
  if (entry != outcomes_.end() && entry->second.method != &call.method()) {
    return fail(FailedPrecondition(fmt::format(
        "the ranks have parted ways: host operation {} is {} on rank {}, but {} on another",
        waiter.step, call.method().name, waiter.rank, entry->second.method->name)));
  }
  if (entry != outcomes_.end() && entry->second.done) {
    if (entry->second.error) return fail(*entry->second.error);
    call.Reply(*entry->second.response);
    return true;
  }
  if (failure_) return fail(*failure_);
  if (entry != outcomes_.end()) return false;
  if (!waiter.operation) return members_[0].gone && fail(Aborted(WhyGone(0)));
  if (outcome_bytes_ > kMaxOutcomeBytes && outcomes_.begin()->first < waiter.step) {
    if (overdue_ && arrived_ < ranks()) FailForMissingRank();
    return false;
  }

  outcomes_[waiter.step].method = &call.method();
  const auto shared = std::make_shared<SharedCall>(*this, waiter.step, waiter.call);
  if (const auto error = ErrorFrom([&] { waiter.operation(shared); })) shared->Fail(*error);
  return false;
}

}  // namespace vnpu::service
