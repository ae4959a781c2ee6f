// The order in which cores' accesses to GM meet, as far as it says what each poll saw.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "server/device/state/poll_gate.h"
#include "server/record/entries.h"

namespace vnpu::record {

// A core and one of its pipes.
using PipeKey = std::pair<uint32_t, int>;

// Admits every access, and notes which of other cores it came after.
class PollOrderNotes : public device::PollGate {
 public:
  bool Admit(device::Machine& machine, const device::Work& work) override;
  void Saw(const check::Stamp& read, const check::Stamp& write) override;

  // Those since the last call.
  std::vector<v1::Recording::Precedence> Take() { return std::exchange(notes_, {}); }

 private:
  struct Access {
    int core = 0;
    uint64_t number = 0;
  };
  struct Turns {
    uint64_t count = 0;
    // The ticks and numbers of all but scalar reads, which see what they see at once.
    std::vector<std::pair<check::Tick, uint64_t>> numbers;
  };
  struct Line {
    Access write;
    std::vector<Access> reads;  // Each core's last since the write.
  };

  void NoteScalar(const device::Work& work);
  void Note(Access access, Access earlier);
  void FillTurn(const check::Stamp& stamp, v1::Recording::Turn& turn);

  std::map<PipeKey, Turns> turns_;
  std::map<int, uint64_t> accesses_;                      // By core.
  std::map<std::pair<uint32_t, int64_t>, Line> lines_;    // By allocation and line.
  std::map<std::pair<int, int>, uint64_t> latest_noted_;  // By core and earlier core.
  std::vector<v1::Recording::Precedence> notes_;
};

// Holds a poll until the write that it saw has been made, and a write until the reads that did not
// see it have been. The recorded run met all of that, so it closes no cycle.
class PollOrderKeeper : public device::PollGate {
 public:
  // A copy may have started before the write that it saw, so holding it would change the recorded
  // pace.
  PollOrderKeeper(const LaunchEntries& entries, bool holds_copies);

  bool Admit(device::Machine& machine, const device::Work& work) override;
  void Completed(device::Machine& machine, const check::Stamp& copy) override;

 private:
  struct CoreOrder {
    uint64_t accesses = 0;
    std::deque<const v1::Recording::Precedence*> precedences;
    std::set<int> waiting;  // Cores.
  };

  struct PipeOrder {
    uint64_t started = 0;
    std::map<uint64_t, check::Tick> running;  // The copies that may be signals, by number.
    std::multimap<uint64_t, const v1::Recording::Turn*> seen;  // Writes, by their reader's number.
    std::set<int> waiting;                                     // Cores.
  };

  bool AdmitScalar(device::Machine& machine, int core);
  bool HasItsWrites(PipeOrder& pipe, int core);

  std::map<uint32_t, CoreOrder> cores_;
  std::map<PipeKey, PipeOrder> pipes_;
};

}  // namespace vnpu::record
