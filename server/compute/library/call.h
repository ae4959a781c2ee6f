// What the formula of a library function works on: its tensors, as matrices of doubles.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "common/isa/library/arguments.h"

namespace vnpu::compute::library {

// An output starts as zeros. An absent tensor is zeros too, and what is written to it is dropped.
struct Matrix {
  double* values = nullptr;
  int64_t rows = 0;
  int64_t columns = 0;
  DataType type = DataType::kUint8;
  bool present = false;

  int64_t size() const { return rows * columns; }
  double& operator[](int64_t index) const { return values[index]; }
  double& operator()(int64_t row, int64_t column) const { return values[row * columns + column]; }
  std::span<double> Row(int64_t row) const {
    return {&(*this)(row, 0), static_cast<size_t>(columns)};
  }
  std::span<double> All() const { return {values, static_cast<size_t>(size())}; }
  // `otherwise` stands for all of an absent tensor.
  double Or(double otherwise, int64_t index) const { return present ? values[index] : otherwise; }
};

struct Call : LibraryParameters {
  std::array<Matrix, kMaxLibraryTensors> matrices;
  uint64_t result = 0;

  // The first of them, in the order of the signature.
  template <size_t kCount>
  std::array<Matrix, kCount> Tensors() const {
    std::array<Matrix, kCount> first;
    for (size_t i = 0; i < kCount; ++i) first[i] = matrices[i];
    return first;
  }
};

// An element of an integer tensor. A client may have given that tensor any type, hence the guard.
inline int64_t WholeOf(double value) {
  return value >= -0x1p32 && value <= 0x1p32 ? static_cast<int64_t>(value) : 0;
}

#define VNPU_LIBRARY(number, Name, ...) void Name(Call& call);
#include "vnpu/detail/library.def"

}  // namespace vnpu::compute::library
