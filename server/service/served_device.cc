#include "server/service/served_device.h"

#include <fmt/core.h>

#include <cstring>
#include <stdexcept>
#include <type_traits>

namespace vnpu::service {
namespace {

// Whether a rank may join depends on time and on the health of every member, so it is asked again.
constexpr Duration kBetweenAdmissions = std::chrono::milliseconds(50);

// Moving to a worker would take longer than clearing or copying a few pages.
Strand::Length LengthFor(int64_t bytes) {
  return bytes <= 16 << 10 ? Strand::Length::kShort : Strand::Length::kLong;
}

void ReplyDone(const CallPtr& call) { call->Reply(v1::Done::default_instance()); }

}  // namespace

ServedDevice::ServedDevice(ServerContext& server, Directory& directory, const Setup& setup)
    : context_(server, setup.name, setup.spec),
      directory_(directory),
      permanent_(setup.permanent_launch != nullptr),
      serial_(setup.serial),
      launches_(context_, sessions_, retries_, setup.permanent_launch) {}

std::shared_ptr<ServedDevice> ServedDevice::Make(ServerContext& server, Directory& directory,
                                                 const Setup& setup) {
  auto self = std::make_shared<ServedDevice>(server, directory, setup);
  self->context_.strand = Strand::Make(
      server.executor, [self](int64_t budget) { return self->Work(budget); },
      [device = self.get()](const std::exception_ptr& cause) { device->GiveUp(cause); });
  std::optional<v1::JoinRunRequest> first;
  if (setup.run != nullptr) first = *setup.run;
  self->strand_->Dispatch([device = self.get(), first] { device->Begin(first); });
  return self;
}

void ServedDevice::Begin(const std::optional<v1::JoinRunRequest>& first_rank) {
  if (permanent_) return;
  context_.server.Log(LogLevel::kDebug, name(), "created");
  idle_.emplace(*strand_, context_.server.options.idle_expiry, [this] {
    if (context_.parked() > arrivals_.size() || sessions_.has_streams()) return idle_->Renew();
    Retire(Aborted(fmt::format("device '{}' was idle for {}", name(), Describe(idle_->length()))));
  });
  if (!first_rank) return;
  run_.emplace(context_, *first_rank, [this](int rank, const std::string& why) {
    sessions_.LoseRank(rank, why);
    context_.device.LoseRank(rank, run_->members().ranks(), why);
  });
}

template <typename Request, ServedDevice::Handler kOperation>
void ServedDevice::Collective(const CallPtr& call) {
  const v1::Step& step = call->As<Request>().step();
  if (!step.member().empty()) {
    // A report must reach the others even if rank 0 is the one that was lost.
    TheRun().Step(call, step, kOperation == &ServedDevice::AwaitReport,
                  [this](const CallPtr& shared) { (this->*kOperation)(shared); });
  } else if constexpr (std::is_same_v<Request, v1::LaunchRequest>) {
    // Launches makes these safe to repeat.
    (this->*kOperation)(call);
  } else if (const CallPtr once = retries_.Screen(call, step.number())) {
    (this->*kOperation)(once);
  }
}

ServedDevice::Task ServedDevice::TaskOf(const Call& call) {
  using Self = ServedDevice;
  constexpr auto kLong = Strand::Length::kLong;
  switch (call.method().id) {
    case Method::kSetFlag:
    case Method::kWaitFlag:
    case Method::kIBSet:
    case Method::kIBWait:
      return {&Self::Block};
    case Method::kAttach:
      return {&Self::Attach};
    case Method::kWithdraw:
      return {&Self::Withdraw};
    case Method::kFinish:
      return {&Self::Finish};
    case Method::kRenew:
      return {&Self::Renew};
    case Method::kCreateDevice:
      return {&Self::Create};
    case Method::kGetState:
      return {&Self::GetState, kLong};
    case Method::kResetDevice:
      return {&Self::Reset, kLong};
    case Method::kDeleteDevice:
      return {&Self::Delete, kLong};
    case Method::kExport:
      return {&Self::Export, kLong};
    case Method::kJoinRun:
      return {&Self::Join};
    case Method::kLeaveRun:
      return {&Self::Leave, kLong};
    case Method::kAttend:
      return {&Self::Attend};
    case Method::kAllocate:
      return {&Self::Collective<v1::AllocateRequest, &Self::Allocate>,
              LengthFor(call.As<v1::AllocateRequest>().size())};
    case Method::kFindAllocation:
      return {&Self::Collective<v1::FindAllocationRequest, &Self::FindAllocation>};
    case Method::kFree:
      return {&Self::Collective<v1::FreeRequest, &Self::Free>, kLong};
    case Method::kWriteMemory:
      return {&Self::Collective<v1::WriteMemoryRequest, &Self::Write>, kLong};
    case Method::kReadMemory:
      return {&Self::Collective<v1::ReadMemoryRequest, &Self::Read>,
              LengthFor(call.As<v1::ReadMemoryRequest>().size())};
    case Method::kExpectMemory:
      return {&Self::Collective<v1::ExpectMemoryRequest, &Self::Expect>, kLong};
    case Method::kStartLaunch:
      return {&Self::Collective<v1::StartLaunchRequest, &Self::StartLaunch>, kLong};
    case Method::kEndLaunch:
      return {&Self::Collective<v1::LaunchRequest, &Self::EndLaunch>};
    case Method::kAwaitReport:
      return {&Self::Collective<v1::LaunchRequest, &Self::AwaitReport>};
    case Method::kInterruptLaunch:
      return {&Self::InterruptLaunch};
    case Method::kGetServerInfo:
    case Method::kListDevices:
      break;
  }
  throw std::logic_error("a call for the whole server has reached a device");
}

void ServedDevice::Handle(CallPtr call) {
  const Task task = TaskOf(*call);
  strand_->Dispatch(
      [this, self = shared_from_this(), handler = task.handler, call = std::move(call)] {
        if (retired_) return directory_.Route(call);
        if (idle_ && handler != &ServedDevice::GetState) idle_->Renew();
        if (const auto error = ErrorFrom([&] { (this->*handler)(call); })) call->Fail(*error);
      },
      task.length);
}

void ServedDevice::Handle(StreamPtr stream, v1::ExecuteRequest first) {
  strand_->Dispatch([this, self = shared_from_this(), stream = std::move(stream),
                     first = std::move(first)]() mutable {
    if (retired_) return directory_.Route(stream, std::move(first));
    if (const auto error = ErrorFrom([&] { sessions_.Open(stream, std::move(first)); }))
      stream->Close(error);
  });
}

void ServedDevice::Summarise(std::function<void(std::optional<v1::DeviceSummary>)> deliver) {
  strand_->Dispatch([this, self = shared_from_this(), deliver = std::move(deliver)] {
    deliver(retired_ ? std::nullopt : std::optional(Summary()));
  });
}

void ServedDevice::Shutdown(const Error& error, std::function<void()> done) {
  strand_->Dispatch([this, self = shared_from_this(), error, done = std::move(done)] {
    Retire(error);
    done();
  });
}

v1::DeviceSummary ServedDevice::Summary() const {
  v1::DeviceSummary summary = context_.device.Summary();
  summary.set_name(name());
  return summary;
}

Run& ServedDevice::TheRun() {
  if (!run_) throw NotFound(fmt::format("device '{}' has no run, so it has no members", name()));
  return *run_;
}

bool ServedDevice::Work(int64_t budget) {
  const bool more = context_.device.Run(budget);
  sessions_.Deliver();
  const Launches::News news = launches_.Follow();
  if (news.progressed && idle_) idle_->Renew();
  const bool is_exporting = exports_.Work(budget);
  if (run_) {
    if (news.progressed || news.ended || is_exporting) run_->NoteProgress();
    // The ranks that were waited for in vain must not take this report for that of a retry.
    if (news.timed_out) run_->members().Close();
    if (run_->members().over()) Retire(Aborted("the run is over"));
  }
  return more || news.ended || is_exporting;
}

// What was under way is in no known state, so the device goes and the server stays.
void ServedDevice::GiveUp(const std::exception_ptr& cause) {
  const Error error = *ErrorFrom([&] { std::rethrow_exception(cause); });
  context_.server.Log(LogLevel::kWarning, name(), error.what());
  Retire(error);
}

void ServedDevice::Retire(const Error& error) {
  if (std::exchange(retired_, true)) return;
  directory_.Remove(*this);
  sessions_.EndAll(error);
  exports_.FailAll(error);
  if (run_) run_->FailAll(error);
  launches_.FailAll(error);
  run_.reset();
  idle_.reset();
  next_admission_.reset();
  // This frees GM before the last call is answered. If it fails, the destructor does that.
  ErrorFrom([&] { context_.device.Reset(error.what()); });
  strand_->Stop();
  context_.server.Log(LogLevel::kDebug, name(), fmt::format("gone: {}", error.what()));
  for (const CallPtr& arrival : arrivals_.Take()) directory_.Route(arrival);
}

void ServedDevice::Block(const CallPtr& call) { sessions_.Block(call); }

void ServedDevice::Attach(const CallPtr& call) {
  const std::string& member = call->As<v1::AttachRequest>().member();
  if (member.empty()) return sessions_.Attach(call, std::nullopt);
  const int rank = TheRun().members().RankOf(member);
  sessions_.Attach(call, Sessions::Rank{rank, run_->members().LeaseOf(rank)});
}

void ServedDevice::Withdraw(const CallPtr& call) {
  sessions_.Withdraw(call->As<v1::WithdrawRequest>());
  ReplyDone(call);
}

void ServedDevice::Finish(const CallPtr& call) {
  sessions_.Finish(call->As<v1::FinishRequest>().client());
  ReplyDone(call);
}

void ServedDevice::Renew(const CallPtr& call) {
  const std::string& holder = call->As<v1::RenewRequest>().holder();
  if (run_ && run_->members().IsMember(holder)) {
    run_->members().Heartbeat(holder);
  } else {
    sessions_.Renew(holder);
  }
  ReplyDone(call);
}

void ServedDevice::Create(const CallPtr& call) { call->Reply(Summary()); }

void ServedDevice::GetState(const CallPtr& call) {
  v1::DeviceState state = context_.device.State();
  state.mutable_summary()->set_name(name());
  state.set_parked_calls(context_.parked());
  call->Reply(state);
}

void ServedDevice::Reset(const CallPtr& call) {
  context_.device.Reset("the device was reset");
  ReplyDone(call);
}

void ServedDevice::Delete(const CallPtr& call) {
  if (permanent_) {
    throw InvalidArgument(fmt::format("device '{}' cannot be deleted, only reset", name()));
  }
  Retire(Aborted(fmt::format("device '{}' was deleted", name())));
  ReplyDone(call);
}

void ServedDevice::Export(const CallPtr& call) { exports_.Handle(call); }

void ServedDevice::Join(const CallPtr& call) {
  if (!run_) {
    throw AlreadyExists(
        fmt::format("device '{}' exists and is not a run's; choose another name", name()));
  }
  Admit(call, false);
}

void ServedDevice::Admit(const CallPtr& call, bool has_waited) {
  switch (run_->Join(call)) {
    case Members::Admission::kNow:
      // The rank that made the device need not be the one that exports.
      if (call->As<v1::JoinRunRequest>().spec().record()) context_.device.RecordIfUnused();
      return;
    case Members::Admission::kLater:
      arrivals_.Add(call, has_waited);
      if (next_admission_) return;
      next_admission_.emplace(*strand_, kBetweenAdmissions, [this] { Readmit(); });
      return;
    case Members::Admission::kElsewhere:
      return directory_.PassOn(run_->has_rival() ? std::make_shared<RivalJoin>(call) : call, *this);
  }
}

void ServedDevice::Readmit() {
  next_admission_.reset();
  for (const CallPtr& call : arrivals_.Take()) {
    if (const auto error = ErrorFrom([&] { Admit(call, true); })) call->Fail(*error);
  }
}

void ServedDevice::Leave(const CallPtr& call) {
  TheRun().Leave(call->As<v1::LeaveRunRequest>());
  // The last to leave finds the device gone when its call returns.
  if (run_->members().over()) Retire(Aborted("the run is over"));
  ReplyDone(call);
}

void ServedDevice::Attend(const CallPtr& call) { TheRun().members().Attend(call); }

void ServedDevice::Allocate(const CallPtr& call) {
  call->Reply(context_.device.Allocate(call->As<v1::AllocateRequest>()));
}

void ServedDevice::FindAllocation(const CallPtr& call) {
  call->Reply(context_.device.FindAllocation(call->As<v1::FindAllocationRequest>().name()));
}

void ServedDevice::Free(const CallPtr& call) {
  context_.device.Free(call->As<v1::FreeRequest>().allocation());
  ReplyDone(call);
}

void ServedDevice::Write(const CallPtr& call) {
  const auto& request = call->As<v1::WriteMemoryRequest>();
  const std::span<const std::byte> lent = call->source();
  context_.device.Write(request, lent.empty() ? std::as_bytes(std::span(request.data())) : lent);
  ReplyDone(call);
}

void ServedDevice::Read(const CallPtr& call) {
  const auto& request = call->As<v1::ReadMemoryRequest>();
  const auto bytes = context_.device.Read(request.allocation(), request.offset(), request.size());
  if (const int64_t limit = context_.server.options.limits.message_bytes; request.size() > limit) {
    throw ResourceExhausted(
        fmt::format("size is {}, past the limit of {} (--max-message-size); read in pieces",
                    request.size(), limit));
  }
  v1::ReadMemoryResponse response;
  if (const std::span<std::byte> lent = call->destination(); !lent.empty()) {
    std::memcpy(lent.data(), bytes.data(), bytes.size());
  } else {
    response.set_data(bytes.data(), bytes.size());
  }
  call->Reply(response);
}

void ServedDevice::Expect(const CallPtr& call) {
  call->Reply(context_.device.Expect(call->As<v1::ExpectMemoryRequest>()));
}

void ServedDevice::StartLaunch(const CallPtr& call) {
  call->Reply(launches_.Start(call->As<v1::StartLaunchRequest>().spec()));
  if (run_) run_->RecallGone();
}

void ServedDevice::EndLaunch(const CallPtr& call) { launches_.End(call); }

void ServedDevice::AwaitReport(const CallPtr& call) { launches_.AwaitReport(call); }

void ServedDevice::InterruptLaunch(const CallPtr& call) {
  launches_.Interrupt(call->As<v1::InterruptLaunchRequest>());
  ReplyDone(call);
}

}  // namespace vnpu::service
