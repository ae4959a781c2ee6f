// The core's control registers.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/builtins/system.h"

namespace vnpu::ascendc {

// The bits of CTRL from kFirst to kLast.
template <int kFirst, int kLast>
constexpr uint64_t ControlField() {
  static_assert(0 <= kFirst && kFirst <= kLast && kLast < 64, "CTRL has the bits 0 to 63");
  return ~uint64_t{0} >> (63 - (kLast - kFirst)) << kFirst;
}

}  // namespace vnpu::ascendc

namespace AscendC {

template <int8_t kFirst, int8_t kLast>
int64_t GetCtrlSpr() {
  using namespace vnpu::ascendc;
  return static_cast<int64_t>((ReadControlRegister() & ControlField<kFirst, kLast>()) >> kFirst);
}

template <int8_t kFirst, int8_t kLast>
void SetCtrlSpr(int64_t value, vnpu::ascendc::Line line = {}) {
  using namespace vnpu::ascendc;
  constexpr uint64_t kField = ControlField<kFirst, kLast>();
  WriteControlRegister(
      (ReadControlRegister() & ~kField) | (static_cast<uint64_t>(value) << kFirst & kField), line);
}

enum class SaturationMode : uint8_t { FLOAT, CAST };

// Bit 48 turns saturation off for floating results, and bits 59 and 60 for integer conversions.
template <SaturationMode kMode>
void SetSaturationFlag(bool saturate, vnpu::ascendc::Line line = {}) {
  if constexpr (kMode == SaturationMode::FLOAT) {
    SetCtrlSpr<48, 48>(saturate ? 0 : 1, line);
  } else {
    SetCtrlSpr<59, 60>(saturate ? 2 : 3, line);
  }
}

template <SaturationMode kMode>
bool GetSaturationFlag() {
  return kMode == SaturationMode::FLOAT ? GetCtrlSpr<48, 48>() == 0 : GetCtrlSpr<59, 60>() != 3;
}

enum class AtomicDtype : uint8_t {
  ATOMIC_NONE,
  ATOMIC_F32,
  ATOMIC_F16,
  ATOMIC_S16,
  ATOMIC_S32,
  ATOMIC_S8,
  ATOMIC_BF16,
};
enum class AtomicOp : uint8_t { ATOMIC_SUM };

template <AtomicDtype kType, AtomicOp kOp>
void SetStoreAtomicConfig() {
  set_st_atomic_cfg(static_cast<uint64_t>(kType), static_cast<uint64_t>(kOp));
}

inline void GetStoreAtomicConfig(uint16_t& type, uint16_t& op) {
  type = get_st_atomic_cfg() & 7;
  op = get_st_atomic_cfg() >> 3;
}

inline void SetSyncBaseAddr(uint64_t address) { set_ffts_base_addr(address); }

}  // namespace AscendC
