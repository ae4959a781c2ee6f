// `--check redundant`: which hand-written flags and barriers a launch can do without.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "server/analysis/redundancy/forecast.h"
#include "server/analysis/redundancy/sync_lines.h"
#include "server/device/state/gm_snapshot.h"
#include "server/record/launch_check.h"
#include "server/record/launch_player.h"

namespace vnpu::analysis {

// Tries one group of lines after another, each in a replay of the launch with all advice so far.
// Where there are many, a Forecast lets one replay decide a whole series of them.
class RedundancyCheck : public record::LaunchCheck {
 public:
  // Takes a snapshot of the device's GM.
  RedundancyCheck(device::Device& device, const Limits& limits,
                  std::atomic<int64_t>& server_gm_bytes, std::shared_ptr<SyncLines> lines);

  void Begin(std::shared_ptr<const v1::Recording> recording, LaunchEntries entries,
             const device::Launch& launch) override;
  void GiveUp(const std::string& why, const device::Launch& launch) override;
  bool Step(int64_t budget) override;
  void AddAdvice(v1::Report& report) const override;

 private:
  // A kind of finding, with its lines.
  using Symptom = std::pair<std::string, std::set<std::pair<std::string, uint32_t>>>;

  static Symptom SymptomOf(const v1::Finding& finding);

  void GiveUp(const std::string& why);
  void Advance(int64_t budget);
  void FormGroups();
  void MakeDevice();
  void StartTrial(Edits edits);
  void StepTrial(int64_t budget);
  void JudgeBaseline(const v1::Report& report);
  bool Passes(const v1::Report& report) const;

  // One group at a time.
  void OpenGroup();
  void TryProposal();
  void JudgeProposal(const v1::Report& report);

  // Many at a time.
  bool MayForecast() const;
  void StartForecast();
  void EndForecast();
  void JudgeForecast(bool holds);

  // These decide the first of the groups that are left.
  void Accept(const Replacement& replacement);
  void Keep();

  std::span<const Group> GroupsLeft() const { return std::span(groups_).subspan(decided_); }
  std::vector<const SyncLine*> LinesOf(const Group& group) const;
  void Add(v1::Finding finding);

  const Limits& limits_;
  const std::shared_ptr<SyncLines> shared_lines_;
  SyncLines& lines_ = *shared_lines_;
  std::atomic<int64_t>& server_gm_bytes_;
  std::shared_ptr<device::GmSnapshot> start_;  // Null if there was no room.
  std::string why_no_start_;

  std::shared_ptr<const v1::Recording> recording_;
  std::optional<LaunchEntries> entries_;
  std::optional<device::LaunchConfig> config_;
  std::optional<SyncSurvey> survey_;
  uint32_t launch_ = 0;

  enum class Phase : uint8_t { kSurvey, kBaseline, kTrials, kDone };
  Phase phase_ = Phase::kSurvey;
  bool has_errors_ = false;
  std::set<Symptom> baseline_;
  std::vector<Group> groups_;
  size_t decided_ = 0;
  std::deque<Replacement> proposals_;     // For the first group left; the first is being tried.
  std::optional<device::Device> device_;  // Of a trial or a forecast.
  std::optional<record::LaunchPlayer> trial_;
  std::optional<Forecast> forecast_;  // Stays while a trial confirms it.
  size_t reach_ = 0;                  // How many groups the next may take on; 0 if there is none.
  int64_t margin_ = 0;
  int64_t wasted_ = 0;  // The instructions of trials that refuted a forecast with this margin.
  Edits accepted_;
  v1::Report advice_;
};

}  // namespace vnpu::analysis
