#include "server/analysis/redundancy/advice.h"

#include <fmt/format.h>

#include "common/isa/describe.h"
#include "common/isa/names.h"

namespace vnpu::analysis {
namespace {

constexpr char kScope[] =
    "a replay with this and all earlier advice taken found nothing new; that covers only the paths "
    "this run took";

v1::Finding Warning(const std::vector<const SyncLine*>& lines, std::string message) {
  v1::Finding finding;
  finding.set_kind(std::string(Name(FindingKind::kRedundantSync)));
  finding.set_severity("warning");
  finding.set_count(1);
  finding.set_message(std::move(message));
  for (const SyncLine* line : lines) {
    v1::FindingSite& site = *finding.add_sites() = line->site;
    if (line != lines.front()) site.set_note("together with this");
  }
  return finding;
}

// "a, b and c"
std::string Listed(std::vector<std::string> items) {
  const std::string last = std::move(items.back());
  items.pop_back();
  return items.empty() ? last : fmt::format("{} and {}", fmt::join(items, ", "), last);
}

// With its verb.
std::string Subject(const std::vector<const SyncLine*>& lines) {
  const SyncLine& first = *lines.front();
  if (lines.size() == 1) {
    return first.varies ? "the synchronisation on this line is" : Describe(first.first) + " is";
  }
  if (lines.size() == 2 && !first.varies && !lines[1]->varies) {
    return fmt::format("{} and {} are", Describe(first.first), Describe(lines[1]->first));
  }
  return fmt::format("the flags on these {} lines are", lines.size());
}

std::string Positions(const std::vector<const SyncLine*>& lines) {
  std::vector<std::string> positions;
  positions.reserve(lines.size());
  for (const SyncLine* line : lines) {
    const v1::FindingSite& site = line->site;
    positions.push_back(site.file() == lines.front()->site.file()
                            ? fmt::format("line {}", site.line())
                            : fmt::format("{}:{}", site.file(), site.line()));
  }
  return Listed(std::move(positions));
}

}  // namespace

v1::Finding Advice(const std::vector<const SyncLine*>& lines, const Replacement& replacement) {
  v1::Finding finding =
      Warning(lines, fmt::format("{} {}\n{}", Subject(lines),
                                 replacement.empty() ? "not needed" : "wider than needed", kScope));
  if (replacement.empty()) {
    finding.set_fix(fmt::format("remove the synchronisation on {}", Positions(lines)));
    return finding;
  }
  std::vector<std::string> parts;
  parts.reserve(replacement.size());
  for (const Instruction& part : replacement) parts.push_back(Describe(part));
  finding.set_fix(fmt::format("replace it with {}", Listed(std::move(parts))));
  return finding;
}

v1::Finding Retraction(const std::vector<const SyncLine*>& lines) {
  return Warning(lines, fmt::format("{} to be kept after all: the advice given for an earlier "
                                    "launch could not be proved for this one",
                                    Subject(lines)));
}

v1::Finding NotChecked(std::string_view why) {
  return Warning({}, fmt::format("this launch was not checked for redundant synchronisation, and "
                                 "advice for other launches does not cover it: {}",
                                 why));
}

}  // namespace vnpu::analysis
