// Sort, Extract and TopK. A NaN comes first, and equal scores keep their order.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "server/compute/floats.h"
#include "server/compute/library/call.h"

namespace vnpu::compute::library {
namespace {

// The places of `scores`, best first.
std::vector<int64_t> Ranking(std::span<const double> scores, bool smallest) {
  std::vector<int64_t> places(scores.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, [&](int64_t a, int64_t b) {
    return !std::isnan(scores[b]) && !(smallest ? scores[a] >= scores[b] : scores[a] <= scores[b]);
  });
  return places;
}

}  // namespace

void Sort(Call& call) {
  const auto [pairs, scores, indices] = call.Tensors<3>();
  for (int64_t row = 0; row < scores.rows; ++row) {
    for (int64_t at = 0; const int64_t place : Ranking(scores.Row(row), false)) {
      const auto score = static_cast<float>(scores(row, place));
      pairs(row, at++) =
          scores.type == DataType::kHalf ? FloatToHalf(score) : std::bit_cast<uint32_t>(score);
      pairs(row, at++) = indices(row, place);
    }
  }
}

void Extract(Call& call) {
  const auto [scores, indices, pairs] = call.Tensors<3>();
  const int64_t score_bits = SizeOf(scores.type) == 2 ? UINT16_MAX : UINT32_MAX;
  for (int64_t i = 0; i < scores.size(); ++i) {
    scores[i] = static_cast<double>(WholeOf(pairs[2 * i]) & score_bits);
    indices[i] = pairs[2 * i + 1];
  }
}

void TopK(Call& call) {
  const auto [values, indices, src, labels, finished] = call.Tensors<5>();
  for (int64_t row = 0; row < src.rows; ++row) {
    const std::vector<int64_t> places = Ranking(src.Row(row), call.Has(LibraryOption::kInverse));
    const int64_t first_label = labels.rows == 1 ? 0 : row * labels.columns;
    for (int64_t i = 0; i < values.columns; ++i) {
      values(row, i) = src(row, places[i]);
      indices(row, i) = finished[row] != 0
                            ? static_cast<double>(src.columns)
                            : labels.Or(static_cast<double>(places[i]), first_label + places[i]);
    }
  }
}

}  // namespace vnpu::compute::library
