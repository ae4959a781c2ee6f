#include "common/wire/baseline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <vector>

#include "common/base/path.h"
#include "common/isa/names.h"
#include "common/wire/report_json.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu {
namespace {

std::string WithoutSpaces(std::string text) {
  std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
  return text;
}

bool SameSite(const v1::FindingSite& a, const v1::FindingSite& b) {
  // A build without debug information names no functions.
  const bool same_function =
      a.function().empty() || b.function().empty() || a.function() == b.function();
  return same_function && WithoutSpaces(a.text()) == WithoutSpaces(b.text()) &&
         SameSourceFile(a.file(), b.file());
}

bool HasAllSites(const v1::Finding& finding, const v1::Finding& other) {
  return std::ranges::all_of(other.sites(), [&](const v1::FindingSite& wanted) {
    return std::ranges::any_of(finding.sites(),
                               [&](const v1::FindingSite& site) { return SameSite(site, wanted); });
  });
}

std::string EntryOf(const v1::Finding& finding) {
  std::set<std::string> sites;
  for (const v1::FindingSite& site : finding.sites()) {
    const size_t indent = std::min(site.text().find_first_not_of(" \t"), site.text().size());
    sites.insert(fmt::format(R"(    {{"file": {}, "function": {}, "text": {}}})",
                             JsonString(RelativeIfBeneath(site.file())),
                             JsonString(site.function()), JsonString(site.text().substr(indent))));
  }
  return fmt::format("\n  {{\"kind\": {}, \"sites\": [\n{}]}}", JsonString(finding.kind()),
                     fmt::join(sites, ",\n"));
}

}  // namespace

std::string ToBaseline(const v1::Report& report) {
  std::multiset<std::string> entries;
  for (const v1::Finding& finding : report.findings()) {
    if (finding.kind() != Name(FindingKind::kRedundantSync)) entries.insert(EntryOf(finding));
  }
  return fmt::format("{{\"findings\": [{}\n]}}\n", fmt::join(entries, ","));
}

void AcceptKnown(const v1::Report& baseline, v1::Report& report) {
  if (report.stopped()) return;
  std::vector<const v1::Finding*> unused;
  for (const v1::Finding& entry : baseline.findings()) unused.push_back(&entry);
  for (v1::Finding& finding : *report.mutable_findings()) {
    if (finding.severity() != "error") continue;
    const auto entry = std::ranges::find_if(unused, [&](const v1::Finding* known) {
      return known->kind() == finding.kind() && HasAllSites(*known, finding) &&
             HasAllSites(finding, *known);
    });
    if (entry == unused.end()) continue;
    unused.erase(entry);
    finding.set_severity("warning");
    finding.mutable_message()->append("\nthe baseline accepts this finding");
  }
}

}  // namespace vnpu
