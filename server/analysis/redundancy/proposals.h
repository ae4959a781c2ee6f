// What is tried in the place of a group of lines, and in which order.
#pragma once

#include <optional>
#include <vector>

#include "server/analysis/redundancy/sync_lines.h"

namespace vnpu::analysis {

bool IsFullBarrier(const SyncLine& line);

// None if the group must stay, whatever a replay would show.
std::optional<Replacement> FirstProposal(const Group& group, const SyncLines& lines);

// Whether narrower ones follow if the first fails.
bool MayNarrow(const Group& group, const SyncLines& lines);
// Whatever takes a barrier's place must order the `pipes` that clash without it.
std::vector<Replacement> NarrowerProposals(PipeSet pipes, const SyncSurvey& survey);
// Whether it is among the NarrowerProposals for `pipes`.
bool NamesOnly(const Replacement& narrower, PipeSet pipes);

bool IsError(const v1::Finding& finding);
PipeSet PipesOfErrors(const v1::Report& report);

}  // namespace vnpu::analysis
