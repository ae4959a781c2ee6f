// Finds the values that a kernel loses to scratch space that a call takes unasked.
#pragma once

#include "common/isa/library/arguments.h"
#include "common/isa/views.h"
#include "server/device/state/machine.h"

namespace vnpu::device {

inline bool IsLibraryCall(const Instruction& in) {
  return in.kind == Kind::kVector && static_cast<VectorOp>(in.op) == kLibraryOp;
}

inline bool UsesReservedUb(const Instruction& in) {
  return in.Has(kSpoils) &&
         (in.Is(Kind::kVector, VectorOp::kSelect) || in.Is(Kind::kVector, VectorOp::kAddDeqRelu));
}

inline bool MayTouchScratch(const Core& core, const Work& work) {
  return !core.taken_scratch.parts().empty() || IsLibraryCall(work.instruction) ||
         UsesReservedUb(work.instruction);
}

// Call before the shadow memory learns of `work`.
void FollowScratch(Machine& machine, Core& core, const Work& work);

}  // namespace vnpu::device
