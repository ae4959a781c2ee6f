#include "common/isa/library/contract.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/isa/library/layouts.h"
#include "common/isa/names.h"
#include "common/isa/vector_arguments.h"

namespace vnpu::library {
namespace {

using namespace row_terms;

constexpr int64_t kBlock = LibraryArguments::kBlockBytes;
constexpr int64_t kRepeat = 8 * kBlock;

int64_t BytesIn(int64_t elements, DataType type) {
  return type == kInt4 ? (elements + 1) / 2 : elements * SizeOf(type);
}

}  // namespace

ScratchBytes ScratchFor(ScratchRule rule, int64_t rows, int64_t columns, int element_bytes) {
  const int64_t whole = RoundUp(rows * columns * element_bytes, kBlock);
  const int64_t repeat = std::min(whole, kRepeat);
  const int64_t row = RoundUp(columns * int64_t{sizeof(float)}, kBlock);
  switch (rule) {
    case ScratchRule::kNone:
      return {};
    case ScratchRule::kOptional:
      return {0, kBlock};
    case ScratchRule::kRepeat:
      return {repeat, repeat};
    case ScratchRule::kCopy:
      return {repeat, whole};
    case ScratchRule::kRow:
      return {row, std::max(row, whole)};
    case ScratchRule::kPairs:
      return {rows * columns * kSortPairBytes, rows * columns * kSortPairBytes};
  }
  return {};
}

Footprint TensorUse::footprint() const {
  if (!present) return {};
  if (view.fills_block) return {.bytes = view.rows * kBlock, .start = start};
  return Footprint{.bytes = BytesIn(view.columns, type),
                   .inner = {view.rows, BytesIn(view.pitch, type)},
                   .start = start}
      .Merged();
}

Contract::Contract(const Function& function, const LibraryArguments& arguments)
    : function_(&function) {
  for (int i = 0; const auto& [present, type, block] : arguments.tensors) {
    TensorUse& tensor = tensors_[i++];
    tensor.present = present;
    tensor.type = type;
    tensor.start = block * kBlock;
  }
  function_->signature(*this, arguments.parameters);
  if (refusal_.empty()) CheckTensors();
}

bool Contract::empty() const {
  return std::ranges::any_of(tensors(), [](const TensorUse& tensor) {
    return tensor.present && tensor.view.rows * tensor.view.columns == 0;
  });
}

int64_t Contract::Padded(int64_t count, int tensor) const {
  return RoundUp(count, kBlock / SizeOf(tensors_[tensor].type));
}

void Contract::Require(bool condition, std::string_view rule) {
  if (!condition && refusal_.empty()) refusal_ = rule;
}

TensorUse& Contract::Add(std::string_view name, const View& view, bool read, bool written) {
  TensorUse& tensor = tensors_[count_++];
  tensor.name = name;
  tensor.view = view;
  tensor.read = read;
  tensor.written = written;
  return tensor;
}

void Contract::CheckTensors() {
  for (const TensorUse& tensor : tensors()) {
    const View& view = tensor.view;
    const TypeSet types = &tensor == tensors_.data() ? function_->types
                          : tensor.written           ? kFloats | kIntegers
                                                     : kUpTo32Bits;
    if (!tensor.present) {
      if (!tensor.optional) refusal_ = fmt::format("{} is missing", tensor.name);
    } else if (!types.Has(tensor.type)) {
      refusal_ = fmt::format("{} has type {}; it must be one of {}", tensor.name, Name(tensor.type),
                             NamesIn(types));
    } else if (view.pitch < view.columns) {
      refusal_ = fmt::format("the rows of {} have {} elements, but are only {} apart", tensor.name,
                             view.columns, view.pitch);
    } else if (view.fractal && view.columns % kFractalSide != 0) {
      refusal_ = fmt::format("{} is in NZ, but its width {} is no multiple of {}", tensor.name,
                             view.columns, kFractalSide);
    }
    if (!refusal_.empty()) return;
  }
}

}  // namespace vnpu::library
