// The C API's atomic copies.
#pragma once

#include "vnpu/ascendc/builtins/c_api.h"

namespace vnpu::ascendc::built_in {

#define VNPU_ATOMIC(name, mode, type)          \
  VNPU_BUILT_IN void asc_set_atomic_##name() { \
    SetAtomic(DataType::type);                 \
    SetAtomic(Atomic::mode);                   \
  }
#define VNPU_ATOMICS(suffix, type)      \
  VNPU_ATOMIC(add_##suffix, kAdd, type) \
  VNPU_ATOMIC(max_##suffix, kMax, type) \
  VNPU_ATOMIC(min_##suffix, kMin, type)
VNPU_ATOMICS(int8, kInt8)
VNPU_ATOMICS(int16, kInt16)
VNPU_ATOMICS(int, kInt32)
VNPU_ATOMICS(bfloat, kBfloat16)
VNPU_ATOMICS(float16, kHalf)
VNPU_ATOMICS(float, kFloat)
#undef VNPU_ATOMICS
#undef VNPU_ATOMIC

VNPU_BUILT_IN void asc_set_atomic_none() { set_atomic_none(); }

union asc_store_atomic_config {
  uint64_t config = 0;
  __extension__ struct {
    uint64_t atomic_type : 3;
    uint64_t atomic_op : 2;
    uint64_t reserved1 : 59;
  };
};

VNPU_BUILT_IN void asc_set_store_atomic_config_v1(uint16_t type, uint16_t op) {
  set_st_atomic_cfg(type, op);
}
VNPU_BUILT_IN void asc_get_store_atomic_config(asc_store_atomic_config& config) {
  config.config = get_st_atomic_cfg();
}

}  // namespace vnpu::ascendc::built_in
