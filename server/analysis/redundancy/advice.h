// The wording of `redundant-sync` findings.
#pragma once

#include <string_view>
#include <vector>

#include "server/analysis/redundancy/sync_lines.h"

namespace vnpu::analysis {

// To remove the lines, or to put a replacement that is not empty in the place of the one line.
v1::Finding Advice(const std::vector<const SyncLine*>& lines, const Replacement& replacement);

// Takes back an earlier launch's advice. It has no fix, by which MergeReport knows it.
v1::Finding Retraction(const std::vector<const SyncLine*>& lines);

v1::Finding NotChecked(std::string_view why);

}  // namespace vnpu::analysis
