// The Library instruction: loads a call's inputs, applies its formula, and stores its outputs.
#include "server/compute/family.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "common/isa/library/functions.h"
#include "common/isa/library/layouts.h"
#include "server/compute/elements.h"
#include "server/compute/floats.h"
#include "server/compute/library/call.h"

namespace vnpu::compute {
namespace {

using library::Call;
using library::Matrix;
using vnpu::library::Contract;
using vnpu::library::FindFunction;
using vnpu::library::kFractalSide;
using vnpu::library::TensorUse;

constexpr int kWritten = 0;
constexpr int kRead = 1;

// A NaN in every floating type, so that a value kept in scratch space shows in the results.
constexpr int kSpoiledByte = 0xff;

constexpr void (*kFormulas[])(Call&) = {
#define VNPU_LIBRARY(number, Name, ...) library::Name,
#include "vnpu/detail/library.def"
};

// Calls visit(element, values) for each run of a matrix that is contiguous in UB.
template <typename Visit>
void ForEachRun(const TensorUse& tensor, const Matrix& matrix, Visit visit) {
  const auto& view = tensor.view;
  if (!view.fractal && !view.fills_block && view.pitch == view.columns) {
    return visit(0, matrix.All());
  }
  const int64_t pitch = view.fills_block ? kBlockBytes / SizeOf(tensor.type) : view.pitch;
  for (int64_t row = 0; row < view.rows; ++row) {
    if (!view.fractal) visit(row * pitch, matrix.Row(row));
    for (int64_t column = 0; view.fractal && column < view.columns; column += kFractalSide) {
      visit(vnpu::library::FractalIndex(row, column, view.rows),
            matrix.Row(row).subspan(column, kFractalSide));
    }
  }
}

void Load(const TensorUse& tensor, const std::byte* ub, const Matrix& matrix) {
  const int bits = BitsOf(tensor.type);
  ForEachRun(tensor, matrix, [&](int64_t element, std::span<double> values) {
    constexpr int64_t kAtOnce = kRepeatBytes / 2;
    for (int64_t done = 0; done < std::ssize(values); done += kAtOnce) {
      Widen(ub + tensor.start + (element + done) * bits / 8, tensor.type,
            static_cast<int>(std::min(kAtOnce, std::ssize(values) - done)), &values[done]);
    }
  });
}

template <typename Convert>
void StoreFloats(std::span<const double> values, std::byte* elements, Convert convert) {
  for (size_t i = 0; i < values.size(); ++i) {
    const auto element = convert(static_cast<float>(values[i]));
    std::memcpy(elements + i * sizeof(element), &element, sizeof(element));
  }
}

// Unlike Narrow, it lets a floating result overflow to infinity, as arithmetic does.
void StoreValues(std::span<double> values, DataType type, std::byte* elements) {
  switch (type) {
    case DataType::kFloat:
      return StoreFloats(values, elements, [](float value) { return Canonical(value); });
    case DataType::kHalf:
      return StoreFloats(values, elements, [](float value) { return FloatToHalf(value); });
    case DataType::kBfloat16:
      return StoreFloats(values, elements, [](float value) { return FloatToBfloat16(value); });
    default:
      return Narrow(values, type, Rounding::kRint, elements);
  }
}

void Store(const TensorUse& tensor, std::byte* ub, const Matrix& matrix) {
  const int size = SizeOf(tensor.type);
  ForEachRun(tensor, matrix, [&](int64_t element, std::span<double> values) {
    std::byte* start = ub + tensor.start + element * size;
    Vectorised<StoreValues>(values, tensor.type, start);
    for (int at = size; tensor.view.fills_block && at < kBlockBytes; at += size) {
      std::memcpy(start + at, start, size);
    }
  });
}

bool Prepare(Plan& plan) {
  const auto arguments = plan.arguments<LibraryArguments>();
  const auto* function = FindFunction(arguments.function);
  if (function == nullptr) {
    return Refuse(plan.why, "function {} is unknown", static_cast<int>(arguments.function));
  }
  const Contract contract(*function, arguments);
  if (!contract.refusal().empty()) return Refuse(plan.why, "{}", contract.refusal());
  if (contract.empty()) return true;
  for (const TensorUse& tensor : contract.tensors()) {
    if (tensor.read) plan.Read(kRead, tensor.footprint());
    if (tensor.written) plan.Write(kWritten, tensor.footprint());
  }
  plan.Write(kWritten, Footprint{.bytes = arguments.scratch_bytes,
                                 .start = arguments.scratch_block * kBlockBytes});
  return true;
}

uint64_t Execute(const Run& run) {
  const auto arguments = run.plan.arguments<LibraryArguments>();
  const Contract contract(*FindFunction(arguments.function), arguments);
  const auto tensors = contract.tensors();

  // Kept from call to call, because fresh pages cost more than most formulas.
  thread_local std::array<std::vector<double>, kMaxLibraryTensors> storage;
  Call call{arguments.parameters, {}};
  for (size_t i = 0; i < tensors.size(); ++i) {
    const TensorUse& tensor = tensors[i];
    // No memory bounds an absent tensor, but formulas index one only as far as the first.
    const int64_t size = tensor.view.rows * tensor.view.columns;
    storage[i].resize(tensor.present ? size : std::min(size, call.matrices[0].size()));
    if (!tensor.present || !tensor.read) std::ranges::fill(storage[i], 0);
    call.matrices[i] = {storage[i].data(), tensor.view.rows, tensor.view.columns, tensor.type,
                        tensor.present};
    if (tensor.present && tensor.read) Load(tensor, run.AddressOf(kRead), call.matrices[i]);
  }
  kFormulas[static_cast<int>(arguments.function)](call);

  std::byte* ub = run.AddressOf(kWritten);
  if (arguments.scratch_bytes > 0) {
    std::memset(ub + arguments.scratch_block * kBlockBytes, kSpoiledByte, arguments.scratch_bytes);
  }
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i].present && tensors[i].written) Store(tensors[i], ub, call.matrices[i]);
  }
  return call.result;
}

}  // namespace

extern const Family kLibraryCall = {Prepare, Execute};

}  // namespace vnpu::compute
