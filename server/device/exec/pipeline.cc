#include "server/device/exec/pipeline.h"

#include <algorithm>

#include "common/isa/views.h"
#include "common/isa/warning.h"
#include "server/device/exec/autosync.h"
#include "server/device/exec/barriers.h"
#include "server/device/exec/counters.h"
#include "server/device/exec/data.h"
#include "server/device/exec/flags.h"
#include "server/device/exec/l0c_order.h"
#include "server/device/exec/legality.h"
#include "server/device/exec/placements.h"
#include "server/device/exec/polls.h"
#include "server/device/exec/scalars.h"
#include "server/device/exec/slots.h"
#include "server/device/exec/strict.h"
#include "server/device/exec/warnings.h"

namespace vnpu::device {
namespace {

// How many instructions one pipe may have running at once.
constexpr size_t kMaxOverlap = 16;

// Whether it fires once all earlier work of its pipe is done, holding nothing up.
bool IsSignal(const Instruction& in) {
  return in.Is(Kind::kFlag, SyncOp::kSet) || in.Is(Kind::kMutex, SyncOp::kSet) ||
         in.Is(Kind::kCounter, CounterOp::kSet);
}

bool ReadsGmScalar(const Instruction& in) {
  return in.Is(Kind::kScalar, AccessOp::kRead) && in.operands[0].memory == Memory::GM;
}

bool IsGated(const Instruction& in) {
  if (in.kind == Kind::kCopy && in.operands[1].memory == Memory::GM) return true;
  return (in.kind == Kind::kCopy || in.kind == Kind::kScalar) &&
         in.operands[0].memory == Memory::GM;
}

// The instructions that a polling loop is made of.
bool MayBePolling(const Instruction& in) {
  return in.kind == Kind::kCacheFlush || in.kind == Kind::kBarrier || ReadsGmScalar(in);
}

// Ends the stretch in which a flush and a read of GM count as directly after each other.
void SettleBefore(Machine& machine, Core& core, const Instruction& in) {
  if ((core.scalar.unsettled || core.scalar.just_flushed) && in.kind != Kind::kCacheFlush &&
      !ReadsGmScalar(in) && !in.Is(Kind::kBarrier, BarrierOp::kScalarFence)) {
    Settle(machine, core);
  }
}

Tick NextTick(Core& core, const Work& work) {
  const Instruction& in = work.instruction;
  PipeState& pipe = core[work.pipe()];
  Tick& counter = core.has_issuer ? core.tick : pipe.issued;
  bool shared = in.kind == Kind::kAccess && in.Has(kContinues) && counter != 0 &&
                counter == pipe.issued_access;
  if (core.has_issuer || work.pipe() == Pipe::S) {
    // Nothing can come between the accesses of such a run, and one tick lets their ranges merge.
    const bool unwatched =
        in.kind == Kind::kScalar && (in.operands[0].memory != Memory::GM || ReadsGmScalar(in));
    shared |= std::exchange(core.scalar.shares_tick, unwatched) && unwatched;
  }
  if (!shared) ++counter;
  return pipe.issued = counter;
}

[[gnu::noinline]] void Refuse(Machine& machine, Core& core, Work& work, Fault fault) {
  work.stamp.tick = (core.has_issuer ? core.tick : core[work.pipe()].issued) + 1;
  if (work.instruction.Is(Kind::kFault, fault.kind) && GoesOn(work.instruction)) {
    return AddWarning(machine, work);
  }
  const bool is_typo =
      work.call.ticket != 0 && !work.call.for_value && fault.kind != FindingKind::kOversubscribed;
  machine.Answer(work, {.error = is_typo ? ErrorCode::kInvalidArgument : ErrorCode::kAborted,
                        .message = fault.message});
  if (!is_typo) machine.Raise(std::move(fault), work);
}

[[gnu::noinline]] void ShowGmOperands(GmWatcher& watcher, const Work& work) {
  for (int i = 0; i < kMaxOperands; ++i) {
    const Storage* region = work.regions[i];
    if (region == nullptr || region->memory != Memory::GM) continue;
    watcher.WillUse(*region,
                    work.extents[i].data_dependent ? Range{0, region->size()} : work.RangeOf(i));
  }
}

// What is known from program order, before the instruction runs.
void Account(Machine& machine, Core& core, Work& work) {
  const Instruction& in = work.instruction;
  if (TouchesMemory(in.kind)) {
    work.last_scalar = core[Pipe::S].issued_access;
    core[work.pipe()].issued_access = work.stamp.tick;
    work.autosync = core.autosync;
    if (in.operands[0].memory == Memory::GM) work.stamp.may_signal = MaySignal(machine, work);
    CheckTensorLimits(machine, work);
    if (in.kind == Kind::kVector && IsStrict(machine)) CheckAgainstManual(machine, work);
  } else if (in.kind == Kind::kCacheFlush) {
    core[Pipe::S].issued_access = work.stamp.tick;
  } else if (in.kind == Kind::kFlag) {
    IssueFlag(machine, core, work);
  } else if (in.kind == Kind::kMutex) {
    IssueMutex(core, work);
  } else if (in.kind == Kind::kBarrier) {
    core.recent.Add({.tick = work.stamp.tick,
                     .site = work.stamp.site,
                     .what = check::RecentSync::What::kBarrier,
                     .pipe = BarrierView(in).pipe()});
  }
}

void Retire(Machine& machine, Work& work) {
  if (!MayBePolling(work.instruction)) ++machine.progress;
  if (machine.observer != nullptr) machine.observer->Completed(work.stamp, work.instruction);
  if (work.call.ticket != 0) machine.Answer(work, {});
}

// The second half of a signal or an access.
void TakeEffect(Machine& machine, Core& core, Work& work, const Clock& clock) {
  const Kind kind = work.instruction.kind;
  if (kind == Kind::kScalar) {
    CompleteScalar(machine, core, work, clock);
  } else if (IsWatchedCopy(machine, work)) {
    CompleteWatchedCopy(machine, core, work, clock);
  } else if (TouchesMemory(kind)) {
    CompleteData(machine, core, work, clock);
    if (kind == Kind::kCube) FlipUnitFlags(core, work, clock);
  } else {
    Clock released = clock;
    released.Advance(work.stamp.lane, work.stamp.tick);
    if (kind == Kind::kFlag) {
      CompleteSet(machine, core, work, std::move(released));
    } else if (kind == Kind::kMutex) {
      CompleteUnlock(core, work, std::move(released));
    } else {
      CompleteCrossCoreSet(machine, core, work, std::move(released));
    }
  }
  Retire(machine, work);
}

// An instruction that holds its pipe until it completes.
bool TryHolding(Machine& machine, Core& core, Work& work) {
  const Instruction& in = work.instruction;
  switch (in.kind) {
    case Kind::kFlag:
      return TryWait(machine, core, work);
    case Kind::kBarrier:
      return TryBarrier(core, work);
    case Kind::kSlot:
      return TrySlot(machine, core, work);
    case Kind::kCounter:
      return in.Is(Kind::kCounter, CounterOp::kWait) ? TryCrossCoreWait(machine, core, work)
                                                     : TrySyncAll(machine, core, work);
    case Kind::kMutex:
      return TryLock(machine, core, work);
    default:
      if (!core[Pipe::S].running.empty()) return false;
      FlushCache(machine, core, work);
      return true;
  }
}

// Whether the schedule may complete it later than it starts.
bool MayLinger(const Machine& machine, const Work& work) {
  if (machine.config.schedule == Schedule::kEager) return false;
  // The next instruction of its pipe must see the flags as it leaves them.
  if (UsesUnitFlags(work.instruction)) return false;
  if (work.pipe() != Pipe::S || IsSignal(work.instruction)) return true;
  // The issuer waits for a read's value, and auto-sync would wait for a write.
  return work.extents[0].written && work.regions[0]->memory != Memory::GM && !work.autosync;
}

// The flags that auto-sync put before a scalar access have no Set, so each pipe's last work stands
// for one.
void ShowAutoSync(Observer& observer, const Core& core, const Work& work) {
  for (const Pipe pipe : kAutoSyncedPipes) {
    if (!work.auto_synced.Has(pipe)) continue;
    observer.Signalled({.tick = core[pipe].started, .core = core.number, .lane = pipe}, work.stamp);
  }
}

// If this returns true, `work` may have been moved from.
bool TryStart(Machine& machine, Core& core, Work& work) {
  const Instruction& in = work.instruction;
  const Pipe name = work.pipe();
  PipeState& pipe = core[name];
  if (work.issued_after) pipe.clock.Acquire(*std::exchange(work.issued_after, nullptr));
  if (name == Pipe::S) SettleBefore(machine, core, in);

  const bool touches_memory = TouchesMemory(in.kind);
  if (!touches_memory && !IsSignal(in)) {
    if (!TryHolding(machine, core, work)) return false;
    pipe.started = work.stamp.tick;
    if (name == Pipe::S) core.IssuerWaited();
    Retire(machine, work);
    return true;
  }

  const bool lingers = MayLinger(machine, work);
  if (pipe.running.size() >= (lingers ? kMaxOverlap : 1)) return false;
  if (in.kind == Kind::kCube && !TryOrderOnL0C(machine, core, work)) return false;
  if (touches_memory && work.autosync) {
    if (name != Pipe::S) {
      SyncPipeAfterScalars(machine.deferred, core, work);
    } else if (!TrySyncScalarAfterPipes(core, work)) {
      return false;
    } else if (machine.observer != nullptr) {
      ShowAutoSync(*machine.observer, core, work);
    }
  }
  if (machine.gate != nullptr && IsGated(in) && !machine.gate->Admit(machine, work)) return false;
  pipe.started = work.stamp.tick;
  if (lingers) {
    pipe.running.push_back({std::move(work), pipe.clock});
  } else {
    TakeEffect(machine, core, work, pipe.clock);
  }
  return true;
}

}  // namespace

[[gnu::flatten]] void IssueAsWork(Machine& machine, Core& core, Client* client, Pipe seat,
                                  const Instruction& instruction, check::SiteId site, Call call) {
  Work work(instruction,
            {.core = core.number,
             .site = site,
             .lane = seat,
             .in_program_order = core.has_issuer,
             .behind_open_wait = core.open_waits > 0},
            client, call);
  if (std::optional<Fault> fault = client != nullptr
                                       ? PlaceFromFeed(machine, core, seat, *client->feed, work)
                                       : Place(machine, core, seat, work)) {
    return Refuse(machine, core, work, std::move(*fault));
  }
  ++machine.instructions;
  const Pipe name = work.pipe();
  PipeState& pipe = core[name];
  if (core.has_issuer && name != Pipe::S) SettleBefore(machine, core, instruction);
  work.stamp.tick = NextTick(core, work);
  Account(machine, core, work);
  if (GmWatcher* watcher = machine.gm.watcher()) ShowGmOperands(*watcher, work);
  if (call.ticket != 0 && IsSignal(instruction)) machine.Answer(work, {});

  if (std::exchange(pipe.lags_issuer, false) && name != Pipe::S) {
    if (pipe.queue.empty()) {
      pipe.clock.Acquire(core[Pipe::S].clock);
    } else {
      work.issued_after = std::make_unique<Clock>(core[Pipe::S].clock);
    }
  }
  if (!machine.config.seed && pipe.queue.empty() && TryStart(machine, core, work)) {
    if (core.queued > 0 && (!TouchesMemory(instruction.kind) || FlipsUnitFlags(instruction))) {
      StartAll(machine, core);
    }
    return;
  }

  if (client != nullptr) {
    client->last_pipe = &pipe;
    client->may_queue = core.has_issuer && name == Pipe::S ? 0 : machine.config.queue_depth;
    client->awaited = work.call.ticket;
    client->tries_only = work.call.try_only;
  }
  pipe.queue.push_back(std::move(work));
  ++core.queued;
}

bool StartNext(Machine& machine, Core& core, Pipe pipe) {
  std::deque<Work>& queue = core[pipe].queue;
  if (queue.empty() || core[pipe].stuck || !TryStart(machine, core, queue.front())) return false;
  queue.pop_front();
  --core.queued;
  --machine.budget;
  return true;
}

void StartAll(Machine& machine, Core& core) {
  for (bool started = true; started && core.queued > 0;) {
    started = false;
    for (const Pipe pipe : kPipes) {
      while (machine.budget > 0 && StartNext(machine, core, pipe)) started = true;
      if (core.queued == 0) return;
    }
  }
}

bool MayComplete(const Machine& machine, const Core& core, Pipe pipe, size_t index) {
  if (index == 0) return true;
  const std::span<const Running> running = core[pipe].running;
  const Work& work = running[index].work;
  if (IsOrdered(machine, work) || IsSignal(work.instruction)) return false;
  // An Mmad may be ordered after a large one that is still running.
  if (running[index].clock.Covers(running[0].work.stamp)) return false;
  // The vector registers are no memory, so no race would explain a wrong value in them.
  const auto uses_registers = [](const Running& each) {
    return compute::ReadsRegisters(each.work.instruction) ||
           compute::WritesRegisters(each.work.instruction);
  };
  return pipe != Pipe::V || !uses_registers(running[index]) ||
         std::ranges::none_of(running.first(index), uses_registers);
}

void Complete(Machine& machine, Core& core, Pipe pipe, size_t index) {
  std::vector<Running>& running = core[pipe].running;
  Running done = std::move(running[index]);
  running.erase(running.begin() + static_cast<ptrdiff_t>(index));
  --machine.budget;
  TakeEffect(machine, core, done.work, done.clock);
}

void Unqueue(Machine& machine, Core& core, Pipe pipe, size_t index, ErrorCode code,
             std::string message) {
  std::deque<Work>& queue = core[pipe].queue;
  Work& work = queue[index];
  const Instruction& in = work.instruction;
  if (in.Is(Kind::kFlag, SyncOp::kWait)) WithdrawWait(core, work);
  if (in.Is(Kind::kMutex, SyncOp::kWait)) WithdrawLock(core, work);
  if (in.kind == Kind::kSlot && index == 0) WithdrawSlot(machine, core, work);
  if (work.issued_after) core[pipe].lags_issuer = true;
  machine.Answer(work, {.error = code, .message = std::move(message)});
  queue.erase(queue.begin() + static_cast<ptrdiff_t>(index));
  --core.queued;
  machine.Wake(core);
}

}  // namespace vnpu::device
