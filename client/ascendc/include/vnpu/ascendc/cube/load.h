// LoadData in two dimensions, which moves whole fractals of 512 bytes.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/narrow.h"
#include "vnpu/ascendc/tensor.h"

namespace AscendC {

struct LoadData2DParams {
  constexpr LoadData2DParams() = default;
  constexpr LoadData2DParams(uint16_t first, vnpu::ascendc::Narrow8 count,
                             vnpu::ascendc::Narrow16 source_stride, uint8_t unused,
                             vnpu::ascendc::Narrow16 destination_gap, bool transpose,
                             uint8_t descending)
      : startIndex(first),
        repeatTimes(count),
        srcStride(source_stride),
        sid(unused),
        dstGap(destination_gap),
        ifTranspose(transpose),
        addrMode(descending) {}

  uint16_t startIndex = 0;
  vnpu::ascendc::Narrow8 repeatTimes = 0;
  vnpu::ascendc::Narrow16 srcStride = 0;
  uint8_t sid = 0;
  vnpu::ascendc::Narrow16 dstGap = 0;
  bool ifTranspose = false;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

// The source's index and stride count squares, and the gaps fractals.
struct LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParams() = default;
  constexpr LoadData2dTransposeParams(uint16_t first, vnpu::ascendc::Narrow8 count,
                                      vnpu::ascendc::Narrow16 source_stride,
                                      vnpu::ascendc::Narrow16 destination_gap,
                                      vnpu::ascendc::Narrow16 fractal_gap, uint8_t descending = 0)
      : startIndex(first),
        repeatTimes(count),
        srcStride(source_stride),
        dstGap(destination_gap),
        dstFracGap(fractal_gap),
        addrMode(descending) {}

  uint16_t startIndex = 0;
  vnpu::ascendc::Narrow8 repeatTimes = 0;
  vnpu::ascendc::Narrow16 srcStride = 0;
  vnpu::ascendc::Narrow16 dstGap = 0;
  vnpu::ascendc::Narrow16 dstFracGap = 0;
  uint8_t addrMode = 0;
};

// The 950's, declared so that a source with a branch for that chip compiles.
struct LoadData2DParamsV2 {
  int64_t mStartPosition = 0, kStartPosition = 0, mStep = 0, kStep = 0, srcStride = 0,
          dstStride = 0, ifTranspose = 0, sid = 0;
};

}  // namespace AscendC

namespace vnpu::ascendc {

void PostLoad(const Operand& to, const Operand& from, const AscendC::LoadData2DParams& how,
              Line line);
void PostLoad(const Operand& to, const Operand& from, const AscendC::LoadData2dTransposeParams& how,
              Line line);
void PostSparseLoad(const Operand& to, const Operand& from, const Operand& indices,
                    const AscendC::LoadData2DParams& how, Line line);

}  // namespace vnpu::ascendc

namespace AscendC {

template <typename T>
void LoadData(const LocalTensor<T>& to, const LocalTensor<T>& from, const LoadData2DParams& how,
              vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostLoad(to.operand(), from.operand(), how, line);
}

template <typename T>
void LoadData(const LocalTensor<T>& to, const GlobalTensor<T>& from, const LoadData2DParams& how,
              vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostLoad(to.operand(), from.operand(line), how, line);
}

// Its parameters are deduced, so that a braced list never means them.
template <typename T, typename Source, typename Params,
          std::enable_if_t<std::is_same_v<Params, LoadData2DParamsV2>, int> = 0>
void LoadData(const LocalTensor<T>& /*to*/, const Source& /*from*/, const Params& /*how*/,
              vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::NotImplemented("LoadData with LoadData2DParamsV2", line);
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& to, const LocalTensor<T>& from,
                           const LoadData2dTransposeParams& how, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostLoad(to.operand(), from.operand(), how, line);
}

template <typename T = int8_t, typename U = uint8_t>
void LoadDataWithSparse(const LocalTensor<T>& to, const LocalTensor<T>& from,
                        const LocalTensor<U>& indices, const LoadData2DParams& how,
                        vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostSparseLoad(to.operand(), from.operand(), indices.operand(), how, line);
}

}  // namespace AscendC
