// Sums, maxima and minima.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/vector_call.h"

namespace vnpu::ascendc {

// `sum` is followed by its Max and its Min.
constexpr VectorOp Reduction(VectorOp sum, AscendC::ReduceType type) {
  return static_cast<VectorOp>(static_cast<int>(sum) + static_cast<int>(type));
}

// The count form of ReduceSum hands its result through the scalar unit, with flags on both sides.
void OrderAfterReduceSum(Line line);

}  // namespace vnpu::ascendc

namespace AscendC {

// Of everything.

template <typename T, bool kSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch,
               int32_t count, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kReduceSum, line)
      .With(dst.operand())
      .With(src.operand())
      .With(scratch.operand())
      .Count(count, kSetMask);
  vnpu::ascendc::OrderAfterReduceSum(line);
}

template <typename T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch,
               vnpu::ascendc::Mask mask, int32_t repeat, int32_t src_repeat_stride,
               vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kReduceSum, line)
      .With(dst.operand())
      .With(src.operand(), 1, src_repeat_stride)
      .With(scratch.operand())
      .Repeat(mask, repeat);
}

#define VNPU_EXTREME(Name)                                                                       \
  template <typename T>                                                                          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch, \
            int32_t count, bool with_index = false, vnpu::ascendc::Line line = {}) {             \
    vnpu::ascendc::VectorCall(vnpu::VectorOp::k##Name, line)                                     \
        .With(dst.operand())                                                                     \
        .With(src.operand())                                                                     \
        .With(scratch.operand())                                                                 \
        .Mode(with_index)                                                                        \
        .Count(count);                                                                           \
  }                                                                                              \
  template <typename T>                                                                          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch, \
            vnpu::ascendc::Mask mask, int32_t repeat, int32_t src_repeat_stride,                 \
            bool with_index = false, vnpu::ascendc::Line line = {}) {                            \
    vnpu::ascendc::VectorCall(vnpu::VectorOp::k##Name, line)                                     \
        .With(dst.operand())                                                                     \
        .With(src.operand(), 1, src_repeat_stride)                                               \
        .With(scratch.operand())                                                                 \
        .Mode(with_index)                                                                        \
        .Repeat(mask, repeat);                                                                   \
  }

VNPU_EXTREME(ReduceMax)
VNPU_EXTREME(ReduceMin)
#undef VNPU_EXTREME

// Of each repeat, block or pair.

template <ReduceType kType, typename T, typename U, bool kSetMask = true>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, vnpu::ascendc::Mask mask,
                  int32_t repeat, int32_t dst_repeat_stride, int32_t src_block_stride,
                  int32_t src_repeat_stride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX,
                  vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::ascendc::Reduction(vnpu::VectorOp::kWholeReduceSum, kType), line)
      .With(dst.operand(), 1, dst_repeat_stride)
      .With(src.operand(), src_block_stride, src_repeat_stride)
      .Mode(order)
      .Repeat(mask, repeat, kSetMask);
}

template <ReduceType kType, typename T, typename U, bool kSetMask = true>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, vnpu::ascendc::Mask mask,
                     int32_t repeat, int32_t dst_repeat_stride, int32_t src_block_stride,
                     int32_t src_repeat_stride, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::ascendc::Reduction(vnpu::VectorOp::kBlockReduceSum, kType), line)
      .With(dst.operand(), 1, dst_repeat_stride)
      .With(src.operand(), src_block_stride, src_repeat_stride)
      .Repeat(mask, repeat, kSetMask);
}

template <ReduceType kType, typename T, typename U, bool kSetMask = true>
void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, vnpu::ascendc::Mask mask,
                    int32_t repeat, int32_t dst_repeat_stride, int32_t src_block_stride,
                    int32_t src_repeat_stride, vnpu::ascendc::Line line = {}) {
  if (kType != ReduceType::SUM) vnpu::ascendc::NotImplemented("ReducePairElem but for SUM", line);
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kPairReduceSum, line)
      .With(dst.operand(), 1, dst_repeat_stride)
      .With(src.operand(), src_block_stride, src_repeat_stride)
      .Repeat(mask, repeat, kSetMask);
}

// Their older spellings.

#define VNPU_WHOLE(Name, kType)                                                                 \
  template <typename T, bool kSetMask = true>                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, vnpu::ascendc::Mask mask,     \
            int32_t repeat, int32_t dst_repeat_stride, int32_t src_block_stride,                \
            int32_t src_repeat_stride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX,      \
            vnpu::ascendc::Line line = {}) {                                                    \
    ReduceRepeat<ReduceType::kType, T, T, kSetMask>(dst, src, mask, repeat, dst_repeat_stride,  \
                                                    src_block_stride, src_repeat_stride, order, \
                                                    line);                                      \
  }

VNPU_WHOLE(WholeReduceSum, SUM)
VNPU_WHOLE(WholeReduceMax, MAX)
VNPU_WHOLE(WholeReduceMin, MIN)
#undef VNPU_WHOLE

#define VNPU_REPEAT_FIRST(Name, Newer, kType)                                                     \
  template <typename T, bool kSetMask = true>                                                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeat,                 \
            vnpu::ascendc::Mask mask, int32_t dst_repeat_stride, int32_t src_block_stride,        \
            int32_t src_repeat_stride, vnpu::ascendc::Line line = {}) {                           \
    AscendC::Newer<ReduceType::kType, T, T, kSetMask>(dst, src, mask, repeat, dst_repeat_stride,  \
                                                      src_block_stride, src_repeat_stride, line); \
  }

VNPU_REPEAT_FIRST(BlockReduceSum, ReduceDataBlock, SUM)
VNPU_REPEAT_FIRST(BlockReduceMax, ReduceDataBlock, MAX)
VNPU_REPEAT_FIRST(BlockReduceMin, ReduceDataBlock, MIN)
VNPU_REPEAT_FIRST(PairReduceSum, ReducePairElem, SUM)
#undef VNPU_REPEAT_FIRST

template <typename T, bool kSetMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeat,
                     int32_t mask, int32_t /*dst_block_stride*/, int32_t src_block_stride,
                     int32_t dst_repeat_stride, int32_t src_repeat_stride,
                     vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kWholeReduceSum, line)
      .With(dst.operand(), 1, dst_repeat_stride)
      .With(src.operand(), src_block_stride, src_repeat_stride)
      .Repeat(mask, repeat, kSetMask);
}

// What the last ReduceSum, or the last maximum or minimum over repeats, left in its register.

template <typename T>
T GetReduceRepeatSumSpr(vnpu::ascendc::Line line = {}) {
  return vnpu::ascendc::FromBits<T>(vnpu::ascendc::ReadRegister(vnpu::VectorRegister::kSum, line));
}

template <typename T>
void GetReduceRepeatMaxMinSpr(T& value, vnpu::ascendc::Line line = {}) {
  value =
      vnpu::ascendc::FromBits<T>(vnpu::ascendc::ReadRegister(vnpu::VectorRegister::kExtreme, line));
}

template <typename T>
void GetReduceRepeatMaxMinSpr(T& value, T& index, vnpu::ascendc::Line line = {}) {
  GetReduceRepeatMaxMinSpr(value, line);
  index = vnpu::ascendc::FromBits<T>(
      vnpu::ascendc::ReadRegister(vnpu::VectorRegister::kExtremeIndex, line));
}

// Without a type it gives the bits.
template <typename T = int64_t>
T GetAccVal(vnpu::ascendc::Line line = {}) {
  return GetReduceRepeatSumSpr<T>(line);
}

template <typename T>
void GetReduceMaxMinCount(T& value, vnpu::ascendc::Line line = {}) {
  GetReduceRepeatMaxMinSpr(value, line);
}

template <typename T>
void GetReduceMaxMinCount(T& value, T& index, vnpu::ascendc::Line line = {}) {
  GetReduceRepeatMaxMinSpr(value, index, line);
}

}  // namespace AscendC
