// PipeBarrier, and the barrier that the cross-core calls begin with.
#pragma once

#include "server/device/state/core.h"

namespace vnpu::device {

// With kMix, a part of a slot loop passes a signal among the cores of one block, as Matmul does.
// The cube core may take part, and it runs on its `pipe`, which is all that its barrier covers.
inline bool IsWithinBlock(const Instruction& in) {
  return in.kind == Kind::kSlot && in.op >= static_cast<uint8_t>(SlotOp::kStore) && in.Has(kMix);
}

// Whether the barrier of `work` covers all pipes of its core, rather than only its own.
inline bool CoversAllPipes(const Work& work) {
  if (work.instruction.kind == Kind::kBarrier) return work.instruction.pipe == Pipe::ALL;
  return work.stamp.in_program_order && !IsWithinBlock(work.instruction);
}

// Whether the pipes that `work`, next on its own pipe, covers have nothing left to do.
inline bool BarrierIsClear(const Core& core, const Work& work) {
  const PipeState& own = core[work.pipe()];
  if (!own.running.empty() || own.held_sets != 0) return false;
  if (!CoversAllPipes(work)) return true;
#pragma GCC unroll 7
  for (const Pipe pipe : kPipes) {
    if (pipe != work.pipe() && (!core[pipe].idle() || core[pipe].held_sets != 0)) return false;
  }
  return true;
}

// All that is complete once that barrier has passed.
inline Clock BehindBarrier(const Core& core, const Work& work) {
  Clock clock = core.Drained(work.pipe());
  if (!CoversAllPipes(work)) return clock;
#pragma GCC unroll 7
  for (const Pipe pipe : kPipes) {
    // Who knows a pipe's last work to be complete knows all that the pipe did.
    if (core[pipe].started <= clock.Own(pipe)) continue;
    clock.Acquire(core[pipe].clock);
    clock.Advance(pipe, core[pipe].started);
  }
  return clock;
}

inline bool TryBarrier(Core& core, const Work& work) {
  const bool is_fence = work.instruction.Is(Kind::kBarrier, BarrierOp::kScalarFence);
  if (is_fence ? !core[Pipe::S].running.empty() : !BarrierIsClear(core, work)) return false;
  core[work.pipe()].clock = is_fence ? core.Drained(Pipe::S) : BehindBarrier(core, work);
  return true;
}

}  // namespace vnpu::device
