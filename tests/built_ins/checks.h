// Checks the elements that a call on pointers gives against plain loops. The arithmetic has its own
// tests; these are about each name reaching its operation, and each argument its field.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

#include "acl/acl.h"
#include "expect.h"
#include "kernel_operator.h"

// UB holds three operands: the destination, and the sources a and b.
enum Slot { kDst, kA, kB };
constexpr int kSlotBytes = 2048;
constexpr int kOld = 7;  // What the destination holds before a call.

template <typename T>
constexpr int kElements = kSlotBytes / sizeof(T);

template <typename T>
AscendC::LocalTensor<T> Tensor(Slot slot) {
  return {AscendC::TPosition::VECCALC, uint32_t(slot * kSlotBytes), kElements<T>};
}

template <typename T>
__ubuf__ T* At(Slot slot) {
  return reinterpret_cast<__ubuf__ T*>(Tensor<T>(slot).GetPhyAddr());
}

using Values = std::vector<double>;

template <typename Value>
Values Table(Value value) {
  Values values(kSlotBytes);
  for (int i = 0; i < kSlotBytes; ++i) values[i] = value(i);
  return values;
}

inline const Values kOlds(kSlotBytes, kOld);
inline const Values kSigned = Table([](int i) { return i % 23 - 11; });
inline const Values kPositive = Table([](int i) { return i % 7 + 1; });

template <typename T>
__ubuf__ T* Filled(Slot slot, const Values& values) {
  for (int i = 0; i < kElements<T>; ++i) Tensor<T>(slot).SetValue(i, static_cast<T>(values[i]));
  return At<T>(slot);
}

template <typename T>
__ubuf__ T* Fresh() {
  return Filled<T>(kDst, kOlds);
}

template <typename T>
void Check(const Values& wanted, int line = __builtin_LINE()) {
  for (int i = 0; i < kElements<T>; ++i) {
    const double got = Tensor<T>(kDst).GetValue(i);
    const double right = static_cast<T>(wanted[i]);
    if (got == right || (std::is_same_v<T, float> && right != std::floor(right) &&
                         std::abs(got / right - 1) < 1e-6))
      continue;
    std::printf("element %d is %g, not %g\n", i, got, right);
    return Expect(false, line);
  }
  Expect(true, line);
}

// Checks the first `count` elements against `value`, and that the others are untouched.
template <typename T, typename Value>
void CheckFirst(int count, Value value, int line = __builtin_LINE()) {
  Check<T>(Table([&](int i) { return i < count ? double(value(i)) : kOld; }), line);
}

// Every strided call has two repeats, and a mask with holes. No two of its strides are equal.
// The holes come in pairs of lanes, as int4 demands.
constexpr uint64_t kMask = 0xffff'0ff3'ffff'ffcf;
#define UNARY_SHAPE 2, 2, 1, 17, 9
#define BINARY_SHAPE 2, 2, 1, 3, 17, 9, 25

inline bool InMask(int lane) { return (kMask >> lane % 64 & 1) != 0; }

template <typename T>
int IndexOf(int repeat, int lane, int block_stride, int repeat_stride) {
  constexpr int kInBlock = 32 / sizeof(T);
  return (repeat * repeat_stride + lane / kInBlock * block_stride) * kInBlock + lane % kInBlock;
}

using Formula = double (*)(double a, double b);

template <typename Dst, typename Src>
void CheckStrided(const Values& a, Formula formula, int line) {
  Values wanted = kOlds;
  for (int repeat = 0; repeat < 2; ++repeat) {
    for (int lane = 0; lane < int(256 / std::max(sizeof(Dst), sizeof(Src))); ++lane) {
      if (!InMask(lane)) continue;
      wanted[IndexOf<Dst>(repeat, lane, 2, 17)] = formula(
          a[IndexOf<Src>(repeat, lane, 1, 9)], kPositive[IndexOf<Src>(repeat, lane, 3, 25)]);
    }
  }
  Check<Dst>(wanted, line);
}

#define FORMULA(result) \
  []([[maybe_unused]] double a, [[maybe_unused]] double b) -> double { return result; }

// `call` may use dst, a and b; `result` is an expression of the elements a and b.
#define STRIDED(Dst, Src, values, call, result)                \
  {                                                            \
    [[maybe_unused]] auto* a = Filled<Src>(kA, values);        \
    [[maybe_unused]] auto* b = Filled<Src>(kB, kPositive);     \
    auto* dst = Fresh<Dst>();                                  \
    set_vector_mask(kMask, kMask);                             \
    call;                                                      \
    CheckStrided<Dst, Src>(values, FORMULA(result), __LINE__); \
  }

// Values whose neighbours in the destination's type lie `step` apart: exact ones, ties and others.
inline Values Between(double base, double step, bool with_negative = true) {
  return Table(
      [=](int i) { return (with_negative && i % 3 == 0 ? -1 : 1) * (base + i % 16 * step / 4); });
}

inline double ToOdd(double x) {
  return x == std::trunc(x) || std::fmod(std::trunc(x), 2) != 0
             ? std::trunc(x)
             : std::trunc(x) + std::copysign(1, x);
}

// Bit i of the destination is whether `holds` for lane i of two unmasked repeats of floats.
inline void CheckBits(Formula holds, int line = __builtin_LINE()) {
  Values wanted = kOlds;
  std::fill_n(wanted.begin(), 16, 0);
  for (int i = 0; i < 128; ++i) {
    const double a = kSigned[IndexOf<float>(i / 64, i % 64, 1, 9)];
    wanted[i / 8] += holds(a, kPositive[IndexOf<float>(i / 64, i % 64, 3, 25)]) * (1 << i % 8);
  }
  Check<uint8_t>(wanted, line);
}

// One result for each `group` lanes of two unmasked repeats of floats, whose source strides are 2
// and 17. The destination's stride is 3.
#define REDUCE_SHAPE 2, 3, 2, 17
inline void CheckGroups(int group, Formula combine, int line = __builtin_LINE()) {
  Values wanted = kOlds;
  for (int i = 0; i < 128; ++i) {
    const double element = kSigned[IndexOf<float>(i / 64, i % 64, 2, 17)];
    double& result = wanted[i / 64 * 3 * (64 / group) + i % 64 / group];
    result = i % group == 0 ? element : combine(result, element);
  }
  Check<float>(wanted, line);
}

// 128 different scores, to be sorted in lists of 32. So many of the second list beat all the first.
inline const Values kScores = Table([](int i) { return i * 37 % 128; });
inline const Values kIndices = Table([](int i) { return i; });
inline const int kAheadOfFirstList = std::count_if(&kScores[32], &kScores[64], [](double score) {
  return score > *std::max_element(&kScores[0], &kScores[32]);
});

// The destination holds the first `count` scores from the highest down, each with its index.
inline void CheckSorted(int count, int line = __builtin_LINE()) {
  Values sorted(kScores.begin(), kScores.begin() + count);
  std::sort(sorted.rbegin(), sorted.rend());
  bool right = Tensor<float>(kDst).GetValue(2 * count) == kOld;
  for (int i = 0; i < count; ++i) {
    right = right && Tensor<float>(kDst).GetValue(2 * i) == sorted[i] &&
            kScores.at(Tensor<uint32_t>(kDst).GetValue(2 * i + 1)) == sorted[i];
  }
  Expect(right, line);
}
