// `--check redundant`: which hand-written flags and barriers a launch can do without.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/analysis/redundancy/sync_lines.h"
#include "server/record/launch_check.h"
#include "server/record/launch_player.h"

namespace vnpu::analysis {

// Tries one group of lines after another, each in a replay of the launch with all advice so far.
class RedundancyCheck : public record::LaunchCheck {
 public:
  // Keeps a copy of the device's GM.
  RedundancyCheck(const device::Device& device, const Limits& limits,
                  std::atomic<int64_t>& server_gm_bytes, std::shared_ptr<SyncLines> lines);

  void Begin(std::shared_ptr<const v1::Recording> recording, LaunchEntries entries,
             const device::Launch& launch) override;
  void GiveUp(const std::string& why, const device::Launch& launch) override;
  bool Step(int64_t budget) override;
  void AddAdvice(v1::Report& report) const override;

 private:
  // Lines that go or stay together.
  using Group = std::vector<int>;
  // A kind of finding, with its lines.
  using Symptom = std::pair<std::string, std::set<std::pair<std::string, uint32_t>>>;

  struct Trial {
    Trial(const RedundancyCheck& check, Edits edits);

    device::Device device;
    std::optional<record::LaunchPlayer> player;
  };

  static Symptom SymptomOf(const v1::Finding& finding);

  void GiveUp(const std::string& why);
  void Advance(int64_t budget);
  void FormGroups();
  void JudgeBaseline(const v1::Report& report);
  void JudgeTrial(const v1::Report& report);
  void ProposeNarrower(const v1::Report& report);
  void OpenNextGroup();
  void Accept();
  void Keep();
  Edits EditsWith(const Replacement& replacement) const;
  std::vector<const SyncLine*> LinesOf(const Group& group) const;
  void Add(v1::Finding finding);

  const Limits& limits_;
  const std::shared_ptr<SyncLines> shared_lines_;
  SyncLines& lines_ = *shared_lines_;
  std::atomic<int64_t>& server_gm_bytes_;
  std::optional<device::Device> start_;  // Has the launch's starting GM, if there was room.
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
  std::deque<Group> groups_;           // Still to be decided; the first is being tried.
  std::deque<Replacement> proposals_;  // Likewise, for the first group.
  std::optional<Trial> trial_;
  Edits accepted_;
  v1::Report advice_;
};

}  // namespace vnpu::analysis
