// SoftMax and its kin. Each reduces the first `columns` of a row, and writes all of it.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "server/compute/library/call.h"
#include "server/compute/simd.h"
#include "server/compute/transcendental.h"

namespace vnpu::compute::library {
namespace {

using Row = std::span<double>;

// Folds in several lanes, so that no step waits for the one before.
template <double (*kCombine)(double, double)>
void FoldInto(Row values, double* result) {
  constexpr size_t kLanes = 32;
  std::array<double, kLanes> lanes;
  lanes.fill(*result);
  size_t at = 0;
  for (; at + kLanes <= values.size(); at += kLanes) {
    for (size_t i = 0; i < kLanes; ++i) lanes[i] = kCombine(lanes[i], values[at + i]);
  }
  for (size_t i = 0; at + i < values.size(); ++i) lanes[i] = kCombine(lanes[i], values[at + i]);
  *result = std::accumulate(lanes.begin(), lanes.end(), *result, kCombine);
}

// A NaN is passed over here, and spreads through the sum.
double LargerOf(double a, double b) { return b > a ? b : a; }
double Plus(double a, double b) { return a + b; }

double MaxOf(Row values) {
  double max = -HUGE_VAL;
  Vectorised<FoldInto<LargerOf>>(values, &max);
  return max;
}
double SumOf(Row values) {
  double sum = 0;
  Vectorised<FoldInto<Plus>>(values, &sum);
  return sum;
}

void ExponentiateEach(Row to, Row from, double shift) {
  for (size_t i = 0; i < to.size(); ++i) to[i] = compute::Exp(static_cast<float>(from[i] - shift));
}
void Exponentiate(Row to, Row from, double shift) { Vectorised<ExponentiateEach>(to, from, shift); }

void MultiplyEach(Row values, double factor) {
  for (double& value : values) value *= factor;
}
void Divide(Row values, double divisor) { Vectorised<MultiplyEach>(values, 1 / divisor); }

double Dot(const Call& call, Row a, Row b) {
  return std::inner_product(a.begin(), a.begin() + call.columns, b.begin(), 0.0);
}

// Moves each eighth of a row by its mean's distance from the row's, times `weight`. Returns the
// row's mean. The manual sums the first 512 elements in runs of 64, and the rest in runs of 8.
double ShiftByMeans(Row row, double weight) {
  constexpr size_t kParts = 8;
  const size_t length = row.size() / kParts;
  std::array<double, kParts> means = {};
  for (size_t i = 0; i < row.size(); ++i) {
    means[i < 512 ? i / 64 : i / 8 % kParts] += row[i] / static_cast<double>(length);
  }
  const double mean = SumOf(means) / kParts;
  for (size_t i = 0; i < row.size(); ++i) row[i] -= (mean - means[i / length]) * weight;
  return mean;
}

// One step of a softmax over columns that come in parts, leaving the exponentials undivided. The
// shifts say by how much this part's scores and the earlier ones' are to be raised.
void Step(const Call& call, int64_t row, double shift = 0, double earlier_shift = 0) {
  const auto [dst, sum, max, src, exp_max, in_sum, in_max, own_max] = call.Tensors<8>();
  const double earlier_max = in_max.Or(-HUGE_VAL, row) + earlier_shift;
  own_max[row] = MaxOf(src.Row(row).first(call.columns));
  max[row] = std::max(own_max[row] + shift, earlier_max);
  Exponentiate(dst.Row(row), src.Row(row), max[row] - shift);
  sum[row] = SumOf(dst.Row(row).first(call.columns));
  if (!in_max.present) return;
  exp_max[row] = std::exp(earlier_max - max[row]);
  sum[row] += exp_max[row] * in_sum[row];
}

}  // namespace

void SoftMax(Call& call) {
  const auto [dst, sum] = call.Tensors<2>();
  for (int64_t row = 0; row < dst.rows; ++row) {
    Step(call, row);
    Divide(dst.Row(row), sum[row]);
  }
}

// To base 10, as the manual has it.
void LogSoftMax(Call& call) {
  SoftMax(call);
  for (double& value : call.matrices[0].All()) value = std::log10(value);
}

void SoftmaxFlash(Call& call) {
  SoftMax(call);
  const auto [dst, sum, max, src, exp_max, in_sum] = call.Tensors<6>();
  for (int64_t row = 0; row < dst.rows; ++row) exp_max[row] *= in_sum[row] / sum[row];
}

void SoftmaxFlashV2(Call& call) {
  for (int64_t row = 0; row < call.rows; ++row) Step(call, row);
}

void SoftmaxFlashV3(Call& call) {
  const auto [dst, sum, max, src, exp_max, in_sum, in_max, own_max, mean, in_mean] =
      call.Tensors<10>();
  const double weight = call.scalars[0] / (1 - call.scalars[0]);
  const double parts = in_mean.present ? static_cast<double>(call.sizes[0]) : 1;
  for (int64_t row = 0; row < dst.rows; ++row) {
    const double own_mean = ShiftByMeans(src.Row(row), weight);
    mean[row] = (own_mean + in_mean[row] * (parts - 1)) / parts;
    Step(call, row, (own_mean - mean[row]) * weight, (in_mean[row] - mean[row]) * weight);
  }
}

void SimpleSoftMax(Call& call) {
  const auto [dst, sum, max, src] = call.Tensors<4>();
  for (int64_t row = 0; row < dst.rows; ++row) {
    Exponentiate(dst.Row(row), src.Row(row), max[row]);
    Divide(dst.Row(row), sum[row]);
  }
}

void SoftmaxGrad(Call& call) {
  const auto [dst, grad, src] = call.Tensors<3>();
  for (int64_t row = 0; row < dst.rows; ++row) {
    const double dot = Dot(call, grad.Row(row), src.Row(row));
    for (int64_t i = 0; i < dst.columns; ++i) dst(row, i) = (grad(row, i) - dot) * src(row, i);
  }
}

void SoftmaxGradFront(Call& call) {
  const auto [dst, grad, src] = call.Tensors<3>();
  for (int64_t row = 0; row < dst.rows; ++row) dst[row] = Dot(call, grad.Row(row), src.Row(row));
}

void AdjustSoftMaxRes(Call& call) {
  const auto [scores, max] = call.Tensors<2>();
  for (int64_t row = 0; row < scores.rows; ++row) {
    if (max[row] != call.scalars[0]) continue;
    std::ranges::fill(scores.Row(row), call.scalars[1]);
    call.result = 1;
  }
}

}  // namespace vnpu::compute::library
