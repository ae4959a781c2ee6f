// What a call of a vector library says besides its tensors. C++17, because kernels include it.
#pragma once

#include <cstdint>

namespace vnpu {

enum class Library : uint8_t {
#define VNPU_LIBRARY(number, Name, ...) k##Name = (number),
#include "vnpu/detail/library.def"
};

// Bits of LibraryParameters::options. Their numbers are on the wire.
enum class LibraryOption : uint8_t {
  kFirstAxis,   // Works down the columns.
  kFractal,     // NZ, or for TransData FRACTAL_Z_3D.
  kPacked,      // The results of a row are not padded to a block.
  kReciprocal,  // LayerNorm gives 1 / deviation in place of the variance.
  kInverse,     // TopK takes the smallest, Select swaps its sources, TransData goes to NCDHW.
  kBitMask,     // A bit for each element, and not a byte.
  kWideScales,  // Each scale is the low half of 64 bits.
};

struct LibraryParameters {
  // Of the main tensor, in elements.
  int64_t rows = 1;
  int64_t columns = 0;
  int64_t pitch = 0;  // From one row's start to the next.
  // The function's signature says what these mean.
  int64_t sizes[4] = {};
  double scalars[2] = {};
  uint32_t options = 0;

  constexpr bool Has(LibraryOption option) const {
    return (options >> static_cast<int>(option) & 1) != 0;
  }
};

}  // namespace vnpu
