// The forms of DumpTensor beyond the plain one, and the dumps that take a pointer.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/builtins/call.h"
#include "vnpu/ascendc/debug.h"
#include "vnpu/ascendc/tensor.h"

namespace AscendC {

// The elements are printed in a row, whatever the shape.
template <typename Tensor>
void DumpTensor(const Tensor& tensor, uint32_t label, uint32_t count, const ShapeInfo& /*shape*/,
                vnpu::ascendc::Line line = {}) {
  DumpTensor(tensor, label, count, line);
}

template <typename Tensor>
void DumpAccChkPoint(const Tensor& tensor, uint32_t label, uint32_t first, uint32_t count,
                     vnpu::ascendc::Line line = {}) {
  DumpTensor(tensor[first], label, count, line);
}

}  // namespace AscendC

namespace vnpu::ascendc::built_in {

template <typename T>
void asc_dump_gm(const T* start, uint32_t label, uint32_t count, Line line = {}) {
  Dump(GlobalOperand(start, DataTypeOf<T>(), line), label, count, line);
}

#define VNPU_LOCAL_DUMP(name, memory)                                                              \
  template <typename T>                                                                            \
  void name(const T* start, uint32_t label, uint32_t count, Line line = {}) {                      \
    Dump(LocalOperand(Memory::memory, start, DataTypeOf<T>(), {#name, line}), label, count, line); \
  }
VNPU_LOCAL_DUMP(asc_dump_ubuf, UB)
VNPU_LOCAL_DUMP(asc_dump_l1buf, L1)
VNPU_LOCAL_DUMP(asc_dump_cbuf, L0C)
#undef VNPU_LOCAL_DUMP

}  // namespace vnpu::ascendc::built_in
