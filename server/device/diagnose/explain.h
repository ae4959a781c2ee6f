// Explains waits: who waits for what, from whom, and what that party is doing.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/device/state/machine.h"

namespace vnpu::device {

struct Explanation {
  struct Party {
    Seat seat;
    std::string_view state;  // As in v1::FindingSite::Party.
  };

  Seat seat;
  Stamp stamp;
  std::string instruction;
  std::optional<check::Diagnosis::Flag> flag;  // The flag that it waits for,
  std::optional<check::MemoryRange> bytes;     // or the slots.
  std::string sentence;
  std::string near_miss;  // A signal that is up and differs in one argument, if there is one.
  // Whom it waits for: a pipe that is itself waiting, or else a core or pipe that is not.
  std::vector<Party> parties;
};

// Explains the next instruction of a pipe whose queue is not empty.
Explanation Explain(const Machine& machine, Seat seat);
// Of every pipe that is waiting and not known to be stuck.
std::vector<Explanation> ExplainAll(const Machine& machine);

// The sentence and the near miss, for the status of a call.
std::string StatusText(const Explanation& explanation);

// A finding whose sites are `waits`, the likeliest cause first, and unless it is a deadlock also
// the polls. `headline` is the first line of the message; if empty, that cause is. Defined in
// hang_finding.cc.
check::Diagnosis Diagnose(const Machine& machine, FindingKind kind, std::string headline,
                          std::vector<Explanation> waits);

}  // namespace vnpu::device
