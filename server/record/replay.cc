#include "server/record/replay.h"

#include <algorithm>

#include "common/base/text.h"
#include "common/isa/names.h"
#include "common/wire/report.h"
#include "server/device/launch.h"
#include "server/record/launch_player.h"

namespace vnpu::record {
namespace {

constexpr int64_t kBudgetOfStep = 4096;

Limits LimitsFor(const v1::Recording& recording, Limits limits) {
  if (recording.max_findings() > 0) limits.findings = recording.max_findings();
  return limits;
}

v1::LaunchSpec Amended(v1::LaunchSpec spec, const ReplayOptions& options) {
  for (const std::string& rule : options.allow) spec.add_allow(Printable(rule));
  for (const std::string& check : options.checks) {
    if (spec.has_roster() || !EqualIgnoringCase(check, "redundant")) {
      spec.add_checks(Printable(check));
    }
  }
  if (!spec.has_roster()) return spec;
  if (!options.schedule.empty()) spec.set_schedule(Printable(options.schedule));
  if (options.seed) spec.set_seed(*options.seed);
  return spec;
}

}  // namespace

// One go through the recording, on a device of its own.
class Pass {
 public:
  struct Setup {
    std::shared_ptr<const v1::Recording> recording;
    int end;
    ReplayOptions options;
    Watcher* watcher;
  };

  // A rehearsal only finds out whether the pace can be kept.
  Pass(const Setup& setup, Pace pace, bool is_rehearsal)
      : setup_(setup),
        pace_(pace),
        is_rehearsal_(is_rehearsal),
        watcher_(is_rehearsal ? nullptr : setup.watcher),
        gm_bytes_(setup.options.server_gm_bytes != nullptr ? *setup.options.server_gm_bytes
                                                           : own_gm_bytes_),
        device_(setup.recording->device(), setup.options.limits, gm_bytes_) {}

  bool Step(int64_t budget) {
    if (player_) {
      if (player_->Step(budget)) return true;
      if (lost_pace()) return false;
      EndLaunch();
    } else if (check_) {
      if (!check_->Step(budget)) ReportLaunch();
    } else if (next_ < setup_.end) {
      PlayBetweenLaunches(setup_.recording->entries(next_));
    } else {
      return false;
    }
    return true;
  }

  bool lost_pace() const { return player_ && player_->lost_pace(); }
  bool is_rehearsal() const { return is_rehearsal_; }
  const v1::Report& report() const { return report_; }

 private:
  void PlayBetweenLaunches(const Entry& entry) {
    if (entry.has_start_launch()) return StartLaunch();
    if (entry.has_reset()) {
      device_.Reset("the device was reset");
    } else if (!PlayHostEntry(entry, setup_.options.allow, device_, report_)) {
      throw InvalidArgument("an entry between launches is not one of the host's");
    }
    ++next_;
  }

  void StartLaunch() {
    const LaunchEntries& entries = entries_.emplace(*setup_.recording, next_, setup_.end);
    next_ += entries.size() + 2;
    v1::LaunchSpec spec = Amended(entries.spec(), setup_.options);
    if (!is_rehearsal_ && device_.CheckLaunch(spec).check_redundant) {
      check_ = make_check_(device_, setup_.options.limits, gm_bytes_);
    }
    player_.emplace(
        entries, device_,
        LaunchPlayer::Plan{.spec = std::move(spec), .pace = pace_, .allow = setup_.options.allow});
    device::Launch& launch = *device_.launch();
    if (watcher_ != nullptr) launch.Observe(watcher_->Begin(launch));
  }

  void EndLaunch() {
    MergeReport(report_, player_->expectations());
    player_.reset();
    if (watcher_ != nullptr) watcher_->End(*device_.launch());
    if (!check_) return ReportLaunch();
    check_->Begin(setup_.recording, std::move(*entries_), *device_.launch());
  }

  void ReportLaunch() {
    v1::Report report = device_.Report();
    // An open launch goes on until something else takes its place, which is no failure.
    if (device_.launch()->config().open && report.findings().empty()) report.set_stopped(false);
    if (check_) check_->AddAdvice(report);
    check_.reset();
    MergeReport(report_, report);
  }

  const Setup& setup_;
  const Pace pace_;
  const bool is_rehearsal_;
  Watcher* const watcher_;
  std::atomic<int64_t> own_gm_bytes_ = 0;
  std::atomic<int64_t>& gm_bytes_;
  device::Device device_;
  MakeLaunchCheck make_check_ = setup_.options.redundancy_checks;
  int next_ = 0;
  v1::Report report_;

  // Of the current launch.
  std::optional<LaunchEntries> entries_;
  std::optional<LaunchPlayer> player_;
  std::unique_ptr<LaunchCheck> check_;
};

class Replay::Impl {
 public:
  explicit Impl(Pass::Setup setup) : setup_(std::move(setup)) {
    const bool reschedules = !setup_.options.schedule.empty() || setup_.options.seed;
    // A watcher cannot be told to forget a pass that came to nothing.
    Start(reschedules ? Pace::kFree : Pace::kRecorded, !reschedules && setup_.watcher != nullptr);
  }

  bool Step(int64_t budget) {
    if (pass_->Step(budget)) return true;
    if (!pass_->lost_pace() && !pass_->is_rehearsal()) return false;
    Start(pass_->lost_pace() ? Pace::kFree : Pace::kRecorded, false);
    return true;
  }

  const v1::Report& report() const { return pass_->report(); }

 private:
  void Start(Pace pace, bool is_rehearsal) {
    pass_.reset();
    pass_ = std::make_unique<Pass>(setup_, pace, is_rehearsal);
  }

  const Pass::Setup setup_;
  std::unique_ptr<Pass> pass_;
};

Replay::Replay(std::shared_ptr<const v1::Recording> recording, ReplayOptions options,
               Watcher* watcher) {
  options.limits = LimitsFor(*recording, options.limits);
  const int end = recording->entries_size();
  impl_ =
      std::make_unique<Impl>(Pass::Setup{std::move(recording), end, std::move(options), watcher});
}

Replay::~Replay() = default;

bool Replay::Step(int64_t budget) { return impl_->Step(budget); }

const v1::Report& Replay::Finish() {
  for (bool more = true; more;) more = Step(kBudgetOfStep);
  return report();
}

const v1::Report& Replay::report() const { return impl_->report(); }

}  // namespace vnpu::record
