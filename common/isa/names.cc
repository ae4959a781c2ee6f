#include "common/isa/names.h"

#include <algorithm>
#include <bitset>

namespace vnpu {

template <>
std::span<const Named<Pipe>> Names() {
  using enum Pipe;
  static constexpr Named<Pipe> kNames[] = {{S, "S"},       {V, "V"},       {M, "M"},
                                           {MTE1, "MTE1"}, {MTE2, "MTE2"}, {MTE3, "MTE3"},
                                           {FIX, "FIX"},   {ALL, "ALL"}};
  return kNames;
}

template <>
std::span<const Named<Event>> Names() {
  using enum Event;
  static constexpr Named<Event> kNames[] = {{S_V, "S_V"},
                                            {S_MTE2, "S_MTE2"},
                                            {S_MTE3, "S_MTE3"},
                                            {V_S, "V_S"},
                                            {V_M, "V_M"},
                                            {V_MTE1, "V_MTE1"},
                                            {V_MTE2, "V_MTE2"},
                                            {V_MTE3, "V_MTE3"},
                                            {M_S, "M_S"},
                                            {M_V, "M_V"},
                                            {M_MTE1, "M_MTE1"},
                                            {M_MTE2, "M_MTE2"},
                                            {M_FIX, "M_FIX"},
                                            {MTE1_V, "MTE1_V"},
                                            {MTE1_M, "MTE1_M"},
                                            {MTE1_MTE2, "MTE1_MTE2"},
                                            {MTE1_MTE3, "MTE1_MTE3"},
                                            {MTE1_FIX, "MTE1_FIX"},
                                            {MTE2_S, "MTE2_S"},
                                            {MTE2_V, "MTE2_V"},
                                            {MTE2_M, "MTE2_M"},
                                            {MTE2_MTE1, "MTE2_MTE1"},
                                            {MTE2_MTE3, "MTE2_MTE3"},
                                            {MTE2_FIX, "MTE2_FIX"},
                                            {MTE3_S, "MTE3_S"},
                                            {MTE3_V, "MTE3_V"},
                                            {MTE3_MTE1, "MTE3_MTE1"},
                                            {MTE3_MTE2, "MTE3_MTE2"},
                                            {FIX_S, "FIX_S"},
                                            {FIX_M, "FIX_M"},
                                            {FIX_MTE1, "FIX_MTE1"},
                                            {FIX_MTE2, "FIX_MTE2"},
                                            {FIX_MTE3, "FIX_MTE3"}};
  return kNames;
}

template <>
std::span<const Named<Memory>> Names() {
  using enum Memory;
  static constexpr Named<Memory> kNames[] = {{GM, "gm"},   {UB, "ub"},   {L1, "l1"}, {L0A, "l0a"},
                                             {L0B, "l0b"}, {L0C, "l0c"}, {BT, "bt"}, {FB, "fb"}};
  return kNames;
}

template <>
std::span<const Named<DataType>> Names() {
  using enum DataType;
  static constexpr Named<DataType> kNames[] = {
      {kHalf, "half"},    {kBfloat16, "bfloat16"}, {kFloat, "float"},   {kDouble, "double"},
      {kInt4, "int4"},    {kInt8, "int8"},         {kInt16, "int16"},   {kInt32, "int32"},
      {kInt64, "int64"},  {kUint8, "uint8"},       {kUint16, "uint16"}, {kUint32, "uint32"},
      {kUint64, "uint64"}};
  return kNames;
}

template <>
std::span<const Named<KernelType>> Names() {
  using enum KernelType;
  static constexpr Named<KernelType> kNames[] = {
      {kAiv, "aiv"}, {kAic, "aic"}, {kMix1To1, "mix1:1"}, {kMix1To2, "mix1:2"}};
  return kNames;
}

template <>
std::span<const Named<FindingKind>> Names() {
  using enum FindingKind;
  static constexpr Named<FindingKind> kNames[] = {{kDeadlock, "deadlock"},
                                                  {kTimeout, "timeout"},
                                                  {kPeerLost, "peer-lost"},
                                                  {kIllegalInstruction, "illegal-instruction"},
                                                  {kOutOfBounds, "out-of-bounds"},
                                                  {kMisaligned, "misaligned"},
                                                  {kOversubscribed, "oversubscribed"},
                                                  {kDoubleSet, "double-set"},
                                                  {kUnconsumedFlag, "unconsumed-flag"},
                                                  {kReservedId, "reserved-id"},
                                                  {kDirtyWorkspace, "dirty-workspace"},
                                                  {kRace, "race"},
                                                  {kSlotContention, "slot-contention"},
                                                  {kFlagOverflow, "flag-overflow"},
                                                  {kStaleCache, "stale-cache"},
                                                  {kUninitRead, "uninit-read"},
                                                  {kQueueMisuse, "queue-misuse"},
                                                  {kExpectFailed, "expect-failed"},
                                                  {kRedundantSync, "redundant-sync"},
                                                  {kLimitReached, "limit-reached"},
                                                  {kBadArgument, "bad-argument"},
                                                  {kOverlap, "overlap"},
                                                  {kStaleState, "stale-state"},
                                                  {kUnchecked, "unchecked"},
                                                  {kLeak, "leak"}};
  return kNames;
}

template <>
std::span<const Named<VectorOp>> Names() {
  static constexpr Named<VectorOp> kNames[] = {
#define VNPU_VECTOR(number, Name, ...) {VectorOp::k##Name, #Name},
#include "vnpu/detail/instructions.def"
  };
  return kNames;
}

template <>
std::span<const Named<CubeOp>> Names() {
  static constexpr Named<CubeOp> kNames[] = {
#define VNPU_CUBE(number, Name, ...) {CubeOp::k##Name, #Name},
#include "vnpu/detail/instructions.def"  // NOLINT(readability-duplicate-include)
  };
  return kNames;
}

bool IsEvent(Event event) {
  static const std::bitset<256> events = [] {
    std::bitset<256> known;
    for (const Named<Event>& entry : Names<Event>()) known.set(static_cast<size_t>(entry.value));
    return known;
  }();
  return events[static_cast<size_t>(event)];
}

std::optional<Event> EventBetween(Pipe source, Pipe destination) {
  const auto event =
      static_cast<Event>(static_cast<int>(source) << 4 | static_cast<int>(destination));
  return IsEvent(event) ? std::optional(event) : std::nullopt;
}

}  // namespace vnpu
