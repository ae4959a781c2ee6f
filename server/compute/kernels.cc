// Each kernel is one loop over a block's elements, which the compiler vectorises for each
// instruction set. Highway 1.0 cannot serve: without F16C its conversion to half truncates and has
// no infinity, and its conversion to bfloat16 truncates on every target.
#include "server/compute/kernels.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

#include "server/compute/floats.h"
#include "server/compute/formulas.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace vnpu::compute {
namespace {

// A format turns a block into an array of `Value`, in which the arithmetic is done, and back.
// The 16-bit formats also make NaNs canonical as they store them.
template <typename T>
struct Plain {
  using Value = T;
  static constexpr int kLanes = kBlockBytes / sizeof(T);

  // One move of a whole block. A memcpy is split into halves, and reloading them as one stalls.
  using Block [[gnu::vector_size(kBlockBytes), gnu::aligned(1), gnu::may_alias]] = T;

  static void Load(const std::byte* block, T* values) {
    *reinterpret_cast<Block*>(values) = *reinterpret_cast<const Block*>(block);
  }
  static void Store(const T* values, std::byte* block) {
    *reinterpret_cast<Block*>(block) = *reinterpret_cast<const Block*>(values);
  }
};

// A float has more than twice the digits of either 16-bit format, so rounding a sum, product,
// quotient or root first to float and then to 16 bits equals rounding it once.
template <float (*kWiden)(uint16_t), uint16_t (*kNarrow)(float)>
struct Widened {
  using Value = float;
  static constexpr int kLanes = kBlockBytes / 2;

  static void Load(const std::byte* block, float* values) {
    uint16_t bits[kLanes];
    Plain<uint16_t>::Load(block, bits);
    for (int i = 0; i < kLanes; ++i) values[i] = kWiden(bits[i]);
  }
  static void Store(const float* values, std::byte* block) {
    uint16_t bits[kLanes];
    for (int i = 0; i < kLanes; ++i) bits[i] = kNarrow(values[i]);
    Plain<uint16_t>::Store(bits, block);
  }
};

using Bfloat16 = Widened<Bfloat16ToFloat, FloatToBfloat16>;

template <typename Format>
void WidenGroups(std::byte* to, const std::byte* from, int64_t groups) {
  for (; groups > 0; --groups, to += 2 * kBlockBytes, from += kBlockBytes) {
    float values[kGroupLanes];
    Format::Load(from, values);
    for (float& value : values) value = Canonical(value);
    Plain<float>::Store(values, to);
    Plain<float>::Store(values + kGroupLanes / 2, to + kBlockBytes);
  }
}

template <typename Format, uint32_t kLargestBits>
void NarrowGroups(std::byte* to, const std::byte* from, int64_t groups) {
  constexpr auto kLargest = std::bit_cast<float>(kLargestBits);
  for (; groups > 0; --groups, to += kBlockBytes, from += 2 * kBlockBytes) {
    float values[kGroupLanes];
    Plain<float>::Load(from, values);
    Plain<float>::Load(from + kBlockBytes, values + kGroupLanes / 2);
    for (float& value : values) {
      const bool too_large = std::abs(value) > kLargest && std::abs(value) < HUGE_VALF;
      value = too_large ? std::copysign(kLargest, value) : value;
    }
    Format::Store(values, to);
  }
}

template <Formula kFormula, typename Format>
void Loop(std::byte* d, const std::byte* a, const std::byte* b, int64_t b_step, int64_t blocks) {
  using Value = typename Format::Value;
  for (; blocks > 0; --blocks, d += kBlockBytes, a += kBlockBytes, b += b_step) {
    Value old[Format::kLanes];
    Value first[Format::kLanes];
    Value second[Format::kLanes];
    Value results[Format::kLanes];
    Format::Load(d, old);
    Format::Load(a, first);
    Format::Load(b, second);
    for (int i = 0; i < Format::kLanes; ++i) {
      results[i] = Apply<kFormula, Value>(old[i], first[i], second[i]);
      if constexpr (std::is_same_v<Format, Plain<float>>) results[i] = Canonical(results[i]);
    }
    Format::Store(results, d);
  }
}

struct Portable {
  using Half = Widened<HalfToFloat, FloatToHalf>;

  template <auto kLoop, typename... Args>
  [[gnu::flatten]] static void Run(Args... args) {
    kLoop(args...);
  }
};

#ifdef __x86_64__
struct Avx2 {
  struct Half {
    using Value = float;
    static constexpr int kLanes = kBlockBytes / 2;

    [[gnu::target("avx2,f16c")]] static void Load(const std::byte* block, float* values) {
      const auto* halves = reinterpret_cast<const __m128i*>(block);
      _mm256_storeu_ps(values, _mm256_cvtph_ps(_mm_loadu_si128(halves)));
      _mm256_storeu_ps(values + 8, _mm256_cvtph_ps(_mm_loadu_si128(halves + 1)));
    }
    [[gnu::target("avx2,f16c")]] static void Store(const float* values, std::byte* block) {
      auto* halves = reinterpret_cast<__m128i*>(block);
      constexpr int kNearest = _MM_FROUND_TO_NEAREST_INT;
      __m256 low = _mm256_loadu_ps(values);
      __m256 high = _mm256_loadu_ps(values + 8);
      if (_mm256_movemask_ps(_mm256_cmp_ps(low, high, _CMP_UNORD_Q)) != 0) [[unlikely]] {
        const __m256 nan = _mm256_set1_ps(std::bit_cast<float>(kNanBits));
        low = _mm256_blendv_ps(low, nan, _mm256_cmp_ps(low, low, _CMP_UNORD_Q));
        high = _mm256_blendv_ps(high, nan, _mm256_cmp_ps(high, high, _CMP_UNORD_Q));
      }
      _mm_storeu_si128(halves, _mm256_cvtps_ph(low, kNearest));
      _mm_storeu_si128(halves + 1, _mm256_cvtps_ph(high, kNearest));
    }
  };

  template <auto kLoop, typename... Args>
  [[gnu::target("avx2,f16c"), gnu::flatten]] static void Run(Args... args) {
    kLoop(args...);
  }
};
#endif

template <typename Set, Formula kFormula>
constexpr std::array<Kernel, kDataTypes> KernelsOf() {
  using enum DataType;
  std::array<Kernel, kDataTypes> row{};
  const auto add = [&row]<typename Format>(DataType type, Format /*format*/) {
    row[static_cast<int>(type)] = Set::template Run<Loop<kFormula, Format>>;
  };
  if constexpr (IsBitwise(kFormula)) {
    for (int type = 0; type < static_cast<int>(kInt4); ++type) {
      add(static_cast<DataType>(type), Plain<uint64_t>());
    }
  } else {
    if constexpr (!NeedsFloats(kFormula)) {
      add(kInt8, Plain<int8_t>());
      add(kInt16, Plain<int16_t>());
      add(kInt32, Plain<int32_t>());
      add(kInt64, Plain<int64_t>());
      add(kUint8, Plain<uint8_t>());
      add(kUint16, Plain<uint16_t>());
      add(kUint32, Plain<uint32_t>());
      add(kUint64, Plain<uint64_t>());
    }
    if constexpr (!NeedsIntegers(kFormula)) {
      add(kHalf, typename Set::Half());
      add(kBfloat16, Bfloat16());
      add(kFloat, Plain<float>());
    }
  }
  return row;
}

template <typename Set>
constexpr Kernels kKernels = []<int... kIndex>(std::integer_sequence<int, kIndex...>) {
  return Kernels{{KernelsOf<Set, static_cast<Formula>(kIndex)>()...},
                 Set::template Run<WidenGroups<typename Set::Half>>,
                 Set::template Run<WidenGroups<Bfloat16>>,
                 Set::template Run<NarrowGroups<typename Set::Half, 0x477fe000>>,
                 Set::template Run<NarrowGroups<Bfloat16, 0x7f7f0000>>};
}(std::make_integer_sequence<int, kFormulas>());

}  // namespace

const Kernels& PortableKernels() { return kKernels<Portable>; }

const Kernels* SimdKernels() {
#ifdef __x86_64__
  // Every CPU with AVX2 has F16C, which not every compiler can ask about.
  if (__builtin_cpu_supports("avx2")) return &kKernels<Avx2>;
#endif
  return nullptr;
}

void RunKernel(Kernel kernel, std::byte* d, const std::byte* a, const std::byte* b, int64_t b_step,
               int64_t bytes) {
  const int64_t blocks = bytes / kBlockBytes;
  kernel(d, a, b, b_step, blocks);
  const int64_t done = blocks * kBlockBytes;
  if (done == bytes) return;
  std::byte tails[3][kBlockBytes] = {};
  std::memcpy(tails[0], d + done, bytes - done);
  std::memcpy(tails[1], a + done, bytes - done);
  std::memcpy(tails[2], b + blocks * b_step, bytes - done);
  kernel(tails[0], tails[1], tails[2], 0, 1);
  std::memcpy(d + done, tails[0], bytes - done);
}

}  // namespace vnpu::compute
