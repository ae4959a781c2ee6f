// The modes and parameter blocks of Ascend C's vector calls. Strides count 32-byte blocks, from
// start to start.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/narrow.h"

namespace AscendC {

enum class MaskMode : uint8_t { NORMAL, COUNTER };

enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  CAST_HYBRID,
};

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

enum class ReduceType : uint8_t { SUM, MAX, MIN };
enum class ReduceOrder : uint8_t {
  ORDER_VALUE_INDEX,
  ORDER_INDEX_VALUE,
  ORDER_ONLY_VALUE,
  ORDER_ONLY_INDEX,
};

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
inline constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_NZ2ND_0213,
  TRANSPOSE_NZ2NZ_0213,
  TRANSPOSE_NZ2NZ_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITHOUT_N,
  TRANSPOSE_NZ2NZ_012_WITHOUT_N,
  TRANSPOSE_ND2ND_ONLY,
  TRANSPOSE_ND_UB_GM,
  TRANSPOSE_GRAD_ND_UB_GM,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW,
};

inline constexpr uint64_t MASK_PLACEHOLDER = 0;
inline constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {};

// Fields that kernels may set, and that have no effect.
struct ReservedRepeatParams {
  uint32_t blockNumber = 8;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
};

struct UnaryRepeatParams : ReservedRepeatParams {
  constexpr UnaryRepeatParams() = default;
  constexpr UnaryRepeatParams(vnpu::ascendc::Narrow16 dst_block, vnpu::ascendc::Narrow16 src_block,
                              vnpu::ascendc::Narrow8 dst_repeat, vnpu::ascendc::Narrow8 src_repeat,
                              bool half_block = false)
      : dstBlkStride(dst_block),
        srcBlkStride(src_block),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat),
        halfBlock(half_block) {}

  vnpu::ascendc::Narrow16 dstBlkStride = 1;
  vnpu::ascendc::Narrow16 srcBlkStride = 1;
  vnpu::ascendc::Narrow8 dstRepStride = 8;
  vnpu::ascendc::Narrow8 srcRepStride = 8;
  bool halfBlock = false;
};

struct BinaryRepeatParams : ReservedRepeatParams {
  constexpr BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(vnpu::ascendc::Narrow8 dst_block, vnpu::ascendc::Narrow8 src0_block,
                               vnpu::ascendc::Narrow8 src1_block, vnpu::ascendc::Narrow8 dst_repeat,
                               vnpu::ascendc::Narrow8 src0_repeat,
                               vnpu::ascendc::Narrow8 src1_repeat)
      : dstBlkStride(dst_block),
        src0BlkStride(src0_block),
        src1BlkStride(src1_block),
        dstRepStride(dst_repeat),
        src0RepStride(src0_repeat),
        src1RepStride(src1_repeat) {}

  vnpu::ascendc::Narrow8 dstBlkStride = 1;
  vnpu::ascendc::Narrow8 src0BlkStride = 1;
  vnpu::ascendc::Narrow8 src1BlkStride = 1;
  vnpu::ascendc::Narrow8 dstRepStride = 8;
  vnpu::ascendc::Narrow8 src0RepStride = 8;
  vnpu::ascendc::Narrow8 src1RepStride = 8;
};

struct CopyRepeatParams {
  constexpr CopyRepeatParams() = default;
  constexpr CopyRepeatParams(vnpu::ascendc::Narrow16 dst_block, vnpu::ascendc::Narrow16 src_block,
                             vnpu::ascendc::Narrow16 dst_repeat, vnpu::ascendc::Narrow16 src_repeat)
      : dstStride(dst_block),
        srcStride(src_block),
        dstRepeatSize(dst_repeat),
        srcRepeatSize(src_repeat) {}

  vnpu::ascendc::Narrow16 dstStride = 1;
  vnpu::ascendc::Narrow16 srcStride = 1;
  vnpu::ascendc::Narrow16 dstRepeatSize = 8;
  vnpu::ascendc::Narrow16 srcRepeatSize = 8;
};

struct BrcbRepeatParams : ReservedRepeatParams {
  constexpr BrcbRepeatParams() = default;
  constexpr BrcbRepeatParams(vnpu::ascendc::Narrow16 dst_block, vnpu::ascendc::Narrow16 dst_repeat)
      : dstBlkStride(dst_block), dstRepStride(dst_repeat) {}

  vnpu::ascendc::Narrow16 dstBlkStride = 1;
  vnpu::ascendc::Narrow16 dstRepStride = 8;
};

struct GatherRepeatParams : BrcbRepeatParams {
  using BrcbRepeatParams::BrcbRepeatParams;
};

struct GatherMaskParams {
  constexpr GatherMaskParams() = default;
  constexpr GatherMaskParams(vnpu::ascendc::Narrow8 src0_block, vnpu::ascendc::Narrow16 repeats,
                             vnpu::ascendc::Narrow16 src0_repeat,
                             vnpu::ascendc::Narrow8 src1_repeat)
      : src0BlockStride(src0_block),
        repeatTimes(repeats),
        src0RepeatStride(src0_repeat),
        src1RepeatStride(src1_repeat) {}

  vnpu::ascendc::Narrow8 src0BlockStride = 1;
  vnpu::ascendc::Narrow16 repeatTimes = 0;
  vnpu::ascendc::Narrow16 src0RepeatStride = 8;
  vnpu::ascendc::Narrow8 src1RepeatStride = 8;
};

struct TransposeParamsExt {
  constexpr TransposeParamsExt() = default;
  constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

  uint16_t nSize = 0;
  uint16_t cSize = 0;
  uint16_t hSize = 0;
  uint16_t wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

}  // namespace AscendC
