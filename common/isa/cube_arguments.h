// The arguments of the cube's instructions, beside the three of vnpu/cube.h.
#pragma once

#include <cstdint>

#include "vnpu/cube.h"

namespace vnpu {

// A fractal is the cube's unit of data: 16 rows of one 32-byte block each.
inline constexpr int kFractalRows = 16;
inline constexpr int kFractalBytes = 512;

// Results have 32 bits, and their fractals 16 by 16 of them.
inline constexpr int kResultRowBytes = kFractalRows * 4;
inline constexpr int kResultFractalBytes = kFractalRows * kResultRowBytes;

// The indices of a sparse B have two bits for each of its bytes.
inline constexpr int kBytesPerIndexByte = 4;

// LoadData transposes squares, whose side is a fractal's longer one.
constexpr int FractalsInSquare(DataType type) {
  if (type == DataType::kInt4) return 4;
  return SizeOf(type) == 2 ? 1 : 2;
}

// Cuts a row-major matrix into columns that are one block wide, and fills the last with zeros.
struct NdToNzArguments {
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t source_stride = 0;  // Elements from row to row.
  int64_t column_stride = 0;  // Blocks from column to column of the destination.
  int64_t row_stride = 1;     // Blocks from row to row there.

  template <typename Field>
  void Fields(Field&& field) {
    field("rows", rows, 16384);
    field("columns", columns, 65535);
    field("source_stride", source_stride, 65535);
    field("column_stride", column_stride, 16384);
    field("row_stride", row_stride, 16384);
  }
};

// Repeats `scalar`. Lengths count blocks in L1, and fractals in L0A and L0B.
struct FillArguments {
  int64_t pieces = 0;
  int64_t length = 0;
  int64_t gap = 0;

  template <typename Field>
  void Fields(Field&& field) {
    field("pieces", pieces, 32767);
    field("length", length, 32767);
    field("gap", gap, 32767);
  }
};

// Widens halves to floats on their way into the bias table.
struct LoadBiasArguments {
  int64_t count = 0;

  template <typename Field>
  void Fields(Field&& field) {
    field("count", count, (1 << 21) - 1);
  }
};

struct LoadSparseArguments {
  int64_t count = 0;  // Of fractals. Each has 128 bytes of indices in the third operand.

  template <typename Field>
  void Fields(Field&& field) {
    field("count", count, 255);
  }
};

// One of the two directions in which a filter slides over an image.
struct ImageAxis {
  int64_t size = 0;
  int64_t pad_before = 0;
  int64_t pad_after = 0;
  int64_t stride = 1;
  int64_t filter = 1;
  int64_t dilation = 1;
};

// img2col: a matrix with a row for each place of the filter, and a column for each element that it
// covers there. The instruction moves part of it; `scalar` is the padding.
struct LoadData3DArguments {
  ImageAxis height;
  ImageAxis width;
  int64_t channels = 0;
  int64_t first_row = 0;
  int64_t rows = 0;
  int64_t first_column = 0;
  int64_t columns = 0;
  bool transpose = false;
  // Several such parts, which count as one matrix.
  int64_t repeats = 1;
  int64_t repeat_stride = 0;  // In fractals.
  bool repeat_columns = false;
  int64_t boundary = 0;  // Unless 0, addresses in L1 wrap round at this byte.

  template <typename Field>
  void Fields(Field&& field) {
    field("height", height.size, 32767);
    field("width", width.size, 32767);
    field("pad_top", height.pad_before, 255);
    field("pad_bottom", height.pad_after, 255);
    field("pad_left", width.pad_before, 255);
    field("pad_right", width.pad_after, 255);
    field("stride_h", height.stride, 63);
    field("stride_w", width.stride, 63);
    field("filter_h", height.filter, 511);
    field("filter_w", width.filter, 511);
    field("dilation_h", height.dilation, 255);
    field("dilation_w", width.dilation, 255);
    field("channels", channels, 65535);
    field("first_row", first_row, 32767);
    field("rows", rows, 65535);
    field("first_column", first_column, 65535);
    field("columns", columns, 65535);
    field("transpose", transpose, 1);
    field("repeats", repeats, 255);
    field("repeat_stride", repeat_stride, 65535);
    field("repeat_columns", repeat_columns, 1);
    field("boundary", boundary, 1 << 20);
  }
};

}  // namespace vnpu
