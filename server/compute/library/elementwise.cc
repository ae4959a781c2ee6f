// The activations and the maths functions.
#include <cmath>
#include <numbers>

#include "server/compute/library/call.h"
#include "server/compute/transcendental.h"

namespace vnpu::compute::library {
namespace {

template <typename Function>
void Map(Call& call, Function function) {
  const auto [dst, src] = call.Tensors<2>();
  for (int64_t i = 0; i < dst.size(); ++i) dst[i] = function(src[i]);
}

template <typename Function>
void MapPairs(Call& call, Function function) {
  const auto [dst, first, second] = call.Tensors<3>();
  const double scalar = call.scalars[0];
  for (int64_t i = 0; i < dst.size(); ++i) {
    dst[i] = function(first.Or(scalar, i), second.Or(scalar, i));
  }
}

double Logistic(double x) { return 1 / (1.0 + compute::Exp(static_cast<float>(-x))); }

// The approximation by tanh.
double GeluOf(double x) {
  constexpr double kScale = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x * Logistic(kScale * (x + 0.044715 * x * x * x));
}

double DigammaOf(double x) {
  if (x == 0) return std::copysign(HUGE_VAL, -x);
  double sum = 0;
  if (x < 0) {
    const double fraction = x - std::floor(x);
    if (!(fraction > 0)) return NAN;
    sum = -std::numbers::pi / std::tan(std::numbers::pi * fraction);
    x = 1 - x;
  }
  // The asymptotic series is accurate enough from here on.
  while (x < 10) sum -= 1 / x++;
  return sum + std::log(x) - 0.5 / x -
         Polynomial(1 / (x * x), 0, 1.0 / 12, -1.0 / 120, 1.0 / 252, -1.0 / 240, 1.0 / 132);
}

// Wraps like repeated multiplication of int32s.
double IntegerPower(double base, double exponent) {
  if (!(std::abs(base) <= 0x1p31 && std::abs(exponent) <= 0x1p31)) return 0;
  if (exponent < 0) return std::abs(base) == 1 ? std::pow(base, exponent) : 0;
  uint32_t power = 1;
  auto square = static_cast<uint32_t>(static_cast<int64_t>(base));
  for (auto bits = static_cast<uint32_t>(exponent); bits != 0; bits >>= 1, square *= square) {
    if ((bits & 1) != 0) power *= square;
  }
  return static_cast<int32_t>(power);
}

}  // namespace

void Sigmoid(Call& call) {
  Map(call, [](double x) { return Logistic(x); });
}
void Silu(Call& call) {
  Map(call, [](double x) { return x * Logistic(x); });
}
void Swish(Call& call) {
  Map(call, [beta = call.scalars[0]](double x) { return x * Logistic(beta * x); });
}
void Gelu(Call& call) {
  Map(call, [](double x) { return GeluOf(x); });
}
void FasterGelu(Call& call) {
  Map(call, [](double x) { return x * Logistic(1.702 * x); });
}

// Takes erf to be a parabola up to where that reaches 1.
void FasterGeluV2(Call& call) {
  Map(call, [](double x) {
    const double to_top = std::fmin(std::abs(x) / std::numbers::sqrt2 - 1.769, 0);
    return x * (0.5 + std::copysign(0.5 - 0.1444 * to_top * to_top, x));
  });
}

void GeGLU(Call& call) {
  MapPairs(call, [](double x, double gate) { return x * GeluOf(gate); });
}
void ReGlu(Call& call) {
  MapPairs(call, [](double x, double gate) { return x * (gate < 0 ? 0 : gate); });
}
void SwiGLU(Call& call) {
  MapPairs(call, [beta = call.scalars[0]](double x, double gate) {
    return x * gate * Logistic(beta * gate);
  });
}

void Acos(Call& call) {
  Map(call, [](double x) { return std::acos(x); });
}
void Acosh(Call& call) {
  Map(call, [](double x) { return std::acosh(x); });
}
void Asin(Call& call) {
  Map(call, [](double x) { return std::asin(x); });
}
void Asinh(Call& call) {
  Map(call, [](double x) { return std::asinh(x); });
}
void Atan(Call& call) {
  Map(call, [](double x) { return std::atan(x); });
}
void Atanh(Call& call) {
  Map(call, [](double x) { return std::atanh(x); });
}
void Ceil(Call& call) {
  Map(call, [](double x) { return std::ceil(x); });
}
void Cos(Call& call) {
  Map(call, [](double x) { return std::cos(x); });
}
void Cosh(Call& call) {
  Map(call, [](double x) { return std::cosh(x); });
}
void Erf(Call& call) {
  Map(call, [](double x) { return std::erf(x); });
}
void Erfc(Call& call) {
  Map(call, [](double x) { return std::erfc(x); });
}
void Floor(Call& call) {
  Map(call, [](double x) { return std::floor(x); });
}
void Log(Call& call) {
  Map(call, [](double x) { return std::log(x); });
}
void Log2(Call& call) {
  Map(call, [](double x) { return std::log2(x); });
}
void Log10(Call& call) {
  Map(call, [](double x) { return std::log10(x); });
}
void Round(Call& call) {
  Map(call, [](double x) { return std::round(x); });
}
void Sin(Call& call) {
  Map(call, [](double x) { return std::sin(x); });
}
void Sinh(Call& call) {
  Map(call, [](double x) { return std::sinh(x); });
}
void Tan(Call& call) {
  Map(call, [](double x) { return std::tan(x); });
}
void Tanh(Call& call) {
  Map(call, [](double x) { return std::tanh(x); });
}
void Trunc(Call& call) {
  Map(call, [](double x) { return std::trunc(x); });
}

void Digamma(Call& call) { Map(call, DigammaOf); }
void Frac(Call& call) {
  Map(call, [](double x) { return x - std::trunc(x); });
}
void Sign(Call& call) {
  Map(call, [](double x) { return x > 0 ? 1.0 : x < 0 ? -1.0 : 0.0; });
}
void ClampMax(Call& call) {
  Map(call, [top = call.scalars[0]](double x) { return x > top ? top : x; });
}
void ClampMin(Call& call) {
  Map(call, [bottom = call.scalars[0]](double x) { return x < bottom ? bottom : x; });
}

void Lgamma(Call& call) {
  int sign = 0;  // std::lgamma would write it to a global.
  Map(call, [&](double x) { return lgamma_r(x, &sign); });
}

// sizes: how many terms of the Taylor series give the exponential of the fraction; 0 for all.
void Exp(Call& call) {
  const int terms = static_cast<uint8_t>(call.sizes[0]);
  Map(call, [&](double x) {
    if (terms == 0 || !std::isfinite(x)) return std::exp(x);
    double series = 1;
    for (int n = terms; n > 0; --n) series = 1 + series * (x - std::floor(x)) / n;
    return std::exp(std::floor(x)) * series;
  });
}

void Axpy(Call& call) {
  const auto [dst, src] = call.Tensors<2>();
  for (int64_t i = 0; i < dst.size(); ++i) dst[i] += src[i] * call.scalars[0];
}

void Fmod(Call& call) {
  MapPairs(call, [](double x, double y) { return std::fmod(x, y); });
}

void Power(Call& call) {
  if (call.matrices[0].type == DataType::kInt32) return MapPairs(call, IntegerPower);
  MapPairs(call, [](double x, double y) { return std::pow(x, y); });
}

void Xor(Call& call) {
  MapPairs(call, [](double x, double y) { return static_cast<double>(WholeOf(x) ^ WholeOf(y)); });
}

}  // namespace vnpu::compute::library
