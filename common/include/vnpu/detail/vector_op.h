// The operations of a Vector instruction. The numbers are part of the packed form: only append.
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
};

}  // namespace vnpu
