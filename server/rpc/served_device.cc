#include "server/rpc/served_device.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <type_traits>

#include "server/device/launch.h"

namespace vnpu::rpc {
namespace {

using Level = ServerContext::Level;

constexpr size_t kRememberedReports = 16;

void ReplyDone(const CallPtr& call) { call->Reply(v1::Done::default_instance()); }

// Of a call for a report. The run has then counted the ranks' own calls as parked.
bool IsCollective(const Call& call) {
  return !call.As<v1::LaunchRequest>().step().member().empty();
}

}  // namespace

ServedDevice::ServedDevice(ServerContext& server, Directory& directory, const Setup& setup)
    : context_(server, setup.name, setup.spec),
      directory_(directory),
      permanent_(setup.permanent_launch != nullptr) {
  if (permanent_) Start(reopens_as_.emplace(*setup.permanent_launch));
}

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
  context_.server.Log(Level::kDebug, name(), "created");
  idle_.emplace(*strand_, context_.server.options.idle_expiry, [this] {
    if (context_.parked() > std::ssize(next_run_) || sessions_.has_streams()) return idle_->Renew();
    Retire(Aborted(fmt::format("device '{}' was idle for {}", name(), Describe(idle_->length()))));
  });
  if (!first_rank) return;
  run_.emplace(context_, *first_rank, [this](int rank, const std::string& why) {
    sessions_.LoseRank(rank, why);
    context_.device.LoseRank(rank, run_->ranks(), why);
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
    // LaunchOf makes these safe to repeat.
    (this->*kOperation)(call);
  } else if (const CallPtr once = retries_.Screen(call, step.number())) {
    (this->*kOperation)(once);
  }
}

ServedDevice::Task ServedDevice::TaskOf(Method method) {
  using Self = ServedDevice;
  constexpr auto kLong = Strand::Length::kLong;
  switch (method) {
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
    case Method::kAllocate:
      return {&Self::Collective<v1::AllocateRequest, &Self::Allocate>, kLong};
    case Method::kFindAllocation:
      return {&Self::Collective<v1::FindAllocationRequest, &Self::FindAllocation>};
    case Method::kFree:
      return {&Self::Collective<v1::FreeRequest, &Self::Free>, kLong};
    case Method::kWriteMemory:
      return {&Self::Collective<v1::WriteMemoryRequest, &Self::Write>, kLong};
    case Method::kReadMemory:
      return {&Self::Collective<v1::ReadMemoryRequest, &Self::Read>, kLong};
    case Method::kExpectMemory:
      return {&Self::Collective<v1::ExpectMemoryRequest, &Self::Expect>, kLong};
    case Method::kStartLaunch:
      return {&Self::Collective<v1::StartLaunchRequest, &Self::StartLaunch>, kLong};
    case Method::kEndLaunch:
      return {&Self::Collective<v1::LaunchRequest, &Self::EndLaunch>};
    case Method::kAwaitReport:
      return {&Self::Collective<v1::LaunchRequest, &Self::AwaitReport>};
    case Method::kGetServerInfo:
    case Method::kListDevices:
      break;
  }
  throw std::logic_error("a call for the whole server has reached a device");
}

void ServedDevice::Handle(CallPtr call) {
  const Task task = TaskOf(call->method().id);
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

void ServedDevice::Park(std::list<Parked>& list, const CallPtr& call, bool even_if_full) {
  list.push_back({even_if_full ? context_.ParkEvenIfFull() : context_.Park(), call});
  context_.OnCancel(*call, [&list, cancelled = std::weak_ptr(call)] {
    list.remove_if([call = cancelled.lock()](const Parked& parked) { return parked.call == call; });
  });
}

bool ServedDevice::Work(int64_t budget) {
  bool more = context_.device.Run(budget);
  sessions_.Deliver();
  if (const device::Launch* launch = context_.device.launch()) {
    context_.server.stats.instructions_total += launch->instructions() - instructions_;
    instructions_ = launch->instructions();
    if (std::exchange(progress_, launch->progress()) != progress_) {
      if (no_progress_) no_progress_->Renew();
      if (idle_) idle_->Renew();
    }
    if (context_.device.HasReport() && !reports_.contains(launch->number())) {
      PublishReport();
      if (reopens_as_) Start(v1::LaunchSpec(*reopens_as_));
      more = true;
    }
  }
  if (run_ && run_->over()) Retire(Aborted("the run is over"));
  return exports_.Work(budget) || more;
}

void ServedDevice::PublishReport() {
  const device::Launch& launch = *context_.device.launch();
  no_progress_.reset();
  sessions_.Deliver();
  sessions_.EndAll(Aborted(launch.epitaph()));
  if (reports_.size() == kRememberedReports) reports_.erase(reports_.begin());
  const v1::Report& report = reports_[launch.number()] = context_.device.Report();
  context_.server.stats.findings_total += report.findings_size();
  context_.server.Log(
      Level::kInfo, name(),
      fmt::format("launch {} ended with {} finding{}: {}", launch.number(), report.findings_size(),
                  report.findings_size() == 1 ? "" : "s", launch.epitaph()));
  for (const Parked& waiter : std::exchange(report_waiters_, {})) waiter.call->Reply(report);
}

v1::StartLaunchResponse ServedDevice::Start(const v1::LaunchSpec& spec) {
  const Duration timeout = DurationOf(spec.has_timeout(), spec.timeout(),
                                      context_.server.options.launch_timeout, "timeout");
  context_.device.CheckLaunch(spec);
  if (const device::Launch* last = context_.device.launch();
      last != nullptr && !reports_.contains(last->number())) {
    context_.device.Abort("another launch was started");
    PublishReport();
  }
  v1::StartLaunchResponse response = context_.device.StartLaunch(spec);
  ++context_.server.stats.launches_total;
  progress_ = instructions_ = 0;
  // The permanent device is everyone's, so one caller's settings last for one launch.
  if (!permanent_) reopens_as_ = spec.has_roster() ? std::nullopt : std::optional(spec);
  if (spec.has_roster()) {
    no_progress_.emplace(*strand_, timeout,
                         [this, timeout] { context_.device.TimeOut(Describe(timeout)); });
  }
  return response;
}

// What was under way is in no known state, so the device goes and the server stays.
void ServedDevice::GiveUp(const std::exception_ptr& cause) {
  const Error error = *ErrorFrom([&] { std::rethrow_exception(cause); });
  context_.server.Log(Level::kWarning, name(), error.what());
  Retire(error);
}

void ServedDevice::Retire(const Error& error) {
  if (std::exchange(retired_, true)) return;
  directory_.Remove(*this);
  sessions_.EndAll(error);
  exports_.FailAll(error);
  if (run_) run_->FailAll(error);
  for (const Parked& waiter : std::exchange(report_waiters_, {})) waiter.call->Fail(error);
  run_.reset();
  idle_.reset();
  no_progress_.reset();
  // This frees GM before the last call is answered. If it fails, the destructor does that.
  ErrorFrom([&] { context_.device.Reset(error.what()); });
  strand_->Stop();
  context_.server.Log(Level::kDebug, name(), fmt::format("gone: {}", error.what()));
  for (const Parked& arrival : std::exchange(next_run_, {})) directory_.Route(arrival.call);
}

void ServedDevice::Block(const CallPtr& call) { sessions_.Block(call); }

void ServedDevice::Attach(const CallPtr& call) {
  const std::string& member = call->As<v1::AttachRequest>().member();
  if (member.empty()) return sessions_.Attach(call, std::nullopt);
  const int rank = TheRun().RankOf(member);
  sessions_.Attach(call, Sessions::Patron{rank, run_->LeaseOf(rank)});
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
  if (run_ && run_->IsMember(holder)) {
    run_->RankOf(holder);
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
  if (!run_->Join(call)) return Park(next_run_, call);
  // The rank that made the device need not be the one that exports.
  if (call->As<v1::JoinRunRequest>().spec().record()) context_.device.RecordIfUnused();
}

void ServedDevice::Leave(const CallPtr& call) {
  TheRun().Leave(call->As<v1::LeaveRunRequest>());
  // The last to leave finds the device gone when its call returns.
  if (run_->over()) Retire(Aborted("the run is over"));
  ReplyDone(call);
}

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
  context_.device.Write(call->As<v1::WriteMemoryRequest>());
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
  response.set_data(bytes.data(), bytes.size());
  call->Reply(response);
}

void ServedDevice::Expect(const CallPtr& call) {
  call->Reply(context_.device.Expect(call->As<v1::ExpectMemoryRequest>()));
}

void ServedDevice::StartLaunch(const CallPtr& call) {
  const v1::LaunchSpec& spec = call->As<v1::StartLaunchRequest>().spec();
  if (permanent_ && spec.has_roster()) {
    throw FailedPrecondition(fmt::format(
        "the launch of device '{}' is always open; create a device for one with a roster", name()));
  }
  call->Reply(Start(spec));
  if (run_) run_->RecallGone();
}

void ServedDevice::EndLaunch(const CallPtr& call) {
  const uint32_t number = LaunchOf(*call);
  const device::Launch& launch = *context_.device.launch();
  const bool ends_it = number == launch.number() && !launch.over();
  ReportWhenOver(call, number, ends_it || IsCollective(*call));
  if (ends_it) context_.device.End();
}

void ServedDevice::AwaitReport(const CallPtr& call) {
  ReportWhenOver(call, LaunchOf(*call), IsCollective(*call));
}

uint32_t ServedDevice::LaunchOf(const Call& call) {
  const device::Launch* launch = context_.device.launch();
  if (launch == nullptr) throw FailedPrecondition("the device has had no launch");
  const auto& request = call.As<v1::LaunchRequest>();
  const uint32_t latest =
      IsCollective(call) ? launch->number()
                         : retries_.LatestLaunch(call, request.step().number(), launch->number());
  return request.launch() == 0 ? latest : request.launch();
}

void ServedDevice::ReportWhenOver(const CallPtr& call, uint32_t number, bool even_if_full) {
  const device::Launch* launch = context_.device.launch();
  if (const auto report = reports_.find(number); report != reports_.end()) {
    return call->Reply(report->second);
  }
  if (number != launch->number()) {
    throw NotFound(fmt::format("there is no report of launch {}; the latest launch is {}", number,
                               launch->number()));
  }
  Park(report_waiters_, call, even_if_full);
}

}  // namespace vnpu::rpc
