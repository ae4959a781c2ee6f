// An instruction's three steps: it is issued to a pipe, it starts, and it completes.
#pragma once

#include <cstddef>
#include <string>

#include "server/device/exec/flags.h"
#include "server/device/state/machine.h"

namespace vnpu::device {

// Starts the first instruction in the pipe's queue, if it is ready.
bool StartNext(Machine& machine, Core& core, Pipe pipe);
// Starts all that is ready, while the budget lasts.
void StartAll(Machine& machine, Core& core);

// Issue's long way, which any instruction may take.
void IssueAsWork(Machine& machine, Core& core, Client* client, Pipe seat,
                 const Instruction& instruction, check::SiteId site, Call call);

// Judges an instruction and hands it to its pipe. It must be the one that the feed of `client`
// has just decoded. `client` is null for an anonymous call, and `seat` then names the pipe that it
// stands for.
inline void Issue(Machine& machine, Core& core, Client* client, Pipe seat,
                  const Instruction& instruction, check::SiteId site, Call call) {
  --machine.budget;
  // Most instructions are flags, and making one a Work would cost more than all that it does.
  const bool may_cut_short = instruction.kind == Kind::kFlag && call.ticket == 0 &&
                             core.has_issuer && !machine.config.seed &&
                             machine.observer == nullptr && !core.scalar.unsettled &&
                             !core.scalar.just_flushed;
  if (!may_cut_short || !TryFlagAtOnce(machine, core, instruction, site)) {
    return IssueAsWork(machine, core, client, seat, instruction, site, call);
  }
  ++machine.instructions;
  ++machine.progress;
  core.scalar.shares_tick = false;
  if (core.queued > 0) StartAll(machine, core);
}

// Whether the running instruction at `index` may complete before those ahead of it.
bool MayComplete(const Machine& machine, const Core& core, Pipe pipe, size_t index);
void Complete(Machine& machine, Core& core, Pipe pipe, size_t index);

// Takes a queued instruction out as if it had never been issued, and fails its call.
void Unqueue(Machine& machine, Core& core, Pipe pipe, size_t index, ErrorCode code,
             std::string message);

}  // namespace vnpu::device
