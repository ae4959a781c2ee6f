// Turns the libraries' own ways of giving a shape into those of a LibraryCall.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/library/call.h"
#include "vnpu/ascendc/library/parameters.h"
#include "vnpu/ascendc/library/tilings.h"

namespace vnpu::ascendc {

// The shape is the first that is set of `given`, the source's ShapeInfo and the tiling's.
LibraryCall ForSoftMax(LibraryCall call, const AscendC::SoftMaxShapeInfo& given,
                       const Shaped& source, const SoftMaxTiling& tiling, bool fractal,
                       AscendC::SoftmaxMode mode = AscendC::SoftmaxMode::SOFTMAX_NORMAL);

template <typename Tiling>
LibraryCall ForNorm(LibraryCall call, const Tiling& tiling) {
  return call.Shape(int64_t{tiling.bLength} * tiling.sLength,
                    tiling.originalHLength != 0 ? tiling.originalHLength : tiling.hLength,
                    tiling.hLength);
}

// One scale for each of `channels` columns.
LibraryCall ForChannels(LibraryCall call, int64_t channels, int64_t count);

LibraryCall ForDequant(LibraryCall call, const AnyTensor& dst, AscendC::DequantParams shape,
                       AscendC::DeQuantMode mode);

// The shape of the scales is the first that is set of `given` and the two tensors' ShapeInfo.
// Failing that, it follows from their number.
LibraryCall ForAntiQuant(LibraryCall call, int64_t count, int64_t k, bool transposed,
                         int64_t scales, const AscendC::AntiQuantShapeInfo& given,
                         const Shaped& scale, const Shaped& offset);

// A scale of 64 bits is a float, and then bits that the library does not use.
inline AnyTensor DequantScales(const AnyTensor& scales) {
  return scales.operand.type == DataType::kUint64 ? scales.As(DataType::kFloat) : scales;
}

LibraryCall ForBroadcast(LibraryCall call, const AnyTensor& src, int rank, int axis,
                         const uint32_t* dst_shape, const uint32_t* src_shape);

void PostSelect(const AnyTensor& dst, const AnyTensor& src, uint64_t scalar_bits, bool scalar_first,
                const AnyTensor& mask, const AnyTensor& scratch,
                const AscendC::SelectWithBytesMaskShapeInfo& shape, Line line);

LibraryCall ForDropOut(LibraryCall call, const AscendC::DropOutShapeInfo& shape, uint32_t mode);

// One pass over all rows.
constexpr SoftMaxTiling SoftMaxTilingOf(uint32_t rows, uint32_t columns, uint32_t result_bytes) {
  const uint32_t block = result_bytes != 0 ? 32 / result_bytes : 0;
  return {rows,           columns, rows * columns, rows,         block, rows * block, rows, columns,
          rows * columns, rows,    block,          rows * block, 1};
}

}  // namespace vnpu::ascendc
