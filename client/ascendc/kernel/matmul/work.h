// What a cube core is asked to do. All of it is plain data, which can be sent to another process.
#pragma once

#include <cstdint>
#include <variant>

#include "client/ascendc/kernel/matmul/sizes.h"
#include "vnpu/ascendc/matmul/types.h"
#include "vnpu/cube.h"

namespace vnpu::ascendc::matmul {

// A or B, in GM or L1. One that is in no memory repeats `scalar`.
struct Matrix {
  Operand data;
  uintptr_t address = 0;  // For a callback.
  int64_t stride = 0;     // Elements from row to row; with `nz`, rows from column to column.
  uint64_t scalar = 0;
  bool nz = false;
  bool along_k = false;  // Its rows run along k: a plain A, or a transposed B.
};

struct Extent {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
};

// Part of a product: where it starts, and how large it is.
struct Tile {
  Extent start;
  Extent size;
};

// One core's C = A x B + bias.
struct Product {
  int64_t TilesAlongK() const { return partial_output ? CeilDiv(size.k, base.k) : 1; }
  int64_t CountTiles() const {
    return CeilDiv(size.m, base.m) * CeilDiv(size.n, base.n) * TilesAlongK();
  }
  // In the order of Iterate.
  Tile TileAt(int64_t number) const;
  // False on the far side of a triangle's diagonal.
  bool Computes(const Tile& tile) const;

  Matrix a, b;
  Operand bias;
  Operand scales;
  Operand indices;  // Of a sparse B.
  int64_t index_rows = 0;
  uint64_t scale = 0;
  Extent size;
  Extent base;
  uint64_t user_info = 0;
  uint64_t user_data = 0;
  Hf32 hf32 = Hf32::kOff;
  Triangle triangle = Triangle::kAll;
  bool n_first = false;
  bool partial_output = false;  // Each base block along k is a tile of its own.
};

// Where C goes, in GM or L1.
struct Target {
  enum class Form : uint8_t { kRows, kPaddedRows, kFractals, kSplitFractals };

  bool nz() const { return form == Form::kFractals || form == Form::kSplitFractals; }
  // Rows are padded to a multiple of this; with nz(), it is the width of a column.
  int64_t Unit() const;
  // The stride of a matrix that stands alone, and how many elements it takes.
  int64_t StrideOf(const Extent& size) const;
  int64_t ElementsOf(const Extent& size) const;
  int64_t OffsetOf(const Extent& start) const;
  Target Skipped(int64_t elements) const;

  Operand data;
  uintptr_t address = 0;  // For a callback.
  int64_t stride = 0;     // As a Matrix's.
  Form form = Form::kRows;
  bool sequential = false;  // Each tile stands alone, and follows the one before.
  Atomic atomic = Atomic::kNone;
};

// Leaves a tile in L0C: in `sums`, or else in the library's own part.
struct Multiply {
  Product product;
  Tile tile;
  Operand sums;
  bool accumulate = false;
};

// Moves out what Multiply left.
struct Store {
  Product product;
  Tile tile;
  Target target;
};

struct MultiplyAll {
  Product product;
  Target target;
};

// An Instruction is a copy into L1. Nothing stands for a call that only keeps two cores in step.
using Work = std::variant<std::monostate, Multiply, Store, MultiplyAll, Instruction>;

}  // namespace vnpu::ascendc::matmul
