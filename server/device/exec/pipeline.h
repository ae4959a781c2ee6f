// An instruction's three steps: it is issued to a pipe, it starts, and it completes.
#pragma once

#include <cstddef>
#include <string>

#include "server/device/state/machine.h"

namespace vnpu::device {

// Judges an instruction and hands it to its pipe. `client` is null for an anonymous call, and
// `seat` then names the pipe that it stands for.
void Issue(Machine& machine, Core& core, Client* client, Pipe seat, const Instruction& instruction,
           check::SiteId site, Call call);

// Starts the first instruction in the pipe's queue, if it is ready.
bool StartNext(Machine& machine, Core& core, Pipe pipe);
// Starts all that is ready, while the budget lasts.
void StartAll(Machine& machine, Core& core);

// Whether the running instruction at `index` may complete before those ahead of it.
bool MayComplete(const Machine& machine, const Core& core, Pipe pipe, size_t index);
void Complete(Machine& machine, Core& core, Pipe pipe, size_t index);

// Takes a queued instruction out as if it had never been issued, and fails its call.
void Unqueue(Machine& machine, Core& core, Pipe pipe, size_t index, ErrorCode code,
             std::string message);

}  // namespace vnpu::device
