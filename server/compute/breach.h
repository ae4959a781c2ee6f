#pragma once

#include <string>

#include "server/compute/extent.h"
#include "vnpu/detail/finding_kind.h"

namespace vnpu::compute {

// How an instruction breaks a rule of the vendor's manual.
struct Breach {
  FindingKind kind;  // kBadArgument or kOverlap.
  std::string why;
  Range shared = {};  // Of an overlap: some of the bytes, in UB.
};

}  // namespace vnpu::compute
