// The instructions after which a correct kernel may see bytes that it has not seen before. Whoever
// keeps a copy of memory drops it there.
#pragma once

#include "vnpu/detail/instruction.h"

namespace vnpu {

// Whether other cores' writes may be ordered before what follows.
inline bool MeetsOtherCores(const Instruction& in) {
  return in.kind == Kind::kSlot || in.kind == Kind::kCounter || in.kind == Kind::kCacheFlush ||
         in.Has(kUncached);
}

inline bool WaitsForOwnPipes(const Instruction& in) {
  switch (in.kind) {
    case Kind::kFlag:
      return in.Is(Kind::kFlag, SyncOp::kWait) && DestinationOf(in.event) == Pipe::S;
    case Kind::kBarrier:
      return in.pipe == Pipe::ALL || in.Is(Kind::kBarrier, BarrierOp::kScalarFence);
    case Kind::kMutex:
      return in.pipe == Pipe::S;
    default:
      return false;
  }
}

inline bool MayRevealWrites(const Instruction& in) {
  return MeetsOtherCores(in) || WaitsForOwnPipes(in);
}

}  // namespace vnpu
