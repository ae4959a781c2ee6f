#include "client/ascendc/kernel/matmul/work.h"

#include <algorithm>

namespace vnpu::ascendc::matmul {

Tile Product::TileAt(int64_t number) const {
  const int64_t along_m = CeilDiv(size.m, base.m);
  const int64_t along_n = CeilDiv(size.n, base.n);
  const int64_t place = number / TilesAlongK();
  const Extent start{(n_first ? place / along_n : place % along_m) * base.m,
                     (n_first ? place % along_n : place / along_m) * base.n,
                     number % TilesAlongK() * base.k};
  return {start,
          {std::min(base.m, size.m - start.m), std::min(base.n, size.n - start.n),
           partial_output ? std::min(base.k, size.k - start.k) : size.k}};
}

bool Product::Computes(const Tile& tile) const {
  const int64_t row = tile.start.m / base.m;
  const int64_t column = tile.start.n / base.n;
  return triangle == Triangle::kAll ||
         (triangle == Triangle::kUpper ? row <= column : row >= column);
}

int64_t Target::Unit() const {
  if (form == Form::kRows) return 1;
  const int64_t block = FractalWidth(data.type);
  return form == Form::kFractals ? std::max<int64_t>(kFractalRows, block) : block;
}

int64_t Target::StrideOf(const Extent& size) const {
  return nz() ? WholeFractals(size.m) : RoundUp(size.n, Unit());
}

int64_t Target::ElementsOf(const Extent& size) const {
  return (nz() ? WholeFractals(size.m) : size.m) * RoundUp(size.n, Unit());
}

int64_t Target::OffsetOf(const Extent& start) const {
  return nz() ? start.n * stride + start.m * Unit() : start.m * stride + start.n;
}

Target Target::Skipped(int64_t elements) const {
  Target rest = *this;
  rest.data = Skip(data, elements);
  rest.address += BytesFor(data.type, elements);
  return rest;
}

}  // namespace vnpu::ascendc::matmul
