#include "vnpu/ascendc/sync.h"

#include <fmt/core.h>

#include <bit>

#include "client/ascendc/kernel/architectures.h"
#include "client/ascendc/kernel/events.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "common/isa/names.h"
#include "vnpu/ascendc/pipe.h"

namespace vnpu::ascendc {
namespace {

using AscendC::HardEvent;
using enum Event;

constexpr Event kNoFlag = {};
// In the order of HardEvent.
constexpr Event kEvents[] = {
    MTE2_MTE1, MTE1_MTE2, MTE1_M,    M_MTE1,    MTE2_V,   V_MTE2,   MTE3_V,   V_MTE3, M_V,
    V_M,       kNoFlag,   MTE3_MTE1, MTE1_MTE3, MTE1_V,   MTE2_M,   M_MTE2,   V_MTE1, M_FIX,
    FIX_M,     MTE3_MTE2, MTE2_MTE3, S_V,       V_S,      S_MTE2,   MTE2_S,   S_MTE3, MTE3_S,
    MTE2_FIX,  FIX_MTE2,  FIX_S,     M_S,       FIX_MTE3, MTE1_FIX, FIX_MTE1, kNoFlag};
static_assert(std::size(kEvents) == static_cast<size_t>(HardEvent::MAX));

constexpr int kUserMutexes = 28;

bool HasPipesOf(const KernelCore& core, Event event) {
  return core.Has(SourceOf(event)) && core.Has(DestinationOf(event));
}

// Whether the vendor's SetFlag and WaitFlag leave this event to the other kind of core.
bool IsForOtherKind(const KernelCore& core, Event event) {
  if (!core.chip().split() || HasPipesOf(core, event)) return false;
  if (core.chip().architecture == kAscend950) return true;
  const auto is_pair = [&](Event pair) { return event == pair || event == Reversed(pair); };
  return core.is_cube() ? is_pair(MTE2_V) || is_pair(MTE3_V) || is_pair(S_V)
                        : is_pair(MTE2_MTE1) || is_pair(MTE1_M) || is_pair(M_FIX);
}

void Issue(KernelCore& core, SyncOp op, Event event, int id, Line line) {
  if (id >= 0 && id < core.chip().event_ids) {
    EventIds& ids = core.registers.IdsOf(event);
    const auto bit = static_cast<uint8_t>(1U << id);
    ids.raised = op == SyncOp::kSet ? ids.raised | bit : ids.raised & ~bit;
    // Only an id that was chosen by hand is warned of as reserved.
    if (id >= kFirstReservedId && (ids.handed_out & bit) != 0) line.library = true;
  }
  Instruction flag = Instruction::Of(Kind::kFlag, op);
  flag.event = event;
  flag.id = id;
  core.Post(flag, line);
}

int LowestFreeId(const KernelCore& core, Event event, uint8_t in_use, Line line) {
  const int id = std::countr_one(in_use);
  if (id >= core.chip().event_ids) {
    Fault(FindingKind::kQueueMisuse,
          fmt::format("all {} ids of event {} are taken; each queued tensor holds one, and so does "
                      "each freed buffer until it is allocated again or FreeAllEvent is called",
                      core.chip().event_ids, Name(event)),
          line);
  }
  return id;
}

}  // namespace

Pipe PipeOf(pipe_t pipe) {
  using enum Pipe;
  constexpr Pipe kByNumber[] = {S, V, M, MTE1, MTE2, MTE3, ALL};
  if (pipe == PIPE_FIX) return FIX;
  return pipe < std::size(kByNumber) ? kByNumber[pipe] : kNone;
}

std::optional<Event> EventOf(HardEvent event) {
  if (event >= HardEvent::MAX || kEvents[static_cast<int>(event)] == kNoFlag) return std::nullopt;
  return kEvents[static_cast<int>(event)];
}

void PostFlag(SyncOp op, HardEvent event, int id, Line line) {
  KernelCore& core = KernelCore::Current();
  if (const std::optional<Event> flag = EventOf(event)) {
    if (!IsForOtherKind(core, *flag)) Issue(core, op, *flag, id, line);
  } else if (event == HardEvent::FIX_FIX) {
    if (!core.is_vector()) PostBarrier(PIPE_FIX, line);
  } else if (op == SyncOp::kSet) {
    PostBarrier(PIPE_V, line);
  }
}

void PostFlag(SyncOp op, Event event, int id, Line line) {
  KernelCore& core = KernelCore::Current();
  if (HasPipesOf(core, event)) Issue(core, op, event, id, line.ByLibrary());
}

void PostFlag(SyncOp op, pipe_t source, pipe_t destination, int id, Line line) {
  const std::optional<Event> event = EventBetween(PipeOf(source), PipeOf(destination));
  if (!event) {
    Fault(FindingKind::kIllegalInstruction,
          fmt::format("there is no flag from pipe {} to pipe {}", Name(PipeOf(source)),
                      Name(PipeOf(destination))),
          line);
  }
  Issue(KernelCore::Current(), op, *event, id, line);
}

void PostQueueFlag(SyncOp op, pipe_t source, pipe_t destination, int id, Line line) {
  const Chip& chip = KernelCore::Current().chip();
  // A chip with neither call has no TQueSync.
  line.library = !chip.Has(Feature::kSetFlag) && chip.Has(Feature::kPipeBarrier);
  PostFlag(op, source, destination, id, line);
}

int FetchEventId(Event event, Line line) {
  KernelCore& core = KernelCore::Current();
  const EventIds& ids = core.registers.IdsOf(event);
  return LowestFreeId(core, event, ids.taken | ids.raised, line);
}

void PostHandoff(Event event, Line line) {
  const int id = FetchEventId(event, line);
  PostFlag(SyncOp::kSet, event, id, line);
  PostFlag(SyncOp::kWait, event, id, line);
}

int AllocateEventId(Event event, bool take, Line line) {
  KernelCore& core = KernelCore::Current();
  EventIds& ids = core.registers.IdsOf(event);
  const int id = LowestFreeId(core, event, ids.taken, line);
  ids.handed_out |= 1U << id;
  if (take) ids.taken |= 1U << id;
  return id;
}

void ReleaseEventId(Event event, int id) {
  if (id >= 0 && id < 8) KernelCore::Current().registers.IdsOf(event).taken &= ~(1U << id);
}

AscendC::TEventID AllocateEventId(HardEvent event, bool take, Line line) {
  const std::optional<Event> flag = EventOf(event);
  return static_cast<AscendC::TEventID>(flag ? AllocateEventId(*flag, take, line) : 0);
}

void ReleaseEventId(HardEvent event, int id) {
  if (const std::optional<Event> flag = EventOf(event)) ReleaseEventId(*flag, id);
}

void PostBarrier(Pipe pipe, Line line) {
  Instruction barrier = Instruction::Of(Kind::kBarrier, BarrierOp::kPipe);
  barrier.pipe = pipe;
  Post(barrier, line);
}

void PostBarrier(pipe_t pipe, Line line) {
  const KernelCore& core = KernelCore::Current();
  if (core.is_cube() && (pipe == PIPE_V || pipe == PIPE_MTE3) && !core.Has(PipeOf(pipe))) return;
  if (pipe == PIPE_S && core.chip().architecture == kAscend310B) return;
  PostBarrier(PipeOf(pipe), line);
}

void PostScalarFence(AscendC::MemDsbT memory, Line line) {
  if (memory == AscendC::MemDsbT::UB && KernelCore::Current().is_cube()) return;
  Post(Instruction::Of(Kind::kBarrier, BarrierOp::kScalarFence), line);
}

void PostMutex(SyncOp op, Pipe pipe, int id, Line line) {
  Instruction mutex = Instruction::Of(Kind::kMutex, op);
  mutex.pipe = pipe;
  mutex.id = id;
  Post(mutex, line);
}

void PostMutex(SyncOp op, pipe_t pipe, int id, Line line) { PostMutex(op, PipeOf(pipe), id, line); }

}  // namespace vnpu::ascendc

namespace AscendC {

using namespace vnpu::ascendc;

MutexID AllocMutexID(Line line) {
  uint32_t& taken = KernelCore::Current().registers.mutexes_taken;
  const int id = std::countr_one(taken);
  if (id >= kUserMutexes) {
    Fault(vnpu::FindingKind::kQueueMisuse,
          fmt::format("all {} mutex ids are taken; each buffer of a queue holds one", kUserMutexes),
          line);
  }
  taken |= 1U << id;
  return id;
}

void ReleaseMutexID(MutexID id) {
  if (id < kUserMutexes) KernelCore::Current().registers.mutexes_taken &= ~(1U << id);
}

}  // namespace AscendC
