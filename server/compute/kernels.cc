// Each kernel is one loop over a block's elements, which the compiler vectorises for each
// instruction set. Highway 1.0 cannot serve: without F16C its conversion to half truncates and has
// no infinity, and its conversion to bfloat16 truncates on every target.
#include "server/compute/kernels.h"

#include <algorithm>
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

// Moves whole registers. A memcpy is split into narrower moves, and reloading those as one stalls.
template <typename Set, typename T, int kBytes>
void Move(void* to, const void* from) {
  using Register = typename UnalignedVector<T, std::min(Set::kVectorBytes, kBytes)>::Type;
#pragma GCC unroll 4
  for (size_t i = 0; i < kBytes / sizeof(Register); ++i) {
    static_cast<Register*>(to)[i] = static_cast<const Register*>(from)[i];
  }
}

// A format turns kBytes into kStepBytes of `Value`, in which the arithmetic is done, and back.
// The 16-bit formats also make NaNs canonical as they store them.
template <typename Set, typename T>
struct Plain {
  using Value = T;
  static constexpr int kBytes = kStepBytes;
  static constexpr bool kKeepsNans = std::is_floating_point_v<T>;

  static void Load(const std::byte* from, T* values) { Move<Set, T, kBytes>(values, from); }
  static void Store(const T* values, std::byte* to) { Move<Set, T, kBytes>(to, values); }
};

// A float has more than twice the digits of either 16-bit format, so rounding a sum, product,
// quotient or root first to float and then to 16 bits equals rounding it once.
struct InFloats {
  using Value = float;
  static constexpr int kBytes = kBlockBytes;
  static constexpr bool kKeepsNans = false;
};

template <typename Set, float (*kWiden)(uint16_t), uint16_t (*kNarrow)(float)>
struct Widened : InFloats {
  static void Load(const std::byte* block, float* values) {
    uint16_t bits[kGroupLanes];
    Move<Set, uint16_t, kBytes>(bits, block);
    for (int i = 0; i < kGroupLanes; ++i) values[i] = kWiden(bits[i]);
  }
  static void Store(const float* values, std::byte* block) {
    uint16_t bits[kGroupLanes];
    for (int i = 0; i < kGroupLanes; ++i) bits[i] = kNarrow(values[i]);
    Move<Set, uint16_t, kBytes>(block, bits);
  }
};

template <typename Set>
struct Bfloat16 : Widened<Set, Bfloat16ToFloat, FloatToBfloat16> {};

template <typename Set>
struct Half : Widened<Set, HalfToFloat, FloatToHalf> {};

#ifdef __x86_64__
constexpr int kToNearest = _MM_FROUND_TO_NEAREST_INT;

template <>
struct Half<Avx2> : InFloats {
  [[VNPU_AVX2]] static void Load(const std::byte* block, float* values) {
    const auto* halves = reinterpret_cast<const __m128i*>(block);
    _mm256_storeu_ps(values, _mm256_cvtph_ps(_mm_loadu_si128(halves)));
    _mm256_storeu_ps(values + 8, _mm256_cvtph_ps(_mm_loadu_si128(halves + 1)));
  }
  [[VNPU_AVX2]] static void Store(const float* values, std::byte* block) {
    auto* halves = reinterpret_cast<__m128i*>(block);
    __m256 low = _mm256_loadu_ps(values);
    __m256 high = _mm256_loadu_ps(values + 8);
    if (_mm256_movemask_ps(_mm256_cmp_ps(low, high, _CMP_UNORD_Q)) != 0) [[unlikely]] {
      const __m256 nan = _mm256_set1_ps(std::bit_cast<float>(kNanBits));
      low = _mm256_blendv_ps(low, nan, _mm256_cmp_ps(low, low, _CMP_UNORD_Q));
      high = _mm256_blendv_ps(high, nan, _mm256_cmp_ps(high, high, _CMP_UNORD_Q));
    }
    _mm_storeu_si128(halves, _mm256_cvtps_ph(low, kToNearest));
    _mm_storeu_si128(halves + 1, _mm256_cvtps_ph(high, kToNearest));
  }
};

// The conversions are masked, because g++ 12 warns of its own plain ones.
template <>
struct Half<Avx512> : InFloats {
  static constexpr __mmask16 kAll = 0xffff;

  [[VNPU_AVX512]] static void Load(const std::byte* block, float* values) {
    const __m256i halves = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(block));
    _mm512_storeu_ps(values, _mm512_maskz_cvtph_ps(kAll, halves));
  }
  [[VNPU_AVX512]] static void Store(const float* values, std::byte* block) {
    __m512 floats = _mm512_loadu_ps(values);
    floats = _mm512_mask_mov_ps(floats, _mm512_cmp_ps_mask(floats, floats, _CMP_UNORD_Q),
                                _mm512_set1_ps(std::bit_cast<float>(kNanBits)));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(block),
                        _mm512_maskz_cvtps_ph(kAll, floats, kToNearest));
  }
};

template <>
struct Bfloat16<Avx512> : InFloats {
  using Words [[gnu::vector_size(kStepBytes)]] = uint32_t;
  using Block = UnalignedVector<uint16_t, kBlockBytes>::Type;

  [[VNPU_AVX512]] static void Load(const std::byte* block, float* values) {
    const Words words = __builtin_convertvector(*reinterpret_cast<const Block*>(block), Words)
                        << 16;
    Move<Avx512, float, kStepBytes>(values, &words);
  }
  [[VNPU_AVX512]] static void Store(const float* values, std::byte* block) {
    Words words;
    Move<Avx512, float, kStepBytes>(&words, values);
    words = (words & 0x7fffffff) > 0x7f800000 ? kNanBits : words + 0x7fff + (words >> 16 & 1);
    *reinterpret_cast<Block*>(block) = __builtin_convertvector(words >> 16, Block);
  }
};
#endif

template <typename Set, typename Format>
void WidenGroups(std::byte* to, const std::byte* from, int64_t groups) {
  for (; groups > 0; --groups, to += kStepBytes, from += kBlockBytes) {
    float values[kGroupLanes];
    Format::Load(from, values);
    for (float& value : values) value = Canonical(value);
    Plain<Set, float>::Store(values, to);
  }
}

template <typename Set, typename Format, uint32_t kLargestBits>
void NarrowGroups(std::byte* to, const std::byte* from, int64_t groups) {
  constexpr auto kLargest = std::bit_cast<float>(kLargestBits);
  for (; groups > 0; --groups, to += kBlockBytes, from += kStepBytes) {
    float values[kGroupLanes];
    Plain<Set, float>::Load(from, values);
    for (float& value : values) {
      const bool too_large = std::abs(value) > kLargest && std::abs(value) < HUGE_VALF;
      value = too_large ? std::copysign(kLargest, value) : value;
    }
    Format::Store(values, to);
  }
}

template <Formula kFormula, typename Format>
void Loop(std::byte* d, const std::byte* a, const std::byte* b, bool b_repeats, int64_t bytes) {
  using Value = typename Format::Value;
  constexpr int kLanes = kStepBytes / sizeof(Value);
  const int b_step = b_repeats ? 0 : Format::kBytes;
  for (int64_t at = 0; at < bytes; at += Format::kBytes, b += b_step) {
    Value old[kLanes];
    Value first[kLanes];
    Value second[kLanes];
    Value results[kLanes];
    Format::Load(d + at, old);
    Format::Load(a + at, first);
    Format::Load(b, second);
    for (int i = 0; i < kLanes; ++i) {
      results[i] = Apply<kFormula, Value>(old[i], first[i], second[i]);
      if constexpr (Format::kKeepsNans) results[i] = Canonical(results[i]);
    }
    Format::Store(results, d + at);
  }
}

template <typename Set, Formula kFormula>
constexpr std::array<Kernel, kDataTypes> KernelsOf() {
  using enum DataType;
  std::array<Kernel, kDataTypes> row{};
  const auto add = [&row]<typename Format>(DataType type, Format /*format*/) {
    row[static_cast<int>(type)] = Set::template Run<Loop<kFormula, Format>>;
  };
  if constexpr (IsBitwise(kFormula)) {
    for (int type = 0; type < static_cast<int>(kInt4); ++type) {
      add(static_cast<DataType>(type), Plain<Set, uint64_t>());
    }
  } else {
    if constexpr (!NeedsFloats(kFormula)) {
      add(kInt8, Plain<Set, int8_t>());
      add(kInt16, Plain<Set, int16_t>());
      add(kInt32, Plain<Set, int32_t>());
      add(kInt64, Plain<Set, int64_t>());
      add(kUint8, Plain<Set, uint8_t>());
      add(kUint16, Plain<Set, uint16_t>());
      add(kUint32, Plain<Set, uint32_t>());
      add(kUint64, Plain<Set, uint64_t>());
    }
    if constexpr (!NeedsIntegers(kFormula)) {
      add(kHalf, Half<Set>());
      add(kBfloat16, Bfloat16<Set>());
      add(kFloat, Plain<Set, float>());
    }
  }
  return row;
}

template <typename Set>
constexpr Kernels kKernels = []<int... kIndex>(std::integer_sequence<int, kIndex...>) {
  return Kernels{{KernelsOf<Set, static_cast<Formula>(kIndex)>()...},
                 Set::template Run<WidenGroups<Set, Half<Set>>>,
                 Set::template Run<WidenGroups<Set, Bfloat16<Set>>>,
                 Set::template Run<NarrowGroups<Set, Half<Set>, 0x477fe000>>,
                 Set::template Run<NarrowGroups<Set, Bfloat16<Set>, 0x7f7f0000>>};
}(std::make_integer_sequence<int, kFormulas>());

}  // namespace

const Kernels& KernelsFor(InstructionSet set) {
  return *WithInstructionSet(set, []<typename Set>(Set /*set*/) { return &kKernels<Set>; });
}

void RunKernel(Kernel kernel, std::byte* d, const std::byte* a, const std::byte* b, bool b_repeats,
               int64_t bytes) {
  const int64_t done = bytes / kStepBytes * kStepBytes;
  kernel(d, a, b, b_repeats, done);
  if (done == bytes) return;
  std::byte tails[3][kStepBytes] = {};
  std::memcpy(tails[0], d + done, bytes - done);
  std::memcpy(tails[1], a + done, bytes - done);
  std::memcpy(tails[2], b_repeats ? b : b + done, bytes - done);
  kernel(tails[0], tails[1], tails[2], false, kStepBytes);
  std::memcpy(d + done, tails[0], bytes - done);
}

}  // namespace vnpu::compute
