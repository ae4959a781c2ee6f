// The C API's copies between GM and UB.
#pragma once

#include "vnpu/ascendc/builtins/c_api.h"

namespace vnpu::ascendc::built_in {

#define VNPU_COPY(name, to, from)                                                                  \
  VNPU_DEFINE_WITH_SYNC(name, (volatile void* dst, const volatile void* src, int64_t bytes),       \
                        PostBlocks({Memory::to, dst}, {Memory::from, src}, bytes, caller))         \
  VNPU_DEFINE(name,                                                                                \
              (volatile void* dst, const volatile void* src, int64_t bursts, int64_t length,       \
               int64_t src_gap, int64_t dst_gap),                                                  \
              PostBursts({Memory::to, dst, dst_gap}, {Memory::from, src, src_gap}, bursts, length, \
                         caller))
VNPU_COPY(asc_copy_gm2ub, UB, GM)
VNPU_COPY(asc_copy_ub2gm, GM, UB)
VNPU_COPY(asc_copy_ub2ub, UB, UB)
#undef VNPU_COPY

#define VNPU_PADDED_COPY(name, to, from)                                                           \
  VNPU_DEFINE_WITH_SYNC(name, (T * dst, const T* src, int64_t bytes),                              \
                        PostPaddedBursts({Memory::to, dst}, {Memory::from, src}, PointeeType<T>(), \
                                         1, bytes, 0, 0, caller))                                  \
  VNPU_DEFINE(name,                                                                                \
              (T * dst, const T* src, int64_t bursts, int64_t length, int64_t left, int64_t right, \
               int64_t src_gap, int64_t dst_gap),                                                  \
              PostPaddedBursts({Memory::to, dst, dst_gap}, {Memory::from, src, src_gap},           \
                               PointeeType<T>(), bursts, length, left, right, caller))
VNPU_PADDED_COPY(asc_copy_gm2ub_align, UB, GM)
VNPU_PADDED_COPY(asc_copy_ub2gm_align, GM, UB)
#undef VNPU_PADDED_COPY

template <typename T>
void asc_set_copy_pad_val(T value) {
  set_mov_pad_val(value);
}

}  // namespace vnpu::ascendc::built_in
