// Comparisons, which give a bit for each element, and selection by such bits.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/vector_call.h"

namespace vnpu::ascendc {

// The bits whose UB address is in the compare register.
Operand BitsAtCompareRegister(Line line);

}  // namespace vnpu::ascendc

namespace AscendC {

template <typename T, typename U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
             CMPMODE mode, uint32_t count, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kCompare, line)
      .With(dst.operand())
      .With(src0.operand())
      .With(src1.operand())
      .Mode(mode)
      .Count(count);
}

template <typename T, typename U, bool kSetMask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
             CMPMODE mode, vnpu::ascendc::Mask mask, vnpu::ascendc::Narrow8 repeat,
             const BinaryRepeatParams& params, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kCompare, line)
      .With(dst.operand(), src0.operand(), src1.operand(), params)
      .Mode(mode)
      .Repeat(mask, repeat, kSetMask);
}

#define VNPU_COMPARE_SCALAR(Name)                                                                \
  template <typename T, typename U>                                                              \
  void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, PrimT<T> scalar, CMPMODE mode, \
            uint32_t count, vnpu::ascendc::Line line = {}) {                                     \
    vnpu::ascendc::VectorCall(vnpu::VectorOp::kCompares, line)                                   \
        .With(dst.operand())                                                                     \
        .With(src.operand())                                                                     \
        .Scalar(vnpu::ascendc::BitsOf(scalar))                                                   \
        .Mode(mode)                                                                              \
        .Count(count);                                                                           \
  }                                                                                              \
  template <typename T, typename U, bool kSetMask = true>                                        \
  void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, PrimT<T> scalar, CMPMODE mode, \
            vnpu::ascendc::Mask mask, vnpu::ascendc::Narrow8 repeat,                             \
            const UnaryRepeatParams& params, vnpu::ascendc::Line line = {}) {                    \
    vnpu::ascendc::VectorCall(vnpu::VectorOp::kCompares, line)                                   \
        .With(dst.operand(), src.operand(), params)                                              \
        .Scalar(vnpu::ascendc::BitsOf(scalar))                                                   \
        .Mode(mode)                                                                              \
        .Repeat(mask, repeat, kSetMask);                                                         \
  }

VNPU_COMPARE_SCALAR(Compares)
VNPU_COMPARE_SCALAR(CompareScalar)
#undef VNPU_COMPARE_SCALAR

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, uint32_t count,
            vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kSelect, line)
      .UseReservedUb(mode != SELMODE::VSEL_CMPMASK_SPR)
      .With(dst.operand())
      .With(bits.operand())
      .With(src0.operand())
      .With(src1.operand())
      .Mode(mode)
      .Count(count);
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
            PrimT<T> scalar, SELMODE mode, uint32_t count, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kSelect, line)
      .UseReservedUb(mode != SELMODE::VSEL_CMPMASK_SPR)
      .With(dst.operand())
      .With(bits.operand())
      .With(src0.operand())
      .Scalar(vnpu::ascendc::BitsOf(scalar))
      .Mode(mode)
      .Count(count);
}

template <typename T, typename U, bool kSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, vnpu::ascendc::Mask mask,
            vnpu::ascendc::Narrow8 repeat, const BinaryRepeatParams& params,
            vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kSelect, line)
      .UseReservedUb(mode != SELMODE::VSEL_CMPMASK_SPR)
      .WithFields(vnpu::ascendc::kBinaryFields)
      .With(dst.operand(), params.dstBlkStride, params.dstRepStride)
      .With(bits.operand())
      .With(src0.operand(), params.src0BlkStride, params.src0RepStride)
      .With(src1.operand(), params.src1BlkStride, params.src1RepStride)
      .Mode(mode)
      .Repeat(mask, repeat, kSetMask);
}

template <typename T, typename U, bool kSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
            PrimT<T> scalar, SELMODE mode, vnpu::ascendc::Mask mask, vnpu::ascendc::Narrow8 repeat,
            const BinaryRepeatParams& params, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kSelect, line)
      .UseReservedUb(mode != SELMODE::VSEL_CMPMASK_SPR)
      .WithFields(vnpu::ascendc::kBinaryFields)
      .With(dst.operand(), params.dstBlkStride, params.dstRepStride)
      .With(bits.operand())
      .With(src0.operand(), params.src0BlkStride, params.src0RepStride)
      .Scalar(vnpu::ascendc::BitsOf(scalar))
      .Mode(mode)
      .Repeat(mask, repeat, kSetMask);
}

// The forms that go through the compare register.

template <typename T, bool kSetMask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             vnpu::ascendc::Mask mask, const BinaryRepeatParams& params,
             vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kCompare, line)
      .With({}, src0.operand(), src1.operand(), params)
      .Mode(mode)
      .Repeat(mask, 1, kSetMask);
}

template <typename T>
void GetCmpMask(const LocalTensor<T>& dst, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kGetCmpMask, line).With(dst.operand()).Unmasked(1);
}

template <typename T>
void SetCmpMask(const LocalTensor<T>& src, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kSetCmpMask, line)
      .Without()
      .With(src.operand())
      .Unmasked(1);
}

// The register holds the scalar.
template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
            vnpu::ascendc::Narrow8 repeat, const BinaryRepeatParams& params,
            vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kSelect, line)
      .WithFields(vnpu::ascendc::kBinaryFields)
      .With(dst.operand(), params.dstBlkStride, params.dstRepStride)
      .With(bits.operand())
      .With(src0.operand(), params.src0BlkStride, params.src0RepStride)
      .Mode(vnpu::Selection::kRegisterScalar)
      .Repeat(MASK_PLACEHOLDER, repeat, false);
}

// The register holds the bits, or in VSEL_TENSOR_TENSOR_MODE their address.
template <typename T, SELMODE kMode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            vnpu::ascendc::Narrow8 repeat, const BinaryRepeatParams& params,
            vnpu::ascendc::Line line = {}) {
  const vnpu::Operand bits = kMode == SELMODE::VSEL_TENSOR_TENSOR_MODE
                                 ? vnpu::ascendc::BitsAtCompareRegister(line)
                                 : vnpu::Operand();
  vnpu::ascendc::VectorCall(vnpu::VectorOp::kSelect, line)
      .WithFields(vnpu::ascendc::kBinaryFields)
      .With(dst.operand(), params.dstBlkStride, params.dstRepStride)
      .With(bits)
      .With(src0.operand(), params.src0BlkStride, params.src0RepStride)
      .With(src1.operand(), params.src1BlkStride, params.src1RepStride)
      .Mode(kMode)
      .Repeat(MASK_PLACEHOLDER, repeat, false);
}

}  // namespace AscendC
