// The vector libraries' tiling functions. Sizes of elements and of scratch space count bytes.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/library/host_scratch.h"
#include "vnpu/ascendc/library/tilings.h"

namespace optiling {
VNPU_USE_LIBRARY_TILINGS
}  // namespace optiling

namespace AscendC {

void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t scratch,
                       SoftMaxTiling& tiling);
void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t scratch,
                          LogSoftMaxTiling& tiling);
void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t scratch,
                           SoftMaxTiling& tiling, bool front = false);
void SoftMaxFlashTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t scratch,
                            SoftMaxTiling& tiling, bool update = false);
void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t size, uint32_t result_size,
                              uint32_t scratch, SoftMaxTiling& tiling, bool update,
                              bool basic_block = false, bool packed = false);
void SoftMaxFlashV3TilingFunc(const ge::Shape& shape, uint32_t size, uint32_t result_size,
                              uint32_t scratch, SoftMaxTiling& tiling, bool update,
                              bool basic_block = false);
bool IsBasicBlockInSoftMax(const SoftMaxTiling& tiling, uint32_t size = 2);
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t scratch, uint32_t size, bool reuse,
                              LayerNormTiling& tiling);
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t scratch, uint32_t size, bool reuse,
                              bool rstd, LayerNormSeparateTiling& tiling);
void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, uint32_t scratch, uint32_t size,
                                  bool reuse, LayerNormGradTiling& tiling);
void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, uint32_t scratch, uint32_t size,
                                      bool reuse, LayerNormGradBetaTiling& tiling);
bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t scratch,
                           uint32_t size, bool reuse, bool basic_block, DeepNormTiling& tiling);
bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t scratch,
                          uint32_t size, RmsNormTiling& tiling, bool basic_block = false);
bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t scratch,
                              uint32_t size, bool reuse, BatchNormTiling& tiling,
                              bool basic_block = false);
void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t scratch, uint32_t size, bool reuse,
                              uint32_t groups, GroupNormTiling& tiling);
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& platform, int32_t inner, int32_t outer,
                    int32_t k, uint32_t size, bool has_indices, TopKMode mode, bool largest,
                    TopkTiling& tiling);
void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, uint32_t scratch,
                   uint32_t size, PadTiling& tiling);
void UnPadTilingFunc(const ge::Shape& shape, uint32_t scratch, uint32_t size, UnPadTiling& tiling);
void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& shape, uint32_t scratch, uint32_t size,
                                         ConfusionTransposeTiling& tiling);
void GetTransposeTilingInfo(const ge::Shape& shape, uint32_t scratch, uint32_t size, uint32_t type,
                            ConfusionTransposeTiling& tiling);
void GetConfusionTransposeTilingInfo(const ge::Shape& shape, uint32_t scratch, uint32_t size,
                                     uint32_t type, ConfusionTransposeTiling& tiling);

}  // namespace AscendC
