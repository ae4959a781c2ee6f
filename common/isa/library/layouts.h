// The blocked layouts that the transposing libraries convert between.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>

#include "vnpu/detail/library.h"

namespace vnpu::library {

inline constexpr int64_t kFractalSide = 16;

constexpr int64_t RoundUp(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }

// Stops growing at more elements than any memory holds.
constexpr int64_t Product(std::initializer_list<int64_t> factors) {
  constexpr int64_t kHuge = 1 << 28;
  int64_t product = 1;
  for (const int64_t factor : factors) product = std::min(product * std::min(factor, kHuge), kHuge);
  return product;
}

// NZ: where an element of a matrix of `height` rows lies.
constexpr int64_t FractalIndex(int64_t row, int64_t column, int64_t height) {
  return (column / kFractalSide * height + row) * kFractalSide + column % kFractalSide;
}

// Attention's tensor of batches, heads, positions and depth, as a series of padded matrices.
class HeadLayout {
 public:
  enum class Order : uint8_t { kByHead, kByPosition, kHeadsMerged };
  struct Place {
    int64_t batch, head, position, depth;
  };

  constexpr HeadLayout(Order order, bool fractal, const Place& sizes)
      : order_(order), fractal_(fractal), sizes_(sizes) {
    const int64_t rows = order == Order::kByPosition ? sizes.head : sizes.position;
    height_ = fractal ? RoundUp(rows, kFractalSide) : rows;
    width_ = RoundUp(Product({sizes.depth, order == Order::kHeadsMerged ? sizes.head : 1}),
                     kFractalSide);
    per_batch_ = order == Order::kByHead       ? sizes.head
                 : order == Order::kByPosition ? sizes.position
                                               : 1;
  }

  constexpr int64_t size() const { return Product({sizes_.batch, per_batch_, height_, width_}); }

  constexpr int64_t IndexOf(const Place& at) const {
    switch (order_) {
      case Order::kByHead:
        return IndexIn(at.batch * per_batch_ + at.head, at.position, at.depth);
      case Order::kByPosition:
        return IndexIn(at.batch * per_batch_ + at.position, at.head, at.depth);
      default:
        return IndexIn(at.batch, at.position, at.head * sizes_.depth + at.depth);
    }
  }

 private:
  constexpr int64_t IndexIn(int64_t matrix, int64_t row, int64_t column) const {
    return matrix * height_ * width_ +
           (fractal_ ? FractalIndex(row, column, height_) : row * width_ + column);
  }

  Order order_;
  bool fractal_;
  Place sizes_;
  int64_t per_batch_ = 0;
  int64_t height_ = 0;
  int64_t width_ = 0;
};

inline constexpr int kHeadTranspositions = 6;

// `sizes` are those of a Place, and `columns` is the TransposeType, from 1 to kHeadTranspositions.
struct HeadTransposition {
  HeadLayout::Place sizes;
  HeadLayout from;
  HeadLayout to;
};

constexpr HeadTransposition HeadTranspositionOf(const LibraryParameters& parameters) {
  using enum HeadLayout::Order;
  struct Kind {
    HeadLayout::Order from, to;
    bool to_fractal;
  };
  constexpr std::array<Kind, kHeadTranspositions> kKinds = {{{kByHead, kByPosition, false},
                                                             {kByHead, kByPosition, true},
                                                             {kHeadsMerged, kByHead, true},
                                                             {kHeadsMerged, kByHead, false},
                                                             {kByHead, kHeadsMerged, false},
                                                             {kByHead, kHeadsMerged, true}}};
  const Kind& kind = kKinds[parameters.columns - 1];
  const auto [batches, heads, positions, depth] = parameters.sizes;
  const HeadLayout::Place sizes = {batches, heads, positions, depth};
  return {sizes, {kind.from, true, sizes}, {kind.to, kind.to_fractal, sizes}};
}

}  // namespace vnpu::library
