#include "server/check/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "common/isa/names.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu::check {
namespace {

// Dropped findings are told apart, for counting, up to this many times the capacity.
constexpr size_t kKeysPerFinding = 64;
constexpr size_t kMaxSites = 1024;

void FillSite(const Diagnosis::Part& part, const Site& site, const Topology& topology,
              v1::FindingSite& out) {
  out.set_file(site.file);
  out.set_line(site.line);
  out.set_text(site.text);
  out.set_core(topology.NameOf(part.stamp.core));
  out.set_pipe(std::string(Name(part.stamp.pipe())));
  out.set_note(part.note);
  out.set_position(part.stamp.tick);
  for (const Diagnosis::Party& party : part.parties) out.add_waits_for(party.name);
}

}  // namespace

std::string MemoryRange::Describe() const {
  return fmt::format("{}[{}:{})", name, range.begin, range.end);
}

FindingLog::FindingLog(const SiteTable& sites, const Topology& topology, AllowList allow,
                       size_t capacity)
    : sites_(sites), topology_(topology), allow_(std::move(allow)), capacity_(capacity) {}

Diagnosis* FindingLog::Count(FindingKind kind, Severity severity, std::span<const Stamp> sites,
                             uint64_t variant) {
  key_.clear();
  bool all_known = true;
  for (const Stamp& stamp : sites) {
    const bool known = sites_[stamp.site].known();
    const uint64_t place = stamp.core * kLanes + static_cast<int>(stamp.lane) + 1;
    key_.push_back(known ? sites_.LineKey(stamp.site) : place << 32);
    all_known &= known;
  }
  std::ranges::sort(key_);
  key_.erase(std::unique(key_.begin(), key_.end()), key_.end());
  key_.push_back(all_known ? 0 : variant);
  key_.push_back(static_cast<uint64_t>(kind) << 8 | static_cast<uint64_t>(severity));

  if (const auto known = by_lines_.find(key_); known != by_lines_.end()) {
    Diagnosis* diagnosis = known->second;
    if (diagnosis != nullptr && diagnosis->count < std::numeric_limits<uint32_t>::max()) {
      ++diagnosis->count;
    }
    return nullptr;
  }

  const auto allowed = [&](const Stamp& stamp) { return allow_.Allows(kind, sites_[stamp.site]); };
  if (severity == Severity::kError && std::ranges::any_of(sites, allowed)) {
    severity = Severity::kWarning;
  }
  // The first error always gets in, so that a flood of warnings cannot change the verdict.
  if (diagnoses_.size() >= capacity_ && (severity == Severity::kWarning || errors_ > 0)) {
    if (by_lines_.size() < kKeysPerFinding * capacity_) {
      by_lines_.emplace(key_, nullptr);
      ++omitted_;
    }
    return nullptr;
  }
  errors_ += severity == Severity::kWarning ? 0 : 1;
  Diagnosis& diagnosis = diagnoses_.emplace_back(Diagnosis{.kind = kind, .severity = severity});
  for (const Stamp& stamp : sites) diagnosis.sites.push_back({stamp});
  by_lines_.emplace(key_, &diagnosis);
  return &diagnosis;
}

void FindingLog::Add(Diagnosis diagnosis) {
  if (diagnosis.sites.size() > kMaxSites) diagnosis.sites.resize(kMaxSites);
  if (diagnosis.severity == Severity::kStop) {
    diagnoses_.push_back(std::move(diagnosis));
    return;
  }
  std::vector<Stamp> stamps;
  stamps.reserve(diagnosis.sites.size());
  for (const Diagnosis::Part& part : diagnosis.sites) stamps.push_back(part.stamp);
  const uint64_t variant = std::hash<std::string>()(diagnosis.message);
  if (Diagnosis* first = Count(diagnosis.kind, diagnosis.severity, stamps, variant)) {
    diagnosis.severity = first->severity;
    *first = std::move(diagnosis);
  }
}

void FindingLog::Fill(uint32_t launch, v1::Report& report) const {
  for (const Diagnosis& diagnosis : diagnoses_) {
    if (diagnosis.count == 0) continue;
    v1::Finding& finding = *report.add_findings();
    finding.set_kind(std::string(Name(diagnosis.kind)));
    finding.set_severity(diagnosis.severity == Severity::kWarning ? "warning" : "error");
    finding.set_count(diagnosis.count);
    finding.set_message(diagnosis.message);
    finding.set_fix(diagnosis.fix);
    finding.set_launch(launch);
    if (!diagnosis.hazard.empty()) finding.set_hazard(diagnosis.hazard);
    if (!diagnosis.range.empty()) finding.set_range(diagnosis.range);
    for (const Diagnosis::Part& part : diagnosis.sites) {
      FillSite(part, sites_[part.stamp.site], topology_, *finding.add_sites());
    }
  }
  report.set_omitted_findings(omitted_);
}

}  // namespace vnpu::check
