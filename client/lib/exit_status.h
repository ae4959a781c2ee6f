// How the command and compiled kernels end.
#pragma once

#include "vnpu/error.h"

namespace vnpu {

enum ExitStatus : int { kClean = 0, kErrorFound = 1, kBadInput = 2, kServerFailed = 3 };

constexpr ExitStatus StatusFor(ErrorCode code) {
  const bool bad_input = code == ErrorCode::kInvalidArgument || code == ErrorCode::kNotFound;
  return bad_input ? kBadInput : kServerFailed;
}

}  // namespace vnpu
