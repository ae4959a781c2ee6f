// The C API's calls that compare, select, fill and rearrange.
#pragma once

#include "vnpu/ascendc/builtins/c_api.h"

namespace vnpu::ascendc::built_in {

#define VNPU_COMPARE(name, comparison)                                                       \
  VNPU_COMPARE_TO_REGISTER(VNPU_DEFINE_WITH_SYNC, name, Comparison::comparison)              \
  VNPU_BINARY_REPEATS(VNPU_DEFINE_WITH_SYNC, name, uint8_t, T, VectorOp::kCompare,           \
                      Comparison::comparison)                                                \
  VNPU_SCALAR_REPEATS(VNPU_DEFINE_WITH_SYNC, name##_scalar, uint8_t, T, VectorOp::kCompares, \
                      Comparison::comparison, value)
VNPU_COMPARE(asc_eq, kEQ)
VNPU_COMPARE(asc_ne, kNE)
VNPU_COMPARE(asc_lt, kLT)
VNPU_COMPARE(asc_le, kLE)
VNPU_COMPARE(asc_gt, kGT)
VNPU_COMPARE(asc_ge, kGE)
#undef VNPU_COMPARE

VNPU_DEFINE(asc_set_cmp_mask, (const void* src),
            PostRepeats({VectorOp::kSetCmpMask, {{}, src}}, 1, caller))
VNPU_DEFINE(asc_get_cmp_mask, (void* dst), PostRepeats({VectorOp::kGetCmpMask, {dst}}, 1, caller))

// Every repeat selects by the bits in the compare register.
VNPU_DEFINE_WITH_SYNC(asc_select, (T * dst, const T* src0, const T* src1, int64_t count),
                      PostCount({VectorOp::kSelect, {dst, {}, src0, src1}}, count, caller))
VNPU_DEFINE(asc_select,
            (T * dst, const T* src0, const T* src1, int64_t repeat, VNPU_BINARY_STRIDES),
            PostSelect({dst, dst_block, dst_repeat}, {src0, src0_block, src0_repeat},
                       {src1, src1_block, src1_repeat}, 0, repeat, caller))

VNPU_C_UNARY(asc_copy, T, T, VectorOp::kCopy, 0)

VNPU_DEFINE_WITH_SYNC(asc_duplicate, (T * dst, NonDeduced<T> value, int64_t count),
                      PostCount({VectorOp::kDuplicate, {dst}, 0, BitsOf(value)}, count, caller))
VNPU_DEFINE(asc_duplicate,
            (T * dst, NonDeduced<T> value, int64_t repeat, int64_t dst_block, int64_t dst_repeat),
            PostRepeats({VectorOp::kDuplicate, {{dst, dst_block, dst_repeat}}, 0, BitsOf(value)},
                        repeat, caller))

VNPU_DEFINE_WITH_SYNC(
    asc_brcb, (T * dst, const T* src, int64_t dst_block, int64_t dst_repeat, int64_t repeat),
    PostRepeats({VectorOp::kBrcb, {{dst, dst_block, dst_repeat}, src}}, repeat, caller))

VNPU_DEFINE_WITH_SYNC(asc_transpose, (T * dst, const T* src), PostTranspose(dst, src, caller))

VNPU_DEFINE_WITH_SYNC(asc_gather, (T * dst, const T* src, const uint32_t* offsets, int64_t count),
                      PostCount({VectorOp::kGather, {dst, src, offsets}}, count, caller))
VNPU_DEFINE(asc_gather,
            (T * dst, const T* src, const uint32_t* offsets, int64_t dst_repeat, int64_t repeat),
            PostRepeats({VectorOp::kGather, {{dst, 1, dst_repeat}, src, offsets}}, repeat, caller))
VNPU_DEFINE_WITH_SYNC(
    asc_gather_datablock,
    (T * dst, const T* src, const uint32_t* offsets, int64_t dst_repeat, int64_t dst_block,
     int64_t repeat),
    PostRepeats({VectorOp::kGatherb, {{dst, dst_block, dst_repeat}, src, offsets}}, repeat, caller))

// These pack the elements of `src0` whose bits are set in `src1`.
VNPU_DEFINE_WITH_SYNC(asc_reduce, (T * dst, const T* src0, const T* src1, int64_t count),
                      PostCompress(dst, src0, src1, 0, count, count == 0 ? 0 : 1, caller))
VNPU_DEFINE(asc_reduce,
            (T * dst, const T* src0, const NonDeduced<T>* src1, int64_t repeat, int64_t src0_block,
             int64_t pattern, int64_t src0_repeat, int64_t src1_repeat),
            PostCompress(dst, {src0, src0_block, src0_repeat}, {src1, 1, src1_repeat}, pattern,
                         MaskCounter(), repeat, caller))
VNPU_DEFINE(asc_squeeze,
            (T * dst, const T* src0, const T* src1, int64_t repeat, int64_t /*dst_block*/,
             int64_t src0_block, int64_t /*src1_block*/, int64_t /*dst_repeat*/,
             int64_t src0_repeat, int64_t src1_repeat),
            PostCompress(dst, {src0, src0_block, src0_repeat}, {src1, 1, src1_repeat}, 0, 0, repeat,
                         caller))
VNPU_BUILT_IN int64_t asc_get_rsvd_count() { return LanesKept(); }

}  // namespace vnpu::ascendc::built_in
