// The inner loop of Mmad.
#pragma once

#include <cstdint>

namespace vnpu::compute {

// Multiplies `rows` rows of `a`, a multiple of 4, with a panel `b` of `depth` rows of 16 elements,
// into `rows` rows of 16 `sums`. Each sum adds its products in order from 0, and rounds each
// product and each sum, so that every processor gives the same bits.
void MultiplyPanel(const float* a, int64_t a_stride, int64_t rows, const float* b, int64_t depth,
                   float* sums);
void MultiplyPanel(const int32_t* a, int64_t a_stride, int64_t rows, const int32_t* b,
                   int64_t depth, int32_t* sums);

}  // namespace vnpu::compute
