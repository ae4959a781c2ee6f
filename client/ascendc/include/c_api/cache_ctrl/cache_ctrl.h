// The C API's calls on the scalar and instruction caches.
#pragma once

#include "vnpu/ascendc/builtins/c_api.h"

namespace vnpu::ascendc::built_in {

VNPU_BUILT_IN void asc_dcci_single(const volatile void* address, Line line = {}) {
  dcci(address, SINGLE_CACHE_LINE, CACHELINE_OUT, line);
}
VNPU_BUILT_IN void asc_ub_dcci_single(const volatile void* address, Line line = {}) {
  dcci(address, SINGLE_CACHE_LINE, CACHELINE_UB, line);
}

#define VNPU_FLUSH(suffix, memory)                              \
  VNPU_BUILT_IN void asc_dcci_entire_##suffix(Line line = {}) { \
    dcci(nullptr, ENTIRE_DATA_CACHE, memory, line);             \
  }
VNPU_FLUSH(all, CACHELINE_ALL)
VNPU_FLUSH(ub, CACHELINE_UB)
VNPU_FLUSH(out, CACHELINE_OUT)
VNPU_FLUSH(atomic, CACHELINE_ATOMIC)
#undef VNPU_FLUSH

VNPU_BUILT_IN void asc_datacache_preload(const volatile void* address, int64_t offset) {
  dc_preload(address, offset);
}
VNPU_BUILT_IN void asc_icache_preload(const void* code, int64_t length) { preload(code, length); }
VNPU_BUILT_IN int64_t asc_get_icache_preload_status() { return get_icache_prl_st(); }

}  // namespace vnpu::ascendc::built_in
