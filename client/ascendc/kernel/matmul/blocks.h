// Moves one base block of A or B: from GM into L1, and from there into L0A or L0B.
#pragma once

#include <algorithm>
#include <cstdint>

#include "client/ascendc/kernel/matmul/work.h"
#include "vnpu/ascendc/runtime.h"

namespace vnpu::ascendc::matmul {

// Part of a matrix as it is stored, so after any transposition.
struct Block {
  int64_t row = 0;
  int64_t column = 0;
  int64_t rows = 0;
  int64_t columns = 0;
};

// A block in L1, in NZ layout.
struct Fractals {
  Operand data;
  int64_t stride = 0;  // Rows from column to column.
};

// The side of the squares in which a type is transposed.
constexpr int64_t SquareSide(DataType type) {
  return std::max<int64_t>(kFractalRows, FractalWidth(type));
}

// Uses `buffer`, unless the matrix is in L1 already.
Fractals Fetch(const Matrix& matrix, const Block& block, const Operand& buffer, Line line);
// Copies any number of elements from GM to L1. Zeros follow, up to `padded` elements.
void FetchRow(const Operand& to, const Operand& from, int64_t elements, int64_t padded, Line line);
// The indices of a block of a sparse B.
void FetchIndices(const Operand& to, const Product& product, const Block& block, Line line);

// Lays a block out in `to`, at the start of L0A or L0B. `padded` is the Mmad's m or n, and its k.
struct Padded {
  int64_t outer;
  int64_t depth;
};
void Load(Memory to, const Fractals& from, const Block& block, bool along_k, Padded padded,
          Line line);

}  // namespace vnpu::ascendc::matmul
