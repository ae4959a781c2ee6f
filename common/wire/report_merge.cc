// Folds the reports of several launches into one.
#include <algorithm>
#include <limits>
#include <set>
#include <unordered_map>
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

// A finding with no site counts as on line 0.
template <typename Visit>
void ForEachLineNumber(const v1::Finding& finding, Visit visit) {
  if (finding.sites().empty()) visit(0);
  for (const v1::FindingSite& site : finding.sites()) visit(site.line());
}

// Finds the earlier findings that a later one can concern: those that share a line number with it.
class EarlierFindings {
 public:
  EarlierFindings(v1::Report& earlier, const v1::Report& later) {
    for (const v1::Finding& finding : later.findings()) {
      ForEachLineNumber(finding, [&](uint32_t line) { by_line_.try_emplace(line); });
    }
    if (by_line_.empty()) return;
    for (v1::Finding& finding : *earlier.mutable_findings()) {
      ForEachLineNumber(finding, [&](uint32_t line) {
        const auto entry = by_line_.find(line);
        if (entry != by_line_.end()) entry->second.push_back(&finding);
      });
    }
  }

  // Advice must hold for all launches, so the latest advice for a line replaces any other. Returns
  // whether there was any.
  bool Supersede(const v1::Finding& latest) {
    if (latest.kind() != Name(FindingKind::kRedundantSync)) return false;
    const size_t before = superseded_.size();
    for (const Place& place : PlacesOf(latest)) {
      for (const v1::Finding* earlier : by_line_.at(place.front().second)) {
        if (earlier->kind() == latest.kind() && earlier->fix() != latest.fix() &&
            PlacesOf(*earlier).contains(place)) {
          superseded_.insert(earlier);
        }
      }
    }
    return superseded_.size() > before;
  }

  // The first that `later` folds into, or null.
  v1::Finding* SameAs(const v1::Finding& later) const {
    for (v1::Finding* earlier : by_line_.at(later.sites().empty() ? 0 : later.sites(0).line())) {
      if (!superseded_.contains(earlier) && Folds(*earlier, later)) return earlier;
    }
    return nullptr;
  }

  void DropSuperseded(v1::Report& earlier) const {
    if (superseded_.empty()) return;
    auto& findings = *earlier.mutable_findings();
    const auto stays = [&](const v1::Finding* finding) { return !superseded_.contains(finding); };
    const auto dropped =
        std::stable_partition(findings.pointer_begin(), findings.pointer_end(), stays);
    findings.erase(findings.begin() + (dropped - findings.pointer_begin()), findings.end());
  }

 private:
  std::unordered_map<uint32_t, std::vector<v1::Finding*>> by_line_;
  std::set<const v1::Finding*> superseded_;
};

}  // namespace

void MergeReport(v1::Report& into, const v1::Report& from) {
  EarlierFindings earlier(into, from);
  std::set<const v1::Finding*> retractions;
  for (const v1::Finding& finding : from.findings()) {
    if (earlier.Supersede(finding) && finding.fix().empty()) retractions.insert(&finding);
  }
  for (const v1::Finding& finding : from.findings()) {
    if (retractions.contains(&finding)) continue;
    if (v1::Finding* same = earlier.SameAs(finding)) {
      const uint32_t room = std::numeric_limits<uint32_t>::max() - same->count();
      same->set_count(same->count() + std::min(room, finding.count()));
    } else {
      *into.add_findings() = finding;
    }
  }
  earlier.DropSuperseded(into);
  into.set_stopped(into.stopped() || from.stopped());
  into.set_omitted_findings(into.omitted_findings() + from.omitted_findings());
}

}  // namespace vnpu
