#include "server/analysis/redundancy/redundancy.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "server/analysis/redundancy/advice.h"
#include "server/analysis/redundancy/proposals.h"
#include "server/device/launch.h"

namespace vnpu::analysis {
namespace {

// For fewer, a forecast that may be refuted is not worth making.
constexpr size_t kFewestGroupsForForecasts = 16;
constexpr size_t kLeastReach = 4;
constexpr int64_t kFirstMargin = 32;

bool HasFailed(const v1::Report& report) {
  return report.stopped() || report.omitted_findings() > 0 ||
         std::ranges::any_of(report.findings(), IsError);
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
  spec.clear_footprint();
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

RedundancyCheck::RedundancyCheck(device::Device& device, const Limits& limits,
                                 std::atomic<int64_t>& server_gm_bytes,
                                 std::shared_ptr<SyncLines> lines)
    : limits_(limits), shared_lines_(std::move(lines)), server_gm_bytes_(server_gm_bytes) {
  const auto copy = [&] {
    start_ = std::make_shared<device::GmSnapshot>(device.gm(), limits, server_gm_bytes);
    device.gm().Watch(start_);
  };
  if (device.gm().bytes() > limits.recording_bytes) {
    why_no_start_ = fmt::format("its GM is past the limit of {} bytes (--max-recording-size)",
                                limits.recording_bytes);
  } else if (const auto shortage = ShortageOf(copy)) {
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
  forecast_.reset();
  device_.reset();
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
  } else if (phase_ == Phase::kDone || GroupsLeft().empty()) {
    phase_ = Phase::kDone;
  } else if (trial_) {
    StepTrial(budget);
  } else if (forecast_) {
    if (!forecast_->Step(budget)) EndForecast();
  } else if (phase_ == Phase::kBaseline) {
    StartTrial({});
  } else if (!proposals_.empty()) {
    TryProposal();
  } else if (MayForecast()) {
    StartForecast();
  } else {
    OpenGroup();
  }
}

void RedundancyCheck::FormGroups() {
  std::map<int, Group> groups;
  bool is_plain = survey_->is_plain() && !has_errors_;
  for (const auto& [line, use] : survey_->uses()) {
    Group& group = groups[lines_.GroupOf(line)];
    if (group.empty()) group = lines_.MembersOf(line);
    is_plain = is_plain && survey_->StaysPlainWithAdviceFor(lines_[line]);
  }
  reach_ = is_plain && groups.size() >= kFewestGroupsForForecasts ? groups.size() : 0;
  margin_ = kFirstMargin;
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

void RedundancyCheck::MakeDevice() {
  start_->Restore(device_.emplace(entries_->device(), limits_, server_gm_bytes_).gm());
}

void RedundancyCheck::StartTrial(Edits edits) {
  MakeDevice();
  trial_.emplace(
      *entries_, *device_,
      record::LaunchPlayer::Plan{.spec = TrialSpec(entries_->spec(), config_->check_uninit),
                                 .edits = std::move(edits)});
}

void RedundancyCheck::StepTrial(int64_t budget) {
  const bool more = trial_->Step(budget);
  const v1::Report report = device_->Report();
  // Its first error settles a trial.
  if (more && std::ranges::none_of(report.findings(), IsError)) return;
  trial_.reset();
  device_.reset();
  if (phase_ == Phase::kBaseline) return JudgeBaseline(report);
  forecast_ ? JudgeForecast(Passes(report)) : JudgeProposal(report);
}

void RedundancyCheck::JudgeBaseline(const v1::Report& report) {
  has_errors_ = HasFailed(report);
  for (const v1::Finding& finding : report.findings()) baseline_.insert(SymptomOf(finding));
  phase_ = Phase::kTrials;
}

bool RedundancyCheck::Passes(const v1::Report& report) const {
  const auto is_known = [&](const v1::Finding& finding) {
    return baseline_.contains(SymptomOf(finding));
  };
  return !HasFailed(report) && std::ranges::all_of(report.findings(), is_known);
}

void RedundancyCheck::OpenGroup() {
  if (reach_ < kLeastReach) reach_ *= 2;
  std::optional<Replacement> first = FirstProposal(GroupsLeft().front(), lines_);
  if (has_errors_ || !first) return Keep();
  proposals_.push_back(std::move(*first));
}

void RedundancyCheck::TryProposal() {
  Edits edits = accepted_;
  edits.merge(survey_->EditsOf(GroupsLeft().front(), proposals_.front()));
  StartTrial(std::move(edits));
}

void RedundancyCheck::JudgeProposal(const v1::Report& report) {
  if (Passes(report)) {
    Accept(proposals_.front());
    return proposals_.clear();
  }
  if (proposals_.front().empty() && MayNarrow(GroupsLeft().front(), lines_)) {
    const std::vector<Replacement> narrower = NarrowerProposals(PipesOfErrors(report), *survey_);
    proposals_.insert(proposals_.end(), narrower.begin(), narrower.end());
  }
  proposals_.pop_front();
  if (proposals_.empty()) Keep();
}

bool RedundancyCheck::MayForecast() const {
  return !has_errors_ && std::min(reach_, GroupsLeft().size()) >= kLeastReach;
}

void RedundancyCheck::StartForecast() {
  MakeDevice();
  forecast_.emplace(
      Forecast::Setting{lines_, *survey_, TrialSpec(entries_->spec(), false), *device_, margin_},
      GroupsLeft().first(std::min(reach_, GroupsLeft().size())), accepted_);
}

void RedundancyCheck::EndForecast() {
  device_.reset();
  if (forecast_->verdicts().empty()) {
    forecast_.reset();
    OpenGroup();
  } else if (forecast_->edits().size() == accepted_.size()) {
    JudgeForecast(true);
  } else {
    StartTrial(forecast_->edits());
  }
}

// After a refuted forecast, ever shorter ones close in on the group that its excerpt misjudged.
void RedundancyCheck::JudgeForecast(bool holds) {
  const std::deque<Forecast::Verdict>& verdicts = forecast_->verdicts();
  if (holds) {
    for (const Forecast::Verdict& verdict : verdicts) verdict ? Accept(*verdict) : Keep();
    reach_ = std::min(2 * reach_, groups_.size());
  } else {
    reach_ = std::max<size_t>(verdicts.size() / 4, 1);
    // Longer excerpts misjudge less, and are worth it once that has cost more than they all do.
    wasted_ += survey_->instructions();
    if (wasted_ > margin_ * std::ssize(groups_)) {
      margin_ *= 2;
      wasted_ = 0;
    }
  }
  forecast_.reset();
}

void RedundancyCheck::Accept(const Replacement& replacement) {
  const Group& group = groups_[decided_++];
  uint64_t executions = 0;
  for (const int line : group) {
    lines_[line].advised = replacement;
    const auto use = survey_->uses().find(line);
    if (use != survey_->uses().end()) executions = std::max(executions, use->second.executions);
  }
  accepted_.merge(survey_->EditsOf(group, *lines_[group.front()].advised));
  v1::Finding finding = Advice(LinesOf(group), replacement);
  finding.set_count(std::min<uint64_t>(executions, UINT32_MAX));
  Add(std::move(finding));
}

void RedundancyCheck::Keep() {
  Group advised;
  for (const int line : groups_[decided_++]) {
    if (std::exchange(lines_[line].advised, std::nullopt)) advised.push_back(line);
    lines_[line].kept = true;
  }
  if (!advised.empty()) Add(Retraction(LinesOf(advised)));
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
