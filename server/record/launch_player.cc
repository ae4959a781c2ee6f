#include "server/record/launch_player.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "server/device/launch.h"

namespace vnpu::record {
namespace {

constexpr size_t kMaxReasonBytes = 2048;
// What an entry counts as in the budget, beside one more for each of so many bytes.
constexpr int64_t kEntryCost = 8;
constexpr int64_t kBytesPerUnit = 16;

int64_t CostOf(const Entry& entry) {
  return kEntryCost +
         (std::ssize(entry.batch().packed()) + std::ssize(entry.write().data())) / kBytesPerUnit;
}

bool IsFromClient(const Entry& entry) {
  return entry.has_attach() || entry.has_batch() || entry.has_anonymous_call();
}

// In a launch with a roster, no client's input follows these.
bool EndsInput(const Entry& entry) {
  return entry.has_lose_client() || entry.has_lose_rank() || entry.has_time_out() ||
         entry.has_end_launch() || entry.has_abort();
}

std::string ReasonOf(const std::string& text) { return Printable(text, kMaxReasonBytes); }

}  // namespace

LaunchPlayer::LaunchPlayer(const LaunchEntries& entries, device::Device& device, Plan plan)
    : entries_(entries), device_(device), plan_(std::move(plan)) {
  device_.StartLaunch(plan_.spec);
  if (!entries_.precedences().empty()) device_.launch()->SetGate(&order_);
}

bool LaunchPlayer::Step(int64_t budget) {
  while (budget > 0 && !done_ && !lost_pace_) {
    budget -= plan_.pace == Pace::kRecorded ? StepAtRecordedPace() : StepAtFreePace(budget);
    TakeReplies();
  }
  if (done_) device_.Abort("the recording ends here");
  return !done_ && !lost_pace_;
}

int64_t LaunchPlayer::StepAtRecordedPace() {
  if (next_ == entries_.size()) {
    lost_pace_ = device_.launch()->over() != entries_.is_over();
    done_ = true;
    return 0;
  }
  const Entry& entry = entries_[next_++];
  if (!entry.has_slice()) {
    try {
      Play(entry);
    } catch (const Error& error) {
      // GM that others hold just now is no reason to go by another pace.
      if (entry.has_allocate() && error.code() == ErrorCode::kResourceExhausted) throw;
      // If the entry is at fault, it is refused again at the free pace.
      lost_pace_ = true;
    }
    return CostOf(entry);
  }
  const v1::Recording::Slice& slice = entry.slice();
  const int64_t budget = std::clamp<int64_t>(slice.budget(), 1, INT32_MAX);
  const bool more = device_.Run(budget);
  lost_pace_ = more != slice.more() || device_.launch()->instructions() != slice.instructions() ||
               device_.outbox().replies.size() != slice.replies();
  return more ? budget : kEntryCost;
}

int64_t LaunchPlayer::StepAtFreePace(int64_t budget) {
  const Entry* entry = next_ < entries_.size() ? &entries_[next_] : nullptr;
  if (entry != nullptr && IsLeftOut(*entry)) {
    ++next_;
    return 1;
  }
  // Only in an open launch does it matter how far the device has got when a client's input comes.
  const bool must_rest = entry == nullptr || !IsFromClient(*entry) || !plan_.spec.has_roster();
  if (must_rest && !at_rest_) {
    at_rest_ = !device_.Run(budget);
    return at_rest_ ? kEntryCost : budget;
  }
  at_rest_ = false;
  if ((entry == nullptr || EndsInput(*entry)) && std::exchange(awaits_clients_, false)) {
    device_.launch()->StopAwaitingClients();
    return 0;
  }
  if (entry == nullptr) {
    done_ = true;
    return 0;
  }
  ++next_;
  Play(*entry);
  return CostOf(*entry);
}

bool LaunchPlayer::IsLeftOut(const Entry& entry) const {
  switch (entry.what_case()) {
    case Entry::kAttach:
      return entries_.IsWithdrawn(entry.attach().client());
    case Entry::kAnonymousCall:
      return entries_.IsWithdrawn(entry.anonymous_call().call().number());
    case Entry::kLoseClient:
      return entries_.IsWithdrawn(entry.lose_client().client());
    case Entry::kDetach:
    case Entry::kWithdraw:
    case Entry::kSlice:
    case Entry::kWithdrawn:
    case Entry::kPrecedence:
      return true;
    default:
      return false;
  }
}

void LaunchPlayer::Play(const Entry& entry) {
  if (PlayHostEntry(entry, plan_.allow, device_, expectations_)) return;
  // At another pace, the launch may stop sooner than it did.
  if (plan_.pace == Pace::kFree && device_.launch()->over()) return;
  switch (entry.what_case()) {
    case Entry::kAttach:
      return Attach(entry.attach());
    case Entry::kDetach:
      device_.Detach(ClientOf(entry.detach()).id);
      return;
    case Entry::kBatch:
      return Submit(ClientOf(entry.batch().client()), entry.batch());
    case Entry::kAnonymousCall: {
      const v1::Recording::AnonymousCall& call = entry.anonymous_call();
      device::Call awaited = CallOf(call.call());
      awaited.try_only &= plan_.pace == Pace::kRecorded;
      return device_.SubmitAnonymous(RoleOf(call.role()), InstructionOf(call),
                                     device::SiteOf(call.site()), awaited);
    }
    case Entry::kWithdraw: {
      const v1::Recording::Withdraw& withdraw = entry.withdraw();
      if (withdraw.call() == 0) throw InvalidArgument("only a call can be withdrawn");
      return device_.Withdraw(
          RoleOf(withdraw.role()), withdraw.call(),
          withdraw.timed_out() ? ErrorCode::kDeadlineExceeded : ErrorCode::kCancelled);
    }
    case Entry::kLoseClient:
      return device_.Lose(ClientOf(entry.lose_client().client()).id,
                          ReasonOf(entry.lose_client().why()));
    case Entry::kLoseRank: {
      const v1::Recording::LoseRank& lost = entry.lose_rank();
      if (lost.rank() >= lost.ranks() || lost.ranks() > INT32_MAX) {
        throw InvalidArgument(fmt::format("there is no rank {} of {}", lost.rank(), lost.ranks()));
      }
      return device_.LoseRank(static_cast<int>(lost.rank()), static_cast<int>(lost.ranks()),
                              ReasonOf(lost.why()));
    }
    case Entry::kTimeOut:
      return device_.TimeOut(ReasonOf(entry.time_out()));
    case Entry::kEndLaunch:
      return device_.End();
    case Entry::kAbort:
      return device_.Abort(ReasonOf(entry.abort()));
    case Entry::kWithdrawn:
    case Entry::kPrecedence:
      return;
    default:
      throw InvalidArgument("a launch has an entry that cannot be part of one");
  }
}

void LaunchPlayer::Attach(const v1::Recording::Attach& attach) {
  if (attach.client() == 0 || clients_.contains(attach.client())) {
    throw InvalidArgument(fmt::format("{} cannot be a new client's number", attach.client()));
  }
  const Role role = RoleOf(attach.role());
  const device::ClientId id = device_.Attach(role, attach.host(), attach.client());
  clients_.emplace(attach.client(), Client{id, {entries_, role.pipe}});
}

void LaunchPlayer::Submit(Client& client, const v1::Recording::Batch& batch) {
  if (plan_.pace == Pace::kRecorded) return device_.Submit(client.id, BatchOf(batch));
  if (!client.started) return client.unsent.push_back(&batch);
  at_rest_ = false;
  try {
    device_.Submit(client.id, client.batches.Rewrite(batch, plan_.edits));
  } catch (const Aborted&) {  // NOLINT(bugprone-empty-catch)
    // The client got stuck sooner than it did, and the report says so.
  }
}

void LaunchPlayer::TakeReplies() {
  const device::Outbox outbox = std::exchange(device_.outbox(), {});
  for (const device::Reply& reply : outbox.replies) {
    const auto attached = clients_.find(reply.ticket);
    if (attached == clients_.end()) continue;
    Client& client = attached->second;
    client.started = true;
    for (const auto* batch : std::exchange(client.unsent, {})) Submit(client, *batch);
  }
}

LaunchPlayer::Client& LaunchPlayer::ClientOf(uint64_t number) {
  const auto client = clients_.find(number);
  if (client == clients_.end()) {
    throw InvalidArgument(fmt::format("client {} has not attached", number));
  }
  return client->second;
}

}  // namespace vnpu::record
