// The operations of a Vector instruction, and their modes.
// docs/vector-operations.md says how each uses the instruction's fields.
#pragma once

#include <cstdint>

namespace vnpu {

enum class VectorOp : uint8_t {
#define VNPU_VECTOR(number, Name, ...) k##Name = (number),
#include "vnpu/detail/instructions.def"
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

enum class VectorRegister : uint8_t {
  kCompareLow,
  kCompareHigh,
  kSum,
  kExtreme,
  kExtremeIndex,
  kMerged,  // How many pairs the last MrgSort took from each list, in 16 bits each.
};

}  // namespace vnpu
