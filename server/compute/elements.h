// Elements of any type as doubles and back, for the operations that have no kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "vnpu/detail/vector_op.h"
#include "vnpu/types.h"

namespace vnpu::compute {

// At most a repeat's. Exact, except that a 64-bit integer is rounded to odd, which keeps a later
// rounding correct.
void Widen(const std::byte* elements, DataType type, int count, double* values);
double Widen(uint64_t bits, DataType type);

// Uses `values` up: they are a whole repeat's. Finite values out of range saturate.
// A NaN becomes 0 in an integer type.
void Narrow(std::span<double> values, DataType type, Rounding rounding, std::byte* elements);

void RoundToIntegers(std::span<double> values, Rounding rounding);

}  // namespace vnpu::compute
