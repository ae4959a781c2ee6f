#include "vnpu/ascendc/library/shapes.h"

#include <algorithm>

namespace vnpu::ascendc {

using AscendC::ShapeInfo;
using enum LibraryOption;

LibraryCall ForSoftMax(LibraryCall call, const AscendC::SoftMaxShapeInfo& given,
                       const Shaped& source, const SoftMaxTiling& tiling, bool fractal,
                       AscendC::SoftmaxMode mode) {
  call.Option(kFractal, fractal).Option(kPacked, mode != AscendC::SoftmaxMode::SOFTMAX_NORMAL);
  if (given.srcK != 0) {
    return call.Shape(given.srcM, given.oriSrcK != 0 ? given.oriSrcK : given.srcK, given.srcK);
  }
  const ShapeInfo info = source.GetShapeInfo();
  if (info.shapeDim == 0 || info.shape[info.shapeDim - 1] == 0)
    return call.Shape(tiling.srcM, tiling.srcK);
  const uint32_t pitch = info.shape[info.shapeDim - 1];
  const uint32_t columns =
      info.originalShapeDim > 0 ? info.originalShape[info.originalShapeDim - 1] : pitch;
  return call.Shape(AscendC::GetShapeSize(info) / pitch, columns, pitch);
}

LibraryCall ForChannels(LibraryCall call, int64_t channels, int64_t count) {
  call.Require(channels > 0 && count % channels == 0, "calCount must be a multiple of scaleCount");
  return call.Shape(count / std::max<int64_t>(channels, 1), channels).Sizes(1, channels);
}

LibraryCall ForDequant(LibraryCall call, const AnyTensor& dst, AscendC::DequantParams shape,
                       AscendC::DeQuantMode mode) {
  const auto [rows, pitch, columns] = shape;
  const bool folds = mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && rows == 1 &&
                     columns > 0 && dst.Padded(columns) == columns && pitch % columns == 0;
  return folds ? call.Shape(pitch / columns, columns) : call.Shape(rows, columns, pitch);
}

LibraryCall ForAntiQuant(LibraryCall call, int64_t count, int64_t k, bool transposed,
                         int64_t scales, const AscendC::AntiQuantShapeInfo& given,
                         const Shaped& scale, const Shaped& offset) {
  call.Require(k > 0 && count >= k, "k must be from 1 to the size of src");
  const int64_t n = std::max<int64_t>(count / std::max<int64_t>(k, 1), 1);
  call.Shape(transposed ? n : k, transposed ? k : n);
  if (given.scaleHeight != 0) return call.Sizes(given.scaleHeight, given.scaleWidth);
  if (given.offsetHeight != 0) return call.Sizes(given.offsetHeight, given.offsetWidth);
  for (const ShapeInfo& info : {scale.GetShapeInfo(), offset.GetShapeInfo()}) {
    if (info.shapeDim == 2) return call.Sizes(info.shape[0], info.shape[1]);
  }
  const int64_t groups = std::max<int64_t>(scales / n, 1);
  return transposed ? call.Sizes(n, groups) : call.Sizes(groups, n);
}

LibraryCall ForBroadcast(LibraryCall call, const AnyTensor& src, int rank, int axis,
                         const uint32_t* dst_shape, const uint32_t* src_shape) {
  if (rank == 1) return call.WithoutScratchIf(true).Count(dst_shape[0]).Sizes(1, src_shape[0]);
  const bool repeats_row = axis == 0 && src_shape[0] != dst_shape[0] && src_shape[1] > 1;
  return call
      .Require(!repeats_row || src.Padded(src_shape[1]) == src_shape[1],
               "along axis 0, a row must be a multiple of 32 bytes")
      .WithoutScratchIf(axis == 0)
      .Shape(dst_shape[0], dst_shape[1])
      .Sizes(src_shape[0], src_shape[1]);
}

void PostSelect(const AnyTensor& dst, const AnyTensor& src, uint64_t scalar_bits, bool scalar_first,
                const AnyTensor& mask, const AnyTensor& scratch,
                const AscendC::SelectWithBytesMaskShapeInfo& shape, Line line) {
  LibraryCall(Library::kSelect, line, scratch)
      .Shape(shape.firstAxis, shape.srcLastAxis)
      .Sizes(shape.maskLastAxis)
      .Scalars(static_cast<double>(scalar_bits))
      .Option(kInverse, scalar_first)
      .Post({dst.Bits(), src.Bits(), mask});
}

LibraryCall ForDropOut(LibraryCall call, const AscendC::DropOutShapeInfo& shape, uint32_t mode) {
  using namespace AscendC;
  call.Require(mode <= DROPOUT_MODE_BIT_MISALIGN, "dropOutMode must be from 0 to 4");
  call.Option(kBitMask,
              mode == 0 ? shape.maskLastAxis < shape.srcLastAxis : mode >= DROPOUT_MODE_BIT_ALIGN);
  // In these, the mask has no gaps between its rows.
  if (mode == DROPOUT_MODE_BYTE_ALIGN || mode == DROPOUT_MODE_BIT_ALIGN) {
    const int64_t count = int64_t{shape.firstAxis} * shape.srcLastAxis;
    return call.Count(count).Sizes(count);
  }
  return call.Shape(shape.firstAxis, shape.srcLastAxis).Sizes(shape.maskLastAxis);
}

}  // namespace vnpu::ascendc
