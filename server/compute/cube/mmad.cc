// Mmad. Elements of A and B beyond m, n and k are ignored, so the padding of C gets no product.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "server/compute/cube/fractal.h"
#include "server/compute/cube/multiply.h"
#include "server/compute/family.h"
#include "server/compute/floats.h"

namespace vnpu::compute {
namespace {

enum MmadOperand : uint8_t { kC, kA, kB, kBias };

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
  if (mode == Hf32::kOff || !std::isfinite(value)) return value;
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t tie = mode == Hf32::kTiesToEven ? bits >> kDropped & 1 : 0;
  return std::bit_cast<float>((bits + (1U << (kDropped - 1)) - 1 + tie) >> kDropped << kDropped);
}

// The elements of an operand's extent, in their order, each as wide as a result.
void Widen(const Run& run, int operand, Hf32 hf32, std::vector<float>& values) {
  const DataType type = run.plan.TypeOf(operand);
  values.resize(run.plan.uses[operand].footprints[0].end() / SizeOf(type));
  auto* to = reinterpret_cast<std::byte*>(values.data());
  if (type == DataType::kFloat) {
    std::memcpy(to, run.AddressOf(operand), values.size() * sizeof(float));
    for (float& value : values) value = RoundToHf32(value, hf32);
    return;
  }
  const Kernels& kernels = BestKernels();
  const Converter convert =
      type == DataType::kHalf ? kernels.half_to_float : kernels.bfloat16_to_float;
  convert(to, run.AddressOf(operand), std::ssize(values) / kGroupLanes);
}

void Widen(const Run& run, int operand, Hf32 /*hf32*/, std::vector<int32_t>& values) {
  const int64_t bytes = run.plan.uses[operand].footprints[0].end();
  const auto* from = reinterpret_cast<const int8_t*>(run.AddressOf(operand));
  if (run.plan.TypeOf(operand) == DataType::kInt8) return values.assign(from, from + bytes);
  values.resize(2 * bytes);
  for (int64_t i = 0; i < bytes; ++i) {
    values[2 * i] = static_cast<int8_t>(from[i] << 4) >> 4;
    values[2 * i + 1] = from[i] >> 4;
  }
}

// Row-major, with rows of padded_k.
template <typename T>
void UnpackA(const Shape& shape, const std::vector<T>& fractals, std::vector<T>& a) {
  const int64_t depth = shape.padded_k();
  a.assign(shape.padded_m() * depth, 0);
  if (shape.is_gemv()) return void(std::copy_n(fractals.begin(), depth, a.begin()));
  for (int64_t row = 0; row < shape.m; ++row) {
    const int64_t band = row / kFractalRows * shape.band_stride() * kFractalRows;
    for (int64_t i = 0; i < depth; i += shape.width) {
      std::copy_n(&fractals[(band + row % kFractalRows) * shape.width + i * kFractalRows],
                  shape.width, &a[row * depth + i]);
    }
  }
}

// The 16 columns of B from `first` on, row-major. A sparse B gets its zeros back.
template <typename T>
void UnpackPanel(const Run& run, const Shape& shape, const std::vector<T>& fractals, int64_t first,
                 std::vector<T>& panel) {
  const std::vector<std::byte>& indices = run.registers.sparse_indices;
  const int64_t origin = run.plan.instruction.operands[kB].offset;
  const int64_t columns = std::min<int64_t>(kFractalRows, shape.n - first);
  panel.assign(shape.padded_k() * kFractalRows, 0);
  for (int64_t top = 0; top < shape.rows_of_b(); top += shape.width) {
    for (int64_t column = 0; column < columns; ++column) {
      const int64_t start = top * shape.padded_n() + (first + column) * shape.width;
      if (!shape.sparse) {
        for (int i = 0; i < shape.width; ++i) {
          panel[(top + i) * kFractalRows + column] = fractals[start + i];
        }
        continue;
      }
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

float Add(float a, float b) { return Canonical(a + b); }
int32_t Add(int32_t a, int32_t b) {
  return static_cast<int32_t>(std::clamp<int64_t>(int64_t{a} + b, INT32_MIN, INT32_MAX));
}

template <typename T>
void MultiplyAndAdd(const Run& run, const Shape& shape) {
  thread_local std::vector<T> fractals, a, panel, sums;  // They keep their capacity.
  Widen(run, kA, shape.hf32, fractals);
  UnpackA(shape, fractals, a);
  Widen(run, kB, shape.hf32, fractals);
  sums.assign(shape.padded_m() * kFractalRows, 0);
  for (int64_t first = 0; first < shape.n; first += kFractalRows) {
    UnpackPanel(run, shape, fractals, first, panel);
    MultiplyPanel(a.data(), shape.padded_k(), RoundUp(shape.m, 4), panel.data(), shape.k,
                  sums.data());
    T bias[kFractalRows] = {};
    if (run.plan.Has(kBias)) {
      std::memcpy(bias, run.AddressOf(kBias) + first * sizeof(T),
                  std::min<int64_t>(kFractalRows, shape.n - first) * sizeof(T));
    }
    std::byte* c = run.AddressOf(kC) + first * shape.padded_m() * sizeof(T);
    for (int64_t row = 0; row < shape.padded_m(); ++row, c += kResultRowBytes) {
      T values[kFractalRows];
      std::memcpy(values, run.plan.uses[kC].read ? c : static_cast<void*>(bias), sizeof(values));
      for (int i = 0; i < kFractalRows; ++i) {
        values[i] = Add(values[i], sums[row * kFractalRows + i]);
      }
      std::memcpy(c, values, sizeof(values));
    }
  }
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
