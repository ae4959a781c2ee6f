// A list of tensors that arrives as one argument. In GM it is 64-bit words:
//   the byte offset of the addresses;
//   for each tensor, its dimensions (low half) and index (high half), and then its sizes;
//   the address of each tensor.
#pragma once

#include <cstdint>

#include "kernel_operator.h"

namespace vnpu::ascendc {

// TensorDesc without its element type.
struct TensorDescription {
  uint64_t dimensions = 0;
  uint64_t index = 0;
  uint64_t* sizes = nullptr;  // The kernel's own array.
  void* data = nullptr;
};

}  // namespace vnpu::ascendc

namespace AscendC {

template <typename T>
class TensorDesc {
 public:
  void SetShapeAddr(uint64_t* sizes) { description_.sizes = sizes; }
  uint64_t GetDim() const { return description_.dimensions; }
  uint64_t GetIndex() const { return description_.index; }
  uint64_t GetShape(uint32_t dimension) const { return description_.sizes[dimension]; }
  T* GetDataPtr() const { return static_cast<T*>(description_.data); }
  GlobalTensor<T> GetDataObj() const {
    uint64_t elements = 1;
    for (uint32_t i = 0; i < GetDim(); ++i) elements *= GetShape(i);
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(GetDataPtr(), elements);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  vnpu::ascendc::TensorDescription description_;
};

class ListTensorDesc {
  using Line = vnpu::ascendc::Line;
  static constexpr uint32_t kUnchecked = 0xffffffff;

 public:
  ListTensorDesc() = default;
  ListTensorDesc(void* list, uint32_t bytes = kUnchecked, uint32_t tensors = kUnchecked,
                 Line line = {}) {
    Init(list, bytes, tensors, line);
  }
  // Stops the launch if the list is longer than `bytes`, or has not so many `tensors`.
  void Init(void* list, uint32_t bytes = kUnchecked, uint32_t tensors = kUnchecked, Line line = {});

  uint32_t GetSize(Line line = {}) const;
  template <typename T>
  T* GetDataPtr(uint32_t index, Line line = {}) const {
    return static_cast<T*>(AddressOf(index, line));
  }
  template <typename T>
  void GetDesc(TensorDesc<T>& tensor, uint32_t index, Line line = {}) const {
    Describe(tensor.description_, index, line);
  }

 private:
  void* AddressOf(uint32_t index, Line line) const;
  void Describe(vnpu::ascendc::TensorDescription& tensor, uint32_t index, Line line) const;
  // The word at which the description after the one at `word` starts.
  int64_t Next(int64_t word, Line line) const;

  GlobalTensor<uint64_t> words_;
  int64_t first_address_ = 0;  // A word's index.
};

}  // namespace AscendC
