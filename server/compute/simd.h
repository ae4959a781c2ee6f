// The processors' vector instruction sets. A loop is written once and compiled for each, and the
// widest that the processor has is chosen at run time. All sets give the same bits.
#pragma once

#include <cstdint>

namespace vnpu::compute {

// A processor that has one also has those before it.
enum class InstructionSet : uint8_t { kPortable, kAvx2, kAvx512 };

// `Run` inlines all that `kLoop` calls, so that the compiler vectorises it for the set.
struct Portable {
  static constexpr int kVectorBytes = 16;  // SSE2 and NEON.

  template <auto kLoop, typename... Args>
  [[gnu::flatten]] static void Run(Args... args) {
    kLoop(args...);
  }
};

#ifdef __x86_64__
#define VNPU_AVX2 gnu::target("avx2,f16c,fma")
#define VNPU_AVX512 gnu::target("avx512f,avx512bw,avx512dq,avx512vl,f16c,fma")

struct Avx2 {
  static constexpr int kVectorBytes = 32;

  template <auto kLoop, typename... Args>
  [[VNPU_AVX2, gnu::flatten]] static void Run(Args... args) {
    kLoop(args...);
  }
};

struct Avx512 {
  static constexpr int kVectorBytes = 64;

  template <auto kLoop, typename... Args>
  [[VNPU_AVX512, gnu::flatten]] static void Run(Args... args) {
    kLoop(args...);
  }
};
#endif

inline InstructionSet WidestInstructionSet() {
#ifdef __x86_64__
  // These imply the rest of their sets, which not every compiler can ask about.
  if (!__builtin_cpu_supports("fma")) return InstructionSet::kPortable;
  if (__builtin_cpu_supports("avx512bw")) return InstructionSet::kAvx512;
  if (__builtin_cpu_supports("avx2")) return InstructionSet::kAvx2;
#endif
  return InstructionSet::kPortable;
}

// Calls `action` with an object of the set's type.
template <typename Action>
decltype(auto) WithInstructionSet([[maybe_unused]] InstructionSet set, Action action) {
#ifdef __x86_64__
  if (set == InstructionSet::kAvx512) return action(Avx512());
  if (set == InstructionSet::kAvx2) return action(Avx2());
#endif
  return action(Portable());
}

// Calls kLoop(args...), as compiled for the widest set.
template <auto kLoop, typename... Args>
void Vectorised(Args... args) {
  WithInstructionSet(WidestInstructionSet(),
                     [&]<typename Set>(Set /*set*/) { Set::template Run<kLoop>(args...); });
}

// A vector of `kBytes` at any address.
template <typename T, int kBytes>
struct UnalignedVector {
  using Type [[gnu::vector_size(kBytes), gnu::aligned(1), gnu::may_alias]] = T;
};

}  // namespace vnpu::compute
