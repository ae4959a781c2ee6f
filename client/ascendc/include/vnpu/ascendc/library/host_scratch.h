// How much scratch space each vector library wants. These are vnpu's sizes, and not the vendor's.
#pragma once

#include <cstdint>

#include "graph/tensor.h"
#include "tiling/platform/platform_ascendc.h"
#include "vnpu/ascendc/library/parameters.h"
#include "vnpu/detail/library.h"

namespace vnpu::ascendc {

struct ScratchRange {
  uint32_t most;
  uint32_t least;
};

ScratchRange ScratchSizes(Library function, const ge::Shape& shape, uint32_t element_bytes);
// Always true, for the queries that say whether they could answer.
bool QueryScratch(Library function, const ge::Shape& shape, uint32_t element_bytes, uint32_t& most,
                  uint32_t& least);
// The most, as a number of copies of the source and of bytes more.
void QueryFactors(Library function, uint32_t& copies, uint32_t& extra_bytes);

}  // namespace vnpu::ascendc

namespace AscendC {

#define VNPU_QUERY(Name, Function)                                                            \
  inline bool Get##Name##MaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool /*reuse*/, \
                                       uint32_t& most, uint32_t& least) {                     \
    return vnpu::ascendc::QueryScratch(vnpu::Library::k##Function, shape, size, most, least); \
  }                                                                                           \
  inline void Get##Name##TmpBufferFactorSize(uint32_t /*size*/, uint32_t& copies,             \
                                             uint32_t& extra_bytes) {                         \
    vnpu::ascendc::QueryFactors(vnpu::Library::k##Function, copies, extra_bytes);             \
  }
VNPU_QUERY(Acos, Acos)
VNPU_QUERY(Acosh, Acosh)
VNPU_QUERY(Asin, Asin)
VNPU_QUERY(Asinh, Asinh)
VNPU_QUERY(Atan, Atan)
VNPU_QUERY(Atanh, Atanh)
VNPU_QUERY(Axpy, Axpy)
VNPU_QUERY(Ceil, Ceil)
VNPU_QUERY(Cos, Cos)
VNPU_QUERY(Cosh, Cosh)
VNPU_QUERY(Digamma, Digamma)
VNPU_QUERY(DropOut, DropOut)
VNPU_QUERY(Erf, Erf)
VNPU_QUERY(Erfc, Erfc)
VNPU_QUERY(Exp, Exp)
VNPU_QUERY(Floor, Floor)
VNPU_QUERY(Fmod, Fmod)
VNPU_QUERY(Frac, Frac)
VNPU_QUERY(GeGLU, GeGLU)
VNPU_QUERY(LayerNorm, LayerNorm)
VNPU_QUERY(LayerNormGrad, LayerNormGrad)
VNPU_QUERY(LayerNormGradBeta, LayerNormGradBeta)
VNPU_QUERY(Lgamma, Lgamma)
VNPU_QUERY(Log, Log)
VNPU_QUERY(Log10, Log10)
VNPU_QUERY(Log2, Log2)
VNPU_QUERY(ReGlu, ReGlu)
VNPU_QUERY(ReduceXorSum, ReduceXorSum)
VNPU_QUERY(Sigmoid, Sigmoid)
VNPU_QUERY(Sign, Sign)
VNPU_QUERY(Sin, Sin)
VNPU_QUERY(Sinh, Sinh)
VNPU_QUERY(Tan, Tan)
VNPU_QUERY(Tanh, Tanh)
VNPU_QUERY(Trunc, Trunc)
VNPU_QUERY(WelfordFinalize, WelfordFinalize)
VNPU_QUERY(Xor, Xor)
VNPU_QUERY(Clamp, ClampMax)
#undef VNPU_QUERY

#define VNPU_QUERY(Name)                                                                           \
  inline void Get##Name##MaxMinTmpSize(const ge::Shape& shape, ge::DataType /*type*/,              \
                                       ReducePattern /*pattern*/, bool /*padded*/, bool /*reuse*/, \
                                       uint32_t& most, uint32_t& least) {                          \
    vnpu::ascendc::QueryScratch(vnpu::Library::k##Name, shape, sizeof(float), most, least);        \
  }
VNPU_QUERY(ReduceAll)
VNPU_QUERY(ReduceAny)
VNPU_QUERY(ReduceMax)
VNPU_QUERY(ReduceMean)
VNPU_QUERY(ReduceMin)
VNPU_QUERY(ReduceProd)
VNPU_QUERY(ReduceSum)
#undef VNPU_QUERY

#define VNPU_QUERY(Name, Function, ...)                                                \
  inline uint32_t Get##Name##MaxTmpSize(const ge::Shape& shape, __VA_ARGS__) {         \
    return vnpu::ascendc::ScratchSizes(vnpu::Library::k##Function, shape, size).most;  \
  }                                                                                    \
  inline uint32_t Get##Name##MinTmpSize(const ge::Shape& shape, __VA_ARGS__) {         \
    return vnpu::ascendc::ScratchSizes(vnpu::Library::k##Function, shape, size).least; \
  }
VNPU_QUERY(DropOut, DropOut, uint32_t size, bool /*reuse*/)
VNPU_QUERY(Gelu, Gelu, uint32_t size)
VNPU_QUERY(LogSoftMax, LogSoftMax, uint32_t size, bool /*reuse*/)
VNPU_QUERY(SoftMax, SoftMax, uint32_t size, bool /*reuse*/)
VNPU_QUERY(SoftMaxFlash, SoftmaxFlash, uint32_t size, bool /*update*/, bool /*reuse*/)
VNPU_QUERY(SoftMaxFlashV2, SoftmaxFlashV2, uint32_t size, uint32_t /*result_size*/, bool /*update*/,
           bool /*basic_block*/ = false, bool /*packed*/ = false)
VNPU_QUERY(SoftMaxGrad, SoftmaxGrad, uint32_t size, bool /*front*/, bool /*reuse*/)
#undef VNPU_QUERY

#define VNPU_QUERY(Name)                                                                         \
  inline uint32_t Get##Name##MaxTmpSize(const ge::Shape& /*first*/, const ge::Shape& /*second*/, \
                                        uint32_t size, const ge::Shape& mask,                    \
                                        uint32_t /*mask_size*/, bool /*reuse*/) {                \
    return vnpu::ascendc::ScratchSizes(vnpu::Library::kSelect, mask, size).most;                 \
  }                                                                                              \
  inline uint32_t Get##Name##MinTmpSize(const ge::Shape& /*first*/, const ge::Shape& /*second*/, \
                                        uint32_t size, const ge::Shape& mask,                    \
                                        uint32_t /*mask_size*/, bool /*reuse*/) {                \
    return vnpu::ascendc::ScratchSizes(vnpu::Library::kSelect, mask, size).least;                \
  }                                                                                              \
  inline void Get##Name##MaxMinTmpSize(const ge::Shape& /*first*/, const ge::Shape& /*second*/,  \
                                       uint32_t size, const ge::Shape& mask,                     \
                                       uint32_t /*mask_size*/, bool /*reuse*/, uint32_t& most,   \
                                       uint32_t& least) {                                        \
    vnpu::ascendc::QueryScratch(vnpu::Library::kSelect, mask, size, most, least);                \
  }
VNPU_QUERY(Select)
VNPU_QUERY(SelectWithBytesMask)
#undef VNPU_QUERY

inline void GetSiluTmpSize(const ge::Shape& shape, uint32_t size, bool /*reuse*/, uint32_t& most,
                           uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kSilu, shape, size, most, least);
}
inline void GetSwishTmpSize(const ge::Shape& shape, uint32_t size, bool /*reuse*/, uint32_t& most,
                            uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kSwish, shape, size, most, least);
}
inline void GetGeluMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& most,
                                 uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kGelu, shape, size, most, least);
}
inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& most,
                                   uint32_t& least, bool /*reuse*/) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kSwiGLU, shape, size, most, least);
}
inline void GetRoundMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                  const ge::Shape& shape, uint32_t size, bool /*reuse*/,
                                  uint32_t& most, uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kRound, shape, size, most, least);
}
inline void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent,
                                  bool /*integers*/, uint32_t size, bool /*reuse*/, uint32_t& most,
                                  uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kPower, base.GetShapeSize() > 1 ? base : exponent,
                              size, most, least);
}
inline void GetCumSumMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool /*last_axis*/,
                                   bool /*reuse*/, uint32_t& most, uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kCumSum, shape, size, most, least);
}
inline void GetSumMaxMinTmpSize(uint32_t count, uint32_t size, bool /*reuse*/, uint32_t& most,
                                uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kSum, {count}, size, most, least);
}
inline void GetMeanMaxMinTmpSize(uint32_t count, uint32_t size, uint32_t /*sum_size*/,
                                 bool /*reuse*/, uint32_t& most, uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kMean, {count}, size, most, least);
}
inline void GetSoftMaxFlashV3MaxMinTmpSize(const ge::Shape& shape, uint32_t size,
                                           uint32_t /*result_size*/, uint32_t& most,
                                           uint32_t& least, bool /*update*/,
                                           bool /*basic_block*/ = false) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kSoftmaxFlashV3, shape, size, most, least);
}

inline void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool /*reuse*/,
                                      bool /*rstd*/, bool /*only_output*/, uint32_t& most,
                                      uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kLayerNorm, shape, size, most, least);
}
inline void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t /*gamma_size*/,
                                      uint32_t size, bool /*reuse*/, bool /*rstd*/,
                                      bool /*only_output*/, uint32_t& most, uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kNormalize, shape, size, most, least);
}
inline bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& most,
                                    uint32_t& least, bool /*basic_block*/ = false) {
  return vnpu::ascendc::QueryScratch(vnpu::Library::kRmsNorm, shape, size, most, least);
}
inline bool GetDeepNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool /*reuse*/,
                                     bool /*basic_block*/, uint32_t& most, uint32_t& least) {
  return vnpu::ascendc::QueryScratch(vnpu::Library::kDeepNorm, shape, size, most, least);
}
inline void GetGroupNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool /*reuse*/,
                                      uint32_t /*groups*/, uint32_t& most, uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kGroupNorm, shape, size, most, least);
}
inline bool GetBatchNormMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& /*original*/,
                                      uint32_t size, bool /*reuse*/, uint32_t& most,
                                      uint32_t& least, bool /*basic_block*/ = false) {
  return vnpu::ascendc::QueryScratch(vnpu::Library::kBatchNorm, shape, size, most, least);
}
inline void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& shape, uint32_t size,
                                          uint32_t /*result_size*/, bool /*reuse*/,
                                          bool /*in_place*/, uint32_t& most, uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kWelfordUpdate, shape, size, most, least);
}

inline void GetAscendQuantMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& most,
                                        uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kAscendQuant, shape, size, most, least);
}
inline void GetAscendDequantMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& most,
                                          uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kAscendDequant, shape, size, most, least);
}
inline void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& /*scales*/,
                                            bool /*transposed*/, ge::DataType /*from*/,
                                            ge::DataType /*to*/, uint32_t& most, uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kAscendAntiQuant, shape, sizeof(float), most, least);
}
inline uint32_t GetAscendAntiQuantMaxTmpSize(const ge::Shape& shape, const ge::Shape& /*scales*/,
                                             bool /*transposed*/, ge::DataType /*from*/,
                                             ge::DataType /*to*/) {
  return vnpu::ascendc::ScratchSizes(vnpu::Library::kAscendAntiQuant, shape, sizeof(float)).most;
}
inline uint32_t GetAscendAntiQuantMinTmpSize(const ge::Shape& shape, const ge::Shape& /*scales*/,
                                             bool /*transposed*/, ge::DataType /*from*/,
                                             ge::DataType /*to*/) {
  return vnpu::ascendc::ScratchSizes(vnpu::Library::kAscendAntiQuant, shape, sizeof(float)).least;
}

inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                               uint32_t count, uint32_t size) {
  return vnpu::ascendc::ScratchSizes(vnpu::Library::kSort, {count}, size).most;
}
inline void GetSortMaxMinTmpSize(const ge::Shape& shape, ge::DataType /*type*/,
                                 ge::DataType /*index_type*/, bool /*reuse*/,
                                 const SortConfig& /*config*/, uint32_t& most, uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kSort, shape, sizeof(float), most, least);
}
// Concat uses none, but a TPipe hands out no empty buffer.
inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                 uint32_t /*count*/, uint32_t /*size*/) {
  return 32;
}
inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                 int32_t inner, int32_t outer, bool /*reuse*/, bool /*has_indices*/,
                                 TopKMode /*mode*/, bool /*largest*/, uint32_t size, uint32_t& most,
                                 uint32_t& least) {
  return vnpu::ascendc::QueryScratch(vnpu::Library::kTopK, {outer, inner}, size, most, least);
}

inline void GetArangeMaxMinTmpSize(uint32_t& most, uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kArange, {}, 0, most, least);
}
inline void GetArithProgressionMaxMinTmpSize(uint32_t& most, uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kArange, {}, 0, most, least);
}
inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                      const ge::Shape& /*source*/, const ge::Shape& shape,
                                      uint32_t size, bool /*reuse*/, uint32_t& most,
                                      uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kBroadcast, shape, size, most, least);
}
inline void GetPadMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& most,
                                uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kPad, shape, size, most, least);
}
inline void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                  const ge::Shape& shape, uint32_t size, uint32_t& most,
                                  uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kUnPad, shape, size, most, least);
}
inline void GetTransposeMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t /*type*/,
                                      uint32_t& most, uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kTranspose, shape, size, most, least);
}
inline void GetConfusionTransposeMaxMinTmpSize(const ge::Shape& shape, uint32_t size,
                                               uint32_t /*type*/, uint32_t& most, uint32_t& least) {
  vnpu::ascendc::QueryScratch(vnpu::Library::kConfusionTranspose, shape, size, most, least);
}
inline bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                      const ge::Shape& shape, const ge::Shape& /*result*/,
                                      ge::DataType /*type*/, const TransDataConfig& /*config*/,
                                      uint32_t& most, uint32_t& least) {
  return vnpu::ascendc::QueryScratch(vnpu::Library::kTransData, shape, 2, most, least);
}

inline void GetSwiGLUTmpBufferFactorSize(uint32_t /*size*/, uint32_t& copies,
                                         uint32_t& extra_bytes) {
  vnpu::ascendc::QueryFactors(vnpu::Library::kSwiGLU, copies, extra_bytes);
}
inline void GetMeanTmpBufferFactorSize(uint32_t /*size*/, uint32_t& copies, uint32_t& extra_bytes) {
  vnpu::ascendc::QueryFactors(vnpu::Library::kMean, copies, extra_bytes);
}
inline void GetRoundTmpBufferFactorSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                        uint32_t /*size*/, uint32_t& copies,
                                        uint32_t& extra_bytes) {
  vnpu::ascendc::QueryFactors(vnpu::Library::kRound, copies, extra_bytes);
}
inline void GetPowerTmpBufferFactorSize(bool /*base_is_tensor*/, bool /*exponent_is_tensor*/,
                                        bool /*integers*/, uint32_t /*size*/, uint32_t& copies,
                                        uint32_t& extra_bytes) {
  vnpu::ascendc::QueryFactors(vnpu::Library::kPower, copies, extra_bytes);
}
inline void GetAscendQuantTmpBufferFactorSize(uint32_t& copies, uint32_t& extra_bytes) {
  vnpu::ascendc::QueryFactors(vnpu::Library::kAscendQuant, copies, extra_bytes);
}
inline void GetAscendDequantTmpBufferFactorSize(const ge::Shape& /*shape*/, uint32_t& copies,
                                                uint32_t& extra_bytes) {
  vnpu::ascendc::QueryFactors(vnpu::Library::kAscendDequant, copies, extra_bytes);
}
inline void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape& /*shape*/,
                                                  const ge::Shape& /*scales*/, bool /*transposed*/,
                                                  ge::DataType /*from*/, ge::DataType /*to*/,
                                                  uint32_t& copies, uint32_t& extra_bytes) {
  vnpu::ascendc::QueryFactors(vnpu::Library::kAscendAntiQuant, copies, extra_bytes);
}

}  // namespace AscendC
