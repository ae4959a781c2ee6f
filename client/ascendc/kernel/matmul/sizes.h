// Arithmetic on the sizes of matrices.
#pragma once

#include <cstdint>

#include "common/isa/cube_arguments.h"
#include "vnpu/detail/instruction.h"

namespace vnpu::ascendc::matmul {

constexpr int64_t kBlock = 32;    // Bytes.
constexpr int64_t kSumBytes = 4;  // Of an element of L0C.

constexpr int64_t CeilDiv(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
constexpr int64_t RoundUp(int64_t value, int64_t unit) { return CeilDiv(value, unit) * unit; }
constexpr int64_t WholeFractals(int64_t rows) { return RoundUp(rows, kFractalRows); }

constexpr int64_t BytesFor(DataType type, int64_t elements) {
  return type == DataType::kInt4 ? CeilDiv(elements, 2) : elements * SizeOf(type);
}

// Elements in one row of a fractal: the manual's C0.
constexpr int64_t FractalWidth(DataType type) { return 2 * kBlock / BytesFor(type, 2); }

constexpr Operand Skip(Operand operand, int64_t elements) {
  operand.offset += BytesFor(operand.type, elements);
  return operand;
}

constexpr bool IsGiven(const Operand& operand) { return operand.memory != Memory::kNone; }

}  // namespace vnpu::ascendc::matmul
