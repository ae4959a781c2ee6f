#include "server/rpc/served_device.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "server/device/launch.h"

namespace vnpu::rpc {
namespace {

using Level = ServerContext::Level;

constexpr size_t kRememberedReports = 16;

void ReplyDone(const CallPtr& call) { call->Reply(v1::Done::default_instance()); }

}  // namespace

ServedDevice::ServedDevice(ServerContext& server, Directory& directory, const Setup& setup)
    : context_(server, setup.name, setup.spec),
      directory_(directory),
      permanent_(setup.permanent_launch != nullptr) {
  if (permanent_) Start(*setup.permanent_launch);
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
  const auto& request = call->As<Request>();
  if (request.step().member().empty()) {
    if (const CallPtr once = retries_.Screen(call, request.step().number()))
      (this->*kOperation)(once);
    return;
  }
  // A report must reach the others even if rank 0 is the one that was lost.
  TheRun().Step(call, request.step(), kOperation == &ServedDevice::AwaitReport,
                [this](const CallPtr& shared) { (this->*kOperation)(shared); });
}

const ServedDevice::Method& ServedDevice::MethodOf(const std::string& name) {
  using Self = ServedDevice;
  constexpr auto kLong = Strand::Length::kLong;
  static const auto& methods = *new std::unordered_map<std::string, Method>{
      {"SetFlag", {&Self::Block}},
      {"WaitFlag", {&Self::Block}},
      {"IBSet", {&Self::Block}},
      {"IBWait", {&Self::Block}},
      {"Attach", {&Self::Attach}},
      {"Withdraw", {&Self::Withdraw}},
      {"Finish", {&Self::Finish}},
      {"Renew", {&Self::Renew}},
      {"CreateDevice", {&Self::Create}},
      {"GetState", {&Self::GetState, kLong}},
      {"ResetDevice", {&Self::Reset, kLong}},
      {"DeleteDevice", {&Self::Delete, kLong}},
      {"Export", {&Self::Export, kLong}},
      {"JoinRun", {&Self::Join}},
      {"LeaveRun", {&Self::Leave, kLong}},
      {"Allocate", {&Self::Collective<v1::AllocateRequest, &Self::Allocate>, kLong}},
      {"FindAllocation", {&Self::Collective<v1::FindAllocationRequest, &Self::FindAllocation>}},
      {"Free", {&Self::Collective<v1::FreeRequest, &Self::Free>, kLong}},
      {"WriteMemory", {&Self::Collective<v1::WriteMemoryRequest, &Self::Write>, kLong}},
      {"ReadMemory", {&Self::Collective<v1::ReadMemoryRequest, &Self::Read>, kLong}},
      {"ExpectMemory", {&Self::Collective<v1::ExpectMemoryRequest, &Self::Expect>, kLong}},
      {"StartLaunch", {&Self::Collective<v1::StartLaunchRequest, &Self::StartLaunch>, kLong}},
      {"EndLaunch", {&Self::Collective<v1::LaunchRequest, &Self::EndLaunch>}},
      {"AwaitReport", {&Self::Collective<v1::LaunchRequest, &Self::AwaitReport>}},
  };
  return methods.at(name);
}

void ServedDevice::Handle(CallPtr call) {
  const Method& method = MethodOf(call->method());
  strand_->Dispatch(
      [this, self = shared_from_this(), &method, call = std::move(call)] {
        if (retired_) return directory_.Route(call);
        if (idle_ && method.handler != &ServedDevice::GetState) idle_->Renew();
        if (const auto error = ErrorFrom([&] { (this->*method.handler)(call); }))
          call->Fail(*error);
      },
      method.length);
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
  context_.server.Log(Level::kInfo, name(),
                      fmt::format("launch {} ended with {} findings: {}", launch.number(),
                                  report.findings_size(), launch.epitaph()));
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
  reopens_as_ = spec.has_roster() ? std::nullopt : std::optional(spec);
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
  if (!run_->Join(call)) Park(next_run_, call);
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
  const uint32_t number = call->As<v1::LaunchRequest>().launch();
  ReportWhenOver(call, true);
  if (number == 0 || number == context_.device.launch()->number()) context_.device.End();
}

void ServedDevice::AwaitReport(const CallPtr& call) {
  // In a run, the ranks' calls are counted already.
  ReportWhenOver(call, !call->As<v1::LaunchRequest>().step().member().empty());
}

void ServedDevice::ReportWhenOver(const CallPtr& call, bool even_if_full) {
  const device::Launch* launch = context_.device.launch();
  if (launch == nullptr) throw FailedPrecondition("the device has had no launch");
  const uint32_t asked = call->As<v1::LaunchRequest>().launch();
  const uint32_t number = asked == 0 ? launch->number() : asked;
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
