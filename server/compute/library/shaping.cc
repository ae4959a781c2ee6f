// The libraries that generate, choose or move elements. Those that only move them see their bits,
// as unsigned integers.
#include <algorithm>

#include "common/isa/library/layouts.h"
#include "server/compute/library/call.h"

namespace vnpu::compute::library {

using vnpu::library::kFractalSide;
using vnpu::library::RoundUp;

void Arange(Call& call) {
  const auto [first, step] = call.scalars;
  for (double i = 0; double& value : call.matrices[0].All()) value = first + step * i++;
}

void Select(Call& call) {
  const auto [dst, src, mask] = call.Tensors<3>();
  const bool scalar_at_zero = call.Has(LibraryOption::kInverse);
  for (int64_t i = 0; i < dst.size(); ++i) {
    dst[i] = (mask[i] == 0) == scalar_at_zero ? call.scalars[0] : src[i];
  }
}

void DropOut(Call& call) {
  const auto [dst, src, mask] = call.Tensors<3>();
  for (int64_t row = 0; row < dst.rows; ++row) {
    for (int64_t i = 0; i < dst.columns; ++i) {
      const bool kept = call.Has(LibraryOption::kBitMask)
                            ? (WholeOf(mask(row, i / 8)) >> i % 8 & 1) != 0
                            : mask(row, i) != 0;
      if (kept) dst(row, i) = src(row, i) / call.scalars[0];
    }
  }
}

void Broadcast(Call& call) {
  const auto [dst, src] = call.Tensors<2>();
  for (int64_t row = 0; row < dst.rows; ++row) {
    const std::span<double> from = src.Row(src.rows == 1 ? 0 : row);
    if (from.size() == 1) {
      std::ranges::fill(dst.Row(row), from[0]);
    } else {
      std::ranges::copy(from, &dst(row, 0));
    }
  }
}

void Pad(Call& call) {
  const auto [dst, src] = call.Tensors<2>();
  std::ranges::fill(dst.All(), call.scalars[0]);
  for (int64_t row = 0; row < dst.rows; ++row)
    std::ranges::copy(src.Row(row), &dst(row, call.sizes[0]));
}

void UnPad(Call& call) {
  const auto [dst, src] = call.Tensors<2>();
  std::ranges::copy(src.All(), dst.values);
}

void Transpose(Call& call) {
  const auto [dst, src] = call.Tensors<2>();
  for (int64_t i = 0; i < src.rows; ++i) {
    for (int64_t j = 0; j < src.columns; ++j) dst(j, i) = src(i, j);
  }
}

void ConfusionTranspose(Call& call) {
  const auto [dst, src] = call.Tensors<2>();
  const auto [sizes, from, to] = vnpu::library::HeadTranspositionOf(call);
  vnpu::library::HeadLayout::Place at = {};
  for (at.batch = 0; at.batch < sizes.batch; ++at.batch) {
    for (at.head = 0; at.head < sizes.head; ++at.head) {
      for (at.position = 0; at.position < sizes.position; ++at.position) {
        for (at.depth = 0; at.depth < sizes.depth; ++at.depth)
          dst[to.IndexOf(at)] = src[from.IndexOf(at)];
      }
    }
  }
}

void TransData(Call& call) {
  const auto [dst, src] = call.Tensors<2>();
  const auto [images, channels, depth, area] = call.sizes;
  const int64_t channel_blocks = RoundUp(channels, kFractalSide) / kFractalSide;
  for (int64_t row = 0; row < images * channels * depth; ++row) {
    const int64_t image = row / depth / channels;
    const int64_t channel = row / depth % channels;
    for (int64_t i = 0; i < area; ++i) {
      const int64_t pixel = (row % depth * channel_blocks + channel / kFractalSide) * area + i;
      const int64_t block = call.Has(LibraryOption::kFractal)
                                ? pixel * RoundUp(images, kFractalSide) + image
                                : image * depth * channel_blocks * area + pixel;
      const int64_t blocked = block * kFractalSide + channel % kFractalSide;
      if (call.Has(LibraryOption::kInverse)) {
        dst(row, i) = src[blocked];
      } else {
        dst[blocked] = src(row, i);
      }
    }
  }
}

}  // namespace vnpu::compute::library
