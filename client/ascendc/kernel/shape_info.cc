#include "vnpu/ascendc/shape_info.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "client/ascendc/kernel/kernel_core.h"

namespace AscendC {

ShapeInfo::ShapeInfo(uint8_t dimensions, const uint32_t* sizes, uint8_t original_dimensions,
                     const uint32_t* original_sizes, DataFormat format, vnpu::ascendc::Line line)
    : shapeDim(dimensions), originalShapeDim(original_dimensions), dataFormat(format) {
  if (const int most = std::max(dimensions, original_dimensions); most > K_MAX_DIM) {
    vnpu::ascendc::Fault(
        vnpu::FindingKind::kBadArgument,
        fmt::format("a ShapeInfo has at most {} dimensions, not {}", K_MAX_DIM, most), line);
  }
  std::copy_n(sizes, dimensions, shape);
  std::copy_n(original_sizes, original_dimensions, originalShape);
}

int GetShapeSize(const ShapeInfo& info) {
  const int dimensions = std::min<int>(info.shapeDim, K_MAX_DIM);
  return static_cast<int>(std::reduce(info.shape, info.shape + dimensions, 1U, std::multiplies()));
}

}  // namespace AscendC
