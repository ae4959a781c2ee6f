// The C API's calls on the bits of a 64-bit word.
#pragma once

#include "vnpu/ascendc/builtins/c_api.h"

namespace vnpu::ascendc::built_in {

VNPU_BUILT_IN uint64_t asc_clear_nthbit(uint64_t bits, int64_t index) {
  return sbitset0(bits, index);
}
VNPU_BUILT_IN uint64_t asc_set_nthbit(uint64_t bits, int64_t index) {
  return sbitset1(bits, index);
}
VNPU_BUILT_IN int64_t asc_clz(uint64_t bits) { return clz(bits); }
VNPU_BUILT_IN int64_t asc_ffs(uint64_t bits) { return sff1(bits); }
VNPU_BUILT_IN int64_t asc_ffz(uint64_t bits) { return sff0(bits); }
VNPU_BUILT_IN int64_t asc_popc(uint64_t bits) { return bcnt1(bits); }
VNPU_BUILT_IN int64_t asc_zero_bits_cnt(uint64_t bits) { return bcnt0(bits); }
VNPU_BUILT_IN int64_t asc_sflbits(int64_t value) { return sflbits(value); }

}  // namespace vnpu::ascendc::built_in
