#pragma once

#include <vector>

#include "common/isa/views.h"
#include "server/check/wait_graph.h"
#include "server/device/state/machine.h"

namespace vnpu::device {

struct Hangs {
  std::vector<Seat> pipes;       // Whose next instruction can never complete.
  std::vector<Client*> clients;  // Held by one of those.
  bool anything_can_run = true;
};

// Finds the waits that nobody can still satisfy. Cores that are runnable count as able to go on;
// on all others, the next instruction of every pipe must have been tried. `graph` is scratch.
// `open`: a client may still attach to a core or pipe that has none.
Hangs FindHangs(const Machine& machine, bool open, check::WaitGraph& graph);

// Whether the pipe has an instruction, queued or running, that `matches`.
template <typename Matches>
bool HasWork(const PipeState& pipe, Matches matches) {
  for (const Running& running : pipe.running) {
    if (matches(running.work.instruction)) return true;
  }
  for (const Work& work : pipe.queue) {
    if (matches(work.instruction)) return true;
  }
  return false;
}

inline auto IsFlag(SyncOp op, Event event, int id) {
  return [=](const Instruction& in) {
    return in.Is(Kind::kFlag, op) && FlagView(in).event() == event && FlagView(in).event_id() == id;
  };
}

}  // namespace vnpu::device
