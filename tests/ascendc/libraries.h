// For the cases of the vector libraries, which compare each result with a reference in doubles.
#pragma once

#include <cmath>

#include "cases.h"
#include "tiling/tiling_api.h"

// Evenly spread over (-2, 2), in no order, and exact in every floating type.
inline double Noise(int i) { return ((i * 37 + 11) % 61 - 30) / 16.0; }

template <typename Term>
double SumOver(int count, Term term) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += term(i);
  return sum;
}

// Hands out tensors from a TPipe, so that the libraries find their scratch space after them.
class Rig {
 public:
  static constexpr int kUntouched = 77;

  Rig() { pipe_.InitBuffer(buffer_, 160 << 10); }

  template <typename T = float>
  LocalTensor<T> Make(int count) {
    const uint32_t address = used_;
    used_ += (count * sizeof(T) + 31) / 32 * 32;
    return Ub<T>(address, count);
  }
  template <typename T = float, typename Value>
  LocalTensor<T> Make(int count, Value value) {
    LocalTensor<T> tensor = Make<T>(count);
    using Plain = std::conditional_t<std::is_class_v<T>, float, T>;
    for (int i = 0; i < count; ++i) tensor.SetValue(i, static_cast<Plain>(value(i)));
    return tensor;
  }
  LocalTensor<uint8_t> Scratch() { return Make<uint8_t>(2048); }

 private:
  TPipe pipe_;
  TBuf<> buffer_;
  uint32_t used_ = 0;
};

// Prints the first element that is off, which fails the case.
template <typename T, typename Wanted>
void Expect(const LocalTensor<T>& tensor, int count, Wanted wanted, const char* what = "",
            int line = __builtin_LINE()) {
  const double tolerance = std::is_integral_v<T> ? 0 : sizeof(T) == 2 ? 1e-3 : 2e-6;
  for (int i = 0; i < count; ++i) {
    const double got = vnpu::ascendc::ValueOf(tensor.GetValue(i));
    const double right = wanted(i);
    const double slack = std::isfinite(right) ? tolerance * (std::abs(right) + 0.1) : 0;
    if (got == right || std::abs(got - right) <= slack || (std::isnan(got) && std::isnan(right)))
      continue;
    std::printf("line %d %s: element %d is %g, not %g\n", line, what, i, got, right);
    return;
  }
}

// The wanted value of element i.
#define OF_I(...) [&](int i) -> double { return __VA_ARGS__; }
