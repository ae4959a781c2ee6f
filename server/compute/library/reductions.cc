// The reductions along an axis, and CumSum.
#include <cmath>
#include <functional>

#include "server/compute/library/call.h"

namespace vnpu::compute::library {
namespace {

template <typename Combine>
void Reduce(Call& call, double initial, Combine combine) {
  const auto [dst, src] = call.Tensors<2>();
  const bool down = call.Has(LibraryOption::kFirstAxis);
  for (double& result : dst.All()) result = initial;
  for (int64_t row = 0; row < src.rows; ++row) {
    for (int64_t column = 0; column < src.columns; ++column) {
      double& result = dst[down ? column : row];
      result = combine(result, src(row, column));
    }
  }
}

}  // namespace

void ReduceSum(Call& call) { Reduce(call, 0, std::plus()); }
void ReduceProd(Call& call) { Reduce(call, 1, std::multiplies()); }
void ReduceMax(Call& call) {
  Reduce(call, -HUGE_VAL, [](double a, double b) { return b > a || std::isnan(b) ? b : a; });
}
void ReduceMin(Call& call) {
  Reduce(call, HUGE_VAL, [](double a, double b) { return b < a || std::isnan(b) ? b : a; });
}
void ReduceAll(Call& call) {
  Reduce(call, 1, [](double a, double b) { return b != 0 ? a : 0; });
}
void ReduceAny(Call& call) {
  Reduce(call, 0, [](double a, double b) { return b != 0 ? 1 : a; });
}

void ReduceMean(Call& call) {
  ReduceSum(call);
  const int64_t count = call.Has(LibraryOption::kFirstAxis) ? call.rows : call.columns;
  for (double& sum : call.matrices[0].All()) sum /= static_cast<double>(count);
}

void Sum(Call& call) { ReduceSum(call); }
void Mean(Call& call) { ReduceMean(call); }

void ReduceXorSum(Call& call) {
  const auto [dst, first, second] = call.Tensors<3>();
  for (int64_t i = 0; i < first.size(); ++i) {
    dst[0] += static_cast<double>(WholeOf(first[i]) ^ WholeOf(second[i]));
  }
}

// The running sums are floats, as the manual's are.
void CumSum(Call& call) {
  const auto [dst, last, src] = call.Tensors<3>();
  const bool down = call.Has(LibraryOption::kFirstAxis);
  for (int64_t row = 0; row < src.rows; ++row) {
    for (int64_t column = 0; column < src.columns; ++column) {
      double& sum = last[down ? column : row];
      dst(row, column) = sum = static_cast<float>(sum + src(row, column));
    }
  }
}

}  // namespace vnpu::compute::library
