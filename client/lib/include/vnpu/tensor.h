#pragma once

#include <cstdint>

#include "vnpu/types.h"

namespace vnpu {

// A run of elements in GM or in a local memory: an address, not the data.
// Nothing is checked here; a view that reaches too far becomes a finding when it is used.
struct Tensor {
  Memory memory = Memory::kNone;
  DataType type = DataType::kUint8;
  uint32_t allocation = 0;  // For GM.
  int64_t offset = 0;       // Bytes from the start of the allocation or memory.
  int64_t size = 0;         // Elements.
  int64_t limit = 0;        // The offset at which the tensor that this is a view of ends.

  int64_t bytes() const { return size * SizeOf(type); }

  // The elements from `from` up to, but not including, `to`.
  Tensor Slice(int64_t from, int64_t to) const {
    return {memory, type, allocation, offset + from * SizeOf(type), to - from, limit};
  }
  Tensor operator[](int64_t index) const { return Slice(index, index + 1); }
};

// `size` elements at a byte address of a local memory. Each core has its own.
inline Tensor LocalTensor(Memory memory, int64_t address, DataType type, int64_t size) {
  return {memory, type, 0, address, size, address + size * SizeOf(type)};
}

}  // namespace vnpu
