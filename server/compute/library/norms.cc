// LayerNorm and its kin.
#include <algorithm>
#include <cmath>

#include "server/compute/library/call.h"

namespace vnpu::compute::library {
namespace {

struct Moments {
  double mean = 0;
  double variance = 0;
};

Moments MomentsOf(const double* values, int64_t count, int64_t stride = 1) {
  Moments moments;
  for (int64_t i = 0; i < count; ++i) moments.mean += values[i * stride];
  moments.mean /= static_cast<double>(count);
  for (int64_t i = 0; i < count; ++i) {
    const double distance = values[i * stride] - moments.mean;
    moments.variance += distance * distance;
  }
  moments.variance /= static_cast<double>(count);
  return moments;
}

// 1 / deviation.
double Rstd(const Call& call, double variance) { return 1 / std::sqrt(variance + call.scalars[0]); }

void NormaliseRow(std::span<double> to, std::span<const double> from, double mean, double rstd,
                  const Matrix& gamma, const Matrix& beta) {
  for (int64_t i = 0; i < std::ssize(from); ++i) {
    to[i] = (from[i] - mean) * rstd * gamma.Or(1, i) + beta.Or(0, i);
  }
}

}  // namespace

void LayerNorm(Call& call) {
  const auto [y, means, spreads, x, gamma, beta] = call.Tensors<6>();
  for (int64_t row = 0; row < x.rows; ++row) {
    const auto [mean, variance] = MomentsOf(&x(row, 0), x.columns);
    const double rstd = Rstd(call, variance);
    means[row] = mean;
    spreads[row] = call.Has(LibraryOption::kReciprocal) ? rstd : variance;
    NormaliseRow(y.Row(row), x.Row(row), mean, rstd, gamma, beta);
  }
}

void DeepNorm(Call& call) {
  const auto [y, means, variances, x, gamma, beta, gx] = call.Tensors<7>();
  for (int64_t i = 0; i < x.size(); ++i) x[i] = call.scalars[1] * x[i] + gx[i];
  LayerNorm(call);
}

void Normalize(Call& call) {
  const auto [y, rstds, means, variances, x, gamma, beta] = call.Tensors<7>();
  for (int64_t row = 0; row < x.rows; ++row) {
    rstds[row] = Rstd(call, variances[row]);
    NormaliseRow(y.Row(row), x.Row(row), means[row], rstds[row], gamma, beta);
  }
}

void RmsNorm(Call& call) {
  const auto [y, x, gamma] = call.Tensors<3>();
  for (int64_t row = 0; row < x.rows; ++row) {
    double squares = 0;
    for (const double value : x.Row(row)) squares += value * value;
    const double rstd = Rstd(call, squares / static_cast<double>(x.columns));
    NormaliseRow(y.Row(row), x.Row(row), 0, rstd, gamma, {});
  }
}

void GroupNorm(Call& call) {
  const auto [y, means, variances, x, gamma, beta] = call.Tensors<6>();
  const int64_t length = x.size() / means.size();
  for (int64_t group = 0; group < means.size(); ++group) {
    const auto [mean, variance] = MomentsOf(&x[group * length], length);
    const double rstd = Rstd(call, variance);
    means[group] = mean;
    variances[group] = variance;
    for (int64_t i = group * length; i < (group + 1) * length; ++i) {
      const int64_t channel = i / x.columns % gamma.size();
      y[i] = (x[i] - mean) * rstd * gamma[channel] + beta[channel];
    }
  }
}

void BatchNorm(Call& call) {
  const auto [y, means, variances, x, gamma, beta] = call.Tensors<6>();
  for (int64_t column = 0; column < x.columns; ++column) {
    const auto [mean, variance] = MomentsOf(&x[column], x.rows, x.columns);
    const double rstd = Rstd(call, variance);
    means[column] = mean;
    variances[column] = variance;
    for (int64_t row = 0; row < x.rows; ++row) {
      y(row, column) = (x(row, column) - mean) * rstd * gamma[row] + beta[row];
    }
  }
}

void LayerNormGrad(Call& call) {
  const auto [dx, normalised, dy, x, variances, means, gamma] = call.Tensors<7>();
  const auto count = static_cast<double>(x.columns);
  for (int64_t row = 0; row < x.rows; ++row) {
    const double rstd = Rstd(call, variances[row]);
    NormaliseRow(normalised.Row(row), x.Row(row), means[row], rstd, {}, {});
    double mean_gradient = 0;
    double mean_product = 0;
    double mean_normalised = 0;  // 0, unless the given mean was rounded.
    for (int64_t i = 0; i < x.columns; ++i) {
      mean_gradient += dy(row, i) * gamma[i] / count;
      mean_product += dy(row, i) * gamma[i] * normalised(row, i) / count;
      mean_normalised += normalised(row, i) / count;
    }
    for (int64_t i = 0; i < x.columns; ++i) {
      dx(row, i) = rstd * (dy(row, i) * gamma[i] - mean_gradient -
                           mean_product * (normalised(row, i) - mean_normalised));
    }
  }
}

void LayerNormGradBeta(Call& call) {
  const auto [d_gamma, d_beta, normalised, dy] = call.Tensors<4>();
  for (int64_t row = 0; row < dy.rows; ++row) {
    for (int64_t i = 0; i < dy.columns; ++i) {
      d_gamma[i] += dy(row, i) * normalised(row, i);
      d_beta[i] += dy(row, i);
    }
  }
}

// Each step rounds to float: the vendor's sample expects those bits.
void WelfordUpdate(Call& call) {
  const auto [means, squares, old_means, old_squares, x] = call.Tensors<5>();
  std::ranges::copy(old_means.All(), means.values);
  std::ranges::copy(old_squares.All(), squares.values);
  for (int64_t i = 0; i < x.size(); ++i) {
    const auto value = static_cast<float>(x[i]);
    const auto old_mean = static_cast<float>(means[i]);
    const float mean = old_mean + (value - old_mean) * static_cast<float>(call.scalars[0]);
    means[i] = mean;
    squares[i] += (value - old_mean) * (value - mean);
  }
}

void WelfordFinalize(Call& call) {
  const auto [mean, variance, means, squares, counts] = call.Tensors<5>();
  const auto [steps, head_count, head_length, tail_count] = call.sizes;
  const auto [per_element, per_column] = call.scalars;
  const bool is_even = !counts.present && (tail_count == 0 || head_length >= means.size());
  const auto count_of = [&](int64_t i) {
    const int64_t count = is_even ? steps : i < head_length ? head_count : tail_count;
    return counts.Or(static_cast<double>(count), i);
  };
  for (int64_t i = 0; i < means.size(); ++i) {
    mean[0] += means[i] * (is_even ? per_column : count_of(i) * per_element);
  }
  for (int64_t i = 0; i < means.size(); ++i) {
    const double distance = means[i] - mean[0];
    variance[0] += (squares[i] + count_of(i) * distance * distance) * per_element;
  }
}

}  // namespace vnpu::compute::library
