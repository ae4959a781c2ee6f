// The inner loops of Mmad.
#pragma once

#include <cstddef>
#include <cstdint>

#include "server/compute/simd.h"

namespace vnpu::compute {

// C += A x B, with elements of A and B that are as wide as C's.
template <typename T>
struct PackedProduct {
  const T* a;           // In fractals of 16 rows of `width`, side by side in bands.
  int width;            // 8 or 16 floats, or 32 or 64 integers.
  int64_t band_stride;  // In elements, as is the next.
  const T* b;           // In panels of 16 columns, each row-major.
  int64_t panel_stride;
  std::byte* c;  // In such panels too, which lie end to end and have whole fractals.
  int64_t m;
  int64_t n;
  int64_t k;
};

// Each sum adds its products in order from 0, with one rounding for each, and is then added to C.
// An integer result saturates. What the fractals hold past m, n and k plays no part.
void Multiply(const PackedProduct<float>& product, InstructionSet set = WidestInstructionSet());
void Multiply(const PackedProduct<int32_t>& product, InstructionSet set = WidestInstructionSet());

}  // namespace vnpu::compute
