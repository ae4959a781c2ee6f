#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "server/analysis/redundancy/sync_lines.h"

namespace vnpu::analysis {

// Foretells what trials would say of one group after another, from excerpts: the instructions of
// one core around a group's first execution, played alone.
//
// The launch must be plain (SyncSurvey::is_plain). Then a race in an excerpt is one in the launch,
// so a group that is foretold to stay must. And taking order away never cures a finding, so one
// trial with all of the foretold edits passes only if each of their own trials would have.
class Forecast {
 public:
  struct Setting {
    const SyncLines& lines;
    const SyncSurvey& survey;
    v1::LaunchSpec spec;
    device::Device& device;  // Has the launch's allocations, whatever they hold.
    int64_t margin;          // How many instructions an excerpt has before and after the group.
  };
  // What takes the group's place; none if it stays.
  using Verdict = std::optional<Replacement>;

  // `edits` are those made so far. All that is referred to must outlive the last Step.
  Forecast(Setting setting, std::span<const Group> groups, Edits edits);

  // Does about `budget` instructions' worth of work, and returns true if there is more to do.
  bool Step(int64_t budget);

  // Of the first groups, up to one that only a trial can decide.
  const std::deque<Verdict>& verdicts() const { return verdicts_; }
  // With those of the verdicts.
  const Edits& edits() const { return edits_; }

 private:
  const Group& group() const { return groups_[verdicts_.size()]; }

  // These return whether the forecast goes on.
  bool OpenGroup();
  bool Judge(const v1::Report& report);

  void StartExcerpt();
  std::string PackExcerpt() const;
  void Decide(Verdict verdict);

  Setting setting_;
  const std::span<const Group> groups_;
  Edits edits_;
  std::deque<Verdict> verdicts_;

  // Of the current group.
  SyncSurvey::Stretch stretch_;
  std::deque<Replacement> proposals_;  // The first is being played.
  std::optional<PipeSet> clashing_;    // Set once a barrier is being narrowed.
  bool is_playing_ = false;
};

}  // namespace vnpu::analysis
