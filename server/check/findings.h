#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/isa/chip.h"
#include "server/check/access.h"
#include "server/check/allow.h"
#include "server/check/sites.h"
#include "vnpu/detail/finding_kind.h"

namespace vnpu::v1 {
class FindingSite;
class Report;
}  // namespace vnpu::v1

namespace vnpu::check {

enum class Severity : uint8_t { kWarning, kError, kStop };

// Bytes of one allocation or local memory.
struct MemoryRange {
  std::string name;
  Memory memory = Memory::kNone;
  uint32_t allocation = 0;
  Range range;

  // "ub[0:256)"
  std::string Describe() const;
};

// The parameter, queue or buffer that has the first of the bytes.
std::optional<Buffer> BufferAt(const KernelContext& context, const MemoryRange& bytes);

// A finding while its launch runs. The report has the same, with its stamps turned into names.
struct Diagnosis {
  struct Flag {
    std::optional<Event> event;  // None for a cross-core flag.
    int id = 0;
  };
  // A core or pipe that is waited for, and what it is doing.
  struct Party {
    std::string name;
    std::string_view state;
  };
  struct Part {
    Stamp stamp;
    std::string note;
    std::optional<Mode> access;
    std::optional<Flag> flag;
    std::string instruction;
    std::vector<Party> parties;
  };

  FindingKind kind;
  Severity severity = Severity::kError;
  std::string message;
  std::vector<Part> sites;
  std::string fix;
  std::string hazard;
  std::optional<MemoryRange> bytes;
  std::vector<std::string> cycle;
  uint32_t count = 1;  // 0 takes the finding back.
};

// The findings of one launch. Those of one kind at the same lines, reached through the same calls,
// fold into one with a count. A race within a core never folds with a race between cores.
class FindingLog {
 public:
  FindingLog(const SiteTable& sites, const Topology& topology, AllowList allow, size_t capacity);

  // Counts one occurrence. For the first, returns a diagnosis that has only its sites, for the
  // caller to complete; otherwise null. Calls that name no line fold only if they have the same
  // `variant`.
  Diagnosis* Count(FindingKind kind, Severity severity, std::span<const Stamp> sites,
                   uint64_t variant = 0);
  // Adds a finding that is already complete. One that stops the launch is never dropped.
  void Add(Diagnosis diagnosis);

  // Undoes all occurrences so far, which have turned out to be harmless.
  void TakeBack(Diagnosis& diagnosis);

  // For amending findings with what is known only at the end.
  std::deque<Diagnosis>& diagnoses() { return diagnoses_; }

  void Fill(uint32_t launch, v1::Report& report) const;
  void FillSite(const Diagnosis::Part& part, const std::optional<MemoryRange>& bytes,
                v1::FindingSite& site) const;

 private:
  const SiteTable& sites_;
  const Topology& topology_;
  AllowList allow_;
  size_t capacity_;

  std::deque<Diagnosis> diagnoses_;
  std::map<std::vector<uint64_t>, Diagnosis*> by_lines_;  // Null for one that was dropped.
  std::vector<uint64_t> key_;                             // Scratch.
  uint32_t omitted_ = 0;
  size_t errors_ = 0;
};

}  // namespace vnpu::check
