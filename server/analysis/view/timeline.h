// Gives a launch's instructions their logical times, as they complete.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "server/device/state/observer.h"

namespace vnpu::view {

// Counts steps from the start of a launch. Each instruction takes one.
using Time = int64_t;

// No two steps of a launch have the same place.
struct Place {
  int core = 0;
  Pipe pipe = Pipe::S;
  Time time = 0;

  auto operator<=>(const Place&) const = default;
};

// One instruction; or those of one site that share a tick, as a loop of scalar accesses does.
struct Step {
  Place place;
  Time since = 0;  // From then on it was next on its pipe.
  int64_t repeats = 1;
  std::vector<Place> sources;  // Of the signals that it took, the latest few.
  check::Stamp stamp;
  Instruction instruction;
};

// Puts each instruction at the first time after all that it is ordered after, after those that its
// pipe completed before it, and after its issuer's earlier work on S. Memory is bounded however
// long the launch runs.
class Timeline : public device::Observer {
 public:
  // Gets the steps of each pipe in the order of their times.
  using Sink = std::function<void(const Step&)>;

  Timeline(int cores, Sink sink);

  void Signalled(const check::Stamp& set, const check::Stamp& wait) override;
  void Completed(const check::Stamp& stamp, const Instruction& instruction) override;

  // Hands over the steps that are held back in case they repeat.
  void Flush();
  // Takes a place for an instruction that never completed.
  Place Reserve(const check::Stamp& stamp);

 private:
  struct Past {
    check::Tick tick;
    check::Tick highest_tick;  // Of this and all before it, since work may complete out of order.
    Time time;
    bool is_meeting;  // It signals on arrival, not on completion.
  };

  struct Signal {
    Place source;
    std::shared_ptr<Time> meeting;  // If set, its value is the source's time.
  };

  struct Lane {
    Time end = 0;
    Time signalled_at = 0;
    std::vector<Signal> signals;    // For the next step.
    std::shared_ptr<Time> meeting;  // When the cores meet that wait in this lane's SyncAll.
    Place last_source{.core = -1};
    std::deque<Past> past;
    std::vector<Step> held;
  };

  using Core = std::map<Pipe, Lane>;

  Lane& LaneOf(const check::Stamp& stamp) { return cores_[stamp.core][stamp.pipe()]; }
  // When the pipes that a barrier of `stamp`'s client covers are done.
  Time Drained(const check::Stamp& stamp);
  // When its pipe is free, and its issuer has got as far as it.
  Time Ready(const check::Stamp& stamp);
  static bool Repeats(Lane& lane, const check::Stamp& stamp, const Instruction& instruction);
  static void TakeSignals(Lane& lane, Step& step);
  void Release(Lane& lane);

  size_t remembered_;
  Sink sink_;
  std::map<int, Core> cores_;
};

}  // namespace vnpu::view
