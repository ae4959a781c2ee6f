// The memory behind an instruction's operands.
#pragma once

#include <vector>

#include "server/device/state/core.h"

namespace vnpu::device {

inline compute::Buffers BuffersOf(const Work& work) {
  compute::Buffers buffers;
#pragma GCC unroll kMaxOperands
  for (int i = 0; i < kMaxOperands; ++i) {
    if (work.regions[i] != nullptr) buffers[i] = work.regions[i]->bytes;
  }
  return buffers;
}

// The bytes that one operand touches, inside its memory or not.
std::vector<Range> FootprintOf(const Work& work, int operand);

}  // namespace vnpu::device
