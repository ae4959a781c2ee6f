// Finds the values that a kernel loses to a library's scratch space.
#pragma once

#include "common/isa/library/arguments.h"
#include "server/device/state/machine.h"

namespace vnpu::device {

inline bool IsLibraryCall(const Instruction& in) {
  return in.kind == Kind::kVector && static_cast<VectorOp>(in.op) == kLibraryOp;
}

inline bool MayTouchScratch(const Core& core, const Work& work) {
  return !core.taken_scratch.parts().empty() || IsLibraryCall(work.instruction);
}

// Call before the shadow memory learns of `work`.
void FollowScratch(Machine& machine, Core& core, const Work& work);

}  // namespace vnpu::device
