// The order in which cores' scalar accesses to GM meet, which says what each poll saw.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "server/device/state/scalar_gate.h"
#include "server/record/entries.h"

namespace vnpu::record {

// Admits every access, and notes which of other cores it came after.
class ScalarOrderNotes : public device::ScalarGate {
 public:
  bool Admit(device::Machine& machine, const device::Work& work) override;

  // Those since the last call.
  std::vector<v1::Recording::Precedence> Take() { return std::exchange(notes_, {}); }

 private:
  struct Access {
    int core = 0;
    uint64_t number = 0;
  };
  struct Line {
    Access write;
    std::vector<Access> reads;  // Each core's last since the write.
  };

  void Note(Access access, Access earlier);

  std::map<int, uint64_t> accesses_;                      // By core.
  std::map<std::pair<uint32_t, int64_t>, Line> lines_;    // By allocation and line.
  std::map<std::pair<int, int>, uint64_t> latest_noted_;  // By core and earlier core.
  std::vector<v1::Recording::Precedence> notes_;
};

// Holds a poll until the write that it saw has been made, and a write until the reads that did not
// see it have been. The recorded run met all of that, so it closes no cycle.
class ScalarOrderKeeper : public device::ScalarGate {
 public:
  explicit ScalarOrderKeeper(const LaunchEntries& entries);

  bool Admit(device::Machine& machine, const device::Work& work) override;

 private:
  struct CoreOrder {
    uint64_t accesses = 0;
    std::deque<const v1::Recording::Precedence*> precedences;
    std::set<int> waiting;  // Cores.
  };

  std::map<uint32_t, CoreOrder> cores_;
};

}  // namespace vnpu::record
