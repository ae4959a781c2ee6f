#include "server/analysis/redundancy/proposals.h"

#include <algorithm>

#include "common/isa/names.h"
#include "common/isa/views.h"
#include "common/wire/readable.h"

namespace vnpu::analysis {
namespace {

// Advice must name all of a group's lines, and nobody would follow it past this many.
constexpr size_t kMaxGroupLines = 64;

}  // namespace

bool IsFullBarrier(const SyncLine& line) {
  return !line.varies && line.first.kind == Kind::kBarrier && line.first.pipe == Pipe::ALL;
}

std::optional<Replacement> FirstProposal(const Group& group, const SyncLines& lines) {
  if (group.size() > kMaxGroupLines ||
      std::ranges::any_of(group, [&](int line) { return lines[line].kept; })) {
    return std::nullopt;
  }
  return lines[group.front()].advised.value_or(Replacement());
}

bool MayNarrow(const Group& group, const SyncLines& lines) {
  return IsFullBarrier(lines[group.front()]) && !lines[group.front()].advised;
}

std::vector<Replacement> NarrowerProposals(PipeSet pipes, const SyncSurvey& survey) {
  std::vector<Replacement> proposals;
  for (const Pipe pipe : kPipes) {
    if (pipe == Pipe::S) continue;
    Instruction barrier = Instruction::Of(Kind::kBarrier, BarrierOp::kPipe);
    barrier.pipe = pipe;
    proposals.push_back({barrier});
  }
  for (const auto& [event, name] : Names<Event>()) {
    const int id = survey.FreeId(event);
    proposals.push_back({FlagInstruction(SyncOp::kSet, static_cast<int>(event), id),
                         FlagInstruction(SyncOp::kWait, static_cast<int>(event), id)});
  }
  std::erase_if(proposals, [&](const Replacement& each) { return !NamesOnly(each, pipes); });
  return proposals;
}

bool NamesOnly(const Replacement& narrower, PipeSet pipes) {
  return std::ranges::all_of(narrower, [&](const Instruction& part) {
    return pipes.Has(part.kind == Kind::kFlag ? FlagView(part).pipe() : part.pipe);
  });
}

bool IsError(const v1::Finding& finding) { return finding.severity() == "error"; }

PipeSet PipesOfErrors(const v1::Report& report) {
  PipeSet pipes;
  for (const v1::Finding& finding : report.findings()) {
    for (const v1::FindingSite& site : finding.sites()) {
      const std::optional<Pipe> pipe = Parse<Pipe>(site.pipe());
      if (pipe && IsError(finding)) pipes.Add(*pipe);
    }
  }
  return pipes;
}

}  // namespace vnpu::analysis
