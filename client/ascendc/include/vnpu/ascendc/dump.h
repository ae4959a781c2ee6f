// The forms of DumpTensor beyond the plain one.
#pragma once

#include <cstdint>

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
