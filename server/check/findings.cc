#include "server/check/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "common/isa/names.h"
#include "server/check/site_message.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu::check {
namespace {

// Dropped findings are told apart, for counting, up to this many times the capacity.
constexpr size_t kKeysPerFinding = 64;
constexpr size_t kMaxSites = 1024;

// Pointers may overlap, so the parameter is the nearest at or before the bytes. Those that have one
// address are all named.
std::optional<Buffer> ParameterAt(const KernelContext& context, const MemoryRange& bytes) {
  const int64_t offset = std::max<int64_t>(bytes.range.begin, 0);
  std::optional<Buffer> nearest;
  for (const Buffer& buffer : context.buffers) {
    if (buffer.memory != Memory::GM || buffer.allocation != bytes.allocation) continue;
    if (buffer.range.begin > offset) continue;
    if (!nearest || buffer.range.begin > nearest->range.begin) {
      nearest = buffer;
    } else if (buffer.range.begin == nearest->range.begin) {
      nearest->name += " or " + buffer.name;
    }
  }
  return nearest;
}

void FillSource(const Site& site, v1::FindingSite& out) {
  out.set_file(site.file);
  out.set_line(site.line);
  out.set_text(site.text);
  if (!site.function.empty()) out.set_function(site.function);
  for (const Frame& caller : site.callers) Fill(caller, *out.add_callers());
}

void FillPart(const Diagnosis::Part& part, const Topology& topology, v1::FindingSite& out) {
  out.set_core(topology.NameOf(part.stamp.core));
  out.set_pipe(std::string(Name(part.stamp.pipe())));
  out.set_note(part.note);
  out.set_position(part.stamp.tick);
  if (part.access) out.set_access(Writes(*part.access) ? "write" : "read");
  if (!part.instruction.empty()) out.set_instruction(part.instruction);
  if (part.flag) {
    out.mutable_flag()->set_id(part.flag->id);
    if (part.flag->event) out.mutable_flag()->set_event(std::string(Name(*part.flag->event)));
  }
  for (const Diagnosis::Party& party : part.parties) {
    out.add_waits_for(party.name);
    v1::FindingSite::Party& message = *out.add_parties();
    message.set_name(party.name);
    message.set_state(std::string(party.state));
  }
}

void FillBytes(const MemoryRange& bytes, v1::Finding& finding) {
  finding.set_range(bytes.Describe());
  v1::MemoryRange& out = *finding.mutable_bytes();
  out.set_name(bytes.name);
  out.set_memory(static_cast<v1::Memory>(bytes.memory));
  out.set_allocation(bytes.allocation);
  out.set_begin(bytes.range.begin);
  out.set_end(bytes.range.end);
}

}  // namespace

std::string MemoryRange::Describe() const {
  return fmt::format("{}[{}:{})", name, range.begin, range.end);
}

std::optional<Buffer> BufferAt(const KernelContext& context, const MemoryRange& bytes) {
  if (bytes.memory == Memory::GM) return ParameterAt(context, bytes);
  const auto found = std::ranges::find_if(context.buffers, [&](const Buffer& buffer) {
    return buffer.memory == bytes.memory && buffer.range.begin <= bytes.range.begin &&
           bytes.range.begin < buffer.range.end;
  });
  return found != context.buffers.end() ? std::optional(*found) : std::nullopt;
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
  key_.push_back(kind == FindingKind::kRace && sites.front().core != sites.back().core ? 1 : 0);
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

void FindingLog::TakeBack(Diagnosis& diagnosis) {
  const bool was_error = diagnosis.count > 0 && diagnosis.severity != Severity::kWarning;
  if (was_error && errors_ > 0) --errors_;
  diagnosis.count = 0;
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
    if (diagnosis.bytes) FillBytes(*diagnosis.bytes, finding);
    if (!sites_.kernel().empty()) finding.set_kernel(sites_.kernel());
    finding.mutable_cycle()->Assign(diagnosis.cycle.begin(), diagnosis.cycle.end());
    for (const Diagnosis::Part& part : diagnosis.sites) {
      FillSite(part, diagnosis.bytes, *finding.add_sites());
    }
  }
  report.set_omitted_findings(omitted_);
}

void FindingLog::FillSite(const Diagnosis::Part& part, const std::optional<MemoryRange>& bytes,
                          v1::FindingSite& site) const {
  FillSource(sites_[part.stamp.site], site);
  FillPart(part, topology_, site);
  const KernelContext* context = sites_.ContextOf(part.stamp.site);
  if (context == nullptr || !bytes) return;
  if (const std::optional<Buffer> buffer = BufferAt(*context, *bytes)) {
    check::Fill(*buffer, *site.mutable_buffer());
  }
}

}  // namespace vnpu::check
