// What a document shows of a run, whatever its format.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "server/analysis/view/timeline.h"
#include "server/check/range_set.h"
#include "server/check/sites.h"

namespace vnpu::view {

// A step as it is drawn.
struct Box {
  enum class Role : uint8_t { kWork, kSync, kUnfinished };

  Time time = 0;
  Time since = 0;
  Role role = Role::kWork;
  check::SiteId site = 0;
  int64_t repeats = 1;
  std::string name;
  std::string operands;
  std::vector<Place> sources;
};

struct CorePicture {
  std::string name;
  int64_t steps = 0;
  check::Range span;              // From its first step to its last.
  std::map<Pipe, int64_t> pipes;  // How many steps each has.
  check::RangeSet shown;          // The times of which all steps are drawn.
  std::map<Pipe, std::vector<Box>> lanes;
};

// A finding's index in the report, and a site's in the finding.
using SiteIndex = std::pair<int, int>;

struct LaunchPicture {
  std::string description;
  int64_t instructions = 0;
  Time length = 0;
  std::map<int, CorePicture> cores;            // Those that have a step.
  std::map<SiteIndex, Place> marks;            // Where the findings' sites are.
  std::map<check::SiteId, check::Site> sites;  // Of the boxes.

  // Whether some step has no box.
  bool abridged() const;
};

// The launches that have a step, by their numbers.
using Picture = std::map<uint32_t, LaunchPicture>;

// Decides which times of which cores are shown, so that at most `budget` steps are: all if they
// fit, and otherwise the stretches around the marks before the start of each launch.
void ChooseStretches(Picture& picture, int64_t budget);

}  // namespace vnpu::view
