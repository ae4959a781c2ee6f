// The shape that a kernel may attach to a tensor, for the libraries to read.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/runtime.h"

namespace AscendC {

// Kernels lower this with K_MAX_SHAPE_DIM to save stack. Here it is the same in every source.
constexpr int32_t K_MAX_DIM = 8;

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

struct ShapeInfo {
  ShapeInfo() = default;
  ShapeInfo(uint8_t dimensions, const uint32_t* sizes, uint8_t original_dimensions,
            const uint32_t* original_sizes, DataFormat format, vnpu::ascendc::Line line = {});
  ShapeInfo(uint8_t dimensions, const uint32_t* sizes, DataFormat format = DataFormat::ND,
            vnpu::ascendc::Line line = {})
      : ShapeInfo(dimensions, sizes, dimensions, sizes, format, line) {}

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  DataFormat dataFormat = DataFormat::ND;
  uint32_t shape[K_MAX_DIM] = {};
  uint32_t originalShape[K_MAX_DIM] = {};
};

// The number of elements.
int GetShapeSize(const ShapeInfo& info);

}  // namespace AscendC

namespace vnpu::ascendc {

// What LocalTensor and GlobalTensor have in common.
class Shaped {
 public:
  void SetShapeInfo(const AscendC::ShapeInfo& info) { shape_info_ = info; }
  AscendC::ShapeInfo GetShapeInfo() const { return shape_info_; }

 private:
  AscendC::ShapeInfo shape_info_;
};

}  // namespace vnpu::ascendc
