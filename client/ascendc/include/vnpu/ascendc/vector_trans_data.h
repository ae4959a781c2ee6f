// TransDataTo5HD, which transposes 16 blocks that may lie anywhere in UB.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/narrow.h"
#include "vnpu/ascendc/tensor.h"

namespace AscendC {

inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
  constexpr TransDataTo5HDParams() = default;
  constexpr TransDataTo5HDParams(bool dst_high, bool src_high, vnpu::ascendc::Narrow8 repeats,
                                 vnpu::ascendc::Narrow16 dst_repeat,
                                 vnpu::ascendc::Narrow16 src_repeat)
      : dstHighHalf(dst_high),
        srcHighHalf(src_high),
        repeatTimes(repeats),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}

  bool dstHighHalf = false;
  bool srcHighHalf = false;
  vnpu::ascendc::Narrow8 repeatTimes = 1;
  vnpu::ascendc::Narrow16 dstRepStride = 0;
  vnpu::ascendc::Narrow16 srcRepStride = 0;
};

}  // namespace AscendC

namespace vnpu::ascendc {

// Each list has 16 addresses in UB.
void PostTransData(const uint64_t* to, const uint64_t* from, DataType type,
                   const AscendC::TransDataTo5HDParams& how, Line line);

}  // namespace vnpu::ascendc

namespace AscendC {

template <typename T>
void TransDataTo5HD(const uint64_t* to, const uint64_t* from, const TransDataTo5HDParams& how,
                    vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostTransData(to, from, vnpu::ascendc::DataTypeOf<T>(), how, line);
}

template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&to)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&from)[NCHW_CONV_ADDR_LIST_SIZE],
                    const TransDataTo5HDParams& how, vnpu::ascendc::Line line = {}) {
  uint64_t lists[2][NCHW_CONV_ADDR_LIST_SIZE];
  for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    lists[0][i] = to[i].operand().offset;
    lists[1][i] = from[i].operand().offset;
  }
  TransDataTo5HD<T>(lists[0], lists[1], how, line);
}

// The addresses are in UB themselves, and are read by the scalar unit.
template <typename T>
void TransDataTo5HD(const LocalTensor<uint64_t>& to, const LocalTensor<uint64_t>& from,
                    const TransDataTo5HDParams& how, vnpu::ascendc::Line line = {}) {
  uint64_t lists[2][NCHW_CONV_ADDR_LIST_SIZE];
  for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    lists[0][i] = to.GetValue(i, line);
    lists[1][i] = from.GetValue(i, line);
  }
  TransDataTo5HD<T>(lists[0], lists[1], how, line);
}

}  // namespace AscendC
