// The built-ins of the vector unit. They run under the mask register.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/builtins/vector_forms.h"
#include "vnpu/ascendc/vector_state.h"

namespace vnpu::ascendc::built_in {

// Registers.

VNPU_BUILT_IN void set_mask_count() { SetCounterMode(true); }
VNPU_BUILT_IN void set_mask_norm() { SetCounterMode(false); }
VNPU_BUILT_IN void set_vector_mask(uint64_t high, uint64_t low) { SetMaskRegister(high, low); }

// Takes a half, or the register's bits in an integer.
template <typename T>
void set_deqscale(T scale) {
  if constexpr (std::is_integral_v<T>) {
    CurrentVectorState().deq_scale = static_cast<uint64_t>(scale);
  } else {
    CurrentVectorState().deq_scale = BitsOf<half>(scale);
  }
}

VNPU_DEFINE(set_cmpmask, (const void* src),
            PostRepeats({VectorOp::kSetCmpMask, {{}, src}}, 1, caller))
VNPU_DEFINE(get_cmpmask, (void* dst), PostRepeats({VectorOp::kGetCmpMask, {dst}}, 1, caller))

VNPU_BUILT_IN int64_t get_acc_val(Line line = {}) {
  return static_cast<int64_t>(ReadRegister(VectorRegister::kSum, line));
}
// The last extreme's bits, and in the high word its index.
VNPU_BUILT_IN int64_t get_max_min_cnt(Line line = {}) {
  return static_cast<int64_t>(ReadRegister(VectorRegister::kExtreme, line) |
                              ReadRegister(VectorRegister::kExtremeIndex, line) << 32);
}
VNPU_BUILT_IN int64_t get_rsvd_cnt() { return LanesKept(); }

// Element-wise arithmetic.

#define VNPU_UNARY(name, op) VNPU_UNARY_REPEATS(VNPU_DEFINE, name, T, T, VectorOp::op, 0)
VNPU_UNARY(vabs, kAbs)
VNPU_UNARY(vcopy, kCopy)
VNPU_UNARY(vexp, kExp)
VNPU_UNARY(vln, kLn)
VNPU_UNARY(vnot, kNot)
VNPU_UNARY(vrec, kReciprocal)
VNPU_UNARY(vrelu, kRelu)
VNPU_UNARY(vrsqrt, kRsqrt)
VNPU_UNARY(vsqrt, kSqrt)
#undef VNPU_UNARY

#define VNPU_SCALAR(name, Src, op) \
  VNPU_SCALAR_REPEATS(VNPU_DEFINE, name, T, Src, VectorOp::op, 0, value)
VNPU_SCALAR(vadds, T, kAdds)
VNPU_SCALAR(vaxpy, U, kAxpy)
VNPU_SCALAR(vlrelu, T, kLeakyRelu)
VNPU_SCALAR(vmaxs, T, kMaxs)
VNPU_SCALAR(vmins, T, kMins)
VNPU_SCALAR(vmuls, T, kMuls)
VNPU_SCALAR(vshl, T, kShiftLeft)
#undef VNPU_SCALAR

VNPU_DEFINE(vshr,
            (T * dst, const T* src, NonDeduced<T> distance, int64_t repeat, int64_t dst_block,
             int64_t src_block, int64_t dst_repeat, int64_t src_repeat, bool round = false),
            PostRepeats({round ? VectorOp::kShiftRightRounded : VectorOp::kShiftRight,
                         {{dst, dst_block, dst_repeat}, {src, src_block, src_repeat}},
                         0,
                         BitsOf(distance)},
                        repeat, caller))

#define VNPU_BINARY(name, Dst, Src, op) \
  VNPU_BINARY_REPEATS(VNPU_DEFINE, name, Dst, Src, VectorOp::op, 0)
VNPU_BINARY(vadd, T, T, kAdd)
VNPU_BINARY(vsub, T, T, kSub)
VNPU_BINARY(vmul, T, T, kMul)
VNPU_BINARY(vdiv, T, T, kDiv)
VNPU_BINARY(vmax, T, T, kMax)
VNPU_BINARY(vmin, T, T, kMin)
VNPU_BINARY(vand, T, T, kAnd)
VNPU_BINARY(vor, T, T, kOr)
VNPU_BINARY(vaddrelu, T, T, kAddRelu)
VNPU_BINARY(vsubrelu, T, T, kSubRelu)
VNPU_BINARY(vmla, T, U, kMulAddDst)
VNPU_BINARY(vmadd, T, T, kFusedMulAdd)
VNPU_BINARY(vmaddrelu, T, T, kMulAddRelu)
VNPU_BINARY(vadddeqrelu, half, int32_t, kAddDeqRelu)
VNPU_BINARY(vmulconv_f162s8, int8_t, half, kMulCast)
VNPU_BINARY(vmulconv_f162u8, uint8_t, half, kMulCast)
#undef VNPU_BINARY

// Reductions.

enum Order_t : uint8_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

VNPU_REDUCE_REPEATS(VNPU_DEFINE, vcgadd, VectorOp::kBlockReduceSum, 0)
VNPU_REDUCE_REPEATS(VNPU_DEFINE, vcgmax, VectorOp::kBlockReduceMax, 0)
VNPU_REDUCE_REPEATS(VNPU_DEFINE, vcgmin, VectorOp::kBlockReduceMin, 0)
VNPU_REDUCE_REPEATS(VNPU_DEFINE, vcpadd, VectorOp::kPairReduceSum, 0)

// With `accumulate`, the sum of all repeats goes to get_acc_val, and nothing to `dst`.
VNPU_DEFINE(vcadd,
            (NonDeduced<T> * dst, const T* src, int64_t repeat, int64_t dst_repeat,
             int64_t src_block, int64_t src_repeat, bool accumulate = false),
            PostRepeats({accumulate ? VectorOp::kAccumulate : VectorOp::kWholeReduceSum,
                         {accumulate ? Strided() : Strided(dst, 1, dst_repeat),
                          {src, src_block, src_repeat}}},
                        repeat, caller))

#define VNPU_EXTREME(name, op)                                                                 \
  VNPU_DEFINE(                                                                                 \
      name,                                                                                    \
      (T * dst, const T* src, int64_t repeat, int64_t dst_repeat, int64_t src_block,           \
       int64_t src_repeat, Order_t order = VALUE_INDEX),                                       \
      PostRepeats({VectorOp::op, {{dst, 1, dst_repeat}, {src, src_block, src_repeat}}, order}, \
                  repeat, caller))
VNPU_EXTREME(vcmax, kWholeReduceMax)
VNPU_EXTREME(vcmin, kWholeReduceMin)
#undef VNPU_EXTREME

// Comparison and selection.

#define VNPU_COMPARE(suffix, comparison)                                          \
  VNPU_COMPARE_TO_REGISTER(VNPU_DEFINE, vcmp_##suffix, Comparison::comparison)    \
  VNPU_BINARY_REPEATS(VNPU_DEFINE, vcmpv_##suffix, void, T, VectorOp::kCompare,   \
                      Comparison::comparison)                                     \
  VNPU_SCALAR_REPEATS(VNPU_DEFINE, vcmpvs_##suffix, void, T, VectorOp::kCompares, \
                      Comparison::comparison, value)
VNPU_COMPARE(eq, kEQ)
VNPU_COMPARE(ne, kNE)
VNPU_COMPARE(lt, kLT)
VNPU_COMPARE(le, kLE)
VNPU_COMPARE(gt, kGT)
VNPU_COMPARE(ge, kGE)
#undef VNPU_COMPARE

// The compare register holds the bits in mode 0, and their address in mode 2. In mode 1 it holds a
// scalar, and `src1` the bits.
VNPU_DEFINE(vsel,
            (T * dst, const T* src0, const void* src1, int64_t repeat, VNPU_BINARY_STRIDES,
             int64_t mode = 0),
            PostSelect({dst, dst_block, dst_repeat}, {src0, src0_block, src0_repeat},
                       {src1, src1_block, src1_repeat}, mode, repeat, caller))

// Filling and rearranging.

VNPU_DEFINE(vector_dup,
            (T * dst, NonDeduced<T> value, int64_t repeat, int64_t dst_block, int64_t /*src_block*/,
             int64_t dst_repeat, int64_t /*src_repeat*/),
            PostRepeats({VectorOp::kDuplicate, {{dst, dst_block, dst_repeat}}, 0, BitsOf(value)},
                        repeat, caller))

VNPU_DEFINE(vbrcb, (T * dst, const T* src, int64_t dst_block, int64_t dst_repeat, int64_t repeat),
            PostRepeats({VectorOp::kBrcb, {{dst, dst_block, dst_repeat}, src}}, repeat, caller))

VNPU_DEFINE(vtranspose, (T * dst, const T* src), PostTranspose(dst, src, caller))

// The offsets count bytes from `base`, an address in UB.
VNPU_DEFINE(vgather,
            (T * dst, const uint32_t* offsets, uint32_t base, int64_t dst_repeat, int64_t repeat),
            PostRepeats({VectorOp::kGather,
                         {{dst, 1, dst_repeat}, BlockAt<T>(base), offsets},
                         0,
                         base % 32},
                        repeat, caller))
VNPU_DEFINE(vgatherb,
            (T * dst, const uint32_t* offsets, uint32_t base, int64_t dst_repeat, int64_t dst_block,
             int64_t repeat),
            PostRepeats({VectorOp::kGatherb,
                         {{dst, dst_block, dst_repeat}, BlockAt<T>(base), offsets},
                         0,
                         base % 32},
                        repeat, caller))

VNPU_DEFINE(vreducev2,
            (T * dst, const T* src0, const NonDeduced<T>* src1, int64_t repeat, int64_t src0_block,
             int64_t pattern, int64_t src0_repeat, int64_t src1_repeat),
            PostCompress(dst, {src0, src0_block, src0_repeat}, {src1, 1, src1_repeat}, pattern,
                         MaskCounter(), repeat, caller))

}  // namespace vnpu::ascendc::built_in
