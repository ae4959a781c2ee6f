#include "server/analysis/view/picture.h"

#include <algorithm>

namespace vnpu::view {
namespace {

using check::Range;

// How many of a finding's sites get more than their own step.
constexpr int kLeadingSites = 4;
// Enough to fill a screen on either side of a mark.
constexpr Time kScreen = 16;

// Calls visit(launch, marks) with the places of each finding's leading sites.
template <typename Visit>
void ForEachFinding(Picture& picture, Visit visit) {
  for (auto& [number, launch] : picture) {
    std::map<int, std::vector<Place>> findings;
    for (const auto& [index, place] : launch.marks) {
      if (index.second < kLeadingSites) findings[index.first].push_back(place);
    }
    for (const auto& [index, marks] : findings) visit(launch, marks);
  }
}

Range Around(Place mark, Time reach) { return {mark.time - reach, mark.time + reach + 1}; }

class Chooser {
 public:
  Chooser(Picture& picture, int64_t budget) : picture_(picture), budget_(budget) {}

  void Run() {
    int64_t steps = 0;
    Time longest = 0;
    for (const auto& [number, launch] : picture_) {
      for (const auto& [index, core] : launch.cores) steps += core.steps;
      longest = std::max(longest, launch.length);
    }
    if (steps <= budget_) return ShowStarts(longest);

    ShowOwnCores(2);
    ShowOwnCores(kScreen);
    ShowAllCores(kScreen / 2);
    ShowStarts(kScreen);
    for (Time reach = 2 * kScreen; reach < 2 * longest; reach *= 2) {
      ShowOwnCores(reach);
      ShowAllCores(reach / 2);
      ShowStarts(reach);
    }
  }

 private:
  // No fewer than the steps that the core has in `times` and does not show yet.
  int64_t CostOf(const CorePicture& core, Range times) {
    Time added = 0;
    core.shown.ForEachGap(times & core.span, [&](Range gap) { added += gap.size(); });
    int64_t cost = 0;
    for (const auto& [pipe, steps] : core.pipes) cost += std::min(steps, added);
    return std::min(cost, core.steps - paid_[&core]);
  }

  void Show(CorePicture& core, Range times) {
    const int64_t cost = CostOf(core, times);
    if (cost > budget_) return;
    budget_ -= cost;
    paid_[&core] += cost;
    core.shown.Add(times & core.span);
  }

  // Shows `times` on all cores or on none, so that the cores can be compared. Of more cores than
  // ever fit, the first are better than none.
  void Show(LaunchPicture& launch, Range times) {
    int64_t cost = 0;
    for (const auto& [number, core] : launch.cores) cost += CostOf(core, times);
    if (cost > budget_ && !(times.begin == 0 && times.end == kScreen)) return;
    for (auto& [number, core] : launch.cores) Show(core, times);
  }

  void ShowOwnCores(Time reach) {
    ForEachFinding(picture_, [&](LaunchPicture& launch, const std::vector<Place>& marks) {
      for (const Place mark : marks) {
        for (const Place other : marks) Show(launch.cores.at(other.core), Around(mark, reach));
      }
    });
  }

  void ShowAllCores(Time reach) {
    ForEachFinding(picture_, [&](LaunchPicture& launch, const std::vector<Place>& marks) {
      for (const Place mark : marks) Show(launch, Around(mark, reach));
    });
  }

  void ShowStarts(Time length) {
    for (auto& [number, launch] : picture_) Show(launch, {0, length});
  }

  Picture& picture_;
  int64_t budget_;
  std::map<const CorePicture*, int64_t> paid_;
};

}  // namespace

bool LaunchPicture::abridged() const {
  int64_t missing = 0;
  for (const auto& [number, core] : cores) {
    missing += core.steps;
    for (const auto& [pipe, boxes] : core.lanes) missing -= std::ssize(boxes);
  }
  return missing > 0;
}

void ChooseStretches(Picture& picture, int64_t budget) { Chooser(picture, budget).Run(); }

}  // namespace vnpu::view
