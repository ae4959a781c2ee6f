// Quantisation. These round wherever the manual does, because that moves results by a whole step.

#include "server/compute/floats.h"
#include "server/compute/library/call.h"

namespace vnpu::compute::library {
namespace {

double ToFloat(double value) { return static_cast<float>(value); }
double ToHalf(double value) { return HalfToFloat(FloatToHalf(static_cast<float>(value))); }

// Each scale and offset serves a rectangle of the source.
template <typename Function>
void MapScaled(Call& call, Function function) {
  const auto [dst, src, scales, offsets] = call.Tensors<4>();
  const auto share = [](int64_t size, int64_t parts) {
    return parts > 0 ? (size + parts - 1) / parts : size;
  };
  const int64_t height = share(src.rows, scales.rows);
  const int64_t width = share(src.columns, scales.columns);
  for (int64_t row = 0; row < src.rows; ++row) {
    for (int64_t column = 0; column < src.columns; ++column) {
      const int64_t at = row / height * scales.columns + column / width;
      dst(row, column) = function(src(row, column), scales.Or(call.scalars[0], at),
                                  offsets.Or(call.scalars[1], at));
    }
  }
}

}  // namespace

void AscendQuant(Call& call) {
  MapScaled(call, [](double x, double scale, double offset) {
    return ToHalf(ToHalf(ToHalf(x) * ToHalf(scale)) + ToHalf(offset));
  });
}

void AscendAntiQuant(Call& call) {
  const auto round = call.matrices[0].type == DataType::kHalf ? ToHalf : ToFloat;
  MapScaled(call, [&](double x, double scale, double offset) { return round(x + offset) * scale; });
}

void AscendDequant(Call& call) {
  const auto [dst, src, scales] = call.Tensors<3>();
  for (int64_t row = 0; row < src.rows; ++row) {
    for (int64_t i = 0; i < src.columns; ++i) {
      dst(row, i) = ToFloat(src(row, i)) * scales.Or(call.scalars[0], i);
    }
  }
}

}  // namespace vnpu::compute::library
