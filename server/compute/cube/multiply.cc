#include "server/compute/cube/multiply.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "common/isa/cube_arguments.h"
#include "server/compute/cube/fractal.h"
#include "server/compute/floats.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace vnpu::compute {
namespace {

template <typename T>
constexpr T kCounting[kFractalRows] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// These add a x b to `sums`.
template <typename Lanes>
void AddProducts(auto /*set*/, Lanes& sums, int32_t a, const Lanes& b) {
  sums += a * b;
}

template <typename Lanes>
void AddProducts(Portable /*set*/, Lanes& sums, float a, const Lanes& b) {
  sums = Lanes{std::fma(a, b[0], sums[0]), std::fma(a, b[1], sums[1]), std::fma(a, b[2], sums[2]),
               std::fma(a, b[3], sums[3])};
}

#ifdef __x86_64__
template <typename Lanes>
[[VNPU_AVX2]] void AddProducts(Avx2 /*set*/, Lanes& sums, float a, const Lanes& b) {
  sums = _mm256_fmadd_ps(_mm256_set1_ps(a), b, sums);
}

template <typename Lanes>
[[VNPU_AVX512]] void AddProducts(Avx512 /*set*/, Lanes& sums, float a, const Lanes& b) {
  sums = _mm512_fmadd_ps(_mm512_set1_ps(a), b, sums);
}
#endif

template <typename Lanes>
[[gnu::always_inline]] inline void AddSums(float /*type*/, Lanes& results, const Lanes& sums) {
  results += sums;
  // NOLINTNEXTLINE(misc-redundant-expression): only a NaN differs from itself.
  results = results != results ? std::bit_cast<float>(kNanBits) : results;
}

template <typename Lanes>
[[gnu::always_inline]] inline void AddSums(int32_t /*type*/, Lanes& results, const Lanes& sums) {
  const Lanes zeros = {};
  const Lanes lowest = INT32_MIN - (sums < 0 ? sums : zeros);
  const Lanes highest = INT32_MAX - (sums > 0 ? sums : zeros);
  results = results < lowest ? lowest : results;
  results = (results > highest ? highest : results) + sums;
}

// The part of C that stays in registers: so many rows from `row` on, of kPanels from `panel` on.
template <typename Set, int kWidth, int kRows, int kPanels, typename T>
[[gnu::always_inline]] inline void MultiplyTile(const PackedProduct<T>& product, int64_t row,
                                                int64_t panel) {
  using Lanes [[gnu::vector_size(Set::kVectorBytes)]] = T;
  using Stored = typename UnalignedVector<T, Set::kVectorBytes>::Type;
  constexpr int kLanes = Set::kVectorBytes / sizeof(T);
  constexpr int kInPanel = kFractalRows / kLanes;
  constexpr int kParts = kPanels * kInPanel;
  Lanes sums[kRows][kParts] = {};

  const T* a = product.a + row / kFractalRows * product.band_stride + row % kFractalRows * kWidth;
  const T* b = product.b + panel * product.panel_stride;
  for (int64_t left = product.k; left > 0; left -= kWidth, a += kFractalRows * kWidth) {
    for (const T *column = a, *end = a + std::min<int64_t>(left, kWidth); column != end;
         ++column, b += kFractalRows) {
#pragma GCC unroll 32
      for (int i = 0; i < kRows * kParts; ++i) {
        const int part = i % kParts;
        const T* in_panel = b + part / kInPanel * product.panel_stride;
        const Lanes factors = reinterpret_cast<const Stored*>(in_panel)[part % kInPanel];
        AddProducts(Set(), sums[i / kParts][part], column[i / kParts * kWidth], factors);
      }
    }
  }

  const int64_t rows = RoundUp(product.m, kFractalRows);
  auto* c = reinterpret_cast<Stored*>(product.c) + (panel * rows + row) * kInPanel;
#pragma GCC unroll 32
  for (int i = 0; i < kRows * kParts; ++i) {
    const int part = i % kParts;
    if (row + i / kParts >= product.m) break;
    Stored* place = c + (part / kInPanel * rows + i / kParts) * kInPanel + part % kInPanel;
    Lanes results = *place;
    const auto first = static_cast<T>(panel * kFractalRows + part * kLanes);
    const Lanes columns = *reinterpret_cast<const Stored*>(kCounting<T>) + first;
    const Lanes kept = columns < static_cast<T>(product.n) ? sums[i / kParts][part] : Lanes{};
    AddSums(T(), results, kept);
    *place = results;
  }
}

template <typename Set, int kWidth, typename T>
[[gnu::always_inline]] inline void MultiplyTiles(const PackedProduct<T>& product) {
  // Half of the set's registers hold sums, which is enough to keep its multipliers busy.
  constexpr bool kIsWide = Set::kVectorBytes == kResultRowBytes;
  constexpr int kRows = kIsWide ? 8 : 4;
  const int64_t panels = CeilDiv(product.n, kFractalRows);
  int64_t panel = 0;
  if constexpr (kIsWide) {
    for (; panel + 2 <= panels; panel += 2) {
      for (int64_t row = 0; row < product.m; row += kRows) {
        MultiplyTile<Set, kWidth, kRows, 2>(product, row, panel);
      }
    }
  }
  for (; panel < panels; ++panel) {
    for (int64_t row = 0; row < product.m; row += kRows) {
      MultiplyTile<Set, kWidth, kRows, 1>(product, row, panel);
    }
  }
}

template <int kNarrow, typename T>
void MultiplyWith(InstructionSet set, const PackedProduct<T>& product) {
  WithInstructionSet(set, [&]<typename Set>(Set /*set*/) {
    if (product.width == kNarrow) return Set::template Run<MultiplyTiles<Set, kNarrow, T>>(product);
    Set::template Run<MultiplyTiles<Set, 2 * kNarrow, T>>(product);
  });
}

}  // namespace

void Multiply(const PackedProduct<float>& product, InstructionSet set) {
  MultiplyWith<8>(set, product);
}

void Multiply(const PackedProduct<int32_t>& product, InstructionSet set) {
  MultiplyWith<32>(set, product);
}

}  // namespace vnpu::compute
