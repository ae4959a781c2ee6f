// Folds the reports of several launches into one.
#include <algorithm>
#include <limits>
#include <set>
#include <vector>

#include "common/isa/names.h"
#include "common/wire/report.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu {
namespace {

// A line, followed by those of its callers.
using Place = std::vector<std::pair<std::string_view, uint32_t>>;

std::set<Place> PlacesOf(const v1::Finding& finding) {
  std::set<Place> places;
  for (const v1::FindingSite& site : finding.sites()) {
    Place place = {{site.file(), site.line()}};
    for (const v1::Frame& caller : site.callers()) place.emplace_back(caller.file(), caller.line());
    places.insert(std::move(place));
  }
  return places;
}

bool IsCrossCoreRace(const v1::Finding& finding) {
  return finding.kind() == Name(FindingKind::kRace) && finding.sites_size() == 2 &&
         finding.sites(0).core() != finding.sites(1).core();
}

bool Folds(const v1::Finding& a, const v1::Finding& b) {
  return a.kind() == b.kind() && a.severity() == b.severity() && a.kernel() == b.kernel() &&
         IsCrossCoreRace(a) == IsCrossCoreRace(b) && PlacesOf(a) == PlacesOf(b);
}

// Advice must hold for all launches, so the latest advice for a line replaces any other.
bool DropSupersededAdvice(v1::Report& report, const v1::Finding& latest) {
  if (latest.kind() != Name(FindingKind::kRedundantSync)) return false;
  const auto places = PlacesOf(latest);
  const auto is_superseded = [&](const v1::Finding& earlier) {
    return earlier.kind() == latest.kind() && earlier.fix() != latest.fix() &&
           std::ranges::any_of(PlacesOf(earlier),
                               [&](const Place& at) { return places.contains(at); });
  };
  auto& findings = *report.mutable_findings();
  const int before = findings.size();
  findings.erase(std::remove_if(findings.begin(), findings.end(), is_superseded), findings.end());
  return findings.size() < before;
}

}  // namespace

void MergeReport(v1::Report& into, const v1::Report& from) {
  std::set<const v1::Finding*> retractions;
  for (const v1::Finding& finding : from.findings()) {
    if (DropSupersededAdvice(into, finding) && finding.fix().empty()) retractions.insert(&finding);
  }
  const int known = into.findings_size();
  for (const v1::Finding& finding : from.findings()) {
    if (retractions.contains(&finding)) continue;
    const auto end = into.mutable_findings()->begin() + known;
    const auto same = std::find_if(into.mutable_findings()->begin(), end,
                                   [&](const v1::Finding& other) { return Folds(other, finding); });
    if (same == end) {
      *into.add_findings() = finding;
    } else {
      const uint32_t room = std::numeric_limits<uint32_t>::max() - same->count();
      same->set_count(same->count() + std::min(room, finding.count()));
    }
  }
  into.set_stopped(into.stopped() || from.stopped());
  into.set_omitted_findings(into.omitted_findings() + from.omitted_findings());
}

}  // namespace vnpu
