// Puts waits into words: who waits for what, from whom, what that party is doing, and the near
// miss.
#pragma once

#include <string>
#include <vector>

#include "server/device/state/machine.h"

namespace vnpu::device {

struct Explanation {
  Seat seat;
  Stamp stamp;
  std::string sentence;
  std::string near_miss;
  // Whom it waits for: a pipe that is itself waiting, or else a core or pipe that is not.
  std::vector<Seat> parties;
};

// Explains the next instruction of a pipe whose queue is not empty.
Explanation Explain(const Machine& machine, Seat seat);
// Of every pipe that is waiting and not known to be stuck.
std::vector<Explanation> ExplainAll(const Machine& machine);

// The sentence and the near miss, for the status of a call.
std::string StatusText(const Explanation& explanation);

// A finding whose sites are `waits`. Without a `headline`, the likeliest cause leads.
check::Diagnosis Diagnose(const Machine& machine, FindingKind kind, std::string headline,
                          std::vector<Explanation> waits);

}  // namespace vnpu::device
