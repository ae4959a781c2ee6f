#include "server/analysis/redundancy/redundancy.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/isa/names.h"
#include "common/wire/readable.h"
#include "server/analysis/redundancy/advice.h"
#include "server/device/launch.h"

namespace vnpu::analysis {
namespace {

// Advice must name all of a group's lines, and nobody would follow it past this many.
constexpr size_t kMaxGroupLines = 64;

bool IsError(const v1::Finding& finding) { return finding.severity() == "error"; }

bool HasFailed(const v1::Report& report) {
  return report.stopped() || report.omitted_findings() > 0 ||
         std::ranges::any_of(report.findings(), IsError);
}

bool IsFullBarrier(const SyncLine& line) {
  return !line.varies && line.first.kind == Kind::kBarrier && line.first.pipe == Pipe::ALL;
}

// Earlier launches' advice goes first, as it must hold here too; then what costs the most time.
int RankOf(const SyncLine& line) {
  if (line.advised) return 0;
  if (IsFullBarrier(line)) return 1;
  return line.first.kind == Kind::kBarrier ? 2 : 3;
}

// Findings follow from order, so the fastest schedule will do. An allowed error is still one.
v1::LaunchSpec TrialSpec(v1::LaunchSpec spec, bool check_uninit) {
  spec.clear_schedule();
  spec.clear_seed();
  spec.clear_allow();
  if (check_uninit) spec.add_checks("uninit");
  return spec;
}

// Runs `work`, and returns why the server had no room for it, if it had none.
template <typename Work>
std::optional<std::string> ShortageOf(Work work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kResourceExhausted) throw;
    return fmt::format("there is no room to replay it, as {}", error.what());
  }
}

}  // namespace

RedundancyCheck::Trial::Trial(const RedundancyCheck& check, Edits edits)
    : device(check.entries_->device(), check.limits_, check.server_gm_bytes_) {
  device.CopyMemory(*check.start_);
  player.emplace(*check.entries_, device,
                 record::LaunchPlayer::Plan{
                     .spec = TrialSpec(check.entries_->spec(), check.config_->check_uninit),
                     .edits = std::move(edits)});
}

RedundancyCheck::RedundancyCheck(const device::Device& device, const Limits& limits,
                                 std::atomic<int64_t>& server_gm_bytes,
                                 std::shared_ptr<SyncLines> lines)
    : limits_(limits), shared_lines_(std::move(lines)), server_gm_bytes_(server_gm_bytes) {
  const auto copy = [&] {
    start_.emplace(v1::DeviceSpec(), limits, server_gm_bytes).CopyMemory(device);
  };
  if (device.Summary().gm_bytes() > limits.recording_bytes) {
    why_no_start_ = fmt::format("its GM is past the limit of {} bytes (--max-recording-size)",
                                limits.recording_bytes);
  } else if (const auto shortage = ShortageOf(copy)) {
    start_.reset();
    why_no_start_ = *shortage;
  }
}

void RedundancyCheck::Begin(std::shared_ptr<const v1::Recording> recording, LaunchEntries entries,
                            const device::Launch& launch) {
  if (!start_) return GiveUp(why_no_start_, launch);
  if (lines_.size() > limits_.sites) {
    return GiveUp(
        fmt::format("the device has seen more than {} lines of it (--max-sites)", limits_.sites),
        launch);
  }
  launch_ = launch.number();
  recording_ = std::move(recording);
  survey_.emplace(entries_.emplace(std::move(entries)), config_.emplace(launch.config()), lines_);
  v1::Report report;
  launch.FillReport(report);
  has_errors_ = HasFailed(report);
}

void RedundancyCheck::GiveUp(const std::string& why, const device::Launch& launch) {
  launch_ = launch.number();
  GiveUp(why);
}

void RedundancyCheck::GiveUp(const std::string& why) {
  trial_.reset();
  Add(NotChecked(why));
  phase_ = Phase::kDone;
}

bool RedundancyCheck::Step(int64_t budget) {
  if (const auto shortage = ShortageOf([&] { Advance(budget); })) GiveUp(*shortage);
  return phase_ != Phase::kDone;
}

void RedundancyCheck::Advance(int64_t budget) {
  if (phase_ == Phase::kSurvey) {
    if (!survey_->Step(budget)) FormGroups();
  } else if (phase_ == Phase::kDone || groups_.empty()) {
    phase_ = Phase::kDone;
  } else if (phase_ == Phase::kTrials && proposals_.empty()) {
    OpenNextGroup();
  } else if (!trial_) {
    trial_.emplace(*this, phase_ == Phase::kBaseline ? Edits() : EditsWith(proposals_.front()));
  } else {
    const bool more = trial_->player->Step(budget);
    const v1::Report report = trial_->device.Report();
    // Its first error settles a trial.
    if (more && std::ranges::none_of(report.findings(), IsError)) return;
    trial_.reset();
    phase_ == Phase::kBaseline ? JudgeBaseline(report) : JudgeTrial(report);
  }
}

void RedundancyCheck::FormGroups() {
  std::map<int, Group> groups;
  for (const auto& [line, use] : survey_->uses()) groups[lines_.GroupOf(line)];
  for (int line = 0; line < lines_.size(); ++line) {
    const auto group = groups.find(lines_.GroupOf(line));
    if (group != groups.end()) group->second.push_back(line);
  }
  // Lines are numbered as their batches happened to arrive, which must not decide the advice.
  const auto position = [&](int line) {
    return std::pair(std::string_view(lines_[line].site.file()), lines_[line].site.line());
  };
  for (auto& [root, group] : groups) {
    std::ranges::sort(group, {}, position);
    groups_.push_back(std::move(group));
  }
  std::ranges::sort(groups_, {}, [&](const Group& group) {
    int rank = RankOf(lines_[group.front()]);
    for (const int line : group) rank = std::min(rank, RankOf(lines_[line]));
    return std::pair(rank, position(group.front()));
  });
  phase_ = has_errors_ ? Phase::kTrials : Phase::kBaseline;
}

RedundancyCheck::Symptom RedundancyCheck::SymptomOf(const v1::Finding& finding) {
  Symptom symptom{finding.kind(), {}};
  for (const v1::FindingSite& site : finding.sites()) {
    symptom.second.emplace(site.file(), site.line());
  }
  return symptom;
}

void RedundancyCheck::JudgeBaseline(const v1::Report& report) {
  has_errors_ = HasFailed(report);
  for (const v1::Finding& finding : report.findings()) baseline_.insert(SymptomOf(finding));
  phase_ = Phase::kTrials;
}

void RedundancyCheck::OpenNextGroup() {
  const Group& group = groups_.front();
  if (has_errors_ || group.size() > kMaxGroupLines ||
      std::ranges::any_of(group, [&](int line) { return lines_[line].kept; })) {
    return Keep();
  }
  proposals_.push_back(lines_[group.front()].advised.value_or(Replacement()));
}

void RedundancyCheck::JudgeTrial(const v1::Report& report) {
  const auto is_known = [&](const v1::Finding& finding) {
    return baseline_.contains(SymptomOf(finding));
  };
  if (!HasFailed(report) && std::ranges::all_of(report.findings(), is_known)) return Accept();
  const SyncLine& line = lines_[groups_.front().front()];
  if (proposals_.front().empty() && IsFullBarrier(line) && !line.advised) ProposeNarrower(report);
  proposals_.pop_front();
  if (proposals_.empty()) Keep();
}

// Whatever takes the barrier's place must order the pipes that clash without it.
void RedundancyCheck::ProposeNarrower(const v1::Report& report) {
  PipeSet pipes;
  for (const v1::Finding& finding : report.findings()) {
    for (const v1::FindingSite& site : finding.sites()) {
      const std::optional<Pipe> pipe = Parse<Pipe>(site.pipe());
      if (pipe && IsError(finding)) pipes.Add(*pipe);
    }
  }
  for (const Pipe pipe : kPipes) {
    if (!pipes.Has(pipe) || pipe == Pipe::S) continue;
    Instruction barrier = Instruction::Of(Kind::kBarrier, BarrierOp::kPipe);
    barrier.pipe = pipe;
    proposals_.push_back({barrier});
  }
  for (const auto& [event, name] : Names<Event>()) {
    if (!pipes.Has(SourceOf(event)) || !pipes.Has(DestinationOf(event))) continue;
    const int id = survey_->FreeId(event);
    proposals_.push_back({FlagInstruction(SyncOp::kSet, static_cast<int>(event), id),
                          FlagInstruction(SyncOp::kWait, static_cast<int>(event), id)});
  }
}

void RedundancyCheck::Accept() {
  const Group& group = groups_.front();
  uint64_t executions = 0;
  for (const int line : group) {
    const Replacement& advised = lines_[line].advised.emplace(proposals_.front());
    const auto use = survey_->uses().find(line);
    if (use == survey_->uses().end()) continue;
    for (const v1::Site* site : use->second.sites) accepted_[site] = &advised;
    executions = std::max(executions, use->second.executions);
  }
  v1::Finding finding = Advice(LinesOf(group), proposals_.front());
  finding.set_count(std::min<uint64_t>(executions, UINT32_MAX));
  Add(std::move(finding));
  proposals_.clear();
  groups_.pop_front();
}

void RedundancyCheck::Keep() {
  Group advised;
  for (const int line : groups_.front()) {
    if (std::exchange(lines_[line].advised, std::nullopt)) advised.push_back(line);
    lines_[line].kept = true;
  }
  if (!advised.empty()) Add(Retraction(LinesOf(advised)));
  groups_.pop_front();
}

Edits RedundancyCheck::EditsWith(const Replacement& replacement) const {
  Edits edits = accepted_;
  for (const int line : groups_.front()) {
    const auto use = survey_->uses().find(line);
    if (use == survey_->uses().end()) continue;
    for (const v1::Site* site : use->second.sites) edits[site] = &replacement;
  }
  return edits;
}

std::vector<const SyncLine*> RedundancyCheck::LinesOf(const Group& group) const {
  std::vector<const SyncLine*> lines;
  lines.reserve(group.size());
  for (const int line : group) lines.push_back(&lines_[line]);
  return lines;
}

void RedundancyCheck::Add(v1::Finding finding) {
  if (advice_.findings_size() >= limits_.findings && !finding.fix().empty()) {
    return advice_.set_omitted_findings(advice_.omitted_findings() + 1);
  }
  finding.set_launch(launch_);
  *advice_.add_findings() = std::move(finding);
}

void RedundancyCheck::AddAdvice(v1::Report& report) const {
  report.mutable_findings()->MergeFrom(advice_.findings());
  report.set_omitted_findings(report.omitted_findings() + advice_.omitted_findings());
}

}  // namespace vnpu::analysis
