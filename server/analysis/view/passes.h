// The two replays that make a picture: one finds where things are, and one keeps what is shown.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "server/analysis/view/picture.h"
#include "server/record/replay.h"

namespace vnpu::view {

// Runs each launch through a Timeline, and tells which steps are findings' sites.
class Pass : public record::Watcher {
 public:
  // `report` is that of an earlier replay of the same recording.
  Pass(const v1::Report& report, Picture& picture) : report_(report), picture_(picture) {}

  device::Observer* Begin(const device::Launch& launch) final;
  void End(const device::Launch& launch) final;

 protected:
  // `sites` are those of the report that the step stands for.
  virtual void OnStep(const Step& step, const std::vector<SiteIndex>& sites) = 0;
  // For an instruction that is stuck or was refused.
  virtual void OnUnfinished(Place place, const std::vector<SiteIndex>& sites) = 0;

  const v1::Report& report() const { return report_; }
  const device::Launch& launch() const { return *launch_; }
  LaunchPicture& picture() { return *launch_picture_; }

 private:
  using Key = std::tuple<int, check::Tick, Pipe>;

  void Match(const Step& step);

  const v1::Report& report_;
  Picture& picture_;
  const device::Launch* launch_ = nullptr;
  LaunchPicture* launch_picture_ = nullptr;
  std::optional<Timeline> timeline_;
  std::multimap<Key, SiteIndex> unmatched_;
};

// Fills in all of a picture but what is shown.
class Survey : public Pass {
 public:
  using Pass::Pass;

 private:
  void OnStep(const Step& step, const std::vector<SiteIndex>& sites) override;
  void OnUnfinished(Place place, const std::vector<SiteIndex>& sites) override;
  void Count(Place place, int64_t instructions, const std::vector<SiteIndex>& sites);
};

// Adds the boxes of the chosen stretches, and those of all sites.
class Collection : public Pass {
 public:
  using Pass::Pass;

 private:
  void OnStep(const Step& step, const std::vector<SiteIndex>& sites) override;
  void OnUnfinished(Place place, const std::vector<SiteIndex>& sites) override;
};

}  // namespace vnpu::view
