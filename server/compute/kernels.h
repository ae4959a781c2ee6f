// The arithmetic on whole blocks, once for each instruction set.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "server/compute/formula_names.h"
#include "server/compute/simd.h"
#include "vnpu/types.h"

namespace vnpu::compute {

inline constexpr int kBlockBytes = 32;
inline constexpr int kDataTypes = static_cast<int>(DataType::kInt4) + 1;

// What fills the widest vector register.
inline constexpr int kStepBytes = 2 * kBlockBytes;

// `bytes` are whole steps. If `b_repeats`, it is one step that serves throughout. Operands may
// overlap, and those that the formula ignores must still be readable.
using Kernel = void (*)(std::byte* d, const std::byte* a, const std::byte* b, bool b_repeats,
                        int64_t bytes);

// Converts `groups` times kGroupLanes elements, each group being read before it is written.
using Converter = void (*)(std::byte* to, const std::byte* from, int64_t groups);
inline constexpr int kGroupLanes = 16;

struct Kernels {
  // Null where a formula does not apply to a type.
  std::array<std::array<Kernel, kDataTypes>, kFormulas> table;
  // The commonest casts. Narrowing rounds to the nearest, and finite values saturate.
  Converter half_to_float;
  Converter bfloat16_to_float;
  Converter float_to_half;
  Converter float_to_bfloat16;

  Kernel Find(Formula formula, DataType type) const {
    return table[static_cast<int>(formula)][static_cast<int>(type)];
  }
};

const Kernels& KernelsFor(InstructionSet set);

inline const Kernels& BestKernels() {
  static const Kernels& best = KernelsFor(WidestInstructionSet());
  return best;
}

// Runs `kernel` over exactly `bytes`, which need not be whole steps.
void RunKernel(Kernel kernel, std::byte* d, const std::byte* a, const std::byte* b, bool b_repeats,
               int64_t bytes);

// A step whose every element has the low bits of `scalar`.
inline std::array<uint64_t, kStepBytes / 8> Broadcast(uint64_t scalar, DataType type) {
  for (int bits = 8 * SizeOf(type); bits < 64; bits *= 2) {
    scalar = (scalar & ((uint64_t{1} << bits) - 1)) | scalar << bits;
  }
  std::array<uint64_t, kStepBytes / 8> step;
  step.fill(scalar);
  return step;
}

}  // namespace vnpu::compute
