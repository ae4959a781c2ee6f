// Describes a race: what happened, the synchronisation that nearly prevented it, and a fix.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "common/isa/chip.h"
#include "server/check/access.h"
#include "server/check/findings.h"
#include "server/check/shadow.h"
#include "server/check/sites.h"

namespace vnpu::check {

// The last few flags and barriers that a core client issued.
class RecentSync {
 public:
  enum class What : uint8_t { kSet, kWait, kBarrier };
  struct Entry {
    Tick tick = 0;
    SiteId site = 0;
    What what = What::kSet;
    Event event = {};
    uint8_t id = 0;
    Pipe pipe = Pipe::kNone;
  };

  void Add(const Entry& entry) { entries_[next_++ % entries_.size()] = entry; }
  const auto& entries() const { return entries_; }

 private:
  std::array<Entry, 64> entries_;
  size_t next_ = 0;
};

// The ids that a launch has used anywhere. Any other id is safe to put at any line.
struct UsedIds {
  std::array<uint8_t, 256> of_event = {};
  uint32_t cross_core = 0;
};

struct Race {
  // What the order between two cores says about why they race.
  enum class Cause : uint8_t {
    kUnknown,
    kOvertaken,      // `second` follows a signal that left the other core after `first`, by another
                     // pipe.
    kOvertakenInGm,  // The same, where the signal is a write to GM.
    kReused,         // `second` writes again what `first` has yet to read.
  };

  // `first` is the one meant to come first. Where nothing tells, it is a writer.
  Access first;
  Access second;
  MemoryRange bytes;
  Cause cause = Cause::kUnknown;
  std::string near_miss;
  bool same_bytes = false;   // Each time, both wrote and the values were equal.
  bool both_ways = false;    // The two lines also race with their parts swapped.
  bool other_cores = false;  // They also race between another pair of cores.
};

// Of a race between cores, which the access with `view` has found.
Race::Cause CauseOf(const Conflict& conflict, Mode mode, const Viewpoint& view);

class RaceAdvisor {
 public:
  RaceAdvisor(const Chip& chip, const Topology& topology, const SiteTable& sites,
              bool oversubscribed)
      : chip_(chip), topology_(topology), sites_(sites), oversubscribed_(oversubscribed) {}

  // Empty unless synchronisation near a race of one core client was probably meant to prevent it.
  std::string NearMiss(const Stamp& first, const Stamp& second, const RecentSync& recent) const;
  void Describe(const Race& race, const UsedIds& used, Diagnosis& diagnosis) const;

 private:
  std::string Remarks(const Race& race) const;
  std::string FixByQueue(const Race& race) const;
  std::string FixOnOneCore(const Race& race, const UsedIds& used) const;
  std::string FixAcrossCores(const Race& race, const UsedIds& used) const;

  const Chip& chip_;
  const Topology& topology_;
  const SiteTable& sites_;
  bool oversubscribed_;
};

}  // namespace vnpu::check
