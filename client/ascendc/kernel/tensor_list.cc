#include <fmt/core.h>

#include "client/ascendc/kernel/kernel_core.h"
#include "vnpu/ascendc/tensor_list.h"

namespace AscendC {

using vnpu::FindingKind;
using vnpu::ascendc::Fault;

void ListTensorDesc::Init(void* list, uint32_t bytes, uint32_t tensors, Line line) {
  words_.SetGlobalBuffer(static_cast<uint64_t*>(list));
  first_address_ = static_cast<int64_t>(words_.GetValue(0, line) / sizeof(uint64_t));
  if (bytes == kUnchecked && tensors == kUnchecked) return;
  const uint32_t size = GetSize(line);
  const uint64_t needed = (first_address_ + size) * sizeof(uint64_t);
  if (tensors != kUnchecked && tensors != size) {
    Fault(FindingKind::kBadArgument,
          fmt::format("ListTensorDesc expects {} tensors, but the list has {}", tensors, size),
          line);
  }
  if (needed > bytes) {
    Fault(FindingKind::kBadArgument,
          fmt::format("ListTensorDesc is given {} bytes, but the list takes {}", bytes, needed),
          line);
  }
}

uint32_t ListTensorDesc::GetSize(Line line) const {
  uint32_t size = 0;
  for (int64_t word = 1; word < first_address_; word = Next(word, line)) ++size;
  return size;
}

void* ListTensorDesc::AddressOf(uint32_t index, Line line) const {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(words_.GetValue(first_address_ + index, line));
}

void ListTensorDesc::Describe(vnpu::ascendc::TensorDescription& tensor, uint32_t index,
                              Line line) const {
  if (tensor.sizes == nullptr) {
    Fault(FindingKind::kBadArgument,
          "GetDesc has nowhere to put the shape; call SetShapeAddr first", line);
  }
  int64_t word = 1;
  for (uint32_t i = 0; i < index && word < first_address_; ++i) word = Next(word, line);
  if (word >= first_address_) {
    Fault(FindingKind::kOutOfBounds,
          fmt::format("GetDesc asks for tensor {} of a list of {}", index, GetSize(line)), line);
  }
  tensor.dimensions = static_cast<uint32_t>(words_.GetValue(word, line));
  tensor.index = index;
  tensor.data = AddressOf(index, line);
  for (uint32_t i = 0; i < tensor.dimensions; ++i) {
    tensor.sizes[i] = words_.GetValue(word + 1 + i, line);
  }
}

int64_t ListTensorDesc::Next(int64_t word, Line line) const {
  const auto dimensions = static_cast<uint32_t>(words_.GetValue(word, line));
  // A scalar may have this in place of sizes.
  constexpr uint64_t kNoSizes = 0xffffffff;
  if (dimensions == 0 && words_.GetValue(word + 1, line) == kNoSizes) return word + 2;
  return word + 1 + dimensions;
}

}  // namespace AscendC
