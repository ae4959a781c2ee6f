// The calls that fill, move and rearrange elements.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/vector_call.h"

namespace vnpu::ascendc {

void Transpose(const Operand& dst, const Operand& src, const AscendC::TransposeParamsExt& params,
               Line line, int64_t scratch_bytes = 0);

// Up to the end of its buffer, whatever its length says.
template <typename T>
int64_t RoomIn(const AscendC::LocalTensor<T>& tensor) {
  const Operand start = tensor.operand();
  return (start.limit > 0 ? start.limit : BytesOf(Memory::UB)) - start.offset;
}

// `pattern` is absent for a built-in one.
uint64_t GatherMask(const Operand& dst, const Operand& src, const Operand& pattern,
                    uint8_t built_in, bool counted, uint32_t count,
                    const AscendC::GatherMaskParams& params, Line line);

struct Interpolation {
  Operand dst;
  Operand src;
  Operand offsets;
  Operand weights;
  Operand scratch;
  int horizontal_repeats;
  int vertical_repeats;
  bool weight_per_block;
  int dst_block_stride;
  int dst_row_elements;
};
void Interpolate(const Interpolation& call, Mask mask, Line line);

}  // namespace vnpu::ascendc

namespace AscendC {

#define VNPU_FILL(Name)                                                            \
  template <typename T>                                                            \
  void Name(const LocalTensor<T>& dst, PrimT<T> scalar, int32_t count,             \
            vnpu::ascendc::Line line = {}) {                                       \
    vnpu::ascendc::VectorCall(vnpu::VectorOp::k##Name, line)                       \
        .With(dst.operand())                                                       \
        .Scalar(vnpu::ascendc::BitsOf(scalar))                                     \
        .Count(count);                                                             \
  }                                                                                \
  template <typename T, bool kSetMask = true>                                      \
  void Name(const LocalTensor<T>& dst, PrimT<T> scalar, vnpu::ascendc::Mask mask,  \
            vnpu::ascendc::Narrow8 repeat, vnpu::ascendc::Narrow16 block_stride,   \
            vnpu::ascendc::Narrow8 repeat_stride, vnpu::ascendc::Line line = {}) { \
    vnpu::ascendc::VectorCall(vnpu::VectorOp::k##Name, line)                       \
        .WithFields(vnpu::ascendc::kUnaryFields)                                   \
        .With(dst.operand(), block_stride, repeat_stride)                          \
        .Scalar(vnpu::ascendc::BitsOf(scalar))                                     \
        .Repeat(mask, repeat, kSetMask);                                           \
  }

VNPU_FILL(Duplicate)
VNPU_FILL(CreateVecIndex)
#undef VNPU_FILL

template <typename T, bool kSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,
          vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kCopy, line)
      .With(dst.operand())
      .With(src.operand())
      .Count(count);
}

template <typename T, bool kSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, vnpu::ascendc::Mask mask,
          vnpu::ascendc::Narrow8 repeat, const CopyRepeatParams& params,
          vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kCopy, line)
      .WithFields(vnpu::ascendc::kCopyFields)
      .With(dst.operand(), params.dstStride, params.dstRepeatSize)
      .With(src.operand(), params.srcStride, params.srcRepeatSize)
      .Repeat(mask, repeat, kSetMask);
}

template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, vnpu::ascendc::Narrow8 repeat,
          const BrcbRepeatParams& params, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kBrcb, line)
      .With(dst.operand(), params.dstBlkStride, params.dstRepStride)
      .With(src.operand())
      .Unmasked(repeat);
}

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
            const LocalTensor<uint32_t>& offsets, uint32_t base, uint32_t count,
            vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kGather, line)
      .With(dst.operand())
      .With(src.operand())
      .With(offsets.operand())
      .Scalar(base)
      .Count(count);
}

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
            const LocalTensor<uint32_t>& offsets, uint32_t base, vnpu::ascendc::Mask mask,
            vnpu::ascendc::Narrow8 repeat, vnpu::ascendc::Narrow16 dst_repeat_stride,
            vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kGather, line)
      .With(dst.operand(), 1, dst_repeat_stride)
      .With(src.operand())
      .With(offsets.operand())
      .Scalar(base)
      .Repeat(mask, repeat);
}

template <typename T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             const LocalTensor<uint32_t>& offsets, vnpu::ascendc::Narrow8 repeat,
             const GatherRepeatParams& params, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kGatherb, line)
      .With(dst.operand(), params.dstBlkStride, params.dstRepStride)
      .With(src.operand())
      .With(offsets.operand())
      .Unmasked(repeat);
}

// Each row of dst is a weighted sum of repeats, which are gathered from src block by block.
template <typename T>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LocalTensor<uint32_t>& offsets, const LocalTensor<T>& weights,
                           vnpu::ascendc::Mask mask, uint8_t horizontal_repeats,
                           bool weight_per_block, uint16_t dst_block_stride,
                           uint16_t dst_row_elements, uint8_t vertical_repeats,
                           const LocalTensor<uint8_t>& scratch, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::Interpolate(
      {dst.operand(), src.operand(), offsets.operand(), weights.operand(),
       scratch.ReinterpretCast<T>().operand(), horizontal_repeats, vertical_repeats,
       weight_per_block, dst_block_stride, dst_row_elements},
      mask, line);
}

template <typename T, typename U, GatherMaskMode kMode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& pattern,
                bool counted, uint32_t count, const GatherMaskParams& params, uint64_t& kept,
                vnpu::ascendc::Line line = {}) {
  kept = vnpu::ascendc::GatherMask(dst.operand(), src.operand(), pattern.operand(), 0, counted,
                                   count, params, line);
}

template <typename T, GatherMaskMode kMode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool counted,
                uint32_t count, const GatherMaskParams& params, uint64_t& kept,
                vnpu::ascendc::Line line = {}) {
  kept = vnpu::ascendc::GatherMask(dst.operand(), src.operand(), {}, pattern, counted, count,
                                   params, line);
}

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::Transpose(dst.operand(), src.operand(), {}, line);
}

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               const LocalTensor<uint8_t>& scratch, const TransposeParamsExt& params,
               vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::Transpose(dst.operand(), src.operand(), params, line,
                           vnpu::ascendc::RoomIn(scratch));
}

}  // namespace AscendC
