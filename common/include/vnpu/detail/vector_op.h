// The operations of a Vector instruction. The numbers are part of the packed form: only append.
// docs/vector-operations.md says how each uses the instruction's fields.
#pragma once

#include <cstdint>

namespace vnpu {

enum class VectorOp : uint8_t {
  // destination, two sources
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMax,
  kMin,
  // destination, source, `scalar`
  kAdds,
  kMuls,
  kMaxs,
  kMins,
  // destination, `scalar`
  kDuplicate,
  kCreateVecIndex,
  // destination, source
  kCopy,
  kAbs,
  kRelu,
  kExp,
  kLn,
  kSqrt,
  kRsqrt,
  kReciprocal,
  kNot,
  // destination, source, `scalar`
  kLeakyRelu,
  kAxpy,
  kShiftLeft,
  kShiftRight,
  kShiftRightRounded,
  // destination, two sources
  kAnd,
  kOr,
  kAddRelu,
  kSubRelu,
  kMulAddDst,
  kFusedMulAdd,
  kMulAddRelu,
  // The destination has a type of its own.
  kCast,         // source; Rounding
  kCastDequant,  // source; `scalar` is the scale, a half
  kAddDeqRelu,   // two sources; likewise
  kAddReluCast,  // two sources
  kSubReluCast,
  kMulCast,
  // destination, source, optional scratch; for Max and Min, mode 1 adds the index
  kReduceSum,
  kReduceMax,
  kReduceMin,
  // destination, source
  kWholeReduceSum,
  kWholeReduceMax,  // ResultOrder
  kWholeReduceMin,  // ResultOrder
  kBlockReduceSum,
  kBlockReduceMax,
  kBlockReduceMin,
  kPairReduceSum,
  // Where the bits are absent, the compare register stands in.
  kCompare,   // bits, two sources; Comparison
  kCompares,  // bits, source, `scalar`; Comparison
  kSelect,    // destination, bits, one or two sources; Selection
  // destination, source, and for the gathers their offsets or pattern
  kBrcb,
  kTranspose,
  kGather,
  kGatherb,
  kGatherMask,
  // The registers.
  kGetCmpMask,    // destination
  kSetCmpMask,    // no destination; source
  kReadRegister,  // no operand; VectorRegister
};

// The values of `mode`, numbered as in Ascend C.
enum class Rounding : uint8_t { kNone, kRint, kFloor, kCeil, kRound, kTrunc, kOdd };
enum class ResultOrder : uint8_t { kValueIndex, kIndexValue, kOnlyValue, kOnlyIndex };
enum class Comparison : uint8_t { kLT, kGT, kEQ, kLE, kGE, kNE };

enum class Selection : uint8_t {
  kSameBits,  // Every repeat uses the first one's bits.
  kScalar,
  kTensor,
  kRegisterScalar,  // As kScalar, with the compare register's first element for `scalar`.
};

enum class VectorRegister : uint8_t { kCompareLow, kCompareHigh, kSum, kExtreme, kExtremeIndex };

}  // namespace vnpu
