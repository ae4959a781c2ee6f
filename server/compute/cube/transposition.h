// Transposes matrices in vector registers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace vnpu::compute {

inline constexpr int kTransposedBytes = 16;

// Transposes a square whose rows have kTransposedBytes. The strides are in bytes.
template <typename T>
void TransposeTile(const std::byte* from, int64_t from_stride, std::byte* to, int64_t to_stride) {
  using Row [[gnu::vector_size(kTransposedBytes)]] = T;
  constexpr int kSide = kTransposedBytes / sizeof(T);
  [&]<int... kIndex>(std::integer_sequence<int, kIndex...>) {
    Row rows[kSide];
    (std::memcpy(&rows[kIndex], from + kIndex * from_stride, sizeof(Row)), ...);
    // Zipping the upper half with the lower moves one bit of the row's number into the column's.
    const auto zip = [&]<int kRow>(std::integral_constant<int, kRow>) {
      return __builtin_shufflevector(rows[kRow / 2], rows[(kRow + kSide) / 2],
                                     (kIndex % 2 * kSide + (kRow % 2 * kSide + kIndex) / 2)...);
    };
#pragma GCC unroll 4
    for (int moved = 1; moved < kSide; moved *= 2) {
      const Row zipped[] = {zip(std::integral_constant<int, kIndex>())...};
      ((rows[kIndex] = zipped[kIndex]), ...);
    }
    (std::memcpy(to + kIndex * to_stride, &rows[kIndex], sizeof(Row)), ...);
  }(std::make_integer_sequence<int, kSide>());
}

}  // namespace vnpu::compute
