// The kinds of finding. A Fault instruction carries one by number: only append.
#pragma once

#include <cstdint>

namespace vnpu {

enum class FindingKind : uint8_t {
  kDeadlock,
  kTimeout,
  kPeerLost,
  kIllegalInstruction,
  kOutOfBounds,
  kMisaligned,
  kOversubscribed,
  kDoubleSet,
  kUnconsumedFlag,
  kReservedId,
  kDirtyWorkspace,
  kRace,
  kSlotContention,
  kFlagOverflow,
  kStaleCache,
  kUninitRead,
  kQueueMisuse,
  kExpectFailed,
  kRedundantSync,
  kLimitReached,
};

}  // namespace vnpu
