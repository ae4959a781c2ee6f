#include "server/compute/cube/multiply.h"

#include "common/isa/cube_arguments.h"

namespace vnpu::compute {
namespace {

// `kBytes` is the width of the processor's vector registers.
template <typename T, int kBytes>
[[gnu::always_inline]] inline void Multiply(const T* a, int64_t a_stride, int64_t rows, const T* b,
                                            int64_t depth, T* sums) {
  using Lanes [[gnu::vector_size(kBytes), gnu::aligned(1), gnu::may_alias]] = T;
  constexpr int kParts = kFractalRows * sizeof(T) / kBytes;
  constexpr int kRows = 4;
  for (int64_t row = 0; row < rows; row += kRows) {
    Lanes totals[kRows][kParts] = {};
    for (int64_t i = 0; i < depth; ++i) {
      const auto* parts = reinterpret_cast<const Lanes*>(b + i * kFractalRows);
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
        for (int part = 0; part < kParts; ++part) {
          totals[r][part] += a[(row + r) * a_stride + i] * parts[part];
        }
      }
    }
    auto* out = reinterpret_cast<Lanes*>(sums + row * kFractalRows);
#pragma GCC unroll 16
    for (int i = 0; i < kRows * kParts; ++i) out[i] = totals[i / kParts][i % kParts];
  }
}

#ifdef __x86_64__
template <typename T, typename... Rest>
[[gnu::target("avx512f")]] void MultiplyWithAvx512(const T* a, Rest... rest) {
  Multiply<T, 64>(a, rest...);
}
template <typename T, typename... Rest>
[[gnu::target("avx2")]] void MultiplyWithAvx2(const T* a, Rest... rest) {
  Multiply<T, 32>(a, rest...);
}
#endif

template <typename T, typename... Rest>
void MultiplyWithBest(const T* a, Rest... rest) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return MultiplyWithAvx512(a, rest...);
  if (__builtin_cpu_supports("avx2")) return MultiplyWithAvx2(a, rest...);
#endif
  Multiply<T, 16>(a, rest...);
}

}  // namespace

void MultiplyPanel(const float* a, int64_t a_stride, int64_t rows, const float* b, int64_t depth,
                   float* sums) {
  MultiplyWithBest(a, a_stride, rows, b, depth, sums);
}

void MultiplyPanel(const int32_t* a, int64_t a_stride, int64_t rows, const int32_t* b,
                   int64_t depth, int32_t* sums) {
  MultiplyWithBest(a, a_stride, rows, b, depth, sums);
}

}  // namespace vnpu::compute
