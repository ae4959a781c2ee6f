// The built-ins that copy between GM and UB, and their registers.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/builtins/call.h"
#include "vnpu/ascendc/copy.h"

namespace vnpu::ascendc {

// One end of a copy. The gap lies between the end of a burst and the start of the next.
struct CopyEnd {
  Memory memory;
  const volatile void* address;
  int64_t gap = 0;
};

Operand OperandOf(const CopyEnd& end, DataType type, const Caller& caller);

template <typename T>
Operand OperandAt(Memory memory, const volatile void* address, const Caller& caller) {
  return OperandOf({memory, address}, PointeeType<T>(), caller);
}

// `bytes` must be a whole number of 32-byte blocks.
void PostBlocks(const CopyEnd& to, const CopyEnd& from, int64_t bytes, const Caller& caller);
// The length and the gaps count 32-byte blocks.
void PostBursts(const CopyEnd& to, const CopyEnd& from, int64_t bursts, int64_t length,
                const Caller& caller);
// The length, and a gap in GM, count bytes. The paddings count elements of `type`.
void PostPaddedBursts(const CopyEnd& to, const CopyEnd& from, DataType type, int64_t bursts,
                      int64_t length, int64_t left, int64_t right, const Caller& caller);

// As on the device, choosing a type turns atomic copies on. They add unless told otherwise.
void EnableAtomic(DataType type);

}  // namespace vnpu::ascendc

namespace vnpu::ascendc::built_in {

#define VNPU_COPY(name, to, from)                                                                  \
  VNPU_DEFINE(name,                                                                                \
              (volatile void* dst, const volatile void* src, int64_t /*sid*/, int64_t bursts,      \
               int64_t length, int64_t src_gap, int64_t dst_gap),                                  \
              PostBursts({Memory::to, dst, dst_gap}, {Memory::from, src, src_gap}, bursts, length, \
                         caller))
VNPU_COPY(copy_gm_to_ubuf, UB, GM)
VNPU_COPY(copy_ubuf_to_gm, GM, UB)
VNPU_COPY(copy_ubuf_to_ubuf, UB, UB)
#undef VNPU_COPY

#define VNPU_PADDED_COPY(name, to, from, Pointee, Element)                                      \
  VNPU_DEFINE(name,                                                                             \
              (Pointer<Pointee> dst, const volatile void* src, int64_t /*sid*/, int64_t bursts, \
               int64_t length, int64_t left, int64_t right, int64_t src_gap, int64_t dst_gap),  \
              PostPaddedBursts({Memory::to, dst, dst_gap}, {Memory::from, src, src_gap},        \
                               PointeeType<Element>(), bursts, length, left, right, caller))
#define VNPU_PADDED_COPIES(name, to, from)                        \
  VNPU_PADDED_COPY(name, to, from, T, T)                          \
  VNPU_PADDED_COPY(name##_b8, to, from, volatile void, uint8_t)   \
  VNPU_PADDED_COPY(name##_b16, to, from, volatile void, uint16_t) \
  VNPU_PADDED_COPY(name##_b32, to, from, volatile void, uint32_t)
VNPU_PADDED_COPIES(copy_gm_to_ubuf_align, UB, GM)
VNPU_PADDED_COPIES(copy_ubuf_to_gm_align, GM, UB)
#undef VNPU_PADDED_COPIES
#undef VNPU_PADDED_COPY

// Takes an element, or its bits in an integer.
template <typename T>
void set_mov_pad_val(T value) {
  SetPadBits(BitsOf(value));
}

VNPU_BUILT_IN void set_atomic_none() { SetAtomic(Atomic::kNone); }
VNPU_BUILT_IN void set_atomic_add() { SetAtomic(Atomic::kAdd); }
VNPU_BUILT_IN void set_atomic_max() { SetAtomic(Atomic::kMax); }
VNPU_BUILT_IN void set_atomic_min() { SetAtomic(Atomic::kMin); }
VNPU_BUILT_IN void set_atomic_f32() { EnableAtomic(DataType::kFloat); }
VNPU_BUILT_IN void set_atomic_f16() { EnableAtomic(DataType::kHalf); }
VNPU_BUILT_IN void set_atomic_bf16() { EnableAtomic(DataType::kBfloat16); }
VNPU_BUILT_IN void set_atomic_s32() { EnableAtomic(DataType::kInt32); }
VNPU_BUILT_IN void set_atomic_s16() { EnableAtomic(DataType::kInt16); }
VNPU_BUILT_IN void set_atomic_s8() { EnableAtomic(DataType::kInt8); }

}  // namespace vnpu::ascendc::built_in
