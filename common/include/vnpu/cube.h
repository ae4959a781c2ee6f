// The arguments of the cube's three instructions. docs/cube.md has the layouts of their matrices.
// `Fields` gives each one's name and largest value to vnpu's own code; it is no stable interface.
#pragma once

#include <cstdint>

#include "vnpu/types.h"

namespace vnpu {

// How an Mmad or a Fixpipe uses the flag that each 512 bytes of L0C have. Numbered as in Ascend C.
enum class UnitFlag : uint8_t {
  kOff = 0,
  kWait = 2,         // An Mmad waits until the flags are down, and a Fixpipe until they are up.
  kWaitAndFlip = 3,  // It then flips them.
};

// Moves fractals: matrices of 16 rows of 32 bytes. With `transpose` it moves squares instead, each
// of one fractal for 16-bit types, two for 8 and 32 bits, and four for 4 bits.
struct LoadDataArguments {
  int64_t count = 0;            // Of fractals, or squares.
  int64_t source_stride = 1;    // Likewise, from the start of one to the start of the next.
  int64_t destination_gap = 0;  // Fractals between the first fractals of one and of the next.
  int64_t fractal_gap = 0;      // Fractals between those of one square, in the destination.
  bool transpose = false;
  bool descending = false;  // The source stride is subtracted.

  template <typename Field>
  constexpr void Fields(Field&& field) {
    field("count", count, 255);
    field("source_stride", source_stride, 65535);
    field("destination_gap", destination_gap, 65535);
    field("fractal_gap", fractal_gap, 65535);
    field("transpose", transpose, 1);
    field("descending", descending, 1);
  }
};

// How float inputs are rounded to HF32 before they are multiplied.
enum class Hf32 : uint8_t { kOff, kTiesToEven, kTiesToZero };

// C = A x B, plus C or a row of bias, where A is m by k and B is k by n.
struct MmadArguments {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  bool accumulate = false;  // Adds to C. A bias takes its place.
  UnitFlag unit_flag = UnitFlag::kOff;
  bool align_k = false;  // The rows of a float A are padded to 16 elements, not to 8.
  Hf32 hf32 = Hf32::kOff;
  bool sparse = false;  // B holds two of each four elements, as LoadDataWithSparse left it.

  template <typename Field>
  constexpr void Fields(Field&& field) {
    field("m", m, 4095);
    field("n", n, 4095);
    field("k", k, 4095);
    field("accumulate", accumulate, 1);
    field("unit_flag", unit_flag, 3);
    field("align_k", align_k, 1);
    field("hf32", hf32, 2);
    field("sparse", sparse, 1);
  }
};

// A quantisation parameter, whose low 32 bits are a float.
inline constexpr uint64_t kScaleOfOne = 0x3f800000;

// Moves m rows of n results out of L0C, and converts them to the destination's type.
struct FixpipeArguments {
  int64_t m = 0;
  int64_t n = 0;
  int64_t source_stride = 0;       // Rows from one column of fractals to the next.
  int64_t destination_stride = 0;  // Elements from row to row; with `nz`, 32-byte blocks from
                                   // column to column.
  bool nz = false;                 // The destination keeps the layout in fractals.
  bool relu = false;
  bool channel_split = false;  // A float destination has columns of 8 elements, not of 16.
  UnitFlag unit_flag = UnitFlag::kOff;
  Atomic atomic = Atomic::kNone;

  template <typename Field>
  constexpr void Fields(Field&& field) {
    field("m", m, 65535);
    field("n", n, 4095);
    field("source_stride", source_stride, 65535);
    field("destination_stride", destination_stride, 4294967295);
    field("nz", nz, 1);
    field("relu", relu, 1);
    field("channel_split", channel_split, 1);
    field("unit_flag", unit_flag, 3);
    field("atomic", atomic, 3);
  }
};

}  // namespace vnpu
