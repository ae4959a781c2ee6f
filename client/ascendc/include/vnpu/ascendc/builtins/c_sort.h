// The C API's calls that sort, and those that transpose 16 scattered blocks.
#pragma once

#include "vnpu/ascendc/builtins/c_api.h"

namespace vnpu::ascendc::built_in {

inline constexpr int ASC_C_API_MRGSORT_ELEMENT_LEN = AscendC::MRG_SORT_ELEMENT_LEN;

VNPU_SORT(VNPU_DEFINE_WITH_SYNC, asc_bitsort)
VNPU_MERGE(VNPU_DEFINE_WITH_SYNC, asc_mrgsort4)

VNPU_BUILT_IN void asc_get_vms4_sr(uint16_t* taken, Line line = {}) {
  AscendC::GetMrgSortResult(taken[0], taken[1], taken[2], taken[3], line);
}

template <typename T>
void asc_set_va_reg(ub_addr8_t index, T* const* blocks, Line line = {}) {
  uint64_t addresses[kAddressesInRegister];
  for (uint64_t& address : addresses) address = reinterpret_cast<uintptr_t>(*blocks++);
  SetAddressRegister(index, addresses, {"asc_set_va_reg", line});
}

VNPU_SCATTERS(VNPU_DEFINE_WITH_SYNC, asc_transto5hd)

}  // namespace vnpu::ascendc::built_in
