// What the Matmul tests share. A program runs as `PROGRAM CASE` or `PROGRAM CASE broken`, and
// prints "right" if its result is that of a product in double precision. Comments mark findings as
// in cases.h.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "lib/matmul_intf.h"
#include "tiling/tiling_api.h"

using namespace AscendC;

template <typename T, CubeFormat kFormat = CubeFormat::ND, LayoutMode kLayout = LayoutMode::NONE>
using InGm = MatmulType<TPosition::GM, kFormat, T, true, kLayout>;

template <typename T>
GlobalTensor<T> Gm(uint8_t* address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<T*>(address));
  return tensor;
}

inline uint8_t* OnDevice(size_t bytes, const void* values = nullptr) {
  void* address = nullptr;
  aclrtMalloc(&address, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  if (values != nullptr) aclrtMemcpy(address, bytes, values, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  return static_cast<uint8_t*>(address);
}

// A row-major matrix on the host.
struct Matrix {
  // Small integers, so that every type holds them and every order of summing is exact.
  static Matrix Random(int rows, int columns) {
    static std::mt19937 random(1);
    return Of(rows, columns, [](int, int) { return static_cast<int>(random() % 7) - 3; });
  }
  static Matrix Of(int rows, int columns, const std::function<double(int, int)>& element) {
    Matrix matrix{rows, columns, {}};
    for (int i = 0; i < rows * columns; ++i)
      matrix.values.push_back(element(i / columns, i % columns));
    return matrix;
  }

  // Zero outside.
  double operator()(int row, int column) const {
    return row < rows && column < columns ? values[row * columns + column] : 0;
  }
  Matrix Transposed() const {
    return Of(columns, rows, [&](int row, int column) { return (*this)(column, row); });
  }
  Matrix Part(int top, int left, int height, int width) const {
    return Of(height, width,
              [&](int row, int column) { return (*this)(top + row, left + column); });
  }
  Matrix InFractals(int width) const {
    const int height = (rows + 15) / 16 * 16;
    return Of((columns + width - 1) / width * height, width, [&](int row, int column) {
      return (*this)(row % height, row / height * width + column);
    });
  }
  Matrix operator*(const Matrix& right) const {
    return Of(rows, right.columns, [&](int row, int column) {
      double sum = 0;
      for (int i = 0; i < columns; ++i) sum += (*this)(row, i) * right(i, column);
      return sum;
    });
  }
  // `right` may be a single row.
  Matrix operator+(const Matrix& right) const {
    return Of(rows, columns, [&](int row, int column) {
      return (*this)(row, column) + right(row % right.rows, column);
    });
  }

  template <typename T>
  uint8_t* As() const {
    if constexpr (std::is_same_v<T, int4b_t>) {
      std::vector<uint8_t> pairs(values.size() / 2);
      for (size_t i = 0; i < values.size(); ++i)
        pairs[i / 2] |= (static_cast<int>(values[i]) & 15) << i % 2 * 4;
      return OnDevice(pairs.size(), pairs.data());
    } else {
      std::vector<T> elements;
      for (const double value : values)
        elements.push_back(static_cast<T>(static_cast<float>(value)));
      return OnDevice(elements.size() * sizeof(T), elements.data());
    }
  }

  int rows;
  int columns;
  std::vector<double> values;
};

template <typename T>
bool Holds(const uint8_t* address, const Matrix& wanted) {
  std::vector<T> found(wanted.values.size());
  aclrtSynchronizeDevice();
  aclrtMemcpy(found.data(), found.size() * sizeof(T), address, found.size() * sizeof(T),
              ACL_MEMCPY_DEVICE_TO_HOST);
  for (size_t i = 0; i < found.size(); ++i) {
    const double value = static_cast<float>(found[i]);
    if (value == wanted.values[i] || (std::isnan(value) && std::isnan(wanted.values[i]))) continue;
    std::printf("element %zu is %g, not %g\n", i, value, wanted.values[i]);
    return false;
  }
  return true;
}

// Small base blocks, so that small matrices have several tiles, and a tail on each axis.
inline TCubeTiling Plan(int m, int n, int k, int base_m = 32, int base_n = 32, int base_k = 32) {
  matmul_tiling::MatmulApiTiling planner;
  planner.SetOrgShape(m, n, k);
  planner.EnableBias(true);
  TCubeTiling plan;
  planner.GetTiling(plan);
  plan.baseM = base_m;
  plan.baseN = base_n;
  plan.baseK = base_k;
  return plan;
}

inline std::map<std::string, bool (*)(bool broken)> cases;

#define CASE(name)                               \
  bool name(bool broken);                        \
  const auto name##_case = cases[#name] = &name; \
  bool name([[maybe_unused]] bool broken)

int main(int argc, char** argv) {
  if (cases.at(argv[1])(argc > 2)) std::printf("right\n");
}
