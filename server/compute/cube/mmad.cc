// Mmad. Elements of A and B beyond m, n and k are ignored, so the padding of C gets no product.
#include <algorithm>
#include <bit>
#include <boost/align/aligned_allocator.hpp>
#include <cmath>
#include <cstring>
#include <span>
#include <vector>

#include "server/compute/cube/fractal.h"
#include "server/compute/cube/multiply.h"
#include "server/compute/cube/transposition.h"
#include "server/compute/family.h"
#include "server/compute/floats.h"

namespace vnpu::compute {
namespace {

enum MmadOperand : uint8_t { kC, kA, kB, kBias };

// Vector loads that straddle two cache lines take twice as long.
template <typename T>
using Elements = std::vector<T, boost::alignment::aligned_allocator<T, kResultRowBytes>>;

struct Shape : MmadArguments {
  explicit Shape(const Plan& plan)
      : MmadArguments(plan.arguments<MmadArguments>()), width(FractalWidth(plan.TypeOf(kA))) {}

  // With one row, A is a plain vector and not in fractals.
  bool is_gemv() const { return m == 1 && !sparse; }
  int64_t padded_m() const { return RoundUp(m, kFractalRows); }
  int64_t padded_n() const { return RoundUp(n, kFractalRows); }
  int64_t padded_k() const { return RoundUp(k, sparse ? 2 * width : width); }
  // Fractals from one band of 16 rows of A to the next.
  int64_t band_stride() const {
    return (align_k ? RoundUp(padded_k(), kFractalRows) : padded_k()) / width;
  }
  int64_t rows_of_b() const { return sparse ? padded_k() / 2 : padded_k(); }

  int width;
};

bool PrepareMmad(Plan& plan) {
  const Shape shape(plan);
  const DataType input = plan.TypeOf(kA);
  const bool is_integer = input == DataType::kInt8 || input == DataType::kInt4;
  const DataType result = is_integer ? DataType::kInt32 : DataType::kFloat;
  if (!plan.CheckSameType(kB, kA) || !plan.CheckType(kC, {result}) ||
      (plan.Has(kBias) && !plan.CheckType(kBias, {result})) ||
      (shape.sparse && !plan.CheckType(kA, {DataType::kInt8}))) {
    return false;
  }
  if (static_cast<int>(shape.unit_flag) == 1) {
    return Refuse(plan.why, "unit_flag is 1; it must be 0, 2 or 3");
  }
  if (shape.m * shape.n * shape.k == 0) return true;

  plan.Write(kC, Footprint{shape.padded_m() * shape.padded_n() * SizeOf(result)});
  plan.uses[kC].read = shape.accumulate && !plan.Has(kBias);
  plan.uses[kC].alignment = kResultFractalBytes;
  const int64_t blocks_in_row = shape.padded_k() / shape.width;
  plan.Read(kA, shape.is_gemv() ? Footprint{blocks_in_row * kBlockBytes}
                                : Footprint{blocks_in_row * kFractalBytes,
                                            {shape.padded_m() / kFractalRows,
                                             shape.band_stride() * kFractalBytes}});
  plan.Read(kB, Footprint{shape.rows_of_b() / shape.width * shape.padded_n() * kBlockBytes});
  if (plan.Has(kBias)) plan.Read(kBias, Footprint{shape.n * SizeOf(result)});
  return true;
}

// HF32 keeps 11 bits of a float's 23.
float RoundToHf32(float value, Hf32 mode) {
  constexpr int kDropped = 12;
  if (!std::isfinite(value)) return value;
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t tie = mode == Hf32::kTiesToEven ? bits >> kDropped & 1 : 0;
  return std::bit_cast<float>((bits + (1U << (kDropped - 1)) - 1 + tie) >> kDropped << kDropped);
}

// Never shrinks, since growing again would clear it.
template <typename T>
T* RoomFor(int64_t count, Elements<T>& elements) {
  if (std::ssize(elements) < count) elements.resize(count);
  return elements.data();
}

// The elements of an operand's extent, in their order, each as wide as a result.
void Widen(const Run& run, int operand, Hf32 hf32, Elements<float>& room) {
  const DataType type = run.plan.TypeOf(operand);
  const int64_t count = run.plan.uses[operand].footprints[0].end() / SizeOf(type);
  const std::span values(RoomFor(count, room), count);
  auto* to = reinterpret_cast<std::byte*>(values.data());
  if (type == DataType::kFloat) {
    std::memcpy(to, run.AddressOf(operand), values.size_bytes());
    if (hf32 == Hf32::kOff) return;
    for (float& value : values) value = RoundToHf32(value, hf32);
    return;
  }
  const Kernels& kernels = BestKernels();
  const Converter convert =
      type == DataType::kHalf ? kernels.half_to_float : kernels.bfloat16_to_float;
  convert(to, run.AddressOf(operand), count / kGroupLanes);
}

void Widen(const Run& run, int operand, Hf32 /*hf32*/, Elements<int32_t>& room) {
  const int64_t bytes = run.plan.uses[operand].footprints[0].end();
  const auto* from = reinterpret_cast<const int8_t*>(run.AddressOf(operand));
  int32_t* values = RoomFor(2 * bytes, room);
  if (run.plan.TypeOf(operand) == DataType::kInt8) return void(std::copy_n(from, bytes, values));
  for (int64_t i = 0; i < bytes; ++i) {
    values[2 * i] = static_cast<int8_t>(from[i] << 4) >> 4;
    values[2 * i + 1] = from[i] >> 4;
  }
}

// Turns a plain vector into the first row of a band of fractals.
template <typename T>
void SpreadVector(const Shape& shape, Elements<T>& room) {
  T* a = RoomFor(shape.padded_k() * kFractalRows, room);
  for (int64_t at = shape.padded_k() - shape.width; at > 0; at -= shape.width) {
    std::copy_n(a + at, shape.width, a + at * kFractalRows);
  }
}

// The 16 columns of B from `first` on, row-major.
template <typename T>
void UnpackPanel(const Shape& shape, const T* fractals, int64_t first, T* panel) {
  constexpr int kSide = kTransposedBytes / sizeof(T);
  for (int64_t top = 0; top < shape.padded_k(); top += shape.width) {
    const T* fractal = fractals + top * shape.padded_n() + first * shape.width;
    for (int row = 0; row < shape.width; row += kSide) {
      for (int column = 0; column < kFractalRows; column += kSide) {
        TransposeTile<T>(reinterpret_cast<const std::byte*>(fractal + column * shape.width + row),
                         shape.width * sizeof(T),
                         reinterpret_cast<std::byte*>(panel + (top + row) * kFractalRows + column),
                         kResultRowBytes);
      }
    }
  }
}

// The same for a sparse B, which gets its zeros back.
template <typename T>
void UnpackSparsePanel(const Run& run, const Shape& shape, const T* fractals, int64_t first,
                       T* panel) {
  const std::vector<std::byte>& indices = run.registers.sparse_indices;
  const int64_t origin = run.plan.instruction.operands[kB].offset;
  const int64_t columns = std::min<int64_t>(kFractalRows, shape.n - first);
  std::fill_n(panel, shape.padded_k() * kFractalRows, 0);
  for (int64_t top = 0; top < shape.rows_of_b(); top += shape.width) {
    for (int64_t column = 0; column < columns; ++column) {
      const int64_t start = top * shape.padded_n() + (first + column) * shape.width;
      // Of each four rows, the first element is in one of the first three, and the second in one
      // of the last three.
      for (int i = 0; i < shape.width; ++i) {
        const int64_t at = origin + start + i;
        const std::byte packed = indices.empty() ? std::byte() : indices[at / kBytesPerIndexByte];
        const int index = std::to_integer<int>(packed >> 2 * (at % kBytesPerIndexByte)) & 3;
        const int64_t row = (top + i) / 2 * 4 + std::min(index + i % 2, 3);
        panel[row * kFractalRows + column] += fractals[start + i];
      }
    }
  }
}

// Sets each row of C to the bias, or to zeros.
void StartResults(const Run& run, const Shape& shape) {
  constexpr int kSize = kResultRowBytes / kFractalRows;
  std::byte* c = run.AddressOf(kC);
  for (int64_t first = 0; first < shape.n; first += kFractalRows) {
    std::byte bias[kResultRowBytes] = {};
    if (run.plan.Has(kBias)) {
      std::memcpy(bias, run.AddressOf(kBias) + first * kSize,
                  std::min<int64_t>(kFractalRows, shape.n - first) * kSize);
    }
    for (int64_t row = 0; row < shape.padded_m(); ++row, c += kResultRowBytes) {
      std::memcpy(c, bias, sizeof(bias));
    }
  }
}

template <typename T>
void MultiplyAndAdd(const Run& run, const Shape& shape) {
  thread_local Elements<T> a, fractals, panels;
  Widen(run, kA, shape.hf32, a);
  if (shape.is_gemv()) SpreadVector(shape, a);

  Widen(run, kB, shape.hf32, fractals);
  T* b = RoomFor(shape.padded_k() * shape.padded_n(), panels);
  for (int64_t first = 0; first < shape.n; first += kFractalRows) {
    T* panel = b + first * shape.padded_k();
    shape.sparse ? UnpackSparsePanel(run, shape, fractals.data(), first, panel)
                 : UnpackPanel(shape, fractals.data(), first, panel);
  }

  if (!run.plan.uses[kC].read) StartResults(run, shape);
  Multiply(PackedProduct<T>{.a = a.data(),
                            .width = shape.width,
                            .band_stride = shape.band_stride() * kFractalRows * shape.width,
                            .b = b,
                            .panel_stride = shape.padded_k() * kFractalRows,
                            .c = run.AddressOf(kC),
                            .m = shape.m,
                            .n = shape.n,
                            .k = shape.k});
}

uint64_t ExecuteMmad(const Run& run) {
  const auto multiply =
      run.plan.TypeOf(kC) == DataType::kInt32 ? MultiplyAndAdd<int32_t> : MultiplyAndAdd<float>;
  multiply(run, Shape(run.plan));
  return 0;
}

}  // namespace

extern const Family kMatrixProduct = {PrepareMmad, ExecuteMmad};

}  // namespace vnpu::compute
