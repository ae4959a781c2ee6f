// The registers of a core that vector instructions depend on.
#pragma once

#include <cstdint>

namespace vnpu::ascendc {

// Starts with these values, and gets them again from InitSocState and from a new TPipe.
struct VectorState {
  uint64_t mask[2] = {~uint64_t{0}, ~uint64_t{0}};
  bool counter_mode = false;    // mask[0] is then a number of elements.
  uint64_t deq_scale = 0x3c00;  // At first a half: 1.
};

VectorState& CurrentVectorState();
void SetCounterMode(bool on);

}  // namespace vnpu::ascendc
