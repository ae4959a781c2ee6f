// The kinds of finding. A Fault instruction carries one by number, so numbers never change.
#pragma once

#include <cstdint>

namespace vnpu {

enum class FindingKind : uint8_t {
  kDeadlock = 0,
  kTimeout = 1,
  kPeerLost = 2,
  kIllegalInstruction = 3,
  kOutOfBounds = 4,
  kMisaligned = 5,
  kOversubscribed = 6,
  kDoubleSet = 7,
  kUnconsumedFlag = 8,
  kReservedId = 9,
  kDirtyWorkspace = 10,
  kRace = 11,
  kSlotContention = 12,
  kFlagOverflow = 13,
  kStaleCache = 14,
  kUninitRead = 15,
  kQueueMisuse = 16,
  kExpectFailed = 17,
  kRedundantSync = 18,
  kLimitReached = 19,
  kBadArgument = 20,
  kOverlap = 21,
  kStaleState = 22,
  kUnchecked = 23,
  kLeak = 24,
};

}  // namespace vnpu
