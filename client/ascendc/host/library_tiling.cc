#include <algorithm>

#include "common/isa/library/functions.h"
#include "vnpu/ascendc/library/host_tiling.h"
#include "vnpu/ascendc/library/shapes.h"

namespace vnpu::ascendc {

ScratchRange ScratchSizes(Library function, const ge::Shape& shape, uint32_t element_bytes) {
  const library::ScratchRule rule = library::FindFunction(function)->scratch;
  if (rule == library::ScratchRule::kNone) return {0, 0};
  // A norm's fourth size only repeats its third.
  const bool repeats_last = rule == library::ScratchRule::kRow && shape.GetDimNum() == 4;
  const int64_t last = std::max<int64_t>(shape.GetDim(shape.GetDimNum() - 1), 1);
  const int64_t columns = repeats_last ? std::max<int64_t>(shape.GetDim(2), 1) : last;
  const int64_t rows = shape.GetShapeSize() / columns / (repeats_last ? last : 1);
  const auto [least, most] =
      library::ScratchFor(rule, rows, columns, static_cast<int>(element_bytes));
  // Never under a repeat, so that an answer also serves the shape once it is padded.
  constexpr int64_t kRepeatBytes = 256;
  return {static_cast<uint32_t>(std::max(most, kRepeatBytes)),
          static_cast<uint32_t>(std::max(least, kRepeatBytes))};
}

bool QueryScratch(Library function, const ge::Shape& shape, uint32_t element_bytes, uint32_t& most,
                  uint32_t& least) {
  const ScratchRange range = ScratchSizes(function, shape, element_bytes);
  most = range.most;
  least = range.least;
  return true;
}

void QueryFactors(Library function, uint32_t& copies, uint32_t& extra_bytes) {
  copies = library::FindFunction(function)->scratch == library::ScratchRule::kCopy ? 1 : 0;
  extra_bytes = ScratchSizes(function, {1}, sizeof(float)).most;
}

}  // namespace vnpu::ascendc

namespace AscendC {
namespace {

uint32_t Dim(const ge::Shape& shape, size_t index) {
  return static_cast<uint32_t>(shape.GetDim(index));
}

}  // namespace

void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t /*scratch*/,
                       SoftMaxTiling& tiling) {
  const uint32_t columns = Dim(shape, shape.GetDimNum() - 1);
  tiling = vnpu::ascendc::SoftMaxTilingOf(columns != 0 ? shape.GetShapeSize() / columns : 0,
                                          columns, size);
}

void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t scratch,
                          LogSoftMaxTiling& tiling) {
  SoftMaxTilingFunc(shape, size, scratch, tiling);
}

void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t scratch,
                           SoftMaxTiling& tiling, bool /*front*/) {
  SoftMaxTilingFunc(shape, size, scratch, tiling);
}

void SoftMaxFlashTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t scratch,
                            SoftMaxTiling& tiling, bool /*update*/) {
  SoftMaxTilingFunc(shape, size, scratch, tiling);
}

void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t /*size*/, uint32_t result_size,
                              uint32_t scratch, SoftMaxTiling& tiling, bool /*update*/,
                              bool /*basic_block*/, bool /*packed*/) {
  SoftMaxTilingFunc(shape, result_size, scratch, tiling);
}

void SoftMaxFlashV3TilingFunc(const ge::Shape& shape, uint32_t /*size*/, uint32_t result_size,
                              uint32_t scratch, SoftMaxTiling& tiling, bool /*update*/,
                              bool /*basic_block*/) {
  SoftMaxTilingFunc(shape, result_size, scratch, tiling);
}

bool IsBasicBlockInSoftMax(const SoftMaxTiling& tiling, uint32_t size) {
  return tiling.splitM % 8 == 0 && tiling.splitK % 64 == 0 && tiling.splitK * size >= 256 &&
         tiling.splitK < 2048;
}

void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t /*scratch*/, uint32_t /*size*/,
                              bool /*reuse*/, LayerNormTiling& tiling) {
  // A fourth size is that of the third without its padding.
  tiling = {Dim(shape, 0), Dim(shape, 1), Dim(shape, 2), Dim(shape, shape.GetDimNum() > 3 ? 3 : 2)};
}

void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t /*scratch*/, uint32_t /*size*/,
                              bool /*reuse*/, bool /*rstd*/, LayerNormSeparateTiling& tiling) {
  tiling = {Dim(shape, 0), Dim(shape, 1)};
}

void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, uint32_t scratch, uint32_t size,
                                  bool reuse, LayerNormGradTiling& tiling) {
  GetLayerNormNDTilingInfo(shape, scratch, size, reuse, tiling);
}

void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, uint32_t scratch, uint32_t size,
                                      bool reuse, LayerNormGradBetaTiling& tiling) {
  GetLayerNormNDTilingInfo(shape, scratch, size, reuse, tiling);
}

bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t scratch,
                           uint32_t size, bool /*reuse*/, bool /*basic_block*/,
                           DeepNormTiling& tiling) {
  tiling = {{Dim(shape, 0), Dim(shape, 1), Dim(shape, 2), Dim(original, 2)}};
  return scratch >= vnpu::ascendc::ScratchSizes(vnpu::Library::kDeepNorm, shape, size).least;
}

bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t scratch,
                          uint32_t size, RmsNormTiling& tiling, bool /*basic_block*/) {
  const uint32_t rows = Dim(shape, 0) * Dim(shape, 1);
  const uint32_t count = rows * Dim(shape, 2);
  tiling = {Dim(shape, 0),
            Dim(shape, 1),
            Dim(shape, 2),
            Dim(original, 2),
            1 / static_cast<float>(Dim(original, 2)),
            count,
            rows,
            (rows + 7) / 8 * 8,
            1,
            count};
  return scratch >= vnpu::ascendc::ScratchSizes(vnpu::Library::kRmsNorm, shape, size).least;
}

bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t scratch,
                              uint32_t size, bool /*reuse*/, BatchNormTiling& tiling,
                              bool /*basic_block*/) {
  tiling = {Dim(original, 0), Dim(shape, 1) * Dim(shape, 2)};
  return scratch >= vnpu::ascendc::ScratchSizes(vnpu::Library::kBatchNorm, shape, size).least;
}

void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t /*scratch*/, uint32_t /*size*/,
                              bool /*reuse*/, uint32_t groups, GroupNormTiling& tiling) {
  tiling = {Dim(shape, 0), Dim(shape, 1), Dim(shape, 2) * Dim(shape, 3), groups};
}

bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& /*platform*/, int32_t inner,
                    int32_t outer, int32_t k, uint32_t size, bool /*has_indices*/,
                    TopKMode /*mode*/, bool /*largest*/, TopkTiling& tiling) {
  tiling = {vnpu::ascendc::ScratchSizes(vnpu::Library::kTopK, {outer, inner}, size).least};
  return inner % 32 == 0 && k >= 1 && k <= inner;
}

void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, uint32_t /*scratch*/,
                   uint32_t /*size*/, PadTiling& tiling) {
  tiling = {Dim(shape, 0), Dim(shape, 1), Dim(original, 1)};
}

void UnPadTilingFunc(const ge::Shape& shape, uint32_t /*scratch*/, uint32_t /*size*/,
                     UnPadTiling& tiling) {
  tiling = {Dim(shape, 0), Dim(shape, 1)};
}

void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& shape, uint32_t /*scratch*/,
                                         uint32_t /*size*/, ConfusionTransposeTiling& tiling) {
  tiling = {Dim(shape, 0), Dim(shape, 1), Dim(shape, 2), Dim(shape, 3)};
}

void GetTransposeTilingInfo(const ge::Shape& shape, uint32_t scratch, uint32_t size,
                            uint32_t /*type*/, ConfusionTransposeTiling& tiling) {
  GetConfusionTransposeOnlyTilingInfo(shape, scratch, size, tiling);
}

void GetConfusionTransposeTilingInfo(const ge::Shape& shape, uint32_t scratch, uint32_t size,
                                     uint32_t /*type*/, ConfusionTransposeTiling& tiling) {
  GetConfusionTransposeOnlyTilingInfo(shape, scratch, size, tiling);
}

}  // namespace AscendC
