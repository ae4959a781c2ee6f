// The C API's arithmetic and reductions.
#pragma once

#include "vnpu/ascendc/builtins/c_api.h"

namespace vnpu::ascendc::built_in {

VNPU_BUILT_IN void asc_set_mask_count() { set_mask_count(); }
VNPU_BUILT_IN void asc_set_mask_norm() { set_mask_norm(); }
VNPU_BUILT_IN void asc_set_vector_mask(uint64_t high, uint64_t low) { set_vector_mask(high, low); }

VNPU_C_UNARY(asc_abs, T, T, VectorOp::kAbs, 0)
VNPU_C_UNARY(asc_exp, T, T, VectorOp::kExp, 0)
VNPU_C_UNARY(asc_log, T, T, VectorOp::kLn, 0)
VNPU_C_UNARY(asc_not, T, T, VectorOp::kNot, 0)
VNPU_C_UNARY(asc_rcp, T, T, VectorOp::kReciprocal, 0)
VNPU_C_UNARY(asc_relu, T, T, VectorOp::kRelu, 0)
VNPU_C_UNARY(asc_rsqrt, T, T, VectorOp::kRsqrt, 0)
VNPU_C_UNARY(asc_sqrt, T, T, VectorOp::kSqrt, 0)

VNPU_C_BINARY(asc_add, T, T, VectorOp::kAdd)
VNPU_C_BINARY(asc_sub, T, T, VectorOp::kSub)
VNPU_C_BINARY(asc_mul, T, T, VectorOp::kMul)
VNPU_C_BINARY(asc_div, T, T, VectorOp::kDiv)
VNPU_C_BINARY(asc_max, T, T, VectorOp::kMax)
VNPU_C_BINARY(asc_min, T, T, VectorOp::kMin)
VNPU_C_BINARY(asc_and, T, T, VectorOp::kAnd)
VNPU_C_BINARY(asc_or, T, T, VectorOp::kOr)
VNPU_C_BINARY(asc_fma, T, U, VectorOp::kMulAddDst)
VNPU_C_BINARY(asc_mul_add, T, T, VectorOp::kFusedMulAdd)
VNPU_C_BINARY(asc_mul_add_relu, T, T, VectorOp::kMulAddRelu)
VNPU_C_BINARY(asc_add_relu, T, U,
              (std::is_same_v<T, U> ? VectorOp::kAddRelu : VectorOp::kAddReluCast))
VNPU_C_BINARY(asc_sub_relu, T, U,
              (std::is_same_v<T, U> ? VectorOp::kSubRelu : VectorOp::kSubReluCast))

#define VNPU_SCALAR(name, Src, op, scalar)                                          \
  VNPU_DEFINE_WITH_SYNC(                                                            \
      name, (T * dst, const Src* src, NonDeduced<Src> value, int64_t count),        \
      PostCount({VectorOp::op, {dst, src}, 0, BitsOf<Src>(scalar)}, count, caller)) \
  VNPU_SCALAR_REPEATS(VNPU_DEFINE, name, T, Src, VectorOp::op, 0, scalar)
VNPU_SCALAR(asc_add_scalar, T, kAdds, value)
VNPU_SCALAR(asc_sub_scalar, T, kAdds, -value)
VNPU_SCALAR(asc_mul_scalar, T, kMuls, value)
VNPU_SCALAR(asc_max_scalar, T, kMaxs, value)
VNPU_SCALAR(asc_min_scalar, T, kMins, value)
VNPU_SCALAR(asc_axpy, U, kAxpy, value)
VNPU_SCALAR(asc_leakyrelu, T, kLeakyRelu, value)
VNPU_SCALAR(asc_shiftleft, T, kShiftLeft, value)
VNPU_SCALAR(asc_shiftright, T, kShiftRight, value)
VNPU_SCALAR(asc_shiftright_round, T, kShiftRightRounded, value)
#undef VNPU_SCALAR

#define VNPU_REDUCE(name, op, mode)                                                 \
  VNPU_DEFINE_WITH_SYNC(name, (T * dst, const T* src, int64_t count),               \
                        PostCount({VectorOp::op, {dst, src}, mode}, count, caller)) \
  VNPU_REDUCE_REPEATS(VNPU_DEFINE, name, VectorOp::op, mode)
#define VNPU_EXTREMES(name, op)                    \
  VNPU_REDUCE(name##_value_index, op, VALUE_INDEX) \
  VNPU_REDUCE(name##_index_value, op, INDEX_VALUE) \
  VNPU_REDUCE(name##_only_value, op, ONLY_VALUE)   \
  VNPU_REDUCE(name##_only_index, op, ONLY_INDEX)
VNPU_REDUCE(asc_datablock_reduce_sum, kBlockReduceSum, 0)
VNPU_REDUCE(asc_datablock_reduce_max, kBlockReduceMax, 0)
VNPU_REDUCE(asc_datablock_reduce_min, kBlockReduceMin, 0)
VNPU_REDUCE(asc_pair_reduce_sum, kPairReduceSum, 0)
VNPU_REDUCE(asc_repeat_reduce_sum, kWholeReduceSum, 0)
VNPU_EXTREMES(asc_repeat_reduce_max, kWholeReduceMax)
VNPU_EXTREMES(asc_repeat_reduce_min, kWholeReduceMin)
#undef VNPU_EXTREMES
#undef VNPU_REDUCE

template <typename T>
void asc_get_reduce_max_cnt(T& value, uint32_t& index, Line line = {}) {
  const uint64_t both = get_max_min_cnt(line);
  value = FromBits<T>(both);
  index = both >> 32;
}

template <typename T>
void asc_get_reduce_min_cnt(T& value, uint32_t& index, Line line = {}) {
  asc_get_reduce_max_cnt(value, index, line);
}

}  // namespace vnpu::ascendc::built_in
