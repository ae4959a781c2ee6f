// Sizes and elements of matrices in fractals. docs/cube.md draws the layouts.
#pragma once

#include <cstdint>

#include "common/isa/cube_arguments.h"
#include "server/compute/layout.h"

namespace vnpu::compute {

constexpr int64_t CeilDiv(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
constexpr int64_t RoundUp(int64_t value, int64_t unit) { return CeilDiv(value, unit) * unit; }

// The elements in one row of a fractal, which Ascend C calls C0.
constexpr int FractalWidth(DataType type) { return 8 * kBlockBytes / BitsOf(type); }

}  // namespace vnpu::compute
