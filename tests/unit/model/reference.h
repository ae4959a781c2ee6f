// docs/model.md, transcribed with no thought of speed and no code from the server: an explicit
// graph of the order, its transitive closure, and every pair of accesses compared byte by byte.
#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "tests/unit/model/program.h"

namespace vnpu::test {

// The data allocation, then one core's local memory, then one bit for each fractal of its L0C.
using Bytes = std::bitset<kDataBytes + kLocalBytes + kResultFractals>;
// The lower line comes first.
using LinePair = std::pair<uint32_t, uint32_t>;

struct Verdict {
  // The program breaks a Mutex rule, so nothing else is known.
  bool illegal = false;
  bool hangs = false;
  // The order depends on the schedule, as when slots are contended for or polled data is unordered.
  bool timing_matters = false;
  // Writes race in a cached line, and may hide each other from the check for `stale-cache`.
  bool line_is_raced = false;
  // Of a program that runs to its end.
  std::set<std::string> kinds;
  std::map<LinePair, Bytes> races;
};

Verdict Judge(const Program& program);

}  // namespace vnpu::test
