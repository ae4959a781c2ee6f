// LoadData in two dimensions: whole fractals, or squares of them transposed.
#include <algorithm>
#include <cstring>

#include "server/compute/cube/fractal.h"
#include "server/compute/cube/transposition.h"
#include "server/compute/family.h"

namespace vnpu::compute {
namespace {

bool PrepareLoad(Plan& plan) {
  const auto load = plan.arguments<LoadDataArguments>();
  if (!plan.CheckSameType(1, 0)) return false;
  if (load.transpose && plan.MemoryOf(1) != Memory::L1) {
    return Refuse(plan.why, "only a load from L1 can transpose");
  }
  const int64_t fractals = load.transpose ? FractalsInSquare(plan.TypeOf(0)) : 1;
  const int64_t source_step = load.source_stride * fractals * kFractalBytes;
  plan.Write(0, Footprint{kFractalBytes,
                          {fractals, (load.fractal_gap + 1) * kFractalBytes},
                          {load.count, (load.destination_gap + 1) * kFractalBytes}});
  plan.Read(1, Footprint{.bytes = fractals * kFractalBytes,
                         .inner = {load.count, source_step},
                         .start = load.descending ? (1 - load.count) * source_step : 0});
  return true;
}

// The fractals of a square lie side by side for 32-bit types, and otherwise one below the other.
template <typename T>
void TransposeSquare(const std::byte* from, std::byte* to) {
  constexpr int kWidth = kBlockBytes / sizeof(T);
  constexpr int kSide = std::max(kFractalRows, kWidth);
  const auto place = [](int row, int column) {
    return (column / kWidth * kSide + row) * kBlockBytes + column % kWidth * sizeof(T);
  };
  constexpr int kTile = kTransposedBytes / sizeof(T);
  for (int row = 0; row < kSide; row += kTile) {
    for (int column = 0; column < kSide; column += kTile) {
      TransposeTile<T>(from + place(column, row), kBlockBytes, to + place(row, column),
                       kBlockBytes);
    }
  }
}

void TransposeNibbles(const std::byte* from, std::byte* to) {
  const auto nibble = [&](int row, int column) {
    return from[row * kBlockBytes + column / 2] >> 4 * (column % 2) & std::byte{15};
  };
  for (int row = 0; row < 2 * kBlockBytes; ++row) {
    for (int i = 0; i < kBlockBytes; ++i) {
      to[row * kBlockBytes + i] = nibble(2 * i, row) | nibble(2 * i + 1, row) << 4;
    }
  }
}

auto* TransposerOf(DataType type) {
  if (type == DataType::kInt4) return TransposeNibbles;
  if (SizeOf(type) == 1) return TransposeSquare<uint8_t>;
  return SizeOf(type) == 2 ? TransposeSquare<uint16_t> : TransposeSquare<uint32_t>;
}

uint64_t ExecuteLoad(const Run& run) {
  const auto load = run.plan.arguments<LoadDataArguments>();
  const Footprint& to = run.plan.uses[0].footprints[0];
  const int64_t source_step = run.plan.uses[1].footprints[0].inner.stride;
  std::byte square[FractalsInSquare(DataType::kInt4) * kFractalBytes];
  for (int64_t i = 0; i < load.count; ++i) {
    const std::byte* from = run.AddressOf(1) + (load.descending ? -i : i) * source_step;
    if (load.transpose) {
      TransposerOf(run.plan.TypeOf(0))(from, square);
      from = square;
    }
    for (int64_t fractal = 0; fractal < to.inner.count; ++fractal) {
      std::memmove(run.AddressOf(0) + i * to.outer.stride + fractal * to.inner.stride,
                   from + fractal * kFractalBytes, kFractalBytes);
    }
  }
  return 0;
}

}  // namespace

extern const Family kFractalLoad = {PrepareLoad, ExecuteLoad};

}  // namespace vnpu::compute
