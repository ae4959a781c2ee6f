// The mask register. Setting it takes no instruction: each vector call carries its own mask.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/vector_call.h"
#include "vnpu/ascendc/vector_state.h"

namespace AscendC {

inline void SetMaskCount() { vnpu::ascendc::SetCounterMode(true); }
inline void SetMaskNorm() { vnpu::ascendc::SetCounterMode(false); }
inline void ResetMask() { vnpu::ascendc::SetMaskRegister(~uint64_t{0}, ~uint64_t{0}); }

template <typename T, MaskMode kMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low) {
  vnpu::ascendc::SetMaskRegister(high, low);
}

template <typename T, MaskMode kMode = MaskMode::NORMAL>
void SetVectorMask(int32_t lanes) {
  vnpu::ascendc::SetMaskLanes(lanes, kMode == MaskMode::COUNTER);
}

}  // namespace AscendC
