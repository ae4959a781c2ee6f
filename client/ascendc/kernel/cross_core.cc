#include "vnpu/ascendc/cross_core.h"

#include <fmt/core.h>

#include "client/ascendc/kernel/architectures.h"
#include "client/ascendc/kernel/events.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/matmul/hooks.h"
#include "vnpu/ascendc/system.h"

namespace vnpu::ascendc {
namespace {

constexpr int kWordsInSlot = 8;

bool OnCube() { return KernelCore::Current().is_cube(); }

// A Kirin has one core, and its library meets no other.
bool OnKirin() { return Architecture() == kKirinX90 || Architecture() == kKirin9030; }

Instruction SlotLoop(SlotOp op, const GmWorkspace& gm, const UbWorkspace& ub, Line line) {
  Instruction loop = Instruction::Of(Kind::kSlot, op);
  loop.operands[0] = gm.operand(line);
  loop.operands[1] = ub.operand();
  return loop;
}

void PostSlots(SlotOp op, const GmWorkspace& gm, const UbWorkspace& ub, int first, int count,
               uint32_t value, Line line) {
  Instruction loop = SlotLoop(op, gm, ub, line);
  loop.index = first;
  loop.count = count;
  loop.scalar = value;
  if (count > 0) Post(loop, line);
}

// WaitPreBlock's family counts its rounds in the block after the UB workspace's slots.
Operand RoundOf(const UbWorkspace& ub) {
  return ub[AscendC::GetBlockNum() * kWordsInSlot].operand();
}

uint32_t ReadRound(const UbWorkspace& ub, Line line) {
  PostBarrier(Pipe::ALL, line.ByLibrary());
  return ReadScalar(RoundOf(ub), line.ByLibrary());
}

void WriteRound(const UbWorkspace& ub, uint32_t round, Line line) {
  PostBarrier(Pipe::ALL, line.ByLibrary());
  WriteScalar(RoundOf(ub), round, line.ByLibrary());
}

GmWorkspace GroupWorkspace(uint8_t* address) {
  GmWorkspace workspace;
  workspace.SetGlobalBuffer(reinterpret_cast<int32_t*>(address));
  return workspace;
}

void RequireMember(const char* call, uint32_t index, uint32_t members, Line line) {
  if (index < members) return;
  Fault(FindingKind::kIllegalInstruction,
        fmt::format("GroupBarrier::{} got index {}, but its group has {} cores", call, index,
                    members),
        line);
}

}  // namespace

void PostHandshake(SlotOp op, bool aiv_only, const GmWorkspace& gm, const UbWorkspace& ub,
                   int32_t block, int32_t event, Line line) {
  if (OnCube()) return;
  Instruction handshake = SlotLoop(op, gm, ub, line);
  handshake.index = block;
  handshake.id = event;
  handshake.flags = aiv_only ? 0 : kMix;
  Post(handshake, line);
}

void PostSoftSyncAll(bool aiv_only, const GmWorkspace& gm, const UbWorkspace& ub,
                     int32_t used_cores, Line line) {
  if (OnCube()) return;
  if (OnKirin()) return PostBarrier(Pipe::ALL, line.ByLibrary());
  // The loop reads every participant's slot into the UB workspace, which must have room for them.
  const int64_t all = AscendC::GetBlockNum() * (aiv_only ? 1 : AscendC::GetTaskRatio());
  Instruction overwrite = Instruction::Of(Kind::kAccess, AccessOp::kWrite);
  overwrite.pipe = Pipe::S;
  overwrite.operands[0] = ub.operand();
  overwrite.count = (used_cores > 0 ? used_cores : all) * kWordsInSlot * int64_t{sizeof(int32_t)};
  PostBarrier(Pipe::ALL, line.ByLibrary());
  Post(overwrite, line);

  Instruction meeting = SlotLoop(SlotOp::kSyncAll, gm, ub, line);
  meeting.count = used_cores;
  meeting.flags = aiv_only ? 0 : kMix;
  Post(meeting, line);
}

void PostHardSyncAll(bool aiv_only, Line line) {
  if (OnKirin() || (aiv_only && OnCube() && Architecture() == kAscend950)) {
    return PostBarrier(Pipe::ALL, line.ByLibrary());
  }
  Instruction meeting = Instruction::Of(Kind::kCounter, CounterOp::kSyncAll);
  meeting.flags = aiv_only ? 0 : kMix;
  Post(meeting, line);
}

void PostCrossCoreFlag(CounterOp op, int mode, pipe_t pipe, int id, Line line) {
  constexpr int kModeWithOwnCounters = 4;
  const KernelCore& core = KernelCore::Current();
  const bool pipes_wait = core.chip().Has(Feature::kCrossCoreMode4);
  if (OnKirin() || (pipes_wait && pipe != PIPE_ALL && !core.Has(PipeOf(pipe)))) return;
  matmul::CheckFlagIsFree(id, line);

  Instruction flag = Instruction::Of(Kind::kCounter, op);
  flag.mode = mode;
  flag.pipe = PipeOf(pipe);
  flag.id = id;
  if (op == CounterOp::kWait) {
    if (!pipes_wait) flag.pipe = Pipe::S;
    if (!pipes_wait || mode != kModeWithOwnCounters) flag.mode = kAnyMode;
  }
  Post(flag, line);
}

void PostCacheFlush(const Operand& element, Line line) {
  Instruction flush = Instruction::Of(Kind::kCacheFlush, 0);
  flush.operands[0] = element;
  Post(flush, line);
}

void GroupBarrierState::Arrive(uint32_t index, Line line) {
  if (OnCube()) return;
  RequireMember("Arrive", index, arrivers_, line);
  PostSlots(SlotOp::kAdd, GroupWorkspace(workspace_), {}, index, 1, 1, line);
}

void GroupBarrierState::Wait(uint32_t index, Line line) {
  if (OnCube()) return;
  RequireMember("Wait", index, waiters_, line);
  PostSlots(SlotOp::kAwaitAtLeast, GroupWorkspace(workspace_), {}, 0, arrivers_, ++rounds_awaited_,
            line);
}

}  // namespace vnpu::ascendc

namespace AscendC {

using namespace vnpu;
using namespace vnpu::ascendc;

void InitDetermineComputeWorkspace(const GmWorkspace& gm, const UbWorkspace& ub, Line line) {
  if (OnCube()) return;
  WriteRound(ub, 1, line);
  if (GetBlockIdx() == 0) PostSlots(SlotOp::kStore, gm, ub, 0, GetBlockNum(), 0, line);
  PostBarrier(Pipe::ALL, line.ByLibrary());
}

void WaitPreBlock(const GmWorkspace& gm, const UbWorkspace& ub, Line line) {
  if (OnCube()) return;
  const int block = GetBlockIdx();
  PostSlots(SlotOp::kAwaitEqual, gm, ub, 0, block, ReadRound(ub, line), line);
  PostSlots(SlotOp::kAwaitEqual, gm, ub, block, GetBlockNum() - block, 0, line);
}

void NotifyNextBlock(const GmWorkspace& gm, const UbWorkspace& ub, Line line) {
  if (OnCube()) return;
  const uint32_t round = ReadRound(ub, line);
  WriteRound(ub, round + 1, line);
  if (GetBlockIdx() == GetBlockNum() - 1) {
    PostSlots(SlotOp::kStore, gm, ub, 0, GetBlockNum(), 0, line);
  } else {
    PostSlots(SlotOp::kStore, gm, ub, GetBlockIdx(), 1, round, line);
  }
}

}  // namespace AscendC
