#include "server/service/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "server/device/launch.h"

namespace vnpu::service {
namespace {

// Rank 0 is held back once the others have this much still to get.
constexpr size_t kMaxOutcomeBytes = 64 << 20;
constexpr size_t kOutcomeOverheadBytes = 256;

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

Run::Run(DeviceContext& context, const v1::JoinRunRequest& first, OnGone on_gone)
    : context_(context),
      on_gone_(std::move(on_gone)),
      members_(context, first, [this](int rank) { OnDeparture(rank); }),
      steps_(members_.ranks()) {
  patience_.emplace(*context.strand, context.server.options.launch_timeout, [this] {
    overdue_ = true;
    if (!members_.arrived(0)) FailForMissingRank();
    Serve();
  });
}

Members::Admission Run::Join(const CallPtr& call) {
  const Members::Admission admission = members_.Join(call);
  WatchForStall();
  return admission;
}

void Run::Leave(const v1::LeaveRunRequest& request) {
  const int rank = members_.RankOf(request.member());
  if (!request.refusal().empty()) End(InvalidArgument(request.refusal()), rank);
  const device::Launch* launch = context_.device.launch();
  const bool deserts_launch = launch != nullptr && !launch->over() && !launch->config().open;
  members_.Depart(rank, "has left the run");
  if (deserts_launch && launch->over()) members_.NoteFailure();
}

void Run::End(const Error& error, int rank) {
  if (failure_) return;
  FailAll(error);
  context_.device.Abort(fmt::format("rank {} ended the run", rank));
}

void Run::OnDeparture(int rank) {
  for (auto waiter = waiters_.begin(); waiter != waiters_.end();) {
    const auto current = waiter++;
    if (current->rank != rank) continue;
    current->call->Fail(Aborted(members_.WhyGone(rank)));
    Dismiss(current);
  }
  on_gone_(rank, "was lost: " + members_.WhyGone(rank));
  Serve();
}

void Run::RecallGone() const {
  for (int rank = 0; rank < members_.ranks(); ++rank) {
    if (members_.gone(rank)) on_gone_(rank, "was lost: " + members_.WhyGone(rank));
  }
}

void Run::FailAll(const Error& error) {
  failure_ = error;
  Serve();
}

void Run::FailForMissingRank() {
  members_.Close();
  if (failure_) return;
  FailAll(Aborted(fmt::format(
      "rank {} has not arrived at device '{}' in {}; ranks need the same program, and the same "
      "arguments or device name",
      members_.FirstAbsent().value(), context_.name, Describe(patience_->length()))));
}

void Run::Step(const CallPtr& call, const v1::Step& step, bool by_any_rank, Operation operation) {
  const int rank = members_.RankOf(step.member());
  uint64_t& latest = steps_[rank];
  if (step.number() < std::max<uint64_t>(latest, 1) || step.number() > latest + 1) {
    throw InvalidArgument(
        fmt::format("step is {}; this rank's next is {}", step.number(), latest + 1));
  }
  if (step.number() > latest && IsUndecided(latest)) {
    throw FailedPrecondition(fmt::format("step is {}, but this rank's step {} has no outcome yet",
                                         step.number(), latest));
  }
  const auto copies = std::ranges::count(waiters_, rank, &Waiter::rank);
  const bool performs = rank == 0 || by_any_rank;
  // A rank's next step is bounded by the number of ranks, and only repeats of it are not.
  waiters_.push_back({copies > 0 ? context_.Park() : context_.ParkEvenIfFull(), call, rank,
                      step.number(), step.digest(), performs ? std::move(operation) : nullptr});
  if (std::exchange(latest, step.number()) != step.number()) NoteProgress();
  if (!performs) call->DropRequest();
  if (copies == kMaxCopiesOfCall) {
    const auto oldest = std::ranges::find(waiters_, rank, &Waiter::rank);
    oldest->call->Fail(Aborted("retries have taken this call's place"));
    Dismiss(oldest);
  }
  members_.LeaseOf(rank)->Hold();
  context_.OnCancel(*call, [this, cancelled = std::weak_ptr(call)] {
    const auto waiter = std::ranges::find(waiters_, cancelled.lock(), &Waiter::call);
    if (waiter != waiters_.end()) Dismiss(waiter);
    WatchForStall();
  });
  Serve();
}

bool Run::IsUndecided(uint64_t step) const {
  if (step == 0 || failure_) return false;
  const auto entry = outcomes_.find(step);
  return entry == outcomes_.end() ? !members_.gone(0) : !entry->second.done;
}

// A rank that asks for a step will not ask again for those before it.
void Run::ForgetDeliveredOutcomes() {
  uint64_t oldest = std::numeric_limits<uint64_t>::max();
  for (int rank = 0; rank < members_.ranks(); ++rank) {
    if (!members_.gone(rank)) oldest = std::min(oldest, steps_[rank]);
  }
  for (const Waiter& waiter : waiters_) oldest = std::min(oldest, waiter.step);
  while (!outcomes_.empty() && outcomes_.begin()->first < oldest) {
    outcome_bytes_ -= outcomes_.extract(outcomes_.begin()).mapped().bytes;
  }
}

void Run::Dismiss(std::list<Waiter>::iterator waiter) {
  members_.LeaseOf(waiter->rank)->Release();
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
    outcome.response->MergeFrom(*response);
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
  reservation_.Set(static_cast<int64_t>(outcome_bytes_));
  WatchForStall();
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
  if (entry != outcomes_.end() && waiter.digest != 0 && entry->second.digest != 0 &&
      waiter.digest != entry->second.digest && members_.MayBeOfAnotherJob(waiter.rank) &&
      !is_one_job_) {
    if (!members_.has_rival()) {
      AwaitRival();
      return false;
    }
    const Error mixed = FailedPrecondition(
        fmt::format("{} writes other data to GM than {}, so they seem to be of two jobs; give each "
                    "job a device "
                    "name of its own (VNPU_DEVICE), and its ranks the same arguments",
                    members_.NameOf(waiter.rank), members_.NameOf(0)));
    members_.Close();
    End(mixed, waiter.rank);
    return fail(mixed);
  }
  if (entry != outcomes_.end() && entry->second.done) {
    if (entry->second.error) return fail(*entry->second.error);
    call.Reply(*entry->second.response);
    return true;
  }
  if (failure_) return fail(*failure_);
  if (entry != outcomes_.end()) return false;
  if (!waiter.operation) return members_.gone(0) && fail(Aborted(members_.WhyGone(0)));
  if (outcome_bytes_ > kMaxOutcomeBytes && outcomes_.begin()->first < waiter.step) {
    if (overdue_ && members_.FirstAbsent()) FailForMissingRank();
    return false;
  }

  outcomes_[waiter.step] = {.method = &call.method(), .digest = waiter.digest};
  const auto shared = std::make_shared<SharedCall>(*this, waiter.step, waiter.call);
  if (const auto error = ErrorFrom([&] { waiter.operation(shared); })) shared->Fail(*error);
  return false;
}

// The ranks of one job may write different data, and rank 0's counts. So they are refused only if
// another job shows itself.
void Run::AwaitRival() {
  if (rival_timer_) return;
  rival_timer_.emplace(*context_.strand, members_.WaitForRival(), [this] {
    is_one_job_ = !members_.has_rival();
    Serve();
  });
}

// A step that has not begun waits for rank 0, or for the rank that keeps rank 0 back.
void Run::WatchForStall() {
  const auto blocked = std::ranges::find_if(
      waiters_, [&](const Waiter& waiter) { return !outcomes_.contains(waiter.step); });
  if (blocked == waiters_.end() || !members_.arrived(0)) return stall_.reset();
  if (stall_) return;
  stall_.emplace(*context_.strand, members_.TimeoutOf(blocked->rank), [this] { OnStall(); });
}

void Run::OnStall() {
  const Duration waited = stall_->length();
  stall_.reset();
  int laggard = 0;
  for (int rank = 1; rank < members_.ranks() && outcome_bytes_ > kMaxOutcomeBytes; ++rank) {
    if (!members_.gone(rank) && steps_[rank] < steps_[laggard]) laggard = rank;
  }
  // A running launch has a timeout of its own, which can say more.
  const device::Launch* launch = context_.device.launch();
  const bool in_launch =
      launch != nullptr && !context_.device.HasReport() && !launch->config().open;
  if (!in_launch && members_.arrived(laggard) && !members_.gone(laggard) &&
      !members_.MayBeInDebugger(laggard)) {
    members_.Lose(laggard,
                  fmt::format("has stalled in host code: the other ranks waited {} for its "
                              "next call (VNPU_TIMEOUT)",
                              Describe(waited)));
  }
  WatchForStall();
}

}  // namespace vnpu::service
