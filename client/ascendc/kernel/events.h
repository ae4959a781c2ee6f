// Ascend C's names for pipes and events, in the model's terms.
#pragma once

#include <optional>

#include "vnpu/ascendc/sync.h"
#include "vnpu/types.h"

namespace vnpu::ascendc {

// kNone for a number that is no pipe.
Pipe PipeOf(pipe_t pipe);
// Nothing for V_V and FIX_FIX, which have no flag.
std::optional<Event> EventOf(AscendC::HardEvent event);

constexpr Event Reversed(Event event) {
  return static_cast<Event>(static_cast<int>(DestinationOf(event)) << 4 |
                            static_cast<int>(SourceOf(event)));
}

// The lowest id that is not taken. Stops the launch if there is none.
int AllocateEventId(Event event, bool take, Line line);
void ReleaseEventId(Event event, int id);

// These filter nothing.
void PostBarrier(Pipe pipe, Line line);
void PostMutex(SyncOp op, Pipe pipe, int id, Line line);

}  // namespace vnpu::ascendc
